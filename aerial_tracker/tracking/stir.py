"""Notices a small target's box staying behind on the scenery.

A box of a few pixels holds as much scenery as target, and may stick to a bush that the target has
passed. By then the bush has been learned, and only its stillness gives it away.
"""

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from aerial_tracker.tracking.candidates import ramp
from aerial_tracker.tracking.change import SIDE, Change, change_between
from aerial_tracker.tracking.crop import Crop
from aerial_tracker.tracking.palette import CORE
from aerial_tracker.values import Box, Image

SIZE, REACH = 12, 14
"""Pixels in a window: across the target, and from the middle to where it may have gone."""
GAP, STEP = 0.3, 0.09
"""Seconds between the windows that are compared, and the least between any two."""
HABIT_TIME = 1.5
"""Seconds over which a target counts as one that moves."""
MOVING, STILL, STRONGEST = (1.7, 2.4), (2.2, 3.2), 5.0
"""Stirs, as multiples of a window's median: of a mover, of a box that may be stuck, and a cap."""
SHARES = (0.25, 0.65)
"""Of the strongest stir nearby, what a box that is stuck has."""
SHIFTS = (1.5, 3.5)
"""Pixels in a window by which such a box has moved over the scenery."""
SAY = 0.7
"""The most that it loses of its verdict."""


class _Window(NamedTuple):
    time: float
    crop: Crop
    grey: Image


class Stir:
    """For targets that measure up to `largest` pixels. Pairs of limits are the ends of ramps."""

    def __init__(self, largest: float) -> None:
        self._largest = largest
        self._windows: deque[_Window] = deque(maxlen=math.ceil(GAP / STEP))
        self._now = 0.0
        self._habit = sum(MOVING) / 2
        self._change: Change | None = None
        """With the stir of a box at each pixel for its strength."""

    def observe(self, image: Image, predicted: Box, seconds: float, was_seen: bool) -> None:
        """Move on to a new frame."""
        self._now += seconds
        if predicted.size > self._largest:
            self._windows.clear()
            self._change = None
            return
        step = self._now - self._windows[-1].time if self._windows else math.inf
        if step < STEP:
            return
        crop = Crop(predicted.centre, max(predicted.size / SIZE, 1), SIDE)
        grey = cv2.cvtColor(crop.cut(image), cv2.COLOR_RGB2GRAY)
        then = min(self._windows, key=lambda each: abs(self._now - GAP - each.time), default=None)
        self._windows.append(_Window(self._now, crop, grey))
        self._change = change_between(then.grey, grey) if then else None
        if self._change is None:
            return
        stir = self._change.strength
        stir[:] = cv2.blur(stir, [math.ceil(CORE * side / crop.scale) for side in predicted[2:]])
        stir /= np.median(stir) + np.finfo(np.float16).eps
        if was_seen:
            own = min(float(stir[SIDE // 2, SIDE // 2]), STRONGEST)
            self._habit -= math.expm1(-step / HABIT_TIME) * (own - self._habit)

    def stuckness(self, box: Box) -> float:
        """0 to `SAY`: high if a box has stopped on the scenery while something moves on."""
        if self._change is None:
            return 0.0
        stir, old_middle = self._change
        x, y, _, _ = self._windows[-1].crop.from_frame(box)
        stopped = 1 - ramp(math.dist((x, y), old_middle), *SHIFTS)
        if not (stopped and 0 <= x < SIDE and 0 <= y < SIDE):
            return 0.0
        nearby = slice(SIDE // 2 - REACH, SIDE // 2 + REACH)
        own, most = float(stir[int(y), int(x)]), float(stir[nearby, nearby].max())
        moves = ramp(min(self._habit, most), *MOVING)
        if not moves:
            return 0.0
        still = (1 - ramp(own, *STILL)) * (1 - ramp((own - 1) / (most - 1), *SHARES))
        return SAY * stopped * moves * still
