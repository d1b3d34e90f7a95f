"""The matcher: at each cell of a crop, is this my target, and what is its box?

Every cell is compared with each part of two views of the target, the first and a recent one, and a
small tower reads the pattern of likenesses. Boxes are cx, cy, w, h in crop pixels.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from aerial_tracker.network.pooling import precise_pool, regions_of
from aerial_tracker.network.trunk import Block, Features

CROP_SIDE, TARGET_SIZE = 128, 36
"""Pixels: the crops that it is trained on, and the usual sqrt(w h) of the target in them."""
STRIDE = 8
KEY_LENGTH = 48
BINS = 5
"""A view is this many parts along each side."""
PARTS = BINS * BINS
CONTEXT = 1.15
"""A view's sides over the box's."""
SHIFT_UNIT = 16.0
"""Pixels from a cell to its box's centre, for an output of 1."""
RARE = -4.0
"""The logit at which training starts, since most cells hold nothing."""


class Matches(NamedTuple):
    """What the matcher says of each cell, row by row."""

    identity: Tensor
    """(n, cells): the logit of the target's being centred here."""
    fit: Tensor
    """(n, cells): the logit of the box's overlap with an object, whichever it is."""
    boxes: Tensor
    """(n, cells, 4)."""


def _layer(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class Matcher(nn.Module):
    """A dense head on the trunk."""

    def __init__(self) -> None:
        super().__init__()
        self.shrink, self.enlarge = nn.AvgPool2d(2), nn.Upsample(scale_factor=2)
        self.fine, self.middle, self.coarse = _layer(64, 96), _layer(128, 96), _layer(256, 96)
        self.key = _layer(96, KEY_LENGTH)
        self.look, self.likeness = _layer(96, 64), _layer(2 * PARTS, 64)
        self.near = _layer(64, 64, 3)
        self.down, self.wide, self.up = _layer(64, 96, 3, 2), Block(96, 96), _layer(96, 64)
        self.merge = _layer(64, 64, 3)
        self.output = nn.Conv2d(64, 6, 1)
        with torch.no_grad():
            self.output.weight /= 10
            self.output.bias = nn.Parameter(torch.tensor([RARE, RARE, 0, 0, 0, 0]))

    def embed(self, features: Features) -> tuple[Tensor, Tensor]:
        """Each cell's key, of unit length, and its look: the work that needs no target."""
        near = self.fine(self.shrink(features.fine)) + self.middle(features.middle)
        cells = torch.relu(near + self.enlarge(self.coarse(features.coarse)))
        return functional.normalize(self.key(cells), dim=1), self.look(cells)

    def forward(self, keys: Tensor, looks: Tensor, views: Tensor) -> Tensor:
        """(n, 6, side, side) outputs for `decode`, given two views as (n, 2 PARTS, KEY_LENGTH).

        Views of zeros ask for any object.
        """
        likeness = (views @ keys.flatten(2)).unflatten(2, keys.shape[2:])
        near = self.near(torch.relu(looks + self.likeness(likeness))).relu()
        wide = self.enlarge(self.up(self.wide(self.down(near).relu())))
        outputs: Tensor = self.output(self.merge(torch.relu(near + wide)).relu())
        return outputs


def view_of(keys: Tensor, box: Tensor) -> Tensor:
    """(n, PARTS, KEY_LENGTH): the target in one (n, 4) box of each crop."""
    parts = precise_pool(keys, regions_of(box[:, None], CONTEXT, STRIDE), BINS)
    return functional.normalize(parts[:, 0].flatten(2).permute(0, 2, 1), dim=2)


def cell_centres(side: int, device: torch.device) -> Tensor:
    """(cells, 2): x, y of each cell of a crop that is `side` pixels across."""
    along = torch.arange(0.5, side, STRIDE, device=device)
    return torch.cartesian_prod(along, along).flip(1)


def decode(outputs: Tensor, centres: Tensor) -> Matches:
    """The meaning of the matcher's outputs."""
    cells = outputs.permute(0, 2, 3, 1).flatten(1, 2)
    boxes = centres + SHIFT_UNIT * cells[..., 2:4], TARGET_SIZE * cells[..., 4:].exp()
    return Matches(cells[..., 0], cells[..., 1], torch.cat(boxes, -1))
