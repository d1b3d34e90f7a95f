"""The detection stage: fuse the filters and the matcher, and find where the target may be."""

import numpy as np

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.backend import Array, Backend
from aerial_tracker.tracking.correlation import CorrelationFilter, grid
from aerial_tracker.tracking.features import Colour, Deep, Hog, View

PEAK_SPACING = 0.5
"""Peaks closer than this share of the box's sides are the same peak."""
FULL_RESPONSE = 0.5
"""What the filters answer a plain view of the target with."""


class DetectionStage:
    """One correlation filter for each feature that has a say."""

    def __init__(self, backend: Backend, settings: TrackerSettings) -> None:
        self._xp, self._settings, side = backend.xp, settings, settings.crop_side
        colour = Colour(backend, side, settings.colour_rate)
        features = (
            (settings.hog_weight, Hog(backend, side), settings.label_sigma),
            (settings.colour_weight, colour, settings.label_sigma),
            (settings.fine_weight, Deep(backend, side, "fine"), settings.label_sigma),
            (settings.middle_weight, Deep(backend, side, "middle"), settings.middle_label_sigma),
            (settings.coarse_weight, Deep(backend, side, "coarse"), settings.coarse_label_sigma),
        )
        total = sum(weight for weight, _, _ in features)
        self._filters = {
            CorrelationFilter(backend, settings, feature, sigma): weight / total
            for weight, feature, sigma in features
            if weight
        }
        along = grid(side)
        self._grid = backend.constant(along)
        self._points = backend.constant(np.stack(np.meshgrid(along, along), -1).reshape(-1, 2))
        self._samples: dict[CorrelationFilter, Array] = {}

    def start(self, view: View, box: Array) -> None:
        """Learn a new target."""
        for correlation in self._filters:
            correlation.start(view, box)

    def detect(self, view: View, matched: Array, box: Array, spread: Array) -> Array:
        """The best places for a target that is expected in `box`, give or take `spread` pixels.

        `matched` is the matcher's probability at each point of the grid.
        Returns (peaks, 4): x, y, the filters' fused response, and the prior for that place.
        """
        xp, say = self._xp, self._settings.matcher_weight
        self._samples = {correlation: correlation.sample(view) for correlation in self._filters}
        response: Array = sum(
            weight * correlation.respond(self._samples[correlation])
            for correlation, weight in self._filters.items()
        )
        across, down = ((self._grid - box[:2, None]) / spread) ** 2
        # Not a Gaussian, whose tails would rule out a sudden jerk of the camera.
        prior = (1 + down[:, None] + across) ** -0.5

        score = self._summits(((1 - say) * response + say * FULL_RESPONSE * matched) * prior)
        found = []
        for _ in range(self._settings.peaks):
            found.append(score.argmax().reshape(1))
            distance = xp.abs(self._grid - self._points.take(found[-1], axis=0).T)
            across, down = distance < PEAK_SPACING * box[2:, None]
            score = xp.where(down[:, None] & across, np.float32(-1), score)
        # Of more than 8 arrays, CuPy would copy a table from the host, which a graph cannot hold.
        best = xp.concatenate(found)
        heights = (values.take(best)[:, None] for values in (response, prior))
        return xp.concatenate([self._points.take(best, axis=0), *heights], axis=1)

    def learn(self, view: View, box: Array) -> None:
        """Adapt to the view that was last searched, now that the target's box is known."""
        for correlation, sample in self._samples.items():
            correlation.learn(view, sample, box)

    def _summits(self, score: Array) -> Array:
        """The score where it is a local maximum, else -1: a peak's shoulder is no second peak."""
        xp, highest = self._xp, score.copy()
        for view in (highest, highest.T):
            before = view.copy()
            xp.maximum(view[1:], before[:-1], out=view[1:])
            xp.maximum(view[:-1], before[1:], out=view[:-1])
        return xp.where(score >= highest, score, np.float32(-1))
