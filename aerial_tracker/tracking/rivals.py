"""Look-alikes that are known to be other objects, so that none takes a hidden target's place."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from aerial_tracker.tracking.motion import moved
from aerial_tracker.values import Box

LEAST_SCORE = 0.08
"""What does not look even this much like the target is no danger."""
SAME = 0.3
"""The overlap from which two boxes are of one rival."""
TWIN_MARGIN = 0.1
"""By which a twin may outscore the target by chance."""
CLAIM, CLAIM_GAIN = 0.85, 6.0
"""The most that a candidate in a rival's place loses of its score, and the factor on the rival's.

The matcher marks a rival down while the target is in the crop, so a low score is danger enough.
"""
MEMORY_TIME = 0.7
"""Seconds for which an unseen rival is kept."""
FADING_TIME = 1.5
"""Seconds in which a claim falls by 1/e, in case the rival was the target after all."""


class Rival(NamedTuple):
    """Something else that looks a little, or a lot, like the target."""

    box: Box
    score: float
    """How much it did when it was last known to be something else."""
    unseen: float = 0.0
    outshone: bool = False
    """Whether that was beside the target, so that its true score is yet to be seen."""


class Rivals:
    """They are taken to move as the target does, until they are seen again."""

    def __init__(self) -> None:
        self._known: list[Rival] = []

    def advance(self, before: Box, now: Box, seconds: float) -> None:
        """The target's predicted box has moved so."""
        shift, fading = (now.x - before.x, now.y - before.y), math.exp(-seconds / FADING_TIME)
        self._known = [
            Rival(moved(box, shift), score * fading, unseen + seconds, outshone)
            for box, score, unseen, outshone in self._known
            if unseen < MEMORY_TIME
        ]

    def claim_on(self, box: Box, predicted: Box) -> float:
        """The share of a box's score that a rival explains: none where the target is as likely."""
        own = box.iou(predicted)
        claims = (
            min(CLAIM_GAIN * rival.score, 1) * min(2 * (box.iou(rival.box) - own), 1)
            for rival in self._known
        )
        return CLAIM * max([0.0, *claims])

    def crowd(self, box: Box) -> bool:
        """Whether any touches a box."""
        return any(rival.box.iou(box) for rival in self._known)

    def beside(self, found: Sequence[Rival], target: Box) -> None:
        """Take all that a crop showed, with the target in sight."""
        own = max((each.score for each in found if not each.box.is_apart_from(target)), default=1.0)
        for each in found:
            # A far better likeness may be the target itself, after a swap, and must be free to win.
            if LEAST_SCORE <= each.score <= own + TWIN_MARGIN and each.box.is_apart_from(target):
                self.add(each._replace(outshone=True))

    def follow(self, found: Sequence[Rival]) -> None:
        """Take all that a crop showed, with the target out of sight: only the known ones count."""
        for each in found:
            same = [rival for rival in self._known if rival.box.iou(each.box) > SAME]
            if same and each.score >= LEAST_SCORE:
                score = max(each.score if rival.outshone else rival.score for rival in same)
                self.add(Rival(each.box, score))

    def add(self, rival: Rival) -> None:
        """Know one more, in place of any at the same spot."""
        self._known = [*(each for each in self._known if each.box.iou(rival.box) <= SAME), rival]
