"""A crop that is built up from the back, and how much of each object in it still shows."""

import cv2
import numpy as np
from numpy.typing import NDArray

from aerial_tracker.network.matcher import CROP_SIDE
from aerial_tracker.training.layers import Layer
from aerial_tracker.training.props import Mask
from aerial_tracker.values import Image

CLEAR_SHARE = 0.3
"""A line of an object's pixels shows if this much of it does."""
LEAST_SHOWN = 0.25
"""Of each side of a box, what is kept however little shows."""


class Canvas:
    """Starts as one layer, with these (n, 4) boxes of its picture."""

    def __init__(self, layer: Layer, boxes: NDArray[np.float64]) -> None:
        self.pixels, self.boxes = layer.pixels(), layer.boxes(boxes)
        self.visible = np.ones(len(boxes))
        self._covers: list[tuple[int, Mask]] = []
        """How many rows lie behind each."""

    def paste(self, layer: Layer, box: NDArray[np.float64]) -> int:
        """Put a layer's object in front, and say which row it has."""
        self.cover(layer.pixels(), layer.mask)
        self.boxes = np.vstack([self.boxes, layer.own_box(box)])
        self.visible = np.append(self.visible, 1)
        return len(self.visible) - 1

    def cover(self, pixels: Image, mask: Mask) -> None:
        """Put other pixels in front, where the mask is 1."""
        self.pixels = cv2.blendLinear(pixels, self.pixels, mask, 1 - mask)
        self._covers.append((len(self.boxes), mask))
        sums = cv2.integral(mask)
        centres, reach = self.boxes[:, :2], 0.4 * self.boxes[:, 2:]
        (left, top), (right, bottom) = (
            np.clip(corner, 0, CROP_SIDE).astype(int).T
            for corner in (centres - reach, centres + reach)
        )
        covered = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        self.visible *= 1 - covered / np.maximum((right - left) * (bottom - top), 1)

    def shown(self, row: int, box: NDArray[np.float64], shape: Mask) -> NDArray[np.float64]:
        """The box of a row's object, which has this shape, without the ends that are hidden."""
        clear = shape
        for behind, mask in self._covers:
            clear = clear * (1 - mask) if row < behind else clear
        centre, sides = np.split(box, 2)
        ends = np.array([centre - sides / 2, centre + sides / 2])
        for axis in range(2):
            whole = shape.sum(axis)
            filled = np.flatnonzero(whole >= 1)
            seen = filled[clear.sum(axis)[filled] > CLEAR_SHARE * whole[filled]]
            if len(seen):
                outermost = seen[[0, -1]]
                trimmed = (outermost + 0.5).clip(*ends[:, axis])
                ends[:, axis] = np.where(outermost == filled[[0, -1]], ends[:, axis], trimmed)
        return np.concatenate([ends.mean(0), np.maximum(ends[1] - ends[0], LEAST_SHOWN * sides)])

    def darken(self, mask: Mask, light: float) -> None:
        """Leave only this share of the light where the mask is 1."""
        self.pixels = (self.pixels * (1 - (1 - light) * mask)[..., None]).astype(np.uint8)
