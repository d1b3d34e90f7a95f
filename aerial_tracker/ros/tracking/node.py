"""The lifecycle node that tracks."""

import itertools
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from geometry_msgs.msg import PointStamped
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D

from aerial_tracker.ros.lifecycle import ManagedNode
from aerial_tracker.ros.messages import QUEUED, box_of, seconds_of
from aerial_tracker.ros.names import TRACKER
from aerial_tracker.ros.parameters import Parameters
from aerial_tracker.ros.running import never_wait_for_the_network, ros_program
from aerial_tracker.ros.tracking.allocator import release_spare_memory, reuse_frame_memory
from aerial_tracker.ros.tracking.outputs import Outputs
from aerial_tracker.ros.tracking.pipeline import Pipeline
from aerial_tracker.settings.nodes import NodeSettings
from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.values import Box, Point

if TYPE_CHECKING:
    from aerial_tracker import Tracker


class TrackerNode(ManagedNode):
    """Configured, it holds a warm tracker and its topics. Active, it runs a `Pipeline`."""

    def __init__(self) -> None:
        super().__init__(TRACKER)
        self._settings = Parameters(self, NodeSettings, TrackerSettings)
        self._target_ids = itertools.count(1)
        self._configured = ExitStack()
        self._parts: tuple[Tracker, Outputs] | None = None
        self._pipeline: Pipeline | None = None

    def configure(self) -> None:
        """Check the parameters, load and warm up the tracker, and make the topics."""
        node = self._node_settings()
        chosen = TrackerSettings.among(self._settings.chosen)
        settings = TrackerSettings.from_preset(node.preset, **chosen)
        self._settings.show(asdict(settings))

        from aerial_tracker import Tracker

        tracker = Tracker(node.device, settings=settings)
        release_spare_memory()
        self.get_logger().info(f"tracking on {tracker.device}: {tracker.device_reason}")
        self._configured.callback(tracker.close)
        outputs = Outputs(self)
        self._configured.callback(outputs.close)
        self._subscribe(PointStamped, "~/select_point", self._on_point)
        self._subscribe(Detection2D, "~/select_box", self._on_box)
        stop = self.create_service(Trigger, "~/stop", self._on_stop)
        self._configured.callback(self.destroy_service, stop)
        self._parts = tracker, outputs
        self._settings.locked = "deactivate and clean up the node first"

    def activate(self) -> None:
        """Start taking frames."""
        assert self._parts, "rclpy activates only a configured node"
        self._pipeline = Pipeline(self, *self._parts, self._node_settings, self._target_ids)
        self.get_logger().info(f"active on {self.resolve_topic_name('image')}")

    def deactivate(self) -> None:
        """Stop taking frames, and forget the target."""
        if self._pipeline:
            self._pipeline.close()
        self._pipeline = None

    def cleanup(self) -> None:
        """Free the tracker and the topics."""
        self._configured.close()
        self._parts = self._settings.locked = None

    def _node_settings(self) -> NodeSettings:
        return self._settings.read(NodeSettings)

    def _subscribe(self, kind: type, topic: str, receive: Callable[[Any], None]) -> None:
        subscription = self.create_subscription(kind, topic, receive, QUEUED)
        self._configured.callback(self.destroy_subscription, subscription)

    def _on_point(self, message: PointStamped) -> None:
        self._select((message.point.x, message.point.y), message.header)

    def _on_box(self, message: Detection2D) -> None:
        self._select(box_of(message), message.header)

    def _select(self, target: Box | Point, header: Header) -> None:
        if self._pipeline:
            self._pipeline.select(target, seconds_of(header.stamp))
        else:
            self.get_logger().warning("refused a selection: the node is not active")

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._pipeline:
            self._pipeline.stop()
        response.success, response.message = True, "no target is tracked"
        return response


def run() -> None:
    """Run the node until a signal ends it."""
    reuse_frame_memory()
    never_wait_for_the_network()
    with ros_program(TRACKER) as spinner, spinner.holding(node := TrackerNode()):
        node.autostart()
        spinner.spin()
