import signal
import subprocess
import sys

from aerial_tracker import State, Tracker, TrackerSettings
from aerial_tracker.settings.training import TrainingResources, TrainingSettings
from support.command import COMMAND, environment, run_command
from support.training_data import BOXES, document, picture, write_set


def test_ctrl_c_stops_it_quietly(tmp_path):
    write_set(tmp_path / "set", document(2))
    arguments = ["train", "set", "--output", "run", "--steps", "1000000"]
    with subprocess.Popen(
        [*COMMAND, *arguments], cwd=tmp_path, env=environment(), stderr=subprocess.PIPE, text=True
    ) as process:
        assert any(line.startswith("training on set") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130
    assert "the same command carries on" in said
    assert "Traceback" not in said


def test_it_gives_weights_that_a_tracker_takes(tmp_path):
    write_set(tmp_path / "set", document(2))
    finished = run_command(tmp_path, "train", "set", "--output", "run", "--steps", 2, "--scenes", 2)
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.endswith("wrote run/weights.safetensors\n")
    settings = TrackerSettings(weights=str(tmp_path / "run/weights.safetensors"))
    assert Tracker("cpu", settings=settings).init(picture(0), BOXES[0]).state is State.TRACKING


def test_a_bad_option_is_one_line_and_writes_nothing(tmp_path):
    process = run_command(tmp_path, "train", "set", "--output", "run", "--parts", "trunk")
    assert process.returncode == 1
    assert process.stderr == "error: parts must be one of matcher, heads, most, all, not 'trunk'\n"
    assert not any(tmp_path.iterdir())


def test_help_has_every_setting_and_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "train", "--help"]
    process = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True)
    for name in TrainingSettings.rules() | TrainingResources.rules():
        assert f"--{name.replace('_', '-')}" in process.stdout
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "cv2"}
