"""The matcher's part in tracking: its two views of the target, and what it says of a place."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aerial_tracker.network.matcher import KEY_LENGTH, PARTS, STRIDE, cell_centres
from aerial_tracker.network.passes import ViewPass
from aerial_tracker.tracking.backend import Array, Backend
from aerial_tracker.tracking.correlation import grid

REACH = 14.0
"""Crop pixels from a peak within which cells have a say in its box."""
LEAST_WEIGHT = 1e-6
"""So that a place with no sign of the target has a box too."""


class Matching:
    """Boxes here are cx, cy, w, h in crop pixels."""

    def __init__(self, backend: Backend, side: int) -> None:
        self._backend = backend
        self.views = torch.zeros(1, 2 * PARTS, KEY_LENGTH, device=backend.device)
        """The first view, and then a running mean of sure ones."""
        self._cells = backend.array(cell_centres(side, backend.device))
        self._shape = side // STRIDE, side // STRIDE
        tents = np.maximum(1 - abs(grid(side)[:, None] - np.arange(0.5, side, STRIDE)) / STRIDE, 0)
        keys = self.views.new_ones(1, *self._shape, KEY_LENGTH)
        self._view = backend.compile(ViewPass(), [keys, keys.new_ones(4)])
        self._onto_grid = backend.constant(tents / tents.sum(1, keepdims=True))
        self._read: Array
        """(cells, 6), as in `Maps.matches`."""

    def start(self, keys: Tensor, box: Tensor) -> None:
        """Take the target in this (4,) box for both views."""
        self.views.copy_(self._view(keys, box)[0].repeat(1, 2, 1))

    def learn(self, keys: Tensor, box: Tensor, share: Tensor) -> None:
        """Blend the target in this box into the recent view."""
        recent = self.views[:, PARTS:]
        recent.copy_(functional.normalize(recent.lerp(self._view(keys, box)[0], share), dim=2))

    def read(self, outputs: Tensor) -> Array:
        """Take a crop's outputs, and give the target's probability at each point of the grid."""
        self._read = self._backend.array(outputs)[0]
        cells, matmul = self._read[:, 0].reshape(self._shape), self._backend.matmul
        return matmul(self._onto_grid, matmul(cells, self._onto_grid.T))

    def at(self, places: Array) -> Array:
        """(places, 6): the same values at (places, 2), from the cells around each."""
        distances = ((places[:, None] - self._cells) ** 2).sum(2) / REACH**2
        nearness = self._backend.xp.maximum(1 - distances, 0)
        weights = (nearness * (self._read[:, 0] + LEAST_WEIGHT)) ** 2
        weights /= weights.sum(1, keepdims=True)
        return self._backend.matmul(weights, self._read)
