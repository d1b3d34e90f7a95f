"""Our nodes as child processes, on a network that stays on this machine."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO

from aerial_tracker.ros.running import PROFILE_VARIABLES

PRIVATE_DOMAINS = range(20, 100)
"""Clear of the low numbers that people choose, and of the ports that Linux hands out."""
EXIT_SECONDS = 15


def keep_ros_local() -> None:
    """Before ROS starts: hide this process and its children from every other ROS graph."""
    peers = ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "CYCLONEDDS_URI", "ROS_LOCALHOST_ONLY")
    for name in (*peers, *PROFILE_VARIABLES):
        os.environ.pop(name, None)
    os.environ["ROS_DOMAIN_ID"] = str(secrets.choice(PRIVATE_DOMAINS))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


@contextmanager
def node_process(
    executable: str,
    parameters: Mapping[str, object] | None = None,
    remappings: Mapping[str, str] | None = None,
    log: IO[str] | None = None,
    arguments: Sequence[str] = (),
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run one of our nodes, such as "tracker_node", for the length of a block."""
    command = [sys.executable, "-m", f"aerial_tracker.ros.{executable}", *arguments, "--ros-args"]
    for name, value in (parameters or {}).items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    for name, target in (remappings or {}).items():
        command += ["-r", f"{name}:={target}"]
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
