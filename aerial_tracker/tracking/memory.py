"""A few sure views of the target, by which to find it again and tell it from a stranger."""

from collections import deque
from collections.abc import Sequence

from aerial_tracker.tracking.palette import Palette
from aerial_tracker.tracking.scout import Lead, Scout
from aerial_tracker.tracking.survey import Survey
from aerial_tracker.values import Box, Image, Point

TRIED_PLACES = 14
RECENT_VIEWS = 3
VIEW_SPACING = 1.0
"""Seconds. The very last views before a loss are the worst: half hidden, or badly boxed."""
SWEEP = (0.7549, 0.5698)
"""Steps across and down the frame, as shares of it, that soon come near every place."""


class Memory:
    """A scout for the first view, and one for each of the latest sure ones."""

    def __init__(self, image: Image, box: Box) -> None:
        self._first = Scout(image, box)
        self.survey = Survey(image, box, self._first)
        """Of the latest view's frame."""
        self._recent: deque[Scout] = deque(maxlen=RECENT_VIEWS)
        self._since_view = 0.0
        self._turn = 0
        self._tried: deque[Point] = deque(maxlen=TRIED_PLACES)

    def remember(self, image: Image, box: Box, seconds: float) -> None:
        """Note a sure sight of the target, `seconds` after the last frame."""
        self._since_view += seconds
        if self._since_view >= VIEW_SPACING:
            self._since_view = 0.0
            self._recent.appendleft(Scout(image, box))
            self.survey.renew(image, box, self._recent[0])
        self._turn = 0
        self._tried.clear()

    def leads(self, image: Image, hopes: Sequence[Point], count: int) -> list[Lead]:
        """Places that the target may be. The scouts take turns to propose them."""
        scouts = self._scouts()
        scout = scouts[self._turn % len(scouts)]
        sweeps, kind = divmod(self._turn, len(hopes) + 1)
        x, y = (
            side * (sweeps * step % 1) for side, step in zip(image.shape[1::-1], SWEEP, strict=True)
        )
        self._turn += 1
        leads = scout.best_leads(image, [*hopes, (x, y)][kind], hopes, self._tried, count)
        self._tried.extendleft(lead.box.centre for lead in leads)
        return leads

    def lead_beside(self, image: Image, followed: Box, hope: Point) -> Lead:
        """The best place other than a box that is being followed."""
        self._tried.appendleft(followed.centre)
        return self.leads(image, [hope], 1)[0]

    def likeness(self, image: Image, box: Box) -> float:
        """0..1: how like a box's colours are to those of the nearest view."""
        seen = Palette(image, box)
        return max(scout.palette.likeness(seen) for scout in self._scouts())

    def _scouts(self) -> list[Scout]:
        return [*self._recent, self._first]
