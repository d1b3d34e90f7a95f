"""The square of a frame that the tracker looks at. Only this goes to the device."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from aerial_tracker.pictures import stretched
from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.values import Box, Image, Point

MOST_SAMPLES = 2
"""Along each axis of a crop pixel, so that a large target costs little more than a small one."""
CAREFUL_SAMPLES = 3
"""The same, for a crop that is not cut in every frame."""


@dataclass(frozen=True)
class Crop:
    """A square window on a frame, and the mapping between their pixels."""

    centre: Point
    scale: float
    """Frame pixels to one crop pixel."""
    side: int
    """Crop pixels."""

    @classmethod
    def around(cls, box: Box, settings: TrackerSettings) -> Crop:
        """The window that shows a box at the size that the network knows."""
        scale = max(box.size / settings.target_size, 1 / settings.max_zoom)
        return cls(box.centre, scale, settings.crop_side)

    @property
    def reach(self) -> float:
        """Frame pixels from its centre to its edge."""
        return self.side * self.scale / 2

    def from_frame(self, box: Box) -> tuple[float, float, float, float]:
        """A box as the network takes it: cx, cy, w, h in crop pixels."""
        x, y = box.centre
        return (
            (x - self.centre[0]) / self.scale + self.side / 2,
            (y - self.centre[1]) / self.scale + self.side / 2,
            box.w / self.scale,
            box.h / self.scale,
        )

    def point_in_frame(self, x: float, y: float) -> Point:
        """Where a crop's point is in the frame."""
        return (
            self.centre[0] + (x - self.side / 2) * self.scale,
            self.centre[1] + (y - self.side / 2) * self.scale,
        )

    def to_frame(self, x: float, y: float, w: float, h: float) -> Box:
        """The reverse of `from_frame`."""
        return Box.from_centre(*self.point_in_frame(x, y), w * self.scale, h * self.scale)

    def cut(self, image: Image, most_samples: int = MOST_SAMPLES) -> Image:
        """(side, side, 3) RGB uint8."""
        return resample(image, self.centre, self.scale, (self.side, self.side), most_samples)


def resample(
    image: Image,
    centre: Point,
    scale: float,
    sides: Sequence[int],
    most_samples: int = MOST_SAMPLES,
) -> Image:
    """An RGB uint8 window of this width and height on a frame, whose border is repeated beyond it.

    `scale` is frame pixels to one of the window's.
    """
    # Averaging several samples keeps fine texture from aliasing when shrinking.
    samples = min(max(round(scale), 1), most_samples)
    step = scale / samples
    # OpenCV puts pixel centres, not edges, at whole numbers.
    left, top = (
        at + (step - side * scale) / 2 - 0.5 for at, side in zip(centre, sides, strict=True)
    )
    pixels = cv2.warpAffine(
        image,
        np.array([[step, 0, left], [0, step, top]]),
        [side * samples for side in sides],
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    if samples > 1:
        pixels = cv2.resize(pixels, sides, interpolation=cv2.INTER_AREA)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB if pixels.ndim == 2 else cv2.COLOR_BGR2RGB)
    return stretched(pixels) if pixels.dtype == np.uint16 else pixels
