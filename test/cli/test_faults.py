"""The commands under faults and odd input: each ends clearly, and loses nothing of the user's."""

import csv
import signal
import subprocess
import time
from functools import cache

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from aerial_tracker import Box, InputError, Tracker
from aerial_tracker.cli import app
from aerial_tracker.cli.interruption import ENDING_SIGNALS, Interruption
from aerial_tracker.cli.options import check_output
from aerial_tracker.media.opening import open_source
from support import bag_making as bags
from support import clips
from support.benchmarking import FINDER, run_benchmark, write_sequence
from support.command import STAND_IN, environment, run_command

BOX = "--box", "10,10,30,30"


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """More frames than any test waits for, each of some kilobytes as video."""
    folder = tmp_path_factory.mktemp("noise")
    for index in range(8):
        cv2.imwrite(str(folder / f"{index}.png"), bags.picture(index))
    for index in range(8, 8000):
        (folder / f"{index}.png").symlink_to(f"{index % 8}.png")
    return folder


def last_words(process):
    assert process.returncode == 1, process.stderr
    assert "Traceback" not in process.stderr
    return process.stderr.splitlines()[-1]


def frames_in(path):
    return sum(1 for _ in open_source(path))


def boxes_in(path):
    with path.open(newline="") as file:
        return [Box(*(float(row[side]) for side in "xywh")) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("option", "name", "room"),
    [("--output", "a.csv", 0), ("--output", "a.csv", 500), ("--video", "a.mp4", 0)],
)
def test_a_full_disk_is_one_line_that_names_the_file(tmp_path, noise, option, name, room):
    process = run_command(tmp_path, "track", noise, *BOX, option, name, program=STAND_IN, room=room)
    assert last_words(process) == f"error: {name}: File too large"


def test_a_video_that_fills_the_disk_plays_up_to_there(tmp_path, noise):
    arguments = "track", noise, *BOX, "--video", "a.mp4", "--video-width", 80
    process = run_command(tmp_path, *arguments, program=STAND_IN, room=400_000)
    assert last_words(process) == "error: a.mp4: File too large"
    frames = list(open_source(tmp_path / "a.mp4"))
    assert (len(frames) >= 30, frames[0].image.shape) == (True, (60, 80, 3))


def test_a_bag_that_fills_the_disk_leaves_nothing(tmp_path, noise):
    process = run_command(tmp_path, "to-bag", noise, "--output", "bag", room=400_000)
    assert last_words(process).startswith("error: cannot write bag: ")
    assert not list(tmp_path.iterdir())


def test_a_benchmark_that_fills_the_disk_keeps_the_last_summary(tmp_path):
    run_benchmark(write_sequence(tmp_path / "a", 3), tmp_path / "out")
    before = {path: path.read_bytes() for path in tmp_path.glob("out/*.*")}
    arguments = "benchmark", "a", "--output", "out", "--tracker", FINDER
    assert last_words(run_command(tmp_path, *arguments, room=1000)).endswith("File too large")
    assert {path: path.read_bytes() for path in tmp_path.glob("out/*.*")} == before


@pytest.mark.parametrize("number", ENDING_SIGNALS)
def test_a_signal_leaves_a_row_for_each_frame_of_the_video(tmp_path, noise, number):
    table = tmp_path / "a.csv"
    outputs = "--output", table, "--video", tmp_path / "a.mp4"
    command = ["env", "--default-signal", *STAND_IN, "track", noise, *BOX, *outputs]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (table.exists() and table.stat().st_size > 200):
            time.sleep(0.01)
        # An impatient user, whose later signals fall while the files are being finished.
        while process.poll() is None:
            process.send_signal(number)
            time.sleep(0.001)
        said = process.stderr.read()
    assert (process.returncode, "Traceback" in said) == (128 + number, False), said
    assert "stopped after" in said
    assert len(boxes_in(table)) == frames_in(tmp_path / "a.mp4")


