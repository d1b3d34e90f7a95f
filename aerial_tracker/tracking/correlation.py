"""A discriminative correlation filter on one feature, confined to the target's extent.

The filter is much smaller than the crop, so every other place in the crop is a real negative
example. It is fitted by ADMM, and held near its last value in place of keeping old views.
"""

import numpy as np

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.backend import Array, Backend
from aerial_tracker.tracking.features import Feature, View

GRID_STEP = 2
"""Crop pixels between the points at which all filters give their response."""

SMALLEST_SUPPORT = 3
"""Cells."""
FIRST_ITERATIONS = 15
PENALTY = 1.0
"""ADMM's pull between the free filter and the confined one, for features of unit energy."""
DIMMEST = 0.65
"""A response is brightened as if the window were no darker than this."""
TINY = 1e-6


def grid(side: int) -> Array:
    """Those points' coordinates along either axis of a crop."""
    return np.arange(0, side, GRID_STEP)


class CorrelationFilter:
    """Learns to answer the target with a Gaussian peak of height 1, and all else with 0."""

    def __init__(
        self, backend: Backend, settings: TrackerSettings, feature: Feature, label_sigma: float
    ) -> None:
        self._backend, self._settings, self._feature = backend, settings, feature
        self._label_sigma = label_sigma
        cells = feature.side // feature.stride
        centres = feature.origin + feature.stride * np.arange(cells)
        # Gentler than Hann's, which would dim a fast target near the edge of the crop.
        taper = np.sin(np.pi * centres / feature.side)

        self._shape = cells, cells
        self._centres = backend.constant(centres)
        self._window = backend.constant(np.outer(taper, taper))
        self._lags = backend.constant(abs(np.fft.fftfreq(cells, 1 / cells)))
        # Part of the dimming is undone, so that a response means much the same anywhere.
        dimming = np.maximum(np.sin(np.pi * grid(feature.side) / feature.side), DIMMEST)
        self._onto_grid = backend.constant(_interpolation(centres, feature.side) / dimming[:, None])
        self._filter = backend.xp.zeros((feature.channels, cells, cells // 2 + 1), np.complex64)

    def sample(self, view: View) -> Array:
        """The spectrum of a view's features: centred, windowed and of unit energy."""
        features = self._feature.extract(view)
        features = (features - features.mean((1, 2), keepdims=True)) * self._window
        features /= self._backend.xp.sqrt((features**2).sum(keepdims=True) + TINY)
        return self._backend.fft.rfft2(features)

    def respond(self, sample: Array) -> Array:
        """The response at each point of the grid, as rows by columns."""
        matmul = self._backend.matmul
        response = self._backend.fft.irfft2((self._filter * sample).sum(0), self._shape)
        return matmul(self._onto_grid, matmul(response, self._onto_grid.T))

    def start(self, view: View, box: Array) -> None:
        """Forget the last target, and fit the one in this cx, cy, w, h box by ADMM."""
        self._feature.start(view, box)
        sample, label, support = self.sample(view), self._label(box), self._support(box)
        confined = multiplier = self._backend.xp.zeros_like(self._filter)
        for _ in range(FIRST_ITERATIONS):
            free = self._fitted(sample, label, confined - multiplier, PENALTY) + multiplier
            confined = self._confined(free, support, PENALTY)
            multiplier = free - confined
        self._filter[...] = confined

    def learn(self, view: View, sample: Array, box: Array) -> None:
        """Take one such step toward a searched view, in which the target was in this box."""
        self._feature.learn(view, box)
        memory = self._settings.filter_memory + PENALTY
        free = self._fitted(sample, self._label(box), self._filter, memory)
        self._filter[...] = self._confined(free, self._support(box), memory)

    def _fitted(self, sample: Array, label: Array, anchor: Array, pull: float) -> Array:
        """The f that minimises |f * sample - label|^2 + pull |f - anchor|^2.

        One view has rank 1 at each frequency, so this is a division and no matrix inverse.
        """
        conjugate = sample.conj()
        error = label - (anchor * sample).sum(0)
        return anchor + conjugate * (error / (pull + (sample * conjugate).real.sum(0)))

    def _confined(self, free: Array, support: Array, pull: float) -> Array:
        """The f within the support that minimises ridge |f|^2 + pull |f - free|^2."""
        fft, shrink = self._backend.fft, pull / (pull + self._settings.ridge)
        return fft.rfft2(fft.irfft2(free, self._shape) * (support * shrink))

    def _label(self, box: Array) -> Array:
        """The spectrum of the response that is wanted."""
        xp = self._backend.xp
        sigma = self._label_sigma * xp.sqrt(box[2:3] * box[3:])
        across, down = xp.exp(-0.5 * ((self._centres - box[:2, None]) / sigma) ** 2)
        return self._backend.fft.rfft2(down[:, None] * across)

    def _support(self, box: Array) -> Array:
        """1 where the filter may be non-zero. It is centred on lag 0, and wraps around."""
        xp = self._backend.xp
        reach = xp.maximum(box[2:, None] / self._feature.stride, SMALLEST_SUPPORT) / 2
        across, down = (self._lags <= reach).astype(np.float32)
        return down[:, None] * across


def _interpolation(centres: Array, side: int) -> Array:
    """(points, cells) weights that pass a band-limited periodic curve through the cells."""
    phase = 2 * np.pi * (grid(side)[:, None] - centres) / side
    frequencies = np.fft.fftfreq(len(centres), 1 / len(centres))
    return np.cos(phase[..., None] * frequencies).mean(2)
