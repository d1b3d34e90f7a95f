"""Runs a frozen module on the CPU through ONNX Runtime, which has 8-bit kernels for x86 and ARM."""

import os
from collections.abc import Sequence

import torch
from torch import Tensor, fx, nn

from aerial_tracker.network.export import export
from aerial_tracker.network.quantising import calibration_crops, measure_ranges

# Read when the library loads. Its newer releases would otherwise report on their use.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

MOST_THREADS = 8
"""The layers are too small to keep more busy. With none, even a second is not worth waking."""


class Compiled:
    """A module for inputs of one shape.

    Args:
        module: takes tensors, and returns a tuple of them.
        examples: one of each input.
        coarsened: the layers that may work in 8 bits. With any, the first input is one crop.
    """

    def __init__(
        self, module: nn.Module, examples: Sequence[Tensor], coarsened: Sequence[nn.Module] = ()
    ) -> None:
        traced, ranges = _trace(module), {}
        if coarsened:
            crops = calibration_crops(examples[0].shape[1])
            ranges = measure_ranges(traced, [crops, *examples[1:]], coarsened)
        options = onnxruntime.SessionOptions()
        has_layers = any(True for _ in module.parameters())
        options.intra_op_num_threads = min(
            torch.get_num_threads(), MOST_THREADS if has_layers else 1
        )
        # Workers that spin between frames would take the core from whatever runs then.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        model = export(traced, examples, ranges)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._names = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """What the module would return."""
        feed = {name: tensor.numpy() for name, tensor in zip(self._names, inputs, strict=True)}
        return tuple(map(torch.from_numpy, self._session.run(None, feed)))


def _trace(module: nn.Module) -> fx.GraphModule:
    """The module's operations, without the idle ones and those that no output needs."""
    traced = fx.symbolic_trace(module)
    for node in traced.graph.nodes:
        if node.op == "call_module" and isinstance(traced.get_submodule(node.target), nn.Identity):
            node.replace_all_uses_with(node.args[0])
    traced.graph.eliminate_dead_code()
    return traced
