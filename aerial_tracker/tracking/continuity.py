"""How the target looked a moment ago.

One that tumbles, or flies from sky to trees, outruns all that learns only from sure sights. But
each frame of it is still much like the one before.
"""

import math

import numpy as np

from aerial_tracker.tracking.candidates import ramp
from aerial_tracker.tracking.gallery import Portrait

MOMENT = 0.1
"""Seconds. At a high frame rate, even a slow occlusion would look just like the last frame."""
UNRELATED, SAME = 0.45, 0.8
"""Cosines to the recent portrait."""


class Continuity:
    """A running mean of the portraits that were taken for the target, sure or not."""

    def __init__(self, first: Portrait) -> None:
        self._recent = first

    def sameness(self, portrait: Portrait) -> float:
        """0..1: how surely a portrait shows the thing that was just seen."""
        return ramp(float(portrait @ self._recent), UNRELATED, SAME)

    def follow(self, portrait: Portrait, seconds: float) -> None:
        """Take a sight that came so long after the last."""
        mean = portrait + math.exp(-seconds / MOMENT) * (self._recent - portrait)
        self._recent = mean / np.linalg.norm(mean)
