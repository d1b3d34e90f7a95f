"""After a poor sight, or none, what is being followed may be something that crossed the target.

So it is on probation for a while. Spare crops go to where the target was heading, and to what else
was about, and its portraits are kept from the gallery, for good if something else wins.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aerial_tracker.tracking.candidates import Candidate
from aerial_tracker.tracking.memory import Memory
from aerial_tracker.tracking.motion import moved
from aerial_tracker.tracking.scout import NEW_PLACE, Lead
from aerial_tracker.tracking.survey import LookBack
from aerial_tracker.values import Box, Image, Point

POOR, UNFAMILIAR = 0.5, 0.45
"""The score, and the gallery's verdict, below which probation starts again."""
COURSE_LAG = 0.07
"""The course is that of so many seconds earlier, or more, since a box is dragged gradually."""
CHECK_TIME = 0.09
"""The least seconds between second opinions."""
HOLDING = 1.5
"""Probations for which a sight is held, so that the last check is made without it."""
COURSE_TIME, STALE = 0.5, 1.2
"""Seconds for which the target is taken to keep its velocity, and for which a course is kept."""
MARGINS = (-2.0, -1.0, 1.0), (-0.04, 0.06, 0.24)
"""Target sizes by which a challenger is further from the course, and what it must then win by.

Of two that look the same, the one that keeps to the course is the target.
"""
MOST_SHARED = 0.55
"""Of the smaller box, what the two may share. One that has swapped still covers some target."""
LEAST_MATCH = 0.3
"""What the matcher must give a challenger."""
CHECKS = ("scenery", None, "impostor", None, "scout", None)
"""What the second opinions go to in turn, between those that go to the course."""
LOST_CHECKS, LOST_PROBATIONS = ("scout", "scout", "scenery", None), 2.5
"""A target that was lost may be anywhere, so what is taken for it is checked further and longer."""


class _Course(NamedTuple):
    time: float
    box: Box
    velocity: Point

    def at(self, time: float) -> Box:
        seconds = min(time - self.time, COURSE_TIME)
        return moved(self.box, (self.velocity[0] * seconds, self.velocity[1] * seconds))


class Doubt:
    """Call `advance` for each frame, and `note_seen` or `note_unseen` for each searched one."""

    def __init__(self, probation_time: float, memory: Memory, box: Box) -> None:
        self._probation_time, self._memory = probation_time, memory
        self._now = self._ends = self._checked_at = 0.0
        self._course = self._next_course = _Course(self._now, box, (0.0, 0.0))
        self._checks = itertools.cycle(CHECKS)
        self._length, self._watched_course = probation_time, False
        self.is_overdue = False
        """Whether the last frame had no crop left for a second opinion, which then goes first."""
        self._held: list[tuple[float, Candidate]] = []
        """Sure sights, each with the time from which it is trusted."""

    @property
    def lasts(self) -> bool:
        """Whether this frame is within a probation."""
        return self._now < self._ends

    @property
    def is_due(self) -> bool:
        """Whether it should get a second opinion."""
        return self.lasts and self._now - self._checked_at >= CHECK_TIME

    def advance(self, seconds: float) -> list[Candidate]:
        """Move on to a new frame, and give the sure sights that can now be trusted."""
        self._now += seconds
        trusted = [sight for time, sight in self._held if time <= self._now]
        self._held = [(time, sight) for time, sight in self._held if time > self._now]
        return trusted

    def weigh(self, first_look: Candidate) -> None:
        """Take the best of what was at the predicted place."""
        if first_look.score < POOR or first_look.verdict < UNFAMILIAR:
            self._renew()

    def note_seen(self, box: Box, velocity: Point) -> None:
        """The frame has ended with the target in this box."""
        self.is_overdue = self.is_due
        now = _Course(self._now, box, velocity)
        if self._now - self._course.time > STALE:
            self._course = self._next_course = now
        elif not self.lasts and self._now - self._next_course.time >= COURSE_LAG:
            self._course, self._next_course = self._next_course, now

    def note_unseen(self, predicted: Box, velocity: Point, is_lost: bool) -> None:
        """It has ended without the target."""
        self.is_overdue = False
        self._course = self._next_course = _Course(self._now, predicted, velocity)
        self._renew()
        if is_lost:
            self._checks = itertools.cycle(LOST_CHECKS)
            self._length = LOST_PROBATIONS * self._probation_time
            self._ends = self._now + self._length

    def hold(self, sight: Candidate) -> None:
        """Keep a sure sight until it can be trusted."""
        time = self._now + HOLDING * self._length * self.lasts
        if not (self.lasts and self._held and time - self._held[-1][0] < CHECK_TIME):
            self._held.append((time, sight))

    def challengers(self, candidates: Sequence[Candidate], followed: Candidate) -> list[Candidate]:
        """Other objects that beat the one on probation, by look and by nearness to the course."""
        course = self._course.at(self._now)

        def margin(box: Box) -> float:
            own, other = (math.dist(each.centre, course.centre) for each in (box, followed.refined))
            return float(np.interp((own - other) / course.size, *MARGINS))

        return [
            each
            for each in candidates
            if each.match > LEAST_MATCH
            and each.refined.is_apart_from(followed.refined, MOST_SHARED)
            and each.verdict > followed.verdict + margin(each.refined)
        ]

    def overturn(self) -> None:
        """What was being followed has turned out not to be the target."""
        self._held = []

    def second_opinion(self, image: Image, followed: Box) -> Lead | LookBack | None:
        """Where else to look in this frame, if anywhere."""
        if not self.is_due:
            return None
        self._checked_at, course = self._now, self._course.at(self._now)
        has_left = math.dist(course.centre, followed.centre) > NEW_PLACE * course.size
        self._watched_course = has_left and not self._watched_course
        if self._watched_course:
            return Lead(course)
        check, survey = next(self._checks), self._memory.survey
        if check == "scout":
            return self._memory.lead_beside(image, followed, course.centre)
        scenery = survey.scenery_at(image, followed) if check == "scenery" else None
        return (scenery or survey.next_impostor()) if check else None

    def _renew(self) -> None:
        if not self.lasts:
            self._checks, self._length = itertools.cycle(CHECKS), self._probation_time
        self._ends = max(self._ends, self._now + self._probation_time)
