"""The speed measurement, on a clock that only the trackers under test move."""

import numpy as np
import pytest

from aerial_tracker import Box, InputError, Result, State
from aerial_tracker.evaluation import replay
from aerial_tracker.evaluation.options import Options
from aerial_tracker.evaluation.speed import cases, race
from aerial_tracker.evaluation.speed.clips import Clip, recorded_clips
from aerial_tracker.evaluation.speed.measurement import choose_trackers
from aerial_tracker.settings.tracker import PRESETS
from aerial_tracker.values import Frame
from support.benchmarking import FINDER, square_box, square_image, write_images, write_sequence
from support.toy_trackers import Finder


class Clock:
    now = 0.0


@pytest.fixture
def clip(monkeypatch):
    """Its frames take a second each to decode."""
    monkeypatch.setattr(replay, "perf_counter", lambda: Clock.now)

    def read():
        for index in range(100):
            Clock.now += 1
            yield Frame(square_image(index), index / 10)

    return Clip("square", Box(*square_box(0)), read)


class Metered:
    """Spends 1 ms to the box, and 2 ms on learning after every other frame."""

    def __init__(self, name="", log=None):
        self.name, self.log, self.count = name, [] if log is None else log, 0

    def init(self, image, box, stamp):
        pass

    def update(self, image, stamp):
        self.log.append(f"{self.name}{round(10 * stamp)}")
        self.count += 1
        self.stage_seconds = {"look": 0.001}
        Clock.now += 0.001
        return Result(Box(0, 0, 1, 1), 1.0, State.TRACKING)

    def learn(self):
        if self.count % 2:
            self.stage_seconds["learning"] = 0.002
            Clock.now += 0.002


def test_learning_counts_and_decoding_does_not(clip):
    contest = race.Race({"a": Metered})
    contest.run(clip, 60, lambda count: None)
    figures = contest.tallies["a"].figures()
    assert (figures["frames"], figures["frames_per_second"]) == (60, pytest.approx(500))
    assert (figures["frame_ms"]["max"], figures["latency_ms"]["max"]) == pytest.approx((3, 1))
    assert figures["stage_share"] == {"look": 1, "learning": 0.5}
    assert figures["stage_ms"]["learning"]["mean"] == pytest.approx(2)


def test_trackers_take_turns_on_the_same_frames_and_at_going_first(clip, monkeypatch):
    monkeypatch.setattr(race, "TURN_BYTES", 2 * square_image(0).nbytes)
    log = []
    contest = race.Race({"a": lambda: Metered("a", log), "b": lambda: Metered("b", log)})
    contest.run(clip, 5, lambda count: None)
    assert " ".join(log) == "a1 a2 b1 b2 b3 b4 a3 a4 a5 b5"


def test_a_tracker_that_fails_is_named(clip):
    with pytest.raises(InputError, match="mine failed on square: AttributeError"):
        race.Race({"mine": object}).run(clip, 5, lambda count: None)


class Sized:
    """Spends a second for each row of the frame and each pixel of the target's width."""

    def init(self, image, box, stamp):
        assert Box(*Finder().update(image)).iou(box) > 0.75
        self.box = box

    def init_from_point(self, image, point, stamp):
        raise InputError("nothing is there")

    def update(self, image, stamp):
        seen = np.any(image[::8, ::8] == 255)
        Clock.now += len(image) + self.box.w if seen else 100
        return Result(self.box, 1.0, State.TRACKING if seen else State.LOST)


def test_each_case_changes_what_it_names(clip, monkeypatch):
    monkeypatch.setattr(cases, "HELD_FRAMES", 2)
    measured = cases.Cases({"sized": Sized()}, clip)
    measured.run_round()
    figures = measured.figures("sized")
    # The frames are 240 wide, and the square 10.
    expected = {"lost": 100 / (720 + 1280 / 24), "4K": 3, "600 px": 2760 / 2200}
    assert figures["case_ratios"] == pytest.approx(expected)
    assert figures["click_ms"] is None


def test_a_state_that_is_never_reached_gives_no_ratio(clip, monkeypatch):
    monkeypatch.setattr(cases, "HELD_FRAMES", 2)
    stubborn = Metered()
    stubborn.init_from_point = stubborn.init
    measured = cases.Cases({"stubborn": stubborn}, clip)
    measured.run_round()
    assert measured.figures("stubborn")["case_ratios"]["lost"] is None


def test_every_preset_is_timed_unless_trackers_are_named():
    names = [each.name for each in choose_trackers([], [FINDER], Options())]
    assert (names[: len(PRESETS)], names[-1]) == ([*PRESETS], "Finder")
    assert [each.name for each in choose_trackers(["paper"], [], Options())] == ["paper"]


def test_footage_starts_where_the_target_is_first_seen(tmp_path):
    [found] = recorded_clips([write_sequence(tmp_path / "a", 6, absent=[0, 1])], Options(), None)
    assert (found.box, len(list(found.frames(99)))) == (square_box(2), 4)


@pytest.mark.parametrize(
    ("count", "box", "cause"),
    [
        (2, None, "no ground truth: give --box"),
        (1, Box(1, 1, 9, 9), "no frame to time"),
        (2, Box(900, 1, 9, 9), "outside the 240 x 80 image"),
    ],
)
def test_footage_that_cannot_be_timed_is_refused(tmp_path, count, box, cause):
    with pytest.raises(InputError, match=cause):
        recorded_clips([write_images(tmp_path / "a", count)], Options(), box)
