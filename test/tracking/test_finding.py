"""Losing the target and finding it again: a camera that swings, look-alikes, small targets."""

import cv2
import numpy as np
import pytest
from safetensors.torch import load_file, save_file

from aerial_tracker import Box, State, Tracker, TrackerSettings
from aerial_tracker.network.loading import SHIPPED_WEIGHTS
from aerial_tracker.tracking.motion import moved
from support.clips import RATE, scene_frame, true_box

FIRST, BOX = scene_frame(0).image, Box(*map(round, true_box(0)))
CAR = FIRST[BOX.y : BOX.y + BOX.h, BOX.x : BOX.x + BOX.w]
GROUND = cv2.resize(np.random.default_rng(0).integers(70, 130, (60, 240, 3), np.uint8), (1920, 480))


@pytest.fixture(scope="module")
def tracker():
    return Tracker("cpu", settings=TrackerSettings(threads=1))


def picture(pan, *cars):
    """A 640 px window on the ground, with the same car at each of these places on it."""
    image = GROUND.copy()
    for x, y in cars:
        image[y : y + BOX.h, x : x + BOX.w] = CAR
    window = image[:, pan : pan + 640]
    return window + np.random.default_rng([pan, *np.ravel(cars).astype(int)]).integers(
        0, 3, window.shape, np.uint8
    )


def box_at(x, y):
    return Box(x, y, BOX.w, BOX.h)


def test_a_jerk_of_the_camera_costs_no_frame(tracker):
    tracker.init(picture(600, (900, 200)), box_at(300, 200), 0)
    for step, pan in enumerate([601, 602, 760, 761], start=1):
        result = tracker.update(picture(pan, (900, 200)), step / 10)
        assert result.state is State.TRACKING
        assert result.box.iou(box_at(900 - pan, 200)) > 0.6


@pytest.mark.parametrize("rate", [10, 60])
def test_a_hidden_target_coasts_on_its_own_course_while_the_camera_turns(tracker, rate):
    tracker.init(picture(600, (800, 200)), box_at(200, 200), 0)
    for step in range(1, round(1.3 * rate) + 1):
        time = step / rate
        x, hidden = 800 + round(80 * time), time > 0.8
        pan = 600 + round(300 * max(time - 0.8, 0))
        result = tracker.update(picture(pan, *[(x, 200)] * (not hidden)), time)
    assert result.state is State.COASTING
    assert result.box.iou(box_at(x - pan, 200)) > 0.5


def test_a_pan_away_passes_over_a_twin_and_regains_the_target_on_its_return(tracker):
    cars = (200, 200), (1000, 300)
    tracker.init(picture(0, *cars), box_at(200, 200), 0)
    pans = [1, 2, 3, *range(80, 640, 80), *range(640, 650), *range(560, -1, -80), 1, 2, 3]
    for step, pan in enumerate(pans, start=1):
        result = tracker.update(picture(pan, *cars), step / RATE)
        if pan > 200 + BOX.w:
            assert result.state is not State.TRACKING
    assert result.state is State.TRACKING
    assert result.box.iou(box_at(197, 200)) > 0.6


def test_a_car_of_another_colour_in_a_lost_target_s_place_is_not_taken(tracker):
    tracker.init(picture(0, (200, 200)), box_at(200, 200), 0)
    for step in range(1, 5):
        tracker.update(picture(step, (200, 200)), step / 10)
    for step in range(5, 60):
        image = picture(step, *[(200, 200)] * (step > 25))[..., ::-1].copy()
        assert tracker.update(image, step / 10).state is not State.TRACKING


def test_a_twin_alongside_is_not_taken_while_the_target_is_hidden(tracker):
    gap = BOX.h + 5
    tracker.init(picture(0, (200, 200), (200, 200 + gap)), box_at(200, 200), 0)
    for step in range(1, 20):
        x, hidden = 200 + 4 * step, 8 <= step < 14
        result = tracker.update(picture(0, *[(x, 200)] * (not hidden), (x, 200 + gap)), step / 10)
        assert result.box.iou(box_at(x, 200 + gap)) < 0.2
    assert result.state is State.TRACKING
    assert result.box.iou(box_at(x, 200)) > 0.6


def test_a_ten_pixel_target_is_followed(tracker):
    scale = 10 / BOX.size

    def small(index):
        image = scene_frame(index).image
        return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    tracker.init(small(0), true_box(0).scaled(scale, scale), 0)
    for index in range(3, 60, 3):
        result = tracker.update(small(index), index / RATE)
        assert result.box.iou(true_box(index).scaled(scale, scale)) > 0.4


def test_thermal_video_is_followed_as_it_drifts_and_a_hot_spot_comes_near(tracker):
    def thermal(index):
        image = cv2.cvtColor(scene_frame(index).image, cv2.COLOR_BGR2GRAY) + np.uint16(
            29_000 + index
        )
        x, y, _, _ = map(round, moved(true_box(index), (-18, -14)))
        if index > 15:
            image[y : y + 8, x : x + 8] = 60_000
        return image

    tracker.init(thermal(0), true_box(0), 0)
    for index in range(3, 45, 3):
        assert tracker.update(thermal(index), index / RATE).box.iou(true_box(index)) > 0.5


def test_weights_without_a_matcher_click_and_track(tmp_path):
    weights = {
        name: value for name, value in load_file(SHIPPED_WEIGHTS).items() if "matcher" not in name
    }
    save_file(weights, path := tmp_path / "weights.safetensors")
    tracker = Tracker("cpu", settings=TrackerSettings(weights=str(path)))
    tracker.init_from_point(FIRST, BOX.centre, 0)
    for index in range(3, 30, 3):
        result = tracker.update(*scene_frame(index))
        assert result.state is State.TRACKING
        assert result.box.iou(true_box(index)) > 0.5
