"""The benchmark as a node: options from parameters, and the replay on topics if asked."""

import logging
import signal
import sys
import time
from array import array
from dataclasses import replace
from pathlib import Path

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from aerial_tracker.cli.options import parse_target
from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.benchmark import Benchmark
from aerial_tracker.evaluation.options import NodeOptions, Options, Protocol
from aerial_tracker.evaluation.outputs import REPORT
from aerial_tracker.evaluation.report.text import headlines, problems
from aerial_tracker.media.recording import LONGEST_PAUSE
from aerial_tracker.media.stamps import to_nanoseconds
from aerial_tracker.ros.names import TRACKER
from aerial_tracker.ros.parameters import Parameters
from aerial_tracker.ros.running import Spinner, ros_program
from aerial_tracker.ros.tracking.outputs import Outputs
from aerial_tracker.settings.camera import CameraSettings
from aerial_tracker.settings.nodes import NodeSettings
from aerial_tracker.values import Frame, Result

NAME = "aerial_tracker_benchmark"
SHOWN_TOPICS = ("preview/compressed", "detections")
AUDIENCE_SECONDS = 10.0
"""Most that a published replay waits for its first subscriber."""
DELIVERY_SECONDS = 0.5
PROGRESS_SECONDS = 5.0
INTERRUPTED = 128 + signal.SIGINT


class BenchmarkNode(Node):
    """Runs one benchmark."""

    def __init__(self, spinner: Spinner) -> None:
        super().__init__(NAME, automatically_declare_parameters_from_overrides=True)
        self._spinner = spinner
        self._read_lists_as_lines()
        self._parameter_values = Parameters(self, NodeOptions, Protocol, Options)
        self._parameter_values.locked = "start the node again with it"

    def run(self) -> bool:
        """Run to the end, and say whether every sequence finished."""
        asked = self._parameter_values.read(NodeOptions)
        options = self._parameter_values.read(Options)
        if not (asked.paths and asked.output):
            raise InputError("set the parameters paths and output")
        if asked.publish and (options.jobs > 1 or options.cluster):
            raise InputError("publish shows one run at a time, so it takes no jobs or cluster")
        benchmark = Benchmark(
            map(Path, asked.paths.splitlines()),
            Path(asked.output),
            asked.trackers.splitlines(),
            self._parameter_values.read(Protocol),
            # A stored run has no frames to show.
            replace(options, fresh=True) if asked.publish else options,
            parse_target(asked.box or None, asked.point or None),
        )
        show = _Show(self, self._spinner, asked.speed) if asked.publish else None
        summary = benchmark.run(self._on_progress, show)
        if show:
            show.finish()
        for line in (*headlines(summary), f"wrote {benchmark.output.folder / REPORT}"):
            self.get_logger().info(line)
        for line in problems(summary):
            self.get_logger().error(line)
        return not problems(summary)

    def _read_lists_as_lines(self) -> None:
        """Settings hold single values, and YAML makes lists and numbers of some texts."""
        rules = NodeOptions.rules() | Options.rules()
        for name, parameter in self.get_parameters_by_prefix("").items():
            if name in rules and isinstance(rules[name].default, str):
                items = (
                    parameter.value
                    if isinstance(parameter.value, list | array)
                    else [parameter.value]
                )
                text, descriptor = "\n".join(map(str, items)), ParameterDescriptor()
                self.undeclare_parameter(name)
                self.declare_parameter(name, text, descriptor, ignore_override=True)

    def _on_progress(self, done: int, total: int) -> None:
        self._spinner.spin(0)
        self.get_logger().info(f"{done} of {total} frames", throttle_duration_sec=PROGRESS_SECONDS)


class _Show:
    """Publishes each replayed frame as the tracker node would, at the pace of its stamp."""

    def __init__(self, node: Node, spinner: Spinner, speed: float) -> None:
        self._spinner, self._speed = spinner, speed
        self._outputs, self._preview_settings = Outputs(node, TRACKER), NodeSettings()
        self._last_stamp = float("-inf")
        topics = [node.resolve_topic_name(f"{TRACKER}/{name}") for name in SHOWN_TOPICS]
        spinner.spin(AUDIENCE_SECONDS, until=lambda: any(map(node.count_subscribers, topics)))
        spinner.spin(DELIVERY_SECONDS)
        self._due = time.monotonic()

    def __call__(self, frame: Frame, result: Result | None) -> None:
        gap, self._last_stamp = abs(frame.stamp - self._last_stamp), frame.stamp
        wait = gap / self._speed if gap <= LONGEST_PAUSE else 0
        self._due = max(self._due + wait, time.monotonic())
        self._spinner.spin(self._due - time.monotonic())
        stamp = Time(nanoseconds=to_nanoseconds(frame.stamp)).to_msg()
        header = Header(stamp=stamp, frame_id=CameraSettings.frame_id)
        self._outputs.publish_result(result, header)
        self._outputs.preview.publish(frame.image, header, result, self._preview_settings)

    def finish(self) -> None:
        self._outputs.publish_state(None)
        self._spinner.spin(DELIVERY_SECONDS)


class _ToRosLog(logging.Handler):
    """Passes the engine's messages to a node's log."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._log = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._log.warning(record.getMessage())
        else:
            self._log.info(record.getMessage())


def main() -> None:
    """The entry point of `benchmark_node`."""
    with ros_program(NAME) as spinner, spinner.holding(node := BenchmarkNode(spinner)):
        logger = logging.getLogger("aerial_tracker")
        logger.setLevel(logging.INFO)
        logger.addHandler(_ToRosLog(node))
        # The work is not in callbacks, so a signal must break into it.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        try:
            sys.exit(0 if node.run() else 1)
        except KeyboardInterrupt:
            logger.warning("interrupted; the same parameters resume from here")
            sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
