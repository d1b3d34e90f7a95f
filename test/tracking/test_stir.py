"""A box that stays behind on the scenery, under a camera that pans."""

import cv2
import numpy as np
import pytest

from aerial_tracker import Box
from aerial_tracker.tracking.stir import Stir

GROUND = cv2.resize(np.random.default_rng(0).integers(60, 160, (30, 80, 3), np.uint8), (400, 150))


def stuckness(car, box, others=lambda step: [], largest=20, ground=GROUND):
    """The most in three seconds, given each thing's place on the ground at each tenth of one."""
    stir, most = Stir(largest), 0
    for step in range(30):
        image, pan = ground.copy(), 3 * step
        for x, y in [(car(step), 70), *others(step)]:
            image[y : y + 9, x : x + 14] = 255
            image[y + 2 : y + 7, x + 4 : x + 9] = 0
        noise = np.random.default_rng(step).integers(3, size=image.shape, dtype=np.uint8)
        followed = Box(box(step) - pan, 70, 14, 9)
        stir.observe(cv2.subtract(image, noise)[:, pan : pan + 300], followed, 0.1, was_seen=True)
        most = max(most, stir.stuckness(followed))
    return most


def driving(step):
    return 130 + 2 * step


def stopping(step):
    return driving(min(step, 15))


def test_a_box_that_stops_while_the_car_drives_on_is_stuck():
    assert stuckness(driving, stopping) > 0.5


@pytest.mark.parametrize(
    "case",
    [
        {"car": driving, "box": driving},
        {"car": stopping, "box": stopping},
        {"car": driving, "box": driving, "others": lambda step: [(280 - 3 * step, 82)]},
        {"car": lambda _: 190, "box": lambda _: 190, "others": lambda step: [(driving(step), 82)]},
        {"car": driving, "box": stopping, "largest": 0},
        {"car": driving, "box": stopping, "ground": np.zeros_like(GROUND)},
    ],
    ids=["followed", "stopped", "oncoming", "parked by a road", "turned off", "no scenery"],
)
def test_no_other_box_is(case):
    assert stuckness(**case) < 0.05
