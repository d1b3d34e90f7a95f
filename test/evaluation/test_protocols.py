"""The ways of showing a sequence, checked with a tracker that is always right."""

import numpy as np
import pytest

from aerial_tracker import Box, InputError, Result, State
from aerial_tracker.evaluation import frames, replay
from aerial_tracker.evaluation.datasets import find_sequences
from aerial_tracker.evaluation.options import Protocol
from aerial_tracker.evaluation.report.text import headlines
from aerial_tracker.evaluation.trials import plan_trials
from aerial_tracker.media.opening import open_source
from support import bag_making as bags
from support.benchmarking import FINDER, STILL, run_benchmark, write_sequence, write_truth
from support.clips import write_video

PERFECT = 20 / 21
"""No IoU is above the last of the 21 thresholds."""


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    return write_sequence(tmp_path_factory.mktemp("set") / "long", 100, absent=[0])


def planned(path, **protocol):
    [sequence] = find_sequences(path)
    source = sequence.open()
    return source, plan_trials(sequence, source, sequence.labels(source), Protocol(**protocol))


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        ({}, [range(1, 100)]),
        ({"every": 3}, [range(3, 100, 3)]),
        ({"starts": 3}, [range(1, 100), range(34, 100), range(67, 100)]),
        ({"reverse": True}, [range(1, 100), range(99, -1, -1)]),
        ({"pan_away": 20, "starts": 2}, [range(1, 81), range(11, 91)]),
    ],
)
def test_runs_start_where_the_target_is_seen(long, tmp_path, protocol, expected):
    assert [trial.frames for trial in planned(long, **protocol)[1]] == expected
    assert run_benchmark(long, tmp_path, **protocol)["auc"] == pytest.approx(PERFECT)


@pytest.mark.parametrize("option", ["pan_away", "occlude"])
def test_a_hidden_target_tells_an_honest_tracker_from_a_stubborn_one(long, tmp_path, option):
    summary = run_benchmark(long, tmp_path, [FINDER, STILL], **{option: 20})
    honest, stubborn = (tracker["shares"] for tracker in summary["trackers"])
    assert summary["auc"] == pytest.approx(PERFECT)
    assert 20 <= honest["absent_not_tracking"]["cases"] <= 36
    assert [honest[name]["share"] for name in ("absent_not_tracking", "regained")] == [1, 1]
    assert stubborn["absent_not_tracking"]["share"] == 0


def test_a_sequence_too_short_for_a_clip_is_named(long, tmp_path):
    summary = run_benchmark(long, tmp_path, pan_away=60)
    assert (summary["auc"], summary["failures"]) == (None, [])
    assert "long is left out: a run needs 120 frames" in summary["warnings"][0]


def test_clicks_fall_near_the_centre_and_repeat(long, tmp_path):
    trials, again = (planned(long, click=True, starts=20)[1] for _ in range(2))
    misses = np.array([np.subtract(t.target, Box(*t.labels.boxes[0]).centre) for t in trials])
    assert 1 < np.abs(misses).max() <= 1.5
    assert [trial.target for trial in trials] == [trial.target for trial in again]
    [tracker] = run_benchmark(long, tmp_path, click=True, starts=2)["trackers"]
    assert tracker["shares"]["first_box"] == {"share": 1, "good": 2, "cases": 2}


def test_many_clicks_are_spread_over_a_sequence_and_each_is_scored(tmp_path):
    # The clicks fall in frames 2, 7, 12 and 17. The labels lack the square in 7, the frames in 12.
    sequence = write_sequence(tmp_path / "a", 22, absent=[12])
    write_truth(sequence / "groundtruth.txt", range(22), absent=[0, 1, 7])
    summary = run_benchmark(sequence, tmp_path / "out", clicks=4)
    [tracker] = summary["trackers"]
    assert headlines(summary)[1] == "  first boxes with IoU 0.5 or more: 66.7% (2 of 3)"
    assert (tracker["timing"], tracker["calibration"]) == (None, None)
    assert not (tmp_path / "out" / "results").exists()
    with pytest.raises(InputError, match="--clicks tracks nothing"):
        Protocol(clicks=4, starts=2)


def test_a_video_is_panned_from_several_starts_and_each_return_counts(long, tmp_path):
    write_video(tmp_path / "a.mp4", open_source(long / "img"))
    write_truth(tmp_path / "a.txt", range(100))
    source, trials = planned(tmp_path / "a.mp4", pan_away=5, starts=3, reverse=True)
    assert [trial.frames[0] for trial in trials] == [0, 12, 24, 99, 87, 75]
    with pytest.raises(InputError, match="frame 100, which cannot be read"):
        list(frames.picked_images(source, {3, 100}))
    summary = run_benchmark(long, tmp_path / "out", pan_away=5, starts=3)
    assert "  returns regained within 15 frames: 100.0% (3 of 3)" in headlines(summary)


def test_a_refused_click_is_a_miss(long, tmp_path):
    summary = run_benchmark(long, tmp_path, target=(200.0, 70.0))
    assert (summary["auc"], summary["failures"]) == (0, [])


class Slow:
    """Answers with the stamp as x, and takes 0.1 s on a clock of its own, learning included."""

    now = 0.0

    def init(self, image, box, stamp):
        return self.update(image, stamp)

    def update(self, image, stamp):
        self.now += 0.075
        return Result(Box(stamp, 0, 1, 1), 1.0, State.TRACKING)

    def learn(self):
        self.now += 0.025


def test_a_slow_tracker_misses_frames_and_its_last_box_stands(long, monkeypatch):
    source, [trial] = planned(long)
    tracker = Slow()
    monkeypatch.setattr(replay, "perf_counter", lambda: tracker.now)
    rows = replay.replay(tracker, source, trial, camera_rate=24).rows
    # Each takes 2.4 periods, from 1: it comes free at 3.4, 5.8, 8.2 and 10.6.
    assert np.flatnonzero(rows["dropped"][:11] == 0).tolist() == [0, 1, 3, 5, 8, 10]
    assert rows["box"][7, 0] == rows["box"][5, 0] == rows["time"][5]
    assert (rows["latency"][1], rows["seconds"][1]) == pytest.approx((0.075, 0.1))


def test_time_runs_forwards_in_a_reversed_run(long):
    source, [_, backward] = planned(long, reverse=True, every=3)
    stamps = replay.replay(Slow(), source, backward).boxes[:3, 0]
    assert stamps.tolist() == pytest.approx([0, 0.1, 0.2])


def test_a_recording_plays_backwards_a_part_at_a_time(tmp_path, monkeypatch):
    source = open_source(bags.camera_bag(tmp_path, 9)[0])
    monkeypatch.setattr(frames, "REVERSE_BYTES", 2 * bags.picture(0).nbytes)
    shown = frames.shown_frames(source, range(8, -1, -2), 9)
    assert [frame.stamp for frame in shown] == [bags.stamp(index) for index in (8, 6, 4, 2, 0)]


@pytest.mark.parametrize("total", [4, 6])
def test_a_recording_of_another_length_than_it_claimed_is_named(tmp_path, total):
    source = open_source(bags.camera_bag(tmp_path, 5)[0])
    with pytest.raises(InputError, match=f"{total} boxes, but 5 frames"):
        list(frames.shown_frames(source, range(total), total))
