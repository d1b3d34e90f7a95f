"""The target's box and velocity across the picture, and where they put it next."""

import itertools
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.backdrop import Backdrop
from aerial_tracker.values import Box, Image, Point

SIGHTS, SIGHT_SPACING = 12, 0.09
"""How many of the latest sights are kept, and the least seconds between them."""
STEADY_SIGHTS = 7
"""The last so many give the target's own velocity."""
FADING_COASTS = 2.0
"""Coasting times in which the velocity of an unseen target is taken to fall by 1/e."""
WANDER = 1.0
"""Sizes a second by which an unseen target may leave its course."""
SLIP, BLIND_SLIP = 0.1, 1.5
"""How wrong the camera's motion may be: as a share of it, and in sizes where it is unknown."""
HOME_STRAY = 0.3
"""What counts against being where the target used to be, if the scenery there is not the same."""
LAST_STRAY = 0.5
"""What counts against being where the target was in the picture."""
FREE_RESIZE, RESIZE_STRAY = 0.4, 4.0
"""The change of log size that is no surprise, and what each unit beyond it counts at first."""
EARLY_STRAY, EARLY_TIME = 2.0, 0.3
"""What counts against being back home at once, and the seconds in which that falls by 1/e."""
JITTERS, JITTER_TIME = (0.05, 0.15), 0.7
"""Sizes by which a steady target misses its predictions, and an erratic one; over what seconds."""
LEAP = 5.0
"""So many times its usual miss is a leap."""
VAGUE = 2.0
"""Sizes of reach from which the prediction no longer says which object is the target."""
STEADY_TIME = 0.5
"""Seconds unseen in which the narrower reach of a steady target is undone by 1/e."""


class Sight(NamedTuple):
    """The target in one frame."""

    time: float
    box: Box
    backdrop: Backdrop


