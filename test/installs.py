"""The last commit, installed in each way and run outside the checkout.

It takes minutes and needs the package index, so it runs only by name: `pytest test/installs.py`.
"""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import Point, PointStamped
from vision_msgs.msg import Detection2DArray

from aerial_tracker.values import Box
from support.clips import true_box, write_clip
from support.graph import Graph

pytestmark = pytest.mark.timeout(1800)

ROOT = Path(__file__).parents[1]
PINS = ROOT / "scripts" / "bootstrap" / "constraints.txt"
COLCON = ["colcon-core", "colcon-ros", "colcon-bash", "colcon-recursive-crawl"]
COUNT = 20
WHERE = "import aerial_tracker; print(aerial_tracker.__file__)"


def environment(**more):
    hidden = ("PYTHONPATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    return {name: value for name, value in os.environ.items() if name not in hidden} | more


def run(folder, *command, **variables):
    options = {"cwd": folder, "env": environment(**variables), "capture_output": True, "text": True}
    process = subprocess.run(list(map(str, command)), check=False, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout.strip()


def pip_install(folder, python, *arguments):
    run(folder, python, "-m", "pip", "install", "--no-compile", "--constraint", PINS, *arguments)


def clone(path):
    run(ROOT, "git", "clone", ROOT, path)
    return path


def assert_is_complete(source, module, prefix):
    """Each file of the package, launch/ and config/ is in the install at `prefix`."""
    share = prefix / "share"
    assert module.is_relative_to(prefix)
    places = {"aerial_tracker": module.parents[1]}
    places |= dict.fromkeys(["launch", "config"], share / "aerial_tracker")
    for folder, place in places.items():
        names = run(source, "git", "ls-files", folder).splitlines()
        assert names
        assert [name for name in names if not (place / name).is_file()] == []
    assert (share / "ament_index/resource_index/packages/aerial_tracker").is_file()


def assert_tracks(folder, *command):
    write_clip(folder / "flight.mp4", COUNT)
    run(folder, *command, "track", "flight.mp4", "--point", "{},{}".format(*true_box(0).centre))
    *_, last = csv.DictReader((folder / "flight_boxes.csv").read_text().splitlines())
    assert (int(last["frame"]), last["state"]) == (COUNT - 1, "tracking")
    assert Box(*(float(last[name]) for name in "xywh")).iou(true_box(COUNT - 1)) > 0.5


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """It gets only what the package asks for."""
    folder = tmp_path_factory.mktemp("venv")
    run(folder, sys.executable, "-m", "venv", folder)
    return folder


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_pip(tmp_path, venv, form):
    python, source = venv / "bin" / "python", clone(tmp_path / "source")
    package = f"git+{source.as_uri()}"
    if form == "wheel":
        run(tmp_path, python, "-m", "pip", "wheel", "--no-deps", source)
        (package,) = tmp_path.glob("*.whl")
    run(tmp_path, python, "-m", "pip", "uninstall", "--yes", "aerial_tracker")
    pip_install(tmp_path, python, package)
    assert_is_complete(source, Path(run(tmp_path, python, "-c", WHERE)), venv)
    assert_tracks(tmp_path, venv / "bin" / "aerial-tracker")


def test_colcon(tmp_path):
    source, tools = clone(tmp_path / "src" / "aerial_tracker"), tmp_path / ".colcon"
    pip_install(tmp_path, sys.executable, "--target", tools, *COLCON)
    run(tmp_path, sys.executable, "-m", "colcon", "build", PYTHONPATH=str(tools))

    sourced = ["bash", "-c", 'source install/setup.bash && exec "$@"', "bash"]
    prefix = tmp_path / "install" / "aerial_tracker"
    programs = prefix / "lib" / "aerial_tracker"
    assert_is_complete(source, Path(run(tmp_path, *sourced, sys.executable, "-c", WHERE)), prefix)
    assert_tracks(tmp_path, *sourced, programs / "aerial-tracker")

    with Graph(tmp_path) as graph, (tmp_path / "nodes.log").open("a") as log:
        playing = ["--ros-args", "-p", "source:=flight.mp4", "-p", "paused:=true"]
        for command in ([programs / "tracker_node"], [programs / "camera_node", *playing]):
            node = subprocess.Popen(
                [*sourced, *command], cwd=tmp_path, env=environment(), stdout=log, stderr=log
            )
            graph.callback(node.wait)
            graph.callback(node.terminate)
        found = graph.collect(Detection2DArray, "/aerial_tracker/detections")
        clicks = graph.publisher(PointStamped, "/aerial_tracker/select_point")
        x, y = map(float, true_box(0).centre)
        (seen, *_) = graph.wait_for(
            lambda: [one for message in found for one in message.detections],
            lambda: clicks.publish(PointStamped(point=Point(x=x, y=y))),
            every=5,
        )
    assert (seen.bbox.center.position.x, seen.bbox.center.position.y) == pytest.approx(
        (x, y), abs=5
    )
