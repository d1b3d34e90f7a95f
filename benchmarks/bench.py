"""A tracker node in a process of its own, with a camera and a listener around it."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import psutil
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header
from vision_msgs.msg import Detection2D, Detection2DArray

from aerial_tracker.ros.local_graph import keep_ros_local, node_process
from aerial_tracker.ros.messages import LATCHED, NEWEST, QUEUED, detection_message, image_message
from aerial_tracker.ros.names import TRACKER
from aerial_tracker.ros.running import Spinner, allow_large_messages, ros_program
from aerial_tracker.settings.tracker import DEVICES, PRESETS
from aerial_tracker.simulation.scene import Scene
from aerial_tracker.values import Box, Image, Result, State

RATE = 30
PATIENCE = 60.0
"""Seconds. A node that takes longer to answer has hung."""


def tracker_options(description: str | None) -> argparse.ArgumentParser:
    """A parser of the options that all these programs share."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--preset", default="default", choices=tuple(PRESETS), help="its settings")
    parser.add_argument("--device", default="cpu", choices=DEVICES, help="where to track")
    parser.add_argument("--threads", type=int, default=0, help="the setting of that name")
    return parser


def tracker_parameters(asked: argparse.Namespace) -> dict[str, Any]:
    """Those options as the node's parameters. No number of threads leaves it to the preset."""
    threads = {"threads": asked.threads} if asked.threads else {}
    return {"preset": asked.preset, "device": asked.device} | threads


def header_of(index: int) -> Header:
    """The header of the frame of this number."""
    return Header(stamp=Time(nanoseconds=10**12 + index * 10**9 // RATE).to_msg())


class Clip:
    """The generated scene as ready messages, played forwards and backwards for ever."""

    def __init__(
        self,
        size: tuple[int, int],
        count: int,
        encode: Callable[[Image, Header], ImageMessage] = image_message,
    ) -> None:
        scene = Scene(size=size)
        times = [index / RATE for index in range(count)]
        frames = [(encode(scene.render(at), Header()), scene.boxes(at)) for at in times]
        self._frames = frames + frames[-2:0:-1]

    def message(self, index: int) -> ImageMessage:
        """The frame of this number."""
        message, _ = self._frames[index % len(self._frames)]
        message.header = header_of(index)
        return message

    def box(self, index: int, vehicle: int = 0) -> Box:
        """Where a vehicle is in it."""
        return self._frames[index % len(self._frames)][1][vehicle]


class Listener(Node):
    """Keeps what a tracker node last said."""

    def __init__(self, spinner: Spinner, log: IO[str]) -> None:
        super().__init__("bench")
        self.spinner, self._log = spinner, log
        self.selection = Detection2D()
        self.reports: list[dict[str, str]] = []
        self.create_subscription(Detection2D, f"{TRACKER}/selection", self._on_selection, LATCHED)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, QUEUED)

    @property
    def log(self) -> str:
        """All that the nodes have printed."""
        self._log.seek(0)
        return self._log.read()

    def wait_for(self, condition: Callable[[], object]) -> None:
        """Spin until a condition holds, or end the program with the nodes' log."""
        self.spinner.spin(PATIENCE, until=condition)
        if not self.spinner.running:
            sys.exit("interrupted")
        if not condition():
            sys.exit(f"no answer; the nodes said:\n{self.log}")

    def figures(self, key: str) -> list[float]:
        """One value of each report on /diagnostics."""
        return [float(report[key]) for report in self.reports if report[key]]

    def _on_selection(self, selection: Detection2D) -> None:
        self.selection = selection

    def _on_report(self, report: DiagnosticArray) -> None:
        self.reports.append({one.key: one.value for one in report.status[0].values})


class Bench(Listener):
    """The camera and the operator too."""

    def __init__(self, spinner: Spinner, log: IO[str]) -> None:
        super().__init__(spinner, log)
        self.index = 0
        """The number of the last frame sent."""
        self.answer = Detection2DArray()
        self.on_answer: Callable[[], None] = lambda: None
        self.process = psutil.Process()
        self.start_seconds = 0.0
        self.images = self.create_publisher(ImageMessage, "image", NEWEST)
        self._points = self.create_publisher(PointStamped, f"{TRACKER}/select_point", QUEUED)
        self._boxes = self.create_publisher(Detection2D, f"{TRACKER}/select_box", QUEUED)
        self.create_subscription(Detection2DArray, f"{TRACKER}/detections", self._on_answer, QUEUED)

    @property
    def megabytes(self) -> float:
        """The tracker node's resident memory."""
        return float(self.process.memory_info().rss / 1e6)

    @property
    def cpu_seconds(self) -> float:
        """What the tracker node has used so far, in all its threads."""
        return float(sum(self.process.cpu_times()[:2]))

    def step(self, clip: Clip) -> float:
        """Send the next frame, and return the seconds until its answer."""
        self.index += 1
        message, sent = clip.message(self.index), time.monotonic()
        self.images.publish(message)
        self.wait_for(lambda: self.answer.header == message.header)
        return time.monotonic() - sent

    def select(self, box: Box, index: int, *, click: bool) -> float:
        """Choose a target in the frame of this number, and return the seconds until its answer."""
        header, (x, y) = header_of(index), box.centre
        old_id, old_answer, sent = self.selection.id, self.answer, time.monotonic()
        if click:
            self._points.publish(PointStamped(header=header, point=Point(x=float(x), y=float(y))))
        else:
            self._boxes.publish(detection_message(Result(box, 1.0, State.TRACKING), header))
        self.wait_for(lambda: self.selection.id != old_id and self.answer is not old_answer)
        return time.monotonic() - sent

    def _on_answer(self, answer: Detection2DArray) -> None:
        self.answer = answer
        self.on_answer()


@contextmanager
def tracker_bench(parameters: Mapping[str, Any]) -> Iterator[Bench]:
    """A bench around an active node, on a private graph."""
    keep_ros_local()
    allow_large_messages()
    with (
        tempfile.TemporaryFile("a+") as log,
        ros_program("bench") as spinner,
        spinner.holding(bench := Bench(spinner, log)),
    ):
        started = time.monotonic()
        with node_process("tracker_node", parameters, log=log) as process:
            bench.process = psutil.Process(process.pid)
            bench.wait_for(bench.images.get_subscription_count)
            bench.start_seconds = time.monotonic() - started
            bench.wait_for(lambda: bench.reports)  # By then, every topic is connected.
            yield bench
