"""`aerial-tracker track`, in a process of its own, so that all it prints is seen."""

import csv
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from aerial_tracker import Box, InputError
from aerial_tracker.cli.options import check_output, parse_target
from aerial_tracker.media.bags.writing import write_bag
from aerial_tracker.media.opening import open_source
from support import clips
from support.command import COMMAND, assert_refused, environment, run_command
from support.screen import act_on_window, drag, press, virtual_screen

COUNT = 8
BOX = ",".join(f"{value:.2f}" for value in clips.true_box(0))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return clips.write_clip(tmp_path_factory.mktemp("input") / "flight.mp4", COUNT)


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def box_of(row):
    return Box(*(float(row[side]) for side in "xywh"))


@contextmanager
def started(folder, *arguments, display=""):
    command = [*COMMAND, "track", *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=environment(display), stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_video_gives_boxes_and_an_annotated_video(tmp_path, clip):
    process = run_command(tmp_path, "track", clip, "--box", BOX, "--device", "cpu")
    assert process.returncode == 0, process.stderr
    assert process.stderr.endswith("wrote flight_boxes.csv and flight_tracked.mp4\n")
    rows = read_rows(tmp_path / "flight_boxes.csv")
    assert [row["frame"] for row in rows] == [str(index) for index in range(COUNT)]
    assert (rows[3]["stamp"], rows[3]["state"]) == ("0.100000", "tracking")
    assert box_of(rows[-1]).iou(clips.true_box(COUNT - 1)) > 0.5
    assert len(list(open_source(tmp_path / "flight_tracked.mp4"))) == COUNT


def test_a_point_in_a_bag(tmp_path):
    write_bag(tmp_path / "bag", map(clips.scene_frame, range(3)))
    point = "{:.0f},{:.0f}".format(*clips.true_box(0).centre)
    process = run_command(tmp_path, "track", "bag", "--point", point, "--output", "out.csv")
    assert process.returncode == 0, process.stderr
    assert box_of(read_rows(tmp_path / "out.csv")[2]).iou(clips.true_box(2)) > 0.3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bag", "out.csv"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.mp4", "missing.mp4 does not exist"),
        ("empty.mp4", "empty.mp4 is empty"),
        ("text.mp4", "text.mp4 is not a video"),
        ("notes.txt", "notes.txt is not a video"),
        ("cut.mp4", "its recording was cut off"),
        ("empty.mcap", "empty.mcap is empty"),
    ],
)
def test_bad_inputs(tmp_path, clip, name, cause):
    text, video = b"1,2,3,4\n" * 2000, clip.read_bytes()
    contents = {"empty": b"", "text": text, "notes": text, "cut": video[: len(video) // 2]}
    if not name.startswith("missing"):
        (tmp_path / name).write_bytes(contents[name.partition(".")[0]])
    assert_refused(run_command(tmp_path, "track", name, "--box", BOX), cause)
    assert {path.name for path in tmp_path.iterdir()} <= {name}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "no display to pick the target on: give --box or --point"),
        ("--point 1,2 --output old.csv", "old.csv exists; name another output, or add --overwrite"),
        ("--point 1,2 --video ./flight.mp4 --overwrite", "flight.mp4 is the input"),
        ("--point 1,2 --video a.mp4 --output a.mp4", "both name a.mp4"),
        ("--point 1,2 --video a.gif", "must end in one of .mp4"),
        ("--point 1,2 --settings none.yaml", "error: none.yaml: No such file"),
        ("--point 1,2 --latency 0.3", "--latency is for a live camera"),
        ("--point 1,2 --latency 300", "--latency must be a number from 0 to 5"),
        ("--point 700,2 --output old.csv --overwrite", "outside the 640 x 360 image"),
    ],
)
def test_bad_options_lose_nothing(tmp_path, clip, arguments, cause):
    shutil.copy(clip, tmp_path)
    (tmp_path / "old.csv").write_text("yesterday's work")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert_refused(run_command(tmp_path, "track", "flight.mp4", *arguments.split()), cause)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_outputs_that_cannot_or_must_not_be_written(tmp_path):
    source = tmp_path / "flight.mp4"
    source.write_text("the only copy")
    (tmp_path / "soft.mp4").symlink_to(source)
    os.link(source, tmp_path / "hard.mp4")
    for name, cause in [
        ("soft.mp4", "is the input"),
        ("hard.mp4", "is the input"),
        (".", "is a folder"),
        ("nowhere/a.csv", "nowhere does not exist"),
    ]:
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name, source, overwrite=True)


@pytest.mark.parametrize("text", ["1,2,3.5,4", "1 2 3.5 4", "(1, 2, 3.5, 4)", "1\t2\t3.5\t4\r\n"])
def test_a_box_as_people_paste_it(text):
    assert parse_target(text, None) == Box(1, 2, 3.5, 4)


@pytest.mark.parametrize(
    ("box", "point", "cause"),
    [
        ("1,2,3", None, "--box takes the numbers X,Y,W,H, not '1,2,3'"),
        (None, "left,top", "--point takes the numbers X,Y"),
        (None, "", "--point takes the numbers X,Y"),
        ("1,2,3,4", "1,2", "not both"),
    ],
)
def test_bad_targets(box, point, cause):
    with pytest.raises(InputError, match=cause):
        parse_target(box, point)


def test_the_target_is_picked_in_a_window(tmp_path, clip):
    (tmp_path / "out.csv").write_text("replaced on request")
    with virtual_screen() as display:
        with started(tmp_path, clip, display=display) as process:
            act_on_window(display, "Click the target", press("Escape"))
            assert process.communicate()[1] == "error: no target was picked\n"
        arguments = clip, "--output", "out.csv", "--overwrite"
        with started(tmp_path, *arguments, display=display) as process:
            act_on_window(display, "Click the target", drag((300, 170), (340, 200)))
            assert process.wait() == 0
    assert box_of(read_rows(tmp_path / "out.csv")[0]) == (300, 170, 40, 30)


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "track", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "cv2", "av", "rosbags", "matplotlib"}
