"""What is in a box, as one vector that does not depend on the box's place, size or shape.

It is the mean of each feature over a few stripes. A target that turns round keeps those, since
what was on top stays on top.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aerial_tracker.network import iou_net, matcher
from aerial_tracker.network.passes import Maps
from aerial_tracker.network.pooling import bin_weights, regions_of
from aerial_tracker.tracking.backend import Backend

BIN_WEIGHTS = (0.6, 1.0, 1.0, 0.6)
"""Along each side of a box, whose rim holds some background."""
QUIET = 0.3
"""Of the channels' mean deviation, what is added to each, so that a dead one is not amplified."""
TINY = 1e-3


class Portraits:
    """They have unit length. Each channel is measured against the target's first crop."""

    def __init__(self, backend: Backend, example: Maps, count: int) -> None:
        levels = example.fine, example.keys
        self._standards = [level.new_ones(2, level.shape[-1]) for level in levels]
        """For each level, its channels' means and then their deviations."""
        self._boxes = torch.ones(count, 4, device=backend.device)
        self._pass = backend.compile(
            _PortraitPass().to(backend.device), [self._boxes, *levels, *self._standards]
        )

    def start(self, maps: Maps) -> None:
        """Take the standards from this crop."""
        for standard, level in zip(self._standards, (maps.fine, maps.keys), strict=True):
            deviation, mean = torch.std_mean(level.flatten(0, 2), 0)
            standard[:] = torch.stack([mean, deviation + QUIET * deviation.mean() + TINY])

    def of(self, maps: Maps, boxes: Tensor) -> Tensor:
        """(count, length), for `count` boxes or for one, as cx, cy, w, h in crop pixels."""
        self._boxes[:] = boxes
        return self._pass(self._boxes, maps.fine, maps.keys, *self._standards)[0]


class _PortraitPass(nn.Module):
    weights: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("weights", torch.tensor([BIN_WEIGHTS]) / sum(BIN_WEIGHTS))

    def forward(
        self, boxes: Tensor, fine: Tensor, keys: Tensor, fine_standard: Tensor, key_standard: Tensor
    ) -> tuple[Tensor]:
        parts = []
        for level, stride, standard in (
            (fine, iou_net.FINE.stride, fine_standard),
            (keys, matcher.STRIDE, key_standard),
        ):
            _, side, _, channels = level.shape
            regions = regions_of(boxes, 1, stride)
            bins = bin_weights(regions[:, :2], regions[:, 2:], len(BIN_WEIGHTS), side)
            # Each row of the map under each box, and then each stripe of those rows.
            rows = (self.weights @ bins[:, 0]).flatten(0, 1) @ level.view(side, side, channels)
            stripes = bins[:, 1] @ rows.permute(1, 0, 2)
            weighted = (stripes - standard[0]) / standard[1] * self.weights.permute(1, 0)
            parts.append(functional.normalize(weighted.flatten(1), dim=1))
        return (functional.normalize(torch.cat(parts, 1), dim=1),)
