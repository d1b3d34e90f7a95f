"""Run `aerial-tracker` as a user does."""

import os
import subprocess
import sys
from pathlib import Path

COMMAND = [sys.executable, "-m", "aerial_tracker.cli"]
STAND_IN = [sys.executable, str(Path(__file__).with_name("stand_in.py"))]
"""The command with a tracker that loads at once, for tests of all that is around it."""


def environment(display=""):
    # On a busy machine, torch's threads spend longer waiting for each other than working.
    return os.environ | {"DISPLAY": display, "NO_COLOR": "1", "OMP_NUM_THREADS": "1"}


def run_command(folder, *arguments, program=COMMAND, room=None):
    """The finished process, run in `folder` with no display, and with `room` bytes for a file."""
    # Python would cache modules that are cut short.
    limit = (
        [] if room is None else ["env", "PYTHONDONTWRITEBYTECODE=1", "prlimit", f"--fsize={room}"]
    )
    command = [*limit, *program, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=environment(), capture_output=True, text=True, check=False
    )


def assert_refused(process, cause):
    """It failed, and said one line only."""
    assert process.returncode == 1, process.stderr
    [line] = (process.stdout + process.stderr).splitlines()
    assert line.startswith("error: ")
    assert cause in line
