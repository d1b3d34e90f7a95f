"""A frame in which the target was seen, kept to learn later what else was there.

Whatever shared a frame with the target is not the target. Finding those things takes crops that
tracking has no time for, so the frame is searched only once there is doubt.
"""

import math
from typing import NamedTuple

import numpy as np

from aerial_tracker.tracking.backdrop import Backdrop
from aerial_tracker.tracking.inputs import bounds_of
from aerial_tracker.tracking.motion import moved
from aerial_tracker.tracking.scout import IMPOSTORS, Scout
from aerial_tracker.values import Box, Image


class LookBack(NamedTuple):
    """A place in the kept frame that is worth a crop."""

    image: Image
    place: Box
    target: Box


class Survey:
    """`scout` was made from the same frame and box."""

    def __init__(self, image: Image, target: Box, scout: Scout) -> None:
        self._image = np.empty(image.shape, image.dtype)
        self.renew(image, target, scout)

    def renew(self, image: Image, target: Box, scout: Scout) -> None:
        """Keep a later frame in place of this one."""
        # Fresh memory for a large frame would take several times as long as the copy.
        if (image.shape, image.dtype) != (self._image.shape, self._image.dtype):
            self._image = np.empty(image.shape, image.dtype)
        self._image[...] = image
        self._target, self._scout, self._done = target, scout, 0
        # The matcher marks a look-alike down, and boxes it badly, while the target is in sight.
        x, y, w, h = map(math.ceil, target.intersection(bounds_of(image)))
        inside = self._image[y : y + h, x : x + w]
        if inside.size:
            inside[:] = np.median(inside[[0, -1]], (0, 1))

    @property
    def share_left(self) -> float:
        """Of the places that most resemble the target, those that have not been looked at."""
        return 1 - self._done / IMPOSTORS

    def next_impostor(self) -> LookBack | None:
        """The next of those places, if any is left."""
        if not self.share_left:
            return None
        self._done += 1
        return LookBack(self._image, self._scout.impostors[self._done - 1].box, self._target)

    def scenery_at(self, image: Image, box: Box) -> LookBack | None:
        """Where a box in a later frame was then, if it is scenery and not the target."""
        shift = Backdrop(image).shift_from(Backdrop(self._image))
        if shift is None:
            return None
        now, then = bounds_of(image), bounds_of(self._image)
        place = moved(box, (-shift[0], -shift[1])).scaled(then.w / now.w, then.h / now.h)
        if place.iou(then) and place.is_apart_from(self._target):
            return LookBack(self._image, place, self._target)
        return None
