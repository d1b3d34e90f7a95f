"""The public API, on the generated scene."""

import logging
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch

from aerial_tracker import Box, DeviceError, State, Tracker, TrackerSettings
from support.clips import RATE, scene, scene_frame, true_box

FIRST = scene_frame(0).image
STEP = 3
"""Frames. The tests run at 10 Hz."""


@pytest.fixture(scope="module")
def shared():
    return Tracker("cpu", settings=TrackerSettings(threads=1))


@pytest.fixture
def tracker(shared):
    shared.init(FIRST, true_box(0), stamp=0)
    return shared


def run(tracker, start, stop, change=lambda image: image):
    """Results by frame, for these tenths of a second."""
    frames = range(STEP * start, STEP * stop, STEP)
    return {i: tracker.update(change(scene_frame(i).image), i / RATE) for i in frames}


def assert_followed(results, truth=true_box):
    for index, result in results.items():
        assert result.state is State.TRACKING
        assert result.box.iou(truth(index)) > 0.5


@pytest.mark.parametrize("preset", ["default", "fast", "paper"])
def test_each_preset_follows_a_car_even_in_the_callers_inference_mode(preset):
    with torch.inference_mode():
        tracker = Tracker("cpu", preset)
        assert tracker.init(FIRST, true_box(0), stamp=0).box == pytest.approx(true_box(0))
        assert_followed(run(tracker, 1, 20))


@pytest.mark.parametrize("preset", ["default", "fast", "paper"])
def test_the_box_grows_with_a_zoom(preset):
    tracker, box = Tracker("cpu", preset), true_box(0)
    tracker.init(FIRST, box)
    for zoom in np.geomspace(1.02, 2, 30):
        transform = cv2.getRotationMatrix2D(box.centre, 0, zoom)
        result = tracker.update(cv2.warpAffine(FIRST, transform, FIRST.shape[1::-1]))
    assert result.box.size == pytest.approx(2 * box.size, rel=0.15)


@pytest.mark.parametrize("vehicle", [0, 1])
def test_a_point_becomes_the_box_of_the_car_under_it(tracker, vehicle):
    truth = scene().boxes(0)[vehicle]
    result = tracker.init_from_point(FIRST, np.add(truth.centre, 2), stamp=0)
    assert result.box.iou(truth) > 0.6
    assert_followed(run(tracker, 1, 6), lambda index: scene().boxes(index / RATE)[vehicle])


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


@pytest.mark.parametrize(
    "change",
    [
        grey,
        lambda image: grey(image)[..., None],
        lambda image: grey(image).astype(np.uint16) + 8000,
        lambda image: image.astype(np.uint16) * 257,
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
        lambda image: image[..., ::-1],
    ],
    ids=["grey", "one channel", "thermal", "16-bit", "alpha", "strided"],
)
def test_every_kind_of_frame_is_tracked(tracker, change):
    tracker.init(change(FIRST), true_box(0), stamp=0)
    assert_followed(run(tracker, 1, 6, change))


def test_a_new_target_owes_nothing_to_the_last_and_learning_early_changes_nothing(tracker):
    expected = run(tracker, 1, 6)
    tracker.init(FIRST, scene().boxes(0)[1])
    run(tracker, 1, 3)
    tracker.init(FIRST, true_box(0), stamp=0)
    for index, result in expected.items():
        assert tracker.update(*scene_frame(index)) == result
        tracker.learn()


def test_glances_stand_in_for_the_network_only_just_after_a_sure_frame(tracker):
    searched = []
    for index in range(STEP, 8 * STEP, STEP):
        assert_followed({index: tracker.update(*scene_frame(index))})
        searched.append("network" in tracker.stage_seconds)
    assert searched == [True, False] * 3 + [True]
    assert tracker.update(np.zeros_like(FIRST), 8 * STEP / RATE).state is State.COASTING


@pytest.mark.parametrize(("match", "searched"), [(0.5, [False, False]), (0.92, [False, True])])
def test_a_glance_that_barely_passes_is_followed_by_a_search(match, searched):
    tracker = Tracker("cpu", settings=TrackerSettings(threads=1, glance_match=match))
    tracker.init(FIRST, true_box(0), stamp=0)
    ran = []
    for step in range(1, 4):
        tracker.update(np.roll(FIRST, step, 1), step / 60)
        ran.append("network" in tracker.stage_seconds)
    assert ran == [True, *searched]


