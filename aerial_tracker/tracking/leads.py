"""Where to spend a frame's crops, of which there are only so many."""

import math
from collections.abc import Sequence

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.candidates import Candidate
from aerial_tracker.tracking.crop import Crop
from aerial_tracker.tracking.memory import Memory
from aerial_tracker.tracking.motion import Motion, moved
from aerial_tracker.tracking.presence import Presence
from aerial_tracker.tracking.scout import NEW_PLACE, Lead
from aerial_tracker.tracking.survey import LookBack
from aerial_tracker.values import Box, Image, State

LOST_TURNS, HOME_TURNS = 3, 4
"""Of so many frames of a search, one looks at the predicted box, and one at each of its homes."""
GLIMPSE = 0.5
"""The matcher's probability from which a place far out in a crop deserves its own."""
PROMISING = 0.25
"""The score from which a candidate deserves a better look."""
GROWN, ASIDE = 1.22, 0.59
"""It gets one at once from this growth, or this share of the way to the crop's edge."""


class Leads:
    """The predicted box comes first, then what nearly passed, and then the scouts' finds."""

    def __init__(
        self, settings: TrackerSettings, presence: Presence, motion: Motion, memory: Memory
    ) -> None:
        self._settings, self._presence = settings, presence
        self._motion, self._memory = motion, memory
        self._turn = 0
        self._hunch: Candidate | None = None
        """The last frame's best find, if that was not a hunch itself."""
        self._following = False
        self._glimpse: Box | None = None

    def starts_near(self, box: Box) -> bool:
        """Whether this frame's first crop goes to the box, which is the prediction kept in view."""
        if not self._presence.time_since_seen:
            self._turn, self._hunch = 0, None
            return True
        self._turn += 1
        if self._presence.state is State.LOST:
            turns = LOST_TURNS
        else:
            turns = 1 if self._settings.looks > 1 else 2
        return self._turn % turns == 0 and math.dist(self._motion.box.centre, box.centre) < box.size

    def forget_places(self) -> None:
        """The picture's resolution has changed."""
        self._hunch = None

    def closer(self, candidate: Candidate) -> Box | None:
        """Where to centre another crop, if the first showed a candidate far out or too large."""
        expected, found = candidate.expected, candidate.matched
        if candidate.score < PROMISING:
            return None
        # Not for a smaller one: the part of a half-hidden target that shows scores well close up.
        if found.size > GROWN * expected.size:
            return found
        if (
            math.dist(found.centre, expected.centre)
            > ASIDE * Crop.around(expected, self._settings).reach
        ):
            return Box.from_centre(*found.centre, expected.w, expected.h)
        return None

    def glimpsed(self, candidates: Sequence[Candidate]) -> None:
        """None of these was taken for the target, but one may have been too far out to box well."""
        likely = [
            each
            for each in candidates
            if each.match > GLIMPSE and _is_new(each.matched, each.expected)
        ]
        self._glimpse = max(likely, key=lambda each: each.match).matched if likely else None

    def look_back(self) -> LookBack | None:
        """The survey's next place, unless there is a better use for the crop."""
        is_early = self._presence.state is not State.LOST and (self._turn < 2 or self._turn % 2)
        is_urgent = is_early or self._hunch or self._glimpse
        return None if is_urgent else self._memory.survey.next_impostor()

    def past_of(self, image: Image, find: Box) -> LookBack | None:
        """Where a find would have been in the survey's frame, if it is a bystander."""
        if not _is_new(find, self._motion.box):
            return None
        return self._memory.survey.scenery_at(image, find)

    def elsewhere(self, image: Image, searched: Box, count: int) -> list[Lead]:
        """So many places other than the box that has been searched."""
        predicted, hunch = self._motion.box, self._glimpse
        if self._hunch:
            hunch = moved(self._hunch.matched, self._motion.camera_shift)
        self._following, self._hunch = hunch is not None, None
        if not count:
            return []
        home, _ = self._motion.home()
        place = searched
        if hunch:
            place = hunch
        elif not self._turn:
            place = predicted
        elif self._turn % HOME_TURNS == 1:
            place = self._motion.last_seen
        elif self._turn % HOME_TURNS == 3:
            place = home
        known = [Lead(place)] if hunch or _is_new(place, searched) else []
        if len(known) == count:
            return known
        return known + self._memory.leads(
            image, [predicted.centre, home.centre], count - len(known)
        )

    def passed_over(self, candidate: Candidate) -> None:
        """A find has not been taken for the target."""
        bar = self._hunch.score if self._hunch else PROMISING
        if not self._following and candidate.score > bar:
            self._hunch = candidate


def _is_new(place: Box, searched: Box) -> bool:
    return math.dist(place.centre, searched.centre) > NEW_PLACE * searched.size
