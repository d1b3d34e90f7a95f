"""The instance-aware IoU-Net: how well does a box fit this target, and how should it move?

Boxes are cx, cy, w, h in crop pixels.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from aerial_tracker.network.pooling import precise_pool, regions_of
from aerial_tracker.network.trunk import Features

CHANNELS = 64
VECTOR_LENGTH = 256
CONTEXT = 1.5
"""The pooled region's sides, over the box's."""
SHIFT_UNIT, GROWTH_UNIT = 0.2, 0.3
"""What an output of 1 means: a shift in box sides, and a change in their logarithm."""


class Levels(NamedTuple):
    """One tensor for each of the two feature levels that the IoU-Net uses."""

    fine: Tensor
    coarse: Tensor


class Geometry(NamedTuple):
    """The shape of one feature level."""

    channels: int
    stride: int
    reference_bins: int
    proposal_bins: int


FINE = Geometry(channels=64, stride=4, reference_bins=5, proposal_bins=7)
COARSE = Geometry(channels=256, stride=16, reference_bins=3, proposal_bins=5)


class Branch(nn.Module):
    """The steps from a level's features to one vector for each box."""

    def __init__(self, level: Geometry, bins: int) -> None:
        super().__init__()
        self.stride, self.bins = level.stride, bins
        self.conv = nn.Conv2d(level.channels, CHANNELS, 3, padding=1, bias=False)
        self.conv_norm = nn.BatchNorm2d(CHANNELS)
        self.project = nn.Linear(CHANNELS * bins * bins, VECTOR_LENGTH, bias=False)
        self.project_norm = nn.BatchNorm1d(VECTOR_LENGTH)

    def adapt(self, features: Tensor) -> Tensor:
        """The trunk's features as (n, CHANNELS, side, side)."""
        return torch.relu(self.conv_norm(self.conv(features)))

    def pool(self, adapted: Tensor, boxes: Tensor) -> Tensor:
        """(n, boxes, CHANNELS, bins, bins), from (n, boxes, 4) boxes and their surroundings."""
        return precise_pool(adapted, regions_of(boxes, CONTEXT, self.stride), self.bins)

    def summarise(self, pooled: Tensor) -> Tensor:
        """(n * boxes, VECTOR_LENGTH)."""
        return torch.relu(self.project_norm(self.project(pooled.flatten(2).flatten(0, 1))))


class AttentionBranch(Branch):
    """One level's view of the reference, with channel attention."""

    def __init__(self, level: Geometry) -> None:
        super().__init__(level, level.reference_bins)
        self.squeeze = nn.Linear(CHANNELS, CHANNELS // 4)
        self.excite = nn.Linear(CHANNELS // 4, CHANNELS)
        self.modulate = nn.Linear(2 * VECTOR_LENGTH, CHANNELS, bias=False)
        self.modulate_norm = nn.BatchNorm1d(CHANNELS)

    def forward(self, features: Tensor, box: Tensor) -> Tensor:
        """(n, VECTOR_LENGTH), from one (n, 4) box in each crop."""
        pooled = self.pool(self.adapt(features), box[:, None])
        attention = self.excite(self.squeeze(pooled.amax((-2, -1))).relu()).sigmoid()
        return self.summarise(pooled * attention[..., None, None])

    def modulation(self, both_levels: Tensor) -> Tensor:
        """(n, CHANNELS): how much each of this level's channels says about the target."""
        return torch.relu(self.modulate_norm(self.modulate(both_levels)))


class Attention(nn.Module):
    """Describes a target, once, as a weight for each channel of each level."""

    def __init__(self) -> None:
        super().__init__()
        self.fine, self.coarse = AttentionBranch(FINE), AttentionBranch(COARSE)

    def forward(self, features: Features, box: Tensor) -> Levels:
        """The modulation for the target in the (n, 4) box of each crop."""
        both = torch.cat([self.fine(features.fine, box), self.coarse(features.coarse, box)], 1)
        return Levels(self.fine.modulation(both), self.coarse.modulation(both))


class ProposalBranch(Branch):
    """One level's view of the proposals."""

    def __init__(self, level: Geometry) -> None:
        super().__init__(level, level.proposal_bins)
        self.no_instance = nn.Parameter(torch.ones(CHANNELS))

    def forward(self, adapted: Tensor, modulation: Tensor, boxes: Tensor) -> Tensor:
        """(n * boxes, VECTOR_LENGTH). Pooling is linear, so the smaller tensor is modulated."""
        gains = modulation.view(modulation.shape[0], -1, CHANNELS, 1, 1)
        return self.summarise(self.pool(adapted, boxes) * gains)


class IouHead(nn.Module):
    """Judges proposals against a target."""

    def __init__(self) -> None:
        super().__init__()
        self.fine, self.coarse = ProposalBranch(FINE), ProposalBranch(COARSE)
        self.output = nn.Linear(2 * VECTOR_LENGTH, 5)

    @property
    def no_instance(self) -> Levels:
        """The modulation that asks for any object, when there is no reference yet."""
        return Levels(self.fine.no_instance[None], self.coarse.no_instance[None])

    def adapt(self, features: Features) -> Levels:
        """The part of the work that all of a crop's proposals share."""
        return Levels(self.fine.adapt(features.fine), self.coarse.adapt(features.coarse))

    def forward(self, adapted: Levels, modulation: Levels, boxes: Tensor) -> Tensor:
        """(n, boxes, 5) outputs for `predicted_iou` and `apply_offsets`, from (n, boxes, 4).

        The modulation is (n, CHANNELS), or (n, boxes, CHANNELS) if each box has its own.
        """
        fine = self.fine(adapted.fine, modulation.fine, boxes)
        coarse = self.coarse(adapted.coarse, modulation.coarse, boxes)
        outputs: Tensor = self.output(torch.cat([fine, coarse], 1))
        return torch.unflatten(outputs, 0, boxes.shape[:2])


def predicted_iou(outputs: Tensor) -> Tensor:
    """Each proposal's overlap with the target, as it was given: 0..1."""
    return ((outputs[..., 0] + 1) / 2).clamp(0, 1)


def apply_offsets(boxes: Tensor, outputs: Tensor) -> Tensor:
    """Each proposal, moved and resized as the network advises."""
    centres, sides = boxes[..., :2], boxes[..., 2:]
    shifted = centres + SHIFT_UNIT * outputs[..., 1:3] * sides
    return torch.cat([shifted, sides * (GROWTH_UNIT * outputs[..., 3:5]).exp()], -1)