class Motion:
    """A constant-velocity model.

    While the target is seen, its velocity across the picture predicts it as well as any, at no
    cost. Once it is not, the camera's motion is measured, and the target keeps only its own.
    """

    def __init__(self, settings: TrackerSettings, image: Image, box: Box) -> None:
        self._settings = settings
        self.box = self._last = box
        """As last measured or predicted. It may be outside the picture."""
        self.last_seen = box
        """A camera that follows the target keeps it about there, whatever the scenery does."""
        self.velocity: Point = (0.0, 0.0)
        """Pixels a second, across the picture."""
        self.camera_shift: Point = (0.0, 0.0)
        """Of the scenery since the last frame. Measured only while the target is unseen."""
        self._now = self._seen_at = self._step = self._last_step = 0.0
        self._backdrop = self._before = Backdrop(image)
        self._sights = deque([Sight(self._now, box, self._backdrop)], maxlen=SIGHTS)
        self._own_velocity: Point | None = None
        """Over the scenery. Measured only when the target goes out of sight."""
        self._doubt = 0.0
        """Pixels by which the prediction may since have gone wrong."""
        self._has_jumped = False
        self._jitter = JITTERS[1] ** 2
        """The mean square of the recent predictions' errors, in sizes."""
        self._home: tuple[Box, bool] | None = None

    @property
    def is_vague(self) -> bool:
        """Whether the target may by now be outside a crop around its prediction."""
        return self._reach() >= VAGUE * self.box.size

    def predict(self, image: Image, seconds: float) -> Box:
        """Move on to a new frame, and say where to look."""
        self._last_step = self._step
        self._now, self._step, self._last = self._now + seconds, seconds, self.box
        self._before, self._backdrop, self._home = self._backdrop, Backdrop(image), None
        if self._own_velocity is not None:
            return self._carried(self._own_velocity)
        lead = self._settings.velocity_gain * min(seconds, self._settings.coast_time)
        self.box = moved(self._last, (self.velocity[0] * lead, self.velocity[1] * lead))
        return self.box

    def coast(self) -> None:
        """Predict again, for a target that turns out to be unseen in this frame."""
        if self._own_velocity is None:
            self._own_velocity = self._measure_own_velocity()
            self._carried(self._own_velocity)

    def halt(self) -> None:
        """Take back the prediction: nothing moves in a frozen picture."""
        self.box = self._last

    def is_jolted(self) -> bool:
        """Whether the scenery has just jumped by over the target's size, or changed outright."""
        usual = np.zeros(2)
        if len(self._sights) > 1:
            first, then = self._sights[-2], self._sights[-1]
            shift = then.backdrop.shift_from(first.backdrop)
            if shift is None:
                return False
            usual += np.multiply(shift, self._step / (then.time - first.time))
        shift = self._backdrop.shift_from(self._before)
        return shift is None or math.dist(shift, usual) > self.box.size

    def is_leap(self, box: Box) -> bool:
        """Whether a box is much further from the prediction than this target has lately been."""
        usual = max(math.sqrt(self._jitter), JITTERS[0])
        if self._step > self._last_step > 0:
            usual *= self._step / self._last_step
        return math.dist(box.centre, self.box.centre) > LEAP * usual * self.box.size

    def home(self) -> tuple[Box, bool]:
        """Where the target was a little before its loss, and whether that scenery is in view.

        A camera that has swung away tends to come back.
        """
        if self._home is None:
            _, box, backdrop = self._sights[0]
            shift = self._backdrop.shift_from(backdrop)
            self._home = moved(box, shift or (0, 0)), shift is not None
        return self._home

    def stray(self, box: Box) -> float:
        """How far a box is from the target's likely place and size, over how far it may be."""
        reach = self._reach()
        home, in_view = self.home()
        from_home = math.dist(box.centre, home.centre) / reach + (0 if in_view else HOME_STRAY)
        from_home += EARLY_STRAY * math.exp((self._seen_at - self._now) / EARLY_TIME)
        from_last = math.dist(box.centre, self.last_seen.centre) / reach + LAST_STRAY
        resized = max(abs(math.log(box.size / self.box.size)) - FREE_RESIZE, 0)
        from_size = RESIZE_STRAY * resized / (1 + self._now - self._seen_at)
        return min(math.dist(box.centre, self.box.centre) / reach, from_home, from_last) + from_size

    def correct(self, box: Box, jumped: bool = False) -> None:
        """Take a measured box. One jump says nothing of the velocity, but a second does."""
        is_running = self._last == self.last_seen
        error = min(math.dist(box.centre, self.box.centre) / box.size, 1)
        self._jitter -= math.expm1(-self._step / JITTER_TIME) * (error**2 - self._jitter)
        # A jump from a box that was not even missed is one to another object.
        is_outrun = self._has_jumped and is_running and self._own_velocity is not None
        jumped, self._has_jumped = jumped and not is_outrun, jumped
        if not jumped:
            # After coasting, the error that has built up is not one frame's motion.
            end = box if is_running else self.box
            share = -math.expm1(-self._step / self._settings.velocity_time)
            x, y = (
                old + share * ((now - before) / self._step - old)
                for old, now, before in zip(
                    self.velocity, end.centre, self._last.centre, strict=True
                )
            )
            self.velocity = x, y
        if self._now - self._seen_at > self._settings.coast_time:
            self._sights.clear()
        if not self._sights or self._now - self._sights[-1].time >= SIGHT_SPACING:
            self._sights.append(Sight(self._now, box, self._backdrop))
        self.last_seen = box
        self.box, self._seen_at, self._own_velocity, self._doubt = box, self._now, None, 0.0

    def rescale(self, along_x: float, along_y: float) -> None:
        """Carry on in a picture of another resolution."""
        self.box = self.box.scaled(along_x, along_y)
        self.last_seen = self.last_seen.scaled(along_x, along_y)
        self.velocity = self.velocity[0] * along_x, self.velocity[1] * along_y
        self._sights = deque([self._sights[-1]._replace(box=self.box)], maxlen=SIGHTS)
        self._own_velocity = None

    def _reach(self) -> float:
        """Pixels that the target may be from its prediction. One that was steady does not leap."""
        steadiness = 1 - float(np.clip(math.sqrt(self._jitter), *JITTERS)) / JITTERS[1]
        steadiness *= math.exp((self._seen_at - self._now) / STEADY_TIME)
        return (1 - steadiness) * self.box.size + self._doubt

    def _carried(self, velocity: Point) -> Box:
        coast_time, unseen = self._settings.coast_time, self._now - self._step - self._seen_at
        seconds = min(self._step, coast_time) * math.exp(-unseen / (FADING_COASTS * coast_time))
        shift = self._backdrop.shift_from(self._before)
        self.camera_shift = shift or (0.0, 0.0)
        self._doubt += (WANDER * self._last.size + math.hypot(*velocity) / 2) * self._step
        self._doubt += SLIP * math.hypot(*shift) if shift else BLIND_SLIP * self._last.size
        own = velocity[0] * seconds, velocity[1] * seconds
        self.box = moved(moved(self._last, own), self.camera_shift)
        return self.box

    def _measure_own_velocity(self) -> Point:
        """A median, since the box is dragged about in the frames just before a loss."""
        velocities = []
        for first, then in itertools.pairwise(list(self._sights)[-STEADY_SIGHTS:]):
            carried = moved(first.box, then.backdrop.shift_from(first.backdrop) or (0, 0))
            velocities.append(
                np.subtract(then.box.centre, carried.centre) / (then.time - first.time)
            )
        x, y = np.median(velocities or np.zeros((1, 2)), axis=0).tolist()
        return x, y


def moved(box: Box, shift: Point) -> Box:
    """The same box, so many pixels across and down."""
    return Box(box.x + shift[0], box.y + shift[1], box.w, box.h)
