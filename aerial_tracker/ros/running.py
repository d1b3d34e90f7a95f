"""How each of our nodes starts, spins and ends."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from aerial_tracker.errors import DeviceError, InputError
from aerial_tracker.ros.signals import on_ending_signals

LARGE_IMAGES_PROFILE = Path(__file__).with_name("large_images.xml")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
KILTED_RCLPY = 9
SIGNAL_CHECK_SECONDS = 0.25


class Spinner:
    """Runs a node's callbacks until SIGINT, SIGTERM or the SIGHUP of a dropped terminal.

    A signal only ends the spinning. rclpy's own handler would shut the context down under a
    running callback, and the node could publish no last word.
    """

    def __init__(self) -> None:
        self.running = True
        self._executor = SingleThreadedExecutor()
        on_ending_signals(self._stop)

    @contextmanager
    def holding(self, node: Node) -> Iterator[None]:
        """Spin this node, and destroy it afterwards."""
        self._executor.add_node(node)
        try:
            yield
        finally:
            node.destroy_node()

    def spin(self, seconds: float = float("inf"), until: Callable[[], object] = bool) -> None:
        """Run callbacks for this long, or until a condition holds; at the least, any one ready."""
        end = time.monotonic() + seconds
        while self.running and not until():
            left = max(end - time.monotonic(), 0)
            self._executor.spin_once(timeout_sec=min(left, SIGNAL_CHECK_SECONDS))
            if time.monotonic() >= end:
                return

    def _stop(self) -> None:
        self.running = False


@contextmanager
def ros_program(name: str) -> Iterator[Spinner]:
    """ROS, for the length of a program. A fault that the user can mend is one line and status 1."""
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        sys.exit(f"{name}: {' '.join(str(error).split())}")
    try:
        yield Spinner()
    except (InputError, DeviceError, OSError) as error:
        get_logger(name).error(str(error))
        sys.exit(1)
    finally:
        rclpy.try_shutdown()


def steady_timer(node: Node, seconds: float, callback: Callable[[], None]) -> Timer:
    """A timer that runs on under `use_sim_time`, when /clock is paused, missing or jumps back."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def allow_large_messages() -> None:
    """Before ROS starts, give Fast DDS room for images, unless the user has a profile."""
    if not any(name in os.environ for name in PROFILE_VARIABLES):
        # Kilted renamed the variable, and warns of the old name.
        old, new = PROFILE_VARIABLES
        is_renamed = int(metadata.version("rclpy").partition(".")[0]) >= KILTED_RCLPY
        os.environ[new if is_renamed else old] = str(LARGE_IMAGES_PROFILE)


def never_wait_for_the_network() -> None:
    """Before ROS starts, have Fast DDS drop what a full link cannot take.

    It would otherwise block in `publish` for seconds, and hold the GIL. Humble's lacks the option.
    """
    if os.environ.get("ROS_DISTRO") != "humble":
        os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "DEFAULT?non_blocking=true")
