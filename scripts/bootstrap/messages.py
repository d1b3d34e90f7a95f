"""Generate vision_msgs, the one ROS package we use that has no wheel."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from bootstrap.environment import Environment
from bootstrap.process import pip_install, run, say

INTERFACES = Path(__file__).with_name("interfaces")

# The wheels declare few of their build dependencies, so the list is spelt out.
GENERATOR_PACKAGES = [
    "ament-cmake",
    "ament-cmake-gmock",
    "ament-cmake-gtest",
    "ament-cmake-include-directories",
    "ament-cmake-pytest",
    "ament-cmake-ros",
    "ament-package",
    "geometry-msgs",
    "rosidl-core-generators",
    "rosidl-default-generators",
    "rosidl-typesupport-fastrtps-c",
    "rosidl-typesupport-fastrtps-cpp",
    "std-msgs",
]
RELEASES = {
    "jazzy": ["fastrtps-cmake-module", "python-cmake-module"],
    "kilted": ["ament-cmake-ros-core"],
}
"""The ROS releases that have wheels, and the generator packages that only each one needs."""
BUILD_TOOLS = ["catkin-pkg", "cmake<4", "ninja", "setuptools<80"]


def ros_wheels(release: str, packages: list[str]) -> list[str]:
    """Name the wheels of ROS packages, all from one ROS release."""
    return [f"ros-{release}-{package}" for package in packages]


def install_vision_msgs(target: Environment) -> None:
    """Build the messages in a throw-away environment and copy them into `target`."""
    say("generating vision_msgs (about a minute)")
    with tempfile.TemporaryDirectory(prefix="vision_msgs_") as folder:
        scratch = Path(folder)
        tools = Environment(scratch / "tools", target.machine, target.ros)
        _install_generators(tools)
        # ROS's CMake code breaks on paths with spaces, which the repository's may have.
        source = shutil.copytree(INTERFACES, scratch / "source")
        _build(tools, source, scratch / "build", scratch / "install")
        for part in ["lib", "share"]:
            shutil.copytree(scratch / "install" / part, target.path / part, dirs_exist_ok=True)


def _install_generators(tools: Environment) -> None:
    run("create a build environment", tools.machine.python, "-m", "venv", tools.path)
    generators = ros_wheels(tools.ros, GENERATOR_PACKAGES + RELEASES[tools.ros])
    pip_install(tools.python, "install the message generators", *BUILD_TOOLS, *generators)

    # The wheels' CMake files name the Python and NumPy headers of the machine that built them.
    code = "import numpy; print(numpy.get_include())"
    numpy_headers = run("find NumPy's headers", tools.python, "-c", code).strip()
    headers = f"{tools.machine.headers};{numpy_headers}"
    for file in (tools.path / "share").rglob("*.cmake"):
        file.write_text(re.sub(r'/opt/python/[^"]*', headers, file.read_text()))


def _build(tools: Environment, source: Path, build: Path, install: Path) -> None:
    cmake = tools.path / "bin" / "cmake"
    env = {
        "AMENT_PREFIX_PATH": str(tools.path),
        "CMAKE_PREFIX_PATH": str(tools.path),
        "PATH": f"{cmake.parent}{os.pathsep}{os.environ['PATH']}",
    }
    options = [
        "-GNinja",
        "-DBUILD_TESTING=OFF",
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_INSTALL_PREFIX={install}",
        f"-DPython3_EXECUTABLE={tools.python}",
    ]
    run("configure vision_msgs", cmake, "-S", source, "-B", build, *options, env=env)
    run("build vision_msgs", cmake, "--build", build, "--target", "install", env=env)
