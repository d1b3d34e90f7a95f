"""A target that changes faster than it can be learned."""

import math

import numpy as np
import pytest

from aerial_tracker import Box, TrackerSettings
from aerial_tracker.tracking.candidates import Candidate
from aerial_tracker.tracking.continuity import Continuity
from aerial_tracker.tracking.presence import Presence


def portrait(degrees):
    return np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))], np.float32)


def sameness_after_turning(degrees, seconds, rate):
    continuity, frames = Continuity(portrait(0)), round(seconds * rate)
    for frame in range(1, frames):
        continuity.follow(portrait(degrees * frame / frames), 1 / rate)
    return continuity.sameness(portrait(degrees))


@pytest.mark.parametrize("rate", [10, 30, 120])
def test_a_look_may_change_wholly_in_a_second_but_not_in_a_moment(rate):
    assert sameness_after_turning(180, 1, rate) == 1
    assert sameness_after_turning(150, 0.2, rate) == 0


def test_after_a_jump_only_the_new_sight_counts():
    continuity = Continuity(portrait(0))
    continuity.follow(portrait(90), math.inf)
    assert (continuity.sameness(portrait(0)), continuity.sameness(portrait(90))) == (0, 1)


@pytest.mark.parametrize(
    ("sameness", "iou", "coldness", "is_seen"),
    [(1, 0.7, 0, True), (0, 0.7, 0, False), (1, 0.3, 0, False), (1, 0.7, 1, False)],
    ids=["just seen", "a newcomer", "no object", "after a break"],
)
def test_what_nothing_else_knows_passes_only_as_the_object_just_seen(
    sameness, iou, coldness, is_seen
):
    box, settings = Box(0, 0, 20, 20), TrackerSettings()
    changed = Candidate(box, box.centre, 0.15, 1, 0.1, box, box, iou, None, 0.1, sameness=sameness)
    score = Presence(settings).resemblance(changed, coldness)
    assert (score >= settings.seen_confidence) == is_seen
