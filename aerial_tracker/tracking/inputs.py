"""Checks on what callers hand to the tracker."""

import math
from collections.abc import Iterable

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.pictures import check_size
from aerial_tracker.values import Box, Image, Point

SMALLEST_SIDE = 4.0
"""Pixels. A thinner box has nothing in it to track."""
WHOLE_SHARE = 0.9


def checked_image(frame: object) -> Image:
    """A frame as (height, width) or (height, width, 1, 3 or 4)."""
    if not isinstance(frame, np.ndarray):
        raise InputError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.dtype not in (np.uint8, np.uint16):
        raise InputError(f"a frame must be uint8 or uint16, not {frame.dtype}")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)) or not frame.size:
        raise InputError(f"a frame must be a grey or BGR picture, not of shape {frame.shape}")
    check_size(frame.shape[1], frame.shape[0])
    return frame


def bounds_of(image: Image) -> Box:
    """The box that covers a whole picture."""
    return Box(0, 0, image.shape[1], image.shape[0])


def checked_point(point: Iterable[float], bounds: Box) -> Point:
    """A point that is in the picture."""
    x, y = _numbers(point, "a point", "x, y")
    if not (0 <= x <= bounds.w and 0 <= y <= bounds.h):
        raise InputError(f"the point {x:g}, {y:g} is outside the {bounds.w} x {bounds.h} image")
    return x, y


def checked_box(box: Iterable[float], bounds: Box) -> Box:
    """The part of a box that is in the picture. It may have been dragged from any corner."""
    x, y, w, h = _numbers(box, "a box", "x, y, w, h")
    name = f"the box {x:g}, {y:g}, {w:g}, {h:g}"
    if not (w and h):
        raise InputError(f"{name} has no area")
    inside = Box.from_corners((x, y), (x + w, y + h)).intersection(bounds)
    if not inside.area:
        raise InputError(f"{name} is outside the {bounds.w} x {bounds.h} image")
    return confined(inside, bounds)


def confined(box: Box, bounds: Box) -> Box:
    """A box of a size that can be tracked, with its centre in the picture."""
    x, y = box.centre
    return Box.from_centre(
        min(max(x, 0), bounds.w),
        min(max(y, 0), bounds.h),
        max(min(box.w, bounds.w), SMALLEST_SIDE),
        max(min(box.h, bounds.h), SMALLEST_SIDE),
    )


def is_whole(box: Box, bounds: Box) -> bool:
    """Whether the picture's edge cuts off no more than a sliver of a box."""
    return box.intersection(bounds).area >= WHOLE_SHARE * box.area


def checked_stamp(stamp: float | None) -> float | None:
    """A stamp in seconds, if there is one."""
    return None if stamp is None else _numbers([stamp], "a stamp", "seconds")[0]


def _numbers(values: Iterable[float], what: str, form: str) -> list[float]:
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != len(form.split(",")) or not all(map(math.isfinite, numbers)):
        raise InputError(f"{what} must be finite numbers ({form}), not {values!r}")
    return numbers
