"""`aerial-tracker speed`. What it measures is tested on a clock of the tests' own, elsewhere."""

import json

import pytest
from typer.testing import CliRunner

from aerial_tracker.cli import app
from aerial_tracker.evaluation.speed import cases
from support.benchmarking import FINDER, STILL, write_sequence
from support.command import assert_refused, run_command


def test_with_no_input_it_times_the_generated_scene(tmp_path, monkeypatch):
    for name, value in {"HELD_FRAMES": 2, "TIMED_FRAMES": 1, "LONGEST_TURN": 2}.items():
        monkeypatch.setattr(cases, name, value)
    monkeypatch.setattr(cases, "TRACKER_SECONDS", 1e-9)
    output = tmp_path / "speed.json"
    arguments = "--preset", "default", "--peer", STILL, "--frames", 3, "--output", output
    run = CliRunner().invoke(app, ["speed", "--device", "cpu", *map(str, arguments)])
    assert run.exit_code == 0, run.exception

    summary = json.loads(output.read_text())
    ours, peer = summary["trackers"]
    assert (ours["timing"]["frames"], peer["timing"]["frames"]) == (3, 3)
    rates = [each["timing"]["frames_per_second"] for each in (ours, peer)]
    assert ours["rate_against"] == {"Still": pytest.approx(rates[0] / rates[1])}
    assert ours["case_ratios"]["4K"] > 0
    assert {"torch", "numpy", "opencv"} <= summary["machine"]["libraries"].keys()
    expected = summary["machine"]["processor"], "click to first box", "GPU memory was not measured"
    for text in (*expected, *ours["timing"]["stage_ms"]):
        assert text in run.stdout


def test_sequences_are_pooled(tmp_path):
    for name in "ab":
        write_sequence(tmp_path / "set" / name, 5)
    process = run_command(tmp_path, "speed", "set", "--tracker", FINDER)
    assert "8 frames of 2 sequences, 240 x 80" in process.stdout, process.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--box 1,2,3,4", "need a recording"),
        ("--output old.json", "old.json exists"),
        ("--peer .", "a folder of results"),
    ],
)
def test_bad_arguments(tmp_path, arguments, cause):
    (tmp_path / "old.json").write_text("{}")
    assert_refused(run_command(tmp_path, "speed", *arguments.split()), cause)
