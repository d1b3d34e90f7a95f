"""A crop that is built up from the back, and how much of each object in it still shows."""

import cv2
import numpy as np
from numpy.typing import NDArray

from aerial_tracker.network.matcher import CROP_SIDE
from aerial_tracker.training.layers import Layer
from aerial_tracker.training.props import Mask
from aerial_tracker.values import Image


class Canvas:
    """Starts as one layer, with these (n, 4) boxes of its picture."""

    def __init__(self, layer: Layer, boxes: NDArray[np.float64]) -> None:
        self.pixels, self.boxes = layer.pixels(), layer.boxes(boxes)
        self.visible = np.ones(len(boxes))

    def paste(self, layer: Layer, box: NDArray[np.float64]) -> int:
        """Put a layer's object in front, and say which row it has."""
        self.cover(layer.pixels(), layer.mask)
        self.boxes = np.vstack([self.boxes, layer.boxes(box[None])])
        self.visible = np.append(self.visible, 1)
        return len(self.visible) - 1

    def cover(self, pixels: Image, mask: Mask) -> None:
        """Put other pixels in front, where the mask is 1."""
        self.pixels = cv2.blendLinear(pixels, self.pixels, mask, 1 - mask)
        sums = cv2.integral(mask)
        centres, reach = self.boxes[:, :2], 0.4 * self.boxes[:, 2:]
        (left, top), (right, bottom) = (
            np.clip(corner, 0, CROP_SIDE).astype(int).T
            for corner in (centres - reach, centres + reach)
        )
        covered = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        self.visible *= 1 - covered / np.maximum((right - left) * (bottom - top), 1)

    def darken(self, mask: Mask, light: float) -> None:
        """Leave only this share of the light where the mask is 1."""
        self.pixels = (self.pixels * (1 - (1 - light) * mask)[..., None]).astype(np.uint8)
