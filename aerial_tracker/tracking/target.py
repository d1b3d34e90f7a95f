"""What the host knows of one target, and how a frame's outcome changes it."""

import math
from typing import NamedTuple

import numpy as np

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.candidates import Candidate, ramp
from aerial_tracker.tracking.clock import FrameClock
from aerial_tracker.tracking.doubt import Doubt
from aerial_tracker.tracking.framing import Framing
from aerial_tracker.tracking.gallery import Portrait
from aerial_tracker.tracking.glance import Glance
from aerial_tracker.tracking.identity import Identity
from aerial_tracker.tracking.inputs import bounds_of, confined, is_whole
from aerial_tracker.tracking.leads import Leads
from aerial_tracker.tracking.memory import Memory
from aerial_tracker.tracking.motion import Motion, moved
from aerial_tracker.tracking.patience import Patience
from aerial_tracker.tracking.presence import LONGEST_STEP, Presence
from aerial_tracker.tracking.rivals import Rival
from aerial_tracker.tracking.scout import Lead
from aerial_tracker.tracking.stillness import Stillness
from aerial_tracker.values import Box, Image, Result, State

RATE_TIME = 0.1
"""Seconds for which the rates in the settings are stated."""
OUTSIDE_DOUBT = 0.2
"""What is added to the score that a find needs, while the target should be out of the picture."""
IMPOSSIBLE_STRAY = 2.5
RESIZING_SCORES = (0.2, 0.85)
"""Between these, a box goes from keeping its size to taking the measured one."""
HASTE = 1.7
"""Lessons come so many times sooner while the target's look is changing."""
JOSTLED_SHARE = 0.35
"""Of a step that a rival may have caused, what the next crop follows."""
FADING_MATCH = 0.1
"""A glance that passes by less than this is the last before a search."""
LEAST_RESIZING = 0.6
"""The box that is reported takes at least this share of the change."""


class Lesson(NamedTuple):
    """A good sight of the target, in the crop that was last searched."""

    box: Box
    view_share: float