def test_a_box_around_the_front_of_a_car_stays_there_better_with_framing():
    x, y, w, h = true_box(0)
    part, overlaps = Box(x, y, 0.7 * w, h), []
    for framing in 0.0, 1.0:
        tracker = Tracker("cpu", settings=TrackerSettings(threads=1, framing=framing))
        tracker.init(FIRST, part, stamp=0)
        for step in range(1, 21):
            result = tracker.update(np.roll(FIRST, step % 2, 0), step / 10)
        overlaps.append(result.box.iou(part))
    assert overlaps[1] > max(overlaps[0] + 0.03, 0.85)


@pytest.mark.parametrize(
    "changes",
    [{"proposals": 1}, {"proposals": 3, "steps": 2}, {"proposals": 8}, {"matcher_weight": 0.0}],
    ids=str,
)
def test_any_mix_of_proposals_follows_a_plain_target_surely(changes):
    tracker = Tracker("cpu", settings=TrackerSettings(threads=1, **changes))
    tracker.init(FIRST, true_box(0), stamp=0)
    results = run(tracker, 1, 8)
    assert_followed(results)
    assert min(result.confidence for result in results.values()) > 0.8


def test_velocity_is_in_pixels_a_second(tracker):
    for step in range(1, 15):
        result = tracker.update(np.roll(FIRST, (-step, 3 * step), (0, 1)), stamp=step / 20)
    assert result.velocity == pytest.approx((60, -20), abs=10)


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_is_coasting_then_lost_and_the_target_is_found_again(tracker, level):
    last = run(tracker, 1, 5)[4 * STEP]
    blank = list(run(tracker, 5, 20, lambda image: np.full_like(image, level)).values())
    assert [result.state for result in blank[:9]] == [State.COASTING] * 9
    assert blank[-1].state is State.LOST
    assert blank[-1].time_since_seen == pytest.approx(1.5)
    assert blank[-1].box[2:] == pytest.approx(blank[0].box[2:])
    assert blank[0].box[2:] == pytest.approx(last.box[2:], rel=0.05)
    assert max(result.confidence for result in blank) < 0.2

    elsewhere = run(tracker, 20, 26, lambda image: np.roll(image, 150, axis=1))
    x, y, w, h = true_box(25 * STEP)
    assert elsewhere[25 * STEP].state is State.TRACKING
    assert elsewhere[25 * STEP].box.iou(Box(x + 150, y, w, h)) > 0.5


def test_other_cars_are_not_taken_for_a_target_that_has_gone(tracker):
    run(tracker, 1, 12)
    for index in range(12 * STEP, 40 * STEP, STEP):
        image = scene_frame(index).image.copy()
        x, y, w, h = (round(value) for value in true_box(index))
        image[y - 4 : y + h + 4, x - 4 : x + w + 4] = np.median(image, (0, 1))
        assert tracker.update(image, index / RATE).state is not State.TRACKING


def test_after_a_stall_a_stranger_in_the_targets_place_is_not_taken(tracker):
    image = FIRST.copy()
    x, y, w, h = (round(value) for value in true_box(0))
    image[y : y + h, x : x + w] = FIRST[y : y + h, x : x + w, ::-1]
    assert tracker.update(image, stamp=10).state is State.LOST
    assert tracker.update(FIRST, stamp=10.1).state is State.TRACKING


@pytest.mark.parametrize("shapes", [[(3, 9000), (720, 1280), (16, 16)], [(360, 640), (640, 1)]])
def test_a_lost_target_is_searched_for_in_frames_of_any_shape(tracker, shapes):
    first, *later = (np.full(shape, level, np.uint8) for level, shape in enumerate(shapes))
    tracker.init(cv2.resize(FIRST, first.shape[::-1]), (0, 0, 20, 3))
    assert all(tracker.update(image).state is State.COASTING for image in later)


