"""Places where the target may be, and the box that each one stands for."""

from typing import NamedTuple

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.gallery import Portrait
from aerial_tracker.values import Box, Point

GROWING = (0.35, 0.6)
"""The verdicts over which a box becomes free to grow. Taking in a neighbour lowers them."""


class Candidate(NamedTuple):
    """What both stages make of one place, in frame pixels."""

    expected: Box
    """The box that was searched around."""
    peak: Point
    response: float
    """Of the fused filters: about 0.5 on the target, and under 0.15 on clutter."""
    prior: float
    """1 at the expected place, and less away from it."""
    match: float
    """The matcher's probability that this is the target."""
    matched: Box
    """The matcher's box, which does not lean on the expected one."""
    refined: Box
    iou: float
    """The predicted overlap with the target."""
    portrait: Portrait
    """Of the refined box."""
    verdict: float = 0.0
    """The gallery's: how well that passes for the target's."""
    score: float = 0.0
    """0..1: all of this weighed against what is known of the target."""
    claimed: bool = False
    """Whether it is nearer to a known look-alike's place than to the target's."""
    sameness: float = 0.0
    """0..1: how like it is to what was taken for the target a moment ago."""

    def box(self, settings: TrackerSettings, share: float) -> Box:
        """The peak at the expected size, moved to the refined box as far as that is trusted.

        The sides take no more than `share` of their change.
        """
        trust = ramp(self.iou, settings.doubted_iou, settings.trusted_iou)
        x, y = (
            peak + (1 + trust) / 2 * (refined - peak)
            for peak, refined in zip(self.peak, self.refined.centre, strict=True)
        )
        most = 1 + settings.max_size_change
        growth = most ** ramp(self.verdict, *GROWING)
        w, h = (
            old * min(max(new / old, 1 / most), growth) ** (trust * share)
            for old, new in zip(self.expected[2:], self.refined[2:], strict=True)
        )
        return Box.from_centre(x, y, w, h)


def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and a straight line between."""
    return min(max((value - low) / (high - low), 0.0), 1.0)
