"""Whether the target is in sight, and how sure that is."""

import math

import numpy as np

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.candidates import Candidate, ramp
from aerial_tracker.values import State

FIRST_RESPONSE, FIRST_IOU = 0.45, 0.8
"""What is expected of a new target. Small or blurred ones turn out to score less."""
FIRST_SIGHTS = 3
"""The sights that those first expectations count as."""
LEAST_RESPONSE, LEAST_IOU = 0.33, 0.6
"""Expectations fall no lower, or clutter would meet them."""
USUAL_MATCH = 0.85
MATCHER_SHARE = 0.8
"""Of the matcher's say in the detection stage, what it has in the score."""
RECOGNISED = (0.1, 0.76)
"""The gallery's verdicts between which a find goes from a stranger to the target."""
MATCH_POWER = 0.2
"""Low, since the matcher often doubts a target that has changed while unseen."""
FAMILIAR, FAMILIAR_BONUS = 0.75, 0.15
"""The likeness from which a find earns more, up to so much: the gallery lags behind a change."""
VETO, VETOED = 0.8, (0.12, 0.4)
"""The most that a stranger loses on a warm trail, and the verdicts over which that fades."""
BOXED = (0.3, 0.8)
"""The predicted IoUs between which continuity alone goes from making no score to a full one."""
NEWCOMER_DOUBT, UNSURVEYED_DOUBT = 0.35, 0.15
"""Added to the score that a far find needs: just after a loss, and until the survey is done."""
TRACE_VERDICT = 0.3
"""Below this, a candidate is not even a trace of the target."""
CHANGING = 0.93
"""The share of its usual response below which the target's look is changing."""
USUAL_TIME = 3.0
"""Seconds over which expectations follow the target's own scores."""
LONGEST_STEP = 0.35
"""Seconds between frames over which a trail is unbroken."""
CALIBRATION = (0.2, 0.65, 0.75, 0.93, 1.0), (0.33, 0.63, 0.8, 0.95, 0.98)
"""Scores of a target that is seen, and the chance at each that its box is a good one."""
COASTING_CHANCE, COASTING_TIME = 0.2, 0.3
"""That chance for a box that has just begun to coast, and the seconds in which it falls by 1/e."""


class Presence:
    """Weighs candidates against what this target usually scores.

    The longer the trail has been cold, the more it takes to believe a candidate.
    """

    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self._usual_response, self._usual_iou = FIRST_RESPONSE, FIRST_IOU
        self._sights = FIRST_SIGHTS
        self._seen_score = 1.0
        self.time_since_seen = 0.0
        self.time_since_trace = 0.0
        """Since the box last rested on any evidence, even too little to report."""

    @property
    def state(self) -> State:
        """What the frames so far amount to."""
        if not self.time_since_seen:
            return State.TRACKING
        return State.COASTING if self.time_since_seen <= self._settings.coast_time else State.LOST

    @property
    def confidence(self) -> float:
        """The chance that the box overlaps the target by half or more."""
        if self.time_since_seen:
            return COASTING_CHANCE * math.exp(-self.time_since_seen / COASTING_TIME)
        return float(np.interp(self._seen_score, *CALIBRATION))

    @property
    def is_unbroken(self) -> bool:
        """Whether the target was seen a moment ago."""
        return not (self.time_since_seen or self.time_since_trace)

    @property
    def coldness(self) -> float:
        """0 on an unbroken trail, and 1 from half the coasting time after the last trace."""
        return ramp(self.time_since_trace, 0, self._settings.coast_time / 2)

    def likeness(self, candidate: Candidate) -> float:
        """0..1: what the filters or the matcher make of it, and how well it is boxed."""
        response = ramp(candidate.response, 0, max(self._usual_response, LEAST_RESPONSE))
        fit = ramp(candidate.iou, 0, max(self._usual_iou, LEAST_IOU))
        say = MATCHER_SHARE * self._settings.matcher_weight
        return (response + say * (ramp(candidate.match, 0, USUAL_MATCH) - response)) * fit

    def resemblance(self, candidate: Candidate, coldness: float) -> float:
        """About 0..1. On a cold trail the gallery decides.

        On a warm one it only vetoes, and less so for what looks as the target just did.
        """
        verdict = candidate.verdict
        likeness = self.likeness(candidate)
        strangeness = (1 - ramp(verdict, *VETOED)) * (1 - candidate.sameness)
        warm = likeness * (1 - VETO * strangeness)
        shortfall = max(ramp(candidate.iou, *BOXED) - warm, 0)
        warm += self._settings.continuity * candidate.sameness * shortfall
        usual = USUAL_MATCH if self._settings.matcher_weight else self._usual_response
        cold = ramp(verdict, *RECOGNISED) * math.pow(ramp(candidate.match, 0, usual), MATCH_POWER)
        cold += FAMILIAR_BONUS * ramp(likeness, FAMILIAR, 1)
        return warm + coldness * (cold - warm)

    def is_changing(self, candidate: Candidate) -> bool:
        """Whether the filters know the target less well than they usually do."""
        return candidate.response < CHANGING * self._usual_response

    def needed(self, stray: float, unsurveyed: float = 0.0) -> float:
        """The score that makes a candidate the target, if it is so many times its reach away."""
        settings = self._settings
        least = settings.seen_confidence
        least += self.coldness * (settings.regain_confidence - least)
        waited = ramp(self.time_since_seen, 0, settings.coast_time)
        most = (
            settings.stray_confidence
            + NEWCOMER_DOUBT * (1 - waited)
            + UNSURVEYED_DOUBT * unsurveyed
        )
        return least + (most - least) * stray / (1 + stray)

    def is_trace(self, candidate: Candidate) -> bool:
        """Whether a rejected candidate is still a better guess than the motion model's."""
        strong = candidate.response * candidate.prior >= self._settings.trace_response
        is_stranger = candidate.claimed or candidate.verdict < TRACE_VERDICT
        return strong and not is_stranger and self.state is State.COASTING

    def skip(self, seconds: float) -> None:
        """Time has passed between frames. What is more than a step counts as out of sight."""
        self.time_since_trace += max(seconds - LONGEST_STEP, 0)

    def see(self, candidate: Candidate, seconds: float) -> None:
        """The target is in this frame, which came `seconds` after the last."""
        self.time_since_seen = self.time_since_trace = 0.0
        self._seen_score = candidate.score
        self._sights += 1
        share = max(-math.expm1(-seconds / USUAL_TIME), 1 / self._sights)
        self._usual_response += share * (candidate.response - self._usual_response)
        self._usual_iou += share * (candidate.iou - self._usual_iou)

    def miss(self, seconds: float) -> None:
        """It is not."""
        self.time_since_seen += seconds
        self.time_since_trace += min(seconds, LONGEST_STEP)
