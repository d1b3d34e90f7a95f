"""The values that all parts of the package pass to each other.

Coordinates are 0-based pixels with pixel edges at whole numbers: x runs right and y down, and
the top-left pixel covers 0..1 in both.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Image: TypeAlias = NDArray[Any]
    """(height, width, 3) BGR or (height, width) grey, as uint8 or uint16."""
else:
    Image = Any  # Loading NumPy would be much of the wait for `--help`.

Point: TypeAlias = tuple[float, float]
"""x, y in pixels."""


class Box(NamedTuple):
    """An upright box: its top-left corner and its size, in pixels."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def from_centre(cls, x: float, y: float, w: float, h: float) -> Box:
        """The box of this size whose centre is at x, y."""
        return cls(x - w / 2, y - h / 2, w, h)

    @classmethod
    def from_corners(cls, first: Point, second: Point) -> Box:
        """The box between two opposite corners, in either order."""
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(first, second, strict=True))
        return cls(left, top, right - left, bottom - top)

    @property
    def centre(self) -> Point:
        """The middle of the box."""
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def area(self) -> float:
        """Width times height."""
        return self.w * self.h

    @property
    def size(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.area)

    def scaled(self, along_x: float, along_y: float) -> Box:
        """The same box in a resized picture."""
        return Box(self.x * along_x, self.y * along_y, self.w * along_x, self.h * along_y)

    def intersection(self, other: Box) -> Box:
        """The part that both boxes cover, which has no area if they are apart."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.w, other.x + other.w)
        bottom = min(self.y + self.h, other.y + other.h)
        return Box(left, top, max(right - left, 0.0), max(bottom - top, 0.0))

    def is_apart_from(self, other: Box, most: float = 0.3) -> bool:
        """Whether they share at most so much of the smaller: neither is a part of the other."""
        return self.intersection(other).area <= most * min(self.area, other.area)

    def iou(self, other: Box) -> float:
        """Intersection over union, from 0 (apart) to 1 (the same box)."""
        shared = self.intersection(other).area
        return min(shared / (self.area + other.area - shared), 1.0) if shared else 0.0


class State(Enum):
    """What the tracker knows of its target."""

    TRACKING = "tracking"
    """Seen in this frame."""
    COASTING = "coasting"
    """Briefly out of sight: the box is a prediction."""
    LOST = "lost"
    """Out of sight for too long to predict: the tracker is searching."""


@dataclass(frozen=True)
class Result:
    """The tracker's answer for one frame."""

    box: Box
    """The best estimate, in every state."""
    confidence: float
    """0..1."""
    state: State
    velocity: Point = (0.0, 0.0)
    """Of the box's centre across the picture, in pixels a second."""
    time_since_seen: float = 0.0
    """Seconds since the state was last TRACKING."""


class Frame(NamedTuple):
    """A picture and the time that it was taken, in seconds."""

    image: Image
    stamp: float