def test_a_closed_tracker_says_so():
    tracker = Tracker("cpu")
    tracker.close()
    tracker.close()
    with pytest.raises(ValueError, match="closed"):
        tracker.init(FIRST, true_box(0))


def test_a_frozen_camera_is_not_tracking_but_a_recording_paused_at_the_start_is(tracker):
    assert all(one.state is State.TRACKING for one in run(tracker, 1, 6, lambda _: FIRST).values())
    run(tracker, 6, 8)
    frozen = run(tracker, 8, 12, lambda _: scene_frame(7 * STEP).image)
    assert [one.state for one in frozen.values()] == [State.TRACKING] * 2 + [State.COASTING] * 2
    assert frozen[11 * STEP].box == frozen[10 * STEP].box
    assert_followed(run(tracker, 13, 15))


def test_the_target_is_kept_when_the_resolution_changes(tracker):
    run(tracker, 1, 3)
    doubled = run(tracker, 3, 6, lambda image: cv2.resize(image, None, fx=2, fy=2))
    assert_followed(doubled, lambda index: true_box(index).scaled(2, 2))


@pytest.mark.parametrize("stamps", [[0] * 4, [5, 4, 3, 2], [None, 1, None, 1e9], [1e300, 0, 1, 2]])
def test_odd_stamps_do_no_harm(tracker, stamps):
    frames = enumerate(stamps, start=1)
    assert_followed({i: tracker.update(scene_frame(i).image, stamp) for i, stamp in frames})


@pytest.mark.parametrize(
    ("box", "taken"),
    [
        ((140, 130, -40, -30), (100, 100, 40, 30)),
        ((-20, 340, 60, 60), (0, 340, 40, 20)),
        ((100, 100, 1, 200), (98.5, 100, 4, 200)),
        ((0, 0, 640, 360), (0, 0, 640, 360)),
    ],
    ids=["backwards", "over the edge", "thin", "the whole frame"],
)
def test_an_odd_box_is_tracked_as_what_it_can_mean(tracker, box, taken):
    assert tracker.init(FIRST, box).box == pytest.approx(taken)
    assert tracker.update(FIRST).box.iou(Box(*taken)) > 0.3


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("init", (FIRST, (700, 10, 20, 20)), "outside the 640 x 360 image"),
        ("init", (FIRST, (10, 10, 0, 20)), "has no area"),
        ("init", (FIRST, (10, np.nan, 20, 20)), "finite numbers"),
        ("init", (FIRST, (10, 10, 20)), "x, y, w, h"),
        ("init", (FIRST, (10, 10, 20, 20), np.inf), "a stamp must be"),
        ("init_from_point", (FIRST, (-1, 10)), "outside the 640 x 360 image"),
        ("update", (None,), "NumPy array, not NoneType"),
        ("update", (FIRST / 255,), "uint8 or uint16, not float64"),
        ("update", (FIRST[:0],), "shape"),
        ("update", (FIRST.transpose(2, 0, 1),), "shape"),
    ],
)
def test_bad_input_names_its_cause_and_keeps_the_target(tracker, method, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(tracker, method)(*arguments)
    assert_followed(run(tracker, 1, 2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Tracker("gpu"), "one of auto, cpu, cuda"),
        (lambda: Tracker(preset="best"), "one of default, fast, paper"),
        (lambda: Tracker(preset="paper", settings=TrackerSettings()), "not both"),
        (lambda: Tracker("cpu").update(FIRST), "call init"),
    ],
)
def test_misuse_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA device")
def test_without_a_gpu_auto_says_why_and_cuda_is_an_error(caplog):
    with caplog.at_level(logging.INFO, "aerial_tracker"):
        tracker = Tracker()
    assert tracker.device == "cpu"
    assert "CUDA" in tracker.device_reason
    assert f"tracking on cpu: {tracker.device_reason}" in caplog.text
    with pytest.raises(DeviceError, match=r"cannot use cuda: .*CUDA"):
        Tracker("cuda")


def test_the_tracker_loads_no_ros_and_the_package_alone_no_torch():
    code = (
        "import sys, aerial_tracker; assert 'torch' not in sys.modules; "
        "aerial_tracker.Tracker('cpu'); assert not {'rclpy', 'rosbags', 'cupy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
