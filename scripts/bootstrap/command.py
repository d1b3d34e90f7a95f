"""Make .venv with aerial_tracker installed in it, or bring it up to date.

A sourced ROS 2 and the machine's own torch and OpenCV are used where they exist.
PYTHON=... names the interpreter; later runs remember it.
"""

import argparse
import fcntl
import os
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

from bootstrap.environment import Environment
from bootstrap.machine import Machine
from bootstrap.messages import INTERFACES, RELEASES, install_vision_msgs
from bootstrap.packages import CONSTRAINTS, check_packages, install_packages
from bootstrap.process import SetupError, say
from bootstrap.record import FILE_NAME, Record, digest

PROJECT = Path(__file__).resolve().parents[2]
VENV = PROJECT / ".venv"
REQUIREMENT_FILES = [PROJECT / "setup.py", CONSTRAINTS, CONSTRAINTS.with_name("packages.py")]
DEV_EXTRAS = ["dev", "cluster"]


def main() -> None:
    """Run scripts/setup."""
    parser = argparse.ArgumentParser(prog="scripts/setup", description=__doc__)
    parser.add_argument("--dev", action="store_true", help="add what scripts/test needs")
    parser.add_argument(
        "--ros", choices=RELEASES, help="whose wheels to use with no ROS sourced; remembered"
    )
    arguments = parser.parse_args()
    try:
        # The lock cannot be inside .venv, which may be emptied while it is held.
        with (PROJECT / "scripts" / "setup").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            set_up(dev=arguments.dev, ros=arguments.ros)
    except (SetupError, OSError) as error:
        sys.exit(f"setup: {error}")
    except KeyboardInterrupt:
        sys.exit("setup: interrupted; run it again to finish")


def set_up(*, dev: bool, ros: str | None) -> None:
    """Do the steps whose inputs have changed since the last run."""
    record = Record.load(VENV)
    environment = Environment(VENV, Machine.probe(_choose_python(record)), ros or record.ros)
    goal = _goal(environment, dev=dev or record.dev)
    if record == goal and environment.python.exists():
        return

    environment.machine.check()
    is_another = (record.foundation, record.ros) != (goal.foundation, goal.ros)
    if record.busy or is_another or not environment.python.exists():
        record = replace(goal, packages="", messages="")
        _start_again(environment, record)

    replace(record, busy=True).save(VENV)
    try:
        _install(environment, record, goal)
    except SetupError:
        # A step that reports failure, say for want of a network, leaves whole packages behind.
        record.save(VENV)
        raise
    goal.save(VENV)
    say(f"{VENV} is ready")


def _choose_python(record: Record) -> Path:
    remembered = record.python and "PYTHON" not in os.environ and Path(record.python).exists()
    python = Path(record.python if remembered else sys.executable)
    # Seen from an activated .venv, our own packages would pass for the machine's.
    if python.parent.resolve() == (VENV / "bin").resolve():
        return Path(record.python) if Path(record.python).is_file() else python.resolve()
    return python


def _goal(environment: Environment, *, dev: bool) -> Record:
    machine = environment.machine
    return Record(
        python=machine.python,
        foundation=digest(PROJECT, Path(machine.python).resolve(), machine.version, machine.kept),
        packages=digest(dev, machine.modules, files=REQUIREMENT_FILES),
        messages=digest(files=INTERFACES.rglob("*")) if machine.uses_ros_wheels else "",
        ros=environment.ros,
        dev=dev,
    )


def _start_again(environment: Environment, record: Record) -> None:
    if any(VENV.glob("*")) and not (VENV / FILE_NAME).exists():
        kept = VENV.rename(VENV.with_name(time.strftime(".venv-%Y%m%d-%H%M%S")))
        say(f"moved a .venv that this script did not make to {kept.name}")
    VENV.mkdir(exist_ok=True)
    replace(record, busy=True).save(VENV)
    for entry in VENV.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry.name != FILE_NAME:
            entry.unlink()

    machine = environment.machine
    say(f"creating .venv from {machine.python}")
    if machine.kept:
        say(f"using the machine's own {', '.join(machine.kept)}")
    if not machine.uses_ros_wheels and "rclpy" not in machine.kept:
        say("ROS wheels exist for Linux x86-64 only; for the nodes, source ROS 2 and run it again")
    environment.create()


def _install(environment: Environment, record: Record, goal: Record) -> None:
    # The messages are noted at once, so that a later failure does not cost another build.
    if record.packages != goal.packages:
        install_packages(environment, PROJECT, DEV_EXTRAS if goal.dev else [])
    if record.messages != goal.messages:
        install_vision_msgs(environment)
        record.messages = goal.messages
    check_packages(environment)
