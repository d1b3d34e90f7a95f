"""What a jump, or a change of resolution, does to the motion model."""

import numpy as np
import pytest

from aerial_tracker import Box, TrackerSettings
from aerial_tracker.tracking.motion import Motion, moved

IMAGE, BOX = np.zeros((360, 640, 3), np.uint8), Box(100, 100, 20, 20)


@pytest.mark.parametrize(
    ("missed", "has_speed"), [([True], False), ([True, True], True), ([True, False], False)]
)
def test_only_a_target_that_outruns_the_search_twice_gains_speed(missed, has_speed):
    motion = Motion(TrackerSettings(), IMAGE, BOX)
    for step, was_missed in enumerate(missed, start=1):
        motion.predict(IMAGE, 0.1)
        if was_missed:
            motion.coast()
        motion.correct(moved(BOX, (60 * step, 0)), jumped=True)
    assert motion.velocity[0] > 300 if has_speed else motion.velocity == (0, 0)


def test_the_last_sight_keeps_its_place_through_a_change_of_resolution():
    motion = Motion(TrackerSettings(), IMAGE, BOX)
    motion.box = moved(BOX, (80, 0))
    motion.rescale(0.5, 0.5)
    assert (motion.last_seen, motion.box.x) == (Box(50, 50, 10, 10), 90)


def shaken_by(pixels):
    motion = Motion(TrackerSettings(), IMAGE, BOX)
    for step in range(31):
        motion.predict(IMAGE, 0.1)
        motion.correct(moved(BOX, (0, pixels * (step % 2))))
    return motion


@pytest.mark.parametrize(
    ("shake", "step", "is_leap"), [(0, 3, False), (0, 12, True), (4, 12, False)]
)
def test_a_leap_is_measured_against_the_targets_usual_steps(shake, step, is_leap):
    assert shaken_by(shake).is_leap(moved(BOX, (step, 0))) is is_leap


def test_a_longer_step_between_frames_allows_a_longer_one_of_the_target():
    motion = shaken_by(0)
    motion.predict(IMAGE, 0.3)
    assert not motion.is_leap(moved(BOX, (12, 0)))


def test_a_leap_is_less_likely_of_a_steady_target_but_only_at_first():
    def strays(shake):
        motion, found = shaken_by(shake), []
        for _ in range(20):
            motion.predict(IMAGE, 0.1)
            motion.coast()
            found.append(motion.stray(moved(BOX, (150, 0))))
        return found

    steady, shaken = strays(0), strays(4)
    assert steady[0] > 1.15 * shaken[0]
    assert steady[-1] == pytest.approx(shaken[-1], rel=0.05)
