"""A look without the network, for a frame that is much like the last.

The trunk is most of a frame's cost on a CPU. Straight after a sure frame, plain correlation with
that frame's pixels moves the box nearly as well, and its score says when it cannot.
"""

import cv2
import numpy as np

from aerial_tracker.tracking.crop import resample
from aerial_tracker.values import Box, Image

PATCH_SIZE = 24
"""Pixels that the target is resampled to."""
REACH = 12
"""How many of them it may be from the predicted place."""


class Glance:
    """Finds one sure frame's target in the frames just after it."""

    def __init__(self, image: Image, box: Box) -> None:
        self._scale = box.size / PATCH_SIZE
        self._sides = [max(round(side / self._scale), 2) for side in (box.w, box.h)]
        self._patch = resample(image, box.centre, self._scale, self._sides)

    def find(self, image: Image, expected: Box) -> tuple[Box, float]:
        """The expected box moved to the best match, and that match's correlation, up to 1."""
        sides = [side + 2 * REACH for side in self._sides]
        around = resample(image, expected.centre, self._scale, sides)
        scores = cv2.matchTemplate(around, self._patch, cv2.TM_CCOEFF_NORMED)
        row, column = divmod(int(scores.argmax()), len(scores))
        if not (0 < row < 2 * REACH and 0 < column < 2 * REACH):
            return expected, 0.0
        x = expected.x + (_summit(scores[row], column) - REACH) * self._scale
        y = expected.y + (_summit(scores[:, column], row) - REACH) * self._scale
        return Box(x, y, expected.w, expected.h), float(scores[row, column])


def _summit(scores: Image, best: int) -> float:
    """Where the parabola through the best score and its neighbours peaks."""
    before, top, after = scores[best - 1 : best + 2].tolist()
    return best + float((after - before) / max(2 * (2 * top - before - after), np.finfo(float).eps))
