"""After a poor sight, or none, what is being followed may be something that crossed the target.

So it is on probation for a while. Spare crops go to where the target was heading, and to what else
was about, and the gallery takes its portraits only once they have stood that test.
"""

import itertools
import math

from aerial_tracker.tracking.candidates import Candidate, ramp
from aerial_tracker.tracking.memory import Memory
from aerial_tracker.tracking.motion import moved
from aerial_tracker.tracking.scout import NEW_PLACE, Lead
from aerial_tracker.tracking.survey import LookBack
from aerial_tracker.values import Box, Image, Point

POOR, GOOD = 0.5, 0.75
"""Scores: below the first, probation starts again. From the second, a sight sets the course."""
CHECK_TIME = 0.09
"""The least seconds between second opinions."""
COURSE_TIME = 0.5
"""Seconds for which the target is taken to keep its velocity."""
MARGINS, STRAYS = (0.1, 0.25), (1.0, 3.0)
"""What a challenger must win by, when it is so many target sizes off the course."""
CHECKS = ("course", "scenery", "course", "impostor", "course", "scout")
LOST_CHECKS, LOST_PROBATIONS = ("scout", "course", "scout", "scenery"), 2.5
"""A target that was lost may be anywhere, so what is taken for it is checked further and longer."""


class Doubt:
    """Call `advance` for each frame, and `note` for each that is searched."""

    def __init__(self, probation_time: float, memory: Memory, box: Box) -> None:
        self._probation_time, self._memory = probation_time, memory
        self._now = self._ends = self._checked_at = self._course_at = 0.0
        self._course = box
        self._velocity: Point = (0.0, 0.0)
        self._checks = itertools.cycle(CHECKS)
        self._length = probation_time
        self._held: list[tuple[float, Candidate]] = []
        """Sure sights, each with the time from which it is trusted."""

    @property
    def lasts(self) -> bool:
        """Whether this frame is within a probation."""
        return self._now < self._ends

    def advance(self, seconds: float) -> list[Candidate]:
        """Move on to a new frame, and give the sure sights that can now be trusted."""
        self._now += seconds
        trusted = [sight for time, sight in self._held if time <= self._now]
        self._held = [(time, sight) for time, sight in self._held if time > self._now]
        return trusted

    def note(self, score: float | None, box: Box, velocity: Point) -> None:
        """Take the frame's outcome. With no score, the box is only a prediction."""
        if score is None or (score >= GOOD and not self.lasts):
            self._course, self._velocity, self._course_at = box, velocity, self._now
        if score is None or score < POOR:
            if not self.lasts:
                self._checks, self._length = itertools.cycle(CHECKS), self._probation_time
            self._ends = max(self._ends, self._now + self._probation_time)

    def note_lost(self) -> None:
        """The target has been out of sight for too long to be predicted."""
        self._checks = itertools.cycle(LOST_CHECKS)
        self._length = LOST_PROBATIONS * self._probation_time
        self._ends = self._now + self._length

    def hold(self, sight: Candidate) -> None:
        """Keep a sure sight until it can be trusted."""
        time = self._now + self._length * self.lasts
        if not (self.lasts and self._held and time - self._held[-1][0] < CHECK_TIME):
            self._held.append((time, sight))

    def margin_for(self, box: Box) -> float:
        """By how much the portrait of what is in a box must pass better than the followed one's."""
        course = self._course_now()
        strayed = ramp(math.dist(box.centre, course.centre) / course.size, *STRAYS)
        return MARGINS[0] + strayed * (MARGINS[1] - MARGINS[0])

    def overturn(self) -> None:
        """What was being followed has turned out not to be the target."""
        self._held = []

    def second_opinion(self, image: Image, followed: Box) -> Lead | LookBack | None:
        """Where else to look in this frame, if anywhere."""
        if self._now - self._checked_at < CHECK_TIME:
            return None
        self._checked_at, check, survey = self._now, next(self._checks), self._memory.survey
        course = self._course_now()
        if check == "course":
            has_left = math.dist(course.centre, followed.centre) > NEW_PLACE * course.size
            return Lead(course) if has_left else None
        if check == "scout":
            return self._memory.lead_beside(image, followed, course.centre)
        scenery = survey.scenery_at(image, followed) if check == "scenery" else None
        return scenery or survey.next_impostor()

    def _course_now(self) -> Box:
        seconds = min(self._now - self._course_at, COURSE_TIME)
        return moved(self._course, (self._velocity[0] * seconds, self._velocity[1] * seconds))