@pytest.mark.parametrize(("while_waiting", "expected"), [(True, [0]), (False, [0, 1])])
def test_a_signal_ends_a_wait_but_not_the_work_on_an_item(while_waiting, expected):
    def items():
        yield 0
        if while_waiting:
            signal.raise_signal(signal.SIGTERM)
        yield from (1, 2)

    done, handlers = [], {number: signal.getsignal(number) for number in ENDING_SIGNALS}
    with Interruption() as interruption:
        for item in interruption.until(items()):
            if item == 1:
                signal.raise_signal(signal.SIGTERM)
            done.append(item)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    assert (done, interruption.status) == (expected, 143)


def test_a_file_of_the_input_is_never_an_output(tmp_path):
    bag, file = bags.camera_bag(tmp_path)
    with pytest.raises(InputError, match="is part of the input"):
        check_output(file, bag, overwrite=True)


shared_tracker = cache(Tracker)


def track(folder, images, box, *options):
    """Run the command in this process, where the real tracker is loaded only once."""
    (folder / "in").mkdir()
    for index, image in enumerate(images):
        cv2.imwrite(str(folder / "in" / f"{index}.png"), image)
    outputs = "--output", folder / "a.csv", "--video", folder / "a.mp4"
    arguments = "track", folder / "in", "--box", ",".join(map(str, box)), *outputs, *options
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aerial_tracker.Tracker", shared_tracker)
        return CliRunner().invoke(app, list(map(str, arguments)))


def thermal(index, image):
    """A narrow band that drifts, and a hot spot that enters."""
    heat = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.uint16) + 7000 + 20 * index
    heat[20:50, 20 : 20 + 10 * index] = 60_000
    return heat


def doubled(index, image):
    return cv2.resize(image, None, fx=2, fy=2) if index > 2 else image


@pytest.mark.parametrize(("change", "scale"), [(thermal, 1), (doubled, 2)])
def test_a_thermal_camera_and_a_change_of_resolution(tmp_path, change, scale):
    images = [change(index, clips.scene_frame(index).image) for index in range(6)]
    assert track(tmp_path, images, clips.true_box(0)).exit_code == 0
    assert boxes_in(tmp_path / "a.csv")[5].iou(clips.true_box(5).scaled(scale, scale)) > 0.4
    assert frames_in(tmp_path / "a.mp4") == 6


@pytest.mark.parametrize(
    ("box", "expected"),
    [
        ((340, 200, -40, -30.5), (300, 169.5, 40, 30.5)),
        ((300, 170, 1, 1), (298.5, 168.5, 4, 4)),
        ((-9, -9, 700, 400), (0, 0, 640, 360)),
    ],
)
def test_odd_selections_are_tracked(tmp_path, box, expected):
    assert track(tmp_path, [clips.scene_frame(i).image for i in (0, 1)], box).exit_code == 0
    first, second = boxes_in(tmp_path / "a.csv")
    assert (first, second.area > 0) == (expected, True)


@pytest.mark.parametrize(
    ("width", "box", "cause"),
    [
        (33_000, (1, 1, 9, 9), "32000"),
        (20_000, (1, 1, 9, 9), "at most 16384 pixels"),
        (99, ("nan", 1, 9, 9), "must be finite"),
    ],
)
def test_what_is_past_a_limit_is_refused(tmp_path, width, box, cause):
    refusal = track(tmp_path, [np.zeros((16, width), np.uint8)], box).exception
    assert (type(refusal), cause in str(refusal)) == (InputError, True), refusal


def test_damaged_weights_leave_the_last_output_alone(tmp_path):
    (tmp_path / "a.csv").write_text("yesterday's work")
    (tmp_path / "cut.safetensors").write_bytes(bytes(999))
    (tmp_path / "mine.yaml").write_text(f"weights: {tmp_path / 'cut.safetensors'}")
    options = "--settings", tmp_path / "mine.yaml", "--overwrite"
    refusal = track(tmp_path, [bags.picture(0)], (1, 1, 9, 9), *options).exception
    assert (type(refusal), "cut.safetensors" in str(refusal)) == (InputError, True)
    assert (tmp_path / "a.csv").read_text() == "yesterday's work"
