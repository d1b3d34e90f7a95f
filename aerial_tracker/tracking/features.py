"""What the correlation filters see: HOG, colour, and the trunk's levels.

Boxes here are arrays of cx, cy, w, h in crop pixels. Feature maps are (channels, cells, cells).
"""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
import torch

from aerial_tracker.tracking.backend import Array, Backend

CELL = 4
"""Crop pixels across a cell of the hand-made features."""


class View(NamedTuple):
    """One crop on the device, in every form that a feature starts from."""

    pixels: Array
    """(side, side, 3) RGB uint8."""
    fine: Array
    """(cells, cells, channels), as are the others."""
    middle: Array
    coarse: Array


class Feature(ABC):
    """A way to describe each cell of a crop."""

    channels: int
    stride: int = CELL
    origin: float = CELL / 2
    """The centre of the first cell, in crop pixels."""

    def __init__(self, backend: Backend, side: int) -> None:
        self._backend, self.side = backend, side

    @abstractmethod
    def extract(self, view: View) -> Array:
        """The feature map."""

    def start(self, view: View, box: Array) -> None:  # noqa: B027 (most need no model)
        """Fit the feature to a new target."""

    def learn(self, view: View, box: Array) -> None:  # noqa: B027
        """Follow the target's changing look."""

    def _smooth(self, weights: Array, maps: Array) -> Array:
        """Apply (outputs, inputs) weights along both axes of each map."""
        return self._backend.matmul(weights, self._backend.matmul(maps, weights.T))


def tent_weights(inputs: int, outputs: int, reach: float) -> Array:
    """(outputs, inputs) weights that average over `reach` output cells on either side."""
    positions = (np.arange(inputs) + 0.5) * outputs / inputs - 0.5
    weights = np.maximum(1 - abs(positions - np.arange(outputs)[:, None]) / reach, 0)
    return weights / weights.sum(1, keepdims=True)


class Hog(Feature):
    """Histograms of oriented gradients, normalised by the contrast around each cell."""

    channels = 9
    CLIP = 0.6
    NOISE = 1.0
    """Grey levels of gradient that count as no contrast at all."""

    def __init__(self, backend: Backend, side: int) -> None:
        super().__init__(backend, side)
        cells = self.side // CELL
        angles = np.arange(self.channels) * np.pi / self.channels
        self._directions = backend.constant(np.stack([np.cos(angles), np.sin(angles)], 1))
        self._next_bin = float(np.cos(np.pi / self.channels))
        self._grey = backend.constant([0.299, 0.587, 0.114])
        self._into_cells = backend.constant(tent_weights(self.side, cells, reach=1))
        self._into_blocks = backend.constant(tent_weights(cells, cells, reach=2))

    def extract(self, view: View) -> Array:
        """Nine unsigned orientations."""
        xp, matmul = self._backend.xp, self._backend.matmul
        grey = matmul(view.pixels.astype(np.float32), self._grey)
        gradient = xp.zeros((2, self.side, self.side), np.float32)
        gradient[0, :, 1:-1] = grey[:, 2:] - grey[:, :-2]
        gradient[1, 1:-1] = grey[2:] - grey[:-2]
        gradient = gradient.reshape(2, -1)

        # A gradient votes for the directions within one bin of its own, with no arctangent.
        votes = matmul(self._directions, gradient)
        xp.abs(votes, out=votes)
        votes -= self._next_bin * xp.sqrt(gradient[0] ** 2 + gradient[1] ** 2)
        votes += xp.abs(votes)
        histograms = self._smooth(self._into_cells, votes.reshape(-1, self.side, self.side))
        histograms /= 2 * (1 - self._next_bin)

        energy = self._smooth(self._into_blocks, (histograms**2).sum(0))
        return xp.minimum(histograms / xp.sqrt(energy + self.NOISE**2), self.CLIP)


class Colour(Feature):
    """How much more each pixel's colour belongs to the target than to its surroundings."""

    channels = 1
    LEVELS = 16
    """Histogram bins along each of red, green and blue."""
    SKIP = 2
    CORE = 0.8
    """The share of the box's sides that is taken to be all target."""

    def __init__(self, backend: Backend, side: int, rate: float) -> None:
        super().__init__(backend, side)
        self._rate = rate
        self._positions = backend.constant(np.arange(0, self.side, self.SKIP) + 0.5)
        self._into_cells = backend.constant(
            tent_weights(self.side // self.SKIP, self.side // CELL, reach=1)
        )
        self._histograms = backend.xp.zeros((2, self.LEVELS**3), np.float32)
        """The target's, then the surroundings'."""

    def extract(self, view: View) -> Array:
        """A score from 0 to 1."""
        target, surroundings = self._histograms
        score = target / (target + surroundings + 1 / self.LEVELS**3)
        return self._smooth(self._into_cells, score.take(self._bins(view)))[None]

    def start(self, view: View, box: Array) -> None:
        """Replace the histograms."""
        self._histograms[...] = self._measure(view, box)

    def learn(self, view: View, box: Array) -> None:
        """Blend this view into the histograms."""
        self._histograms += self._rate * (self._measure(view, box) - self._histograms)

    def _bins(self, view: View) -> Array:
        levels = (view.pixels[:: self.SKIP, :: self.SKIP] // (256 // self.LEVELS)).astype(np.int32)
        return (levels[..., 0] * self.LEVELS + levels[..., 1]) * self.LEVELS + levels[..., 2]

    def _measure(self, view: View, box: Array) -> Array:
        xp = self._backend.xp
        across, down = xp.abs(self._positions - box[:2, None]) / (box[2:, None] / 2)
        distance = xp.maximum(across, down[:, None]).ravel()
        bins = self._bins(view).ravel()
        histograms = xp.zeros_like(self._histograms)
        for histogram, region in zip(histograms, (distance < self.CORE, distance > 1), strict=True):
            weights = region.astype(np.float32)
            xp.add.at(histogram, bins, weights / xp.maximum(weights.sum(keepdims=True), 1))
        return histograms


class Deep(Feature):
    """One level of the trunk, cut down to the principal components of the first view."""

    origin = 0.5
    LEVELS: ClassVar = {"fine": (64, 16, 4), "middle": (128, 32, 8), "coarse": (256, 64, 16)}
    """Each level's channels, the components that are kept of them, and its stride."""

    def __init__(self, backend: Backend, side: int, level: str) -> None:
        super().__init__(backend, side)
        inputs, self.channels, self.stride = self.LEVELS[level]
        self._level = level
        self._basis = backend.xp.zeros((self.channels, inputs), np.float32)

    def extract(self, view: View) -> Array:
        """The level's activations along each component."""
        cells = self.side // self.stride
        return self._backend.matmul(self._basis, self._samples(view).T).reshape(-1, cells, cells)

    def start(self, view: View, box: Array) -> None:
        """Find the components, on the host: this small problem is not worth a GPU solver."""
        samples = self._backend.tensor(self._samples(view)).cpu().double()
        _, components = torch.linalg.eigh(samples.T.cov())
        self._backend.tensor(self._basis).copy_(components[:, -self.channels :].T)

    def _samples(self, view: View) -> Array:
        activations = getattr(view, self._level)
        return activations.reshape(-1, activations.shape[-1])
