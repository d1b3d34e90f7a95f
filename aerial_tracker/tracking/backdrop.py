"""How far the whole picture has moved between two frames."""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np

from aerial_tracker.values import Image, Point

SIDES = (160, 96)
"""Pixels that a frame is shrunk to, whatever its shape."""
LEAST_AGREEMENT = 0.12
"""The height of a phase correlation's peak below which two pictures have nothing in common."""

_WINDOW = np.sqrt(cv2.createHanningWindow(SIDES, cv2.CV_32F))


class Backdrop:
    """A frame's scenery. Taking one is cheap; the work is done only if it is compared."""

    def __init__(self, image: Image) -> None:
        self._height, self._width = image.shape[:2]
        twice = [2 * side for side in SIDES]
        self._samples = cv2.resize(image, twice, interpolation=cv2.INTER_NEAREST)

    def shift_from(self, earlier: Backdrop) -> Point | None:
        """Pixels that the scenery has moved by, or None if the two do not show the same."""
        # OpenCV may write to what it is given.
        (x, y), agreement = cv2.phaseCorrelate(earlier._grey.copy(), self._grey.copy())
        if agreement >= LEAST_AGREEMENT:
            return x * self._width / SIDES[0], y * self._height / SIDES[1]
        return None

    @cached_property
    def _grey(self) -> Image:
        small = cv2.resize(self._samples, SIDES, interpolation=cv2.INTER_AREA)
        grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        windowed: Image = (grey - np.float32(grey.mean())) * _WINDOW
        return windowed