class Target:
    """Call `advance` for each frame, and then one of the methods that give a result."""

    def __init__(
        self,
        settings: TrackerSettings,
        image: Image,
        box: Box,
        stamp: float | None,
        portrait: Portrait,
        first_find: Candidate,
    ) -> None:
        self._settings = settings
        self._clock = FrameClock(settings.frame_rate, stamp)
        self._motion = Motion(settings, image, box)
        self._memory = Memory(image, box)
        self._presence, self._patience = Presence(settings), Patience()
        self.doubt = Doubt(settings.probation_time, self._memory, box)
        self._stillness = Stillness(image, box)
        self._bounds = bounds_of(image)
        self._unsearched = self._untaught = 0.0
        """Seconds since both stages last ran, and of sight since the last lesson."""
        self._glance: Glance | None = None
        self._sides = box[2:]
        """As last reported after a search, which a glance keeps. The crop's follow more slowly."""
        self.seconds = 0.0
        """Since the last frame."""
        self.framing = Framing(box, first_find, settings.framing)
        self.identity = Identity(settings, self._presence, self._memory, portrait)
        self.leads = Leads(settings, self._presence, self._motion, self._memory)
        self.lesson: Lesson | None = None
        """What the engine has yet to learn."""

    @property
    def box(self) -> Box:
        """The best estimate so far."""
        return confined(self._motion.box, self._bounds)

    @property
    def is_frozen(self) -> bool:
        """Whether the picture has stopped changing, and so tells nothing of the present."""
        return 0 < self._settings.freeze_time <= self._stillness.seconds

    @property
    def spread(self) -> float:
        """How far off the predicted box may be, in target sizes."""
        blind = self._presence.time_since_trace + min(self.seconds, LONGEST_STEP)
        return self._settings.prior_sigma + self._settings.prior_growth * blind

    def advance(self, image: Image, stamp: float | None) -> None:
        """Move on to a new frame, whose resolution may be new too, and predict the box."""
        self.seconds = self._clock.step(stamp)
        self._unsearched += self.seconds
        self._presence.skip(self.seconds)
        step = min(self.seconds, LONGEST_STEP)
        for sight in self.doubt.advance(step):
            self.identity.gallery.add_own(sight.portrait)
        before, self._bounds = self._bounds, bounds_of(image)
        if self._bounds != before:
            self._motion.rescale(self._bounds.w / before.w, self._bounds.h / before.h)
            self._glance = None
            self.identity.forget_places()
            self.leads.forget_places()
            self.doubt.note_unseen(self.box, self._motion.velocity, is_lost=False)
        last = self._motion.box
        self.identity.rivals.advance(last, self._motion.predict(image, self.seconds), self.seconds)
        self.identity.stir.observe(image, self.box, step, self._presence.is_unbroken)
        self._stillness.observe(image, self.box, self.seconds)

    def glanced(self, image: Image) -> Result | None:
        """The result, if the target looks as it did in a sure frame a moment ago."""
        is_late = self._unsearched > self._settings.glance_time
        if self._glance is None or is_late or (self.doubt.is_due and self._settings.looks > 1):
            return None
        box, match = self._glance.find(image, self.box)
        if match < self._settings.glance_match:
            return None
        if match < self._settings.glance_match + FADING_MATCH:
            self._glance = None
        self._motion.correct(confined(box, self._bounds))
        return self._result(confined(Box.from_centre(*box.centre, *self._sides), self._bounds))

    def leads_elsewhere(self, image: Image, searched: Box, count: int) -> list[Lead]:
        """Where to look, now that the target is not at the box that was searched."""
        self._motion.coast()
        leads = self.leads.elsewhere(image, searched, count)
        return [Lead(confined(box, self._bounds), margin) for box, margin in leads]

    def is_sudden(self, candidate: Candidate) -> bool:
        """Whether a doubtful candidate may be a stranger, since it or the camera has jumped."""
        if candidate.score >= self._settings.sure_confidence or not self._presence.is_unbroken:
            return False
        return self._motion.is_leap(candidate.refined) or self._motion.is_jolted()

    def accepts(self, candidate: Candidate, jump: bool = False) -> bool:
        """Whether a candidate is the target. The further it has strayed, the more that takes."""
        presence = self._presence
        if candidate.score < presence.needed(0):
            return False
        if presence.is_unbroken and not (jump or candidate.claimed):
            return True
        self._motion.coast()
        outside = OUTSIDE_DOUBT * (1 - self._motion.box.iou(self.box))
        stray = self._motion.stray(candidate.refined)
        margin = candidate.score - presence.needed(stray, self._memory.survey.share_left) - outside
        if presence.coldness == 1 and self._motion.is_vague:
            return self._patience.takes(margin)
        return margin >= 0

    def passed_over(self, candidate: Candidate) -> None:
        """A find has not been taken. One where the target cannot be is known for a look-alike."""
        alike = candidate.score >= self._presence.needed(0)
        if alike and self._motion.stray(candidate.refined) > IMPOSSIBLE_STRAY:
            self.identity.rivals.add(Rival(candidate.refined, candidate.score))
        else:
            self.leads.passed_over(candidate)

    def seen(self, image: Image, candidate: Candidate, jump: bool, teachable: bool) -> Result:
        """The candidate is the target. It is teachable if the engine still holds its crop."""
        settings, score = self._settings, candidate.score
        seconds, self._unsearched = min(self._unsearched, LONGEST_STEP), 0.0
        self.identity.continuity.follow(candidate.portrait, math.inf if jump else seconds)
        self._presence.see(candidate, seconds)
        self._patience = Patience()
        # The next crop follows a doubtful box slowly: it may hold a neighbour, or half the target.
        sure = ramp(score, *RESIZING_SCORES)
        share = 1 - (1 - settings.size_rate) ** math.sqrt(seconds / RATE_TIME)
        steady = confined(candidate.box(settings, share * sure), self._bounds)
        jostled = (
            not jump and score < settings.sure_confidence and self.identity.rivals.crowd(steady)
        )
        if jostled:
            # The rival may be dragging the box along, so the target mostly keeps to its course.
            course, found = np.array(self.box.centre), np.array(steady.centre)
            steady = moved(steady, ((1 - JOSTLED_SHARE) * (course - found)).tolist())
        self._motion.correct(steady, jump)
        self.doubt.note_seen(steady, self._motion.velocity)
        if is_whole(steady, self._bounds) and not jostled:
            self._study(image, candidate, seconds, teachable)
        very_sure = settings.glance_time and score >= settings.glance_confidence
        self._glance = (
            Glance(image, steady) if very_sure and steady.size >= settings.glance_size else None
        )
        reported = confined(candidate.box(settings, max(sure, LEAST_RESIZING)), self._bounds)
        self._sides = reported[2:]
        return self._result(reported)

    def missed(self, candidate: Candidate | None = None) -> Result:
        """The target is not in sight, though the best candidate may be a trace of it."""
        self._presence.miss(self.seconds)
        self._patience.missed()
        is_lost = self._presence.state is State.LOST
        self.doubt.note_unseen(self.box, self._motion.velocity, is_lost)
        if self.is_frozen:
            self._motion.halt()
        self._glance, self._unsearched = None, 0.0
        if candidate and self._presence.is_trace(candidate):
            self._presence.time_since_trace = 0.0
            self._motion.box = candidate.box(self._settings, 0)
        return self._result(self.box)

    def _study(self, image: Image, candidate: Candidate, seconds: float, teachable: bool) -> None:
        settings, score = self._settings, candidate.score
        self._untaught += seconds
        haste = HASTE if self._presence.is_changing(candidate) else 1
        due = teachable and haste * self._untaught >= settings.learn_time
        if due and candidate.iou >= settings.learn_iou and score >= settings.learn_confidence:
            steps, self._untaught = min(self._untaught, LONGEST_STEP) / RATE_TIME, 0.0
            view_share = 0 if self.doubt.lasts else 1 - (1 - settings.view_rate) ** steps
            self.lesson = Lesson(self.box, view_share)
        if score >= settings.sure_confidence:
            self.doubt.hold(candidate)
            if not self.doubt.lasts:
                self._memory.remember(image, self.box, seconds)

    def _result(self, box: Box) -> Result:
        presence = self._presence
        return Result(
            box,
            presence.confidence,
            presence.state,
            self._motion.velocity,
            presence.time_since_seen,
        )
