"""Which of a network's values can be held in 8 bits, and over what range.

The ranges are measured on generated pictures when the weights are loaded. So a weights file needs
no table of them, and a user's own weights run as fast as the shipped ones.
"""

import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, fx, nn

PICTURES, PATCHES = 4, 300


def calibration_crops(side: int) -> Tensor:
    """(PICTURES, side, side, 3) uint8: heaps of coloured patches, with edges at every scale."""
    draws = torch.rand(PICTURES, PATCHES, 7, generator=torch.Generator().manual_seed(0))
    crops = torch.zeros(PICTURES, side, side, 3, dtype=torch.uint8)
    for crop, patches in zip(crops.numpy(), draws.numpy(), strict=True):
        for order, patch in enumerate(patches, 1):
            x, y, w, h = (side * patch[:4]).astype(int)
            across, down = (1 + int(length / order**0.5) for length in (w, h))
            crop[max(y - down, 0) : y + down, max(x - across, 0) : x + across] = 255 * patch[4:]
    return crops


def measure_ranges(
    traced: fx.GraphModule, examples: Sequence[Tensor], layers: Sequence[nn.Module]
) -> dict[fx.Node, tuple[float, float]]:
    """The range of each value that these layers' convolutions take or make."""
    observer = _Observer(traced)
    observer.run(*examples)
    wanted = {part for layer in layers for part in layer.modules()}
    ranges: dict[fx.Node, tuple[float, float]] = {}

    def hold(node: fx.Node) -> None:
        # A ReLU is free in 8 bits, as a range that starts at 0.
        if len(node.users) == 1 and (user := next(iter(node.users))).target in ("relu", torch.relu):
            node = user
        ranges.setdefault(node, observer.ranges[node])

    for node in traced.graph.nodes:
        sources = node.all_input_nodes
        layer = traced.get_submodule(node.target) if node.op == "call_module" else None
        if isinstance(layer, nn.Conv2d) and layer in wanted:
            ranges.setdefault(sources[0], observer.ranges[sources[0]])
            hold(node)
        elif isinstance(layer, nn.MaxPool2d) and sources[0] in ranges:
            ranges[node] = ranges[sources[0]]
        elif node.target is operator.add and all(source in ranges for source in sources):
            hold(node)
    return ranges


class _Observer(fx.Interpreter):
    def __init__(self, traced: fx.GraphModule) -> None:
        super().__init__(traced)
        self.ranges: dict[fx.Node, tuple[float, float]] = {}

    def run_node(self, n: fx.Node) -> Any:
        value = super().run_node(n)
        if isinstance(value, Tensor):
            self.ranges[n] = min(float(value.min()), 0), max(float(value.max()), 1e-3)
        return value
