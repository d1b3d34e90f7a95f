"""Keeps to the way in which the operator framed the target.

The network boxes whole objects, and the operator may have meant a part, or more. How the two
differ in the first frame is partly chance, and the rest lasts while the target looks as it did.
"""

import math

import numpy as np

from aerial_tracker.tracking.candidates import Candidate, ramp
from aerial_tracker.values import Box

UNLIKE, LIKE = 0.3, 0.95
"""Cosines to the first portrait between which the correction goes from none to all."""
LARGEST = 0.3
"""The most that is corrected: a shift in the box's sides, or a change in their logarithm."""


class Framing:
    """`found` is what a search of the first frame made of the box that was given."""

    def __init__(self, given: Box, found: Candidate, share: float) -> None:
        self._portrait, box = found.portrait, found.refined
        shift = np.subtract(given.centre, box.centre) / box[2:]
        growth = np.log(np.divide(given[2:], box[2:]))
        self._correction = share * np.clip([*shift, *growth], -LARGEST, LARGEST)

    def corrected(self, candidate: Candidate) -> Candidate:
        """With the boxes that the operator would have drawn."""
        likeness = ramp(float(candidate.portrait @ self._portrait), UNLIKE, LIKE)
        correction = (likeness * self._correction).tolist()
        return candidate._replace(
            matched=_changed(candidate.matched, *correction),
            refined=_changed(candidate.refined, *correction),
        )


def _changed(box: Box, across: float, down: float, wider: float, taller: float) -> Box:
    x, y = box.centre
    sides = box.w * math.exp(wider), box.h * math.exp(taller)
    return Box.from_centre(x + across * box.w, y + down * box.h, *sides)
