"""Watch and click across a slow link that loses packets. Run it under `unshare --map-root-user`."""

import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from typing import IO

import numpy as np
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import PointCloud2

from aerial_tracker.ros.local_graph import keep_ros_local, node_process
from aerial_tracker.ros.messages import NEWEST, QUEUED, seconds_of
from aerial_tracker.ros.names import VIEW_FRAME, VIEWER
from aerial_tracker.ros.running import Spinner, allow_large_messages, ros_program
from benchmarks.bench import Listener, tracker_options, tracker_parameters
from benchmarks.radio import Radio

DRONE, GROUND = "192.0.2.1/24", "192.0.2.2/24"
CLICK_SECONDS = 2.5
"""Between clicks: longer than the tracker keeps the clicked frame."""
REPORT_DELAY = 8.0
"""Seconds. DDS may take a few to send again the last of the tracker's answers."""


class Operator(Listener):
    """Does what RViz would, beside the viewer."""

    def __init__(self, spinner: Spinner, log: IO[str]) -> None:
        super().__init__(spinner, log)
        self.ages: list[float] = []
        self.arrivals: list[float] = []
        self._clicks = self.create_publisher(PointStamped, "/clicked_point", QUEUED)
        self.create_subscription(PointCloud2, f"{VIEWER}/plane", self._on_picture, NEWEST)

    def click(self) -> None:
        """Click in the middle of the picture."""
        click = PointStamped()
        click.header.frame_id = VIEW_FRAME
        self._clicks.publish(click)

    def _on_picture(self, cloud: PointCloud2) -> None:
        self.arrivals.append(time.monotonic())
        self.ages.append(time.time() - seconds_of(cloud.header.stamp))


def watch(operator: Operator, radio: Radio, clicks: int) -> bool:
    """Print the figures, and say whether every click arrived."""
    operator.wait_for(lambda: operator.ages)
    operator.spinner.spin(REPORT_DELAY)  # Discovery loses packets too.
    for figures in (operator.ages, operator.arrivals, operator.reports):
        figures.clear()
    carried = radio.carried
    for _ in range(clicks):
        operator.click()
        operator.spinner.spin(CLICK_SECONDS)
    seconds = clicks * CLICK_SECONDS
    print(f"on the link: {8 * (radio.carried - carried) / seconds / 1000:.0f} kbit/s")
    print(
        f"pictures: {len(operator.ages) / seconds:.1f} a second, "
        f"{1000 * statistics.median(operator.ages):.0f} ms old, "
        f"at most {np.diff(operator.arrivals).max():.1f} s apart"
    )
    rate, latency, added = (
        statistics.median(operator.figures(key))
        for key in ("output rate (Hz)", "latency (ms)", "latency outside the tracker (ms)")
    )
    print(f"boxes: {rate:.0f} a second, after {latency:.1f} ms, {added:.1f} outside the tracker")
    operator.spinner.spin(REPORT_DELAY, until=lambda: operator.selection.id == str(clicks))
    print(f"clicks: {operator.selection.id or 0} of {clicks} became targets")
    print(*(line for line in operator.log.splitlines() if "[WARN]" in line), sep="\n")
    return bool(operator.selection.id == str(clicks))


def main() -> None:
    """Exits with 1 if a click was lost, or taken twice."""
    parser = tracker_options(__doc__)
    parser.add_argument("--kilobits", type=int, default=1000, help="a second, each way")
    parser.add_argument("--loss", type=float, default=0.05, help="the share of packets lost")
    parser.add_argument("--queue", type=float, default=0.3, help="seconds that the link holds")
    parser.add_argument("--source", default="demo", help="what the camera plays")
    parser.add_argument("--clicks", type=int, default=20, help="one every few seconds")
    asked = parser.parse_args()
    keep_ros_local()
    allow_large_messages()
    radio = Radio(asked.kilobits, asked.loss, asked.queue)
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile("a+"))
        try:
            radio.enter(DRONE)
        except OSError as error:
            sys.exit(f"cannot make the link: {error}")
        # The link is now the only network that there is.
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
        os.environ.pop("ROS_LOCALHOST_ONLY", None)
        tracking = tracker_parameters(asked)
        stack.enter_context(node_process("tracker_node", tracking, log=log))
        stack.enter_context(node_process("camera_node", {"source": asked.source}, log=log))
        radio.enter(GROUND)
        stack.enter_context(node_process("viewer_node", log=log))
        spinner = stack.enter_context(ros_program("bench"))
        stack.enter_context(spinner.holding(operator := Operator(spinner, log)))
        sys.exit(0 if watch(operator, radio, asked.clicks) else 1)


if __name__ == "__main__":
    main()
