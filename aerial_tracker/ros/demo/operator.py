"""The demo's stand-in for a person at RViz: it watches the preview, and clicks on the plane."""

import time
from collections.abc import Callable

from geometry_msgs.msg import PointStamped
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage, PointCloud2, RegionOfInterest
from vision_msgs.msg import Detection2D, Detection2DArray

from aerial_tracker.errors import InputError
from aerial_tracker.ros import camera_node
from aerial_tracker.ros.messages import LATCHED, NEWEST, QUEUED, box_of, picture_of, seconds_of
from aerial_tracker.ros.names import TRACKER, VIEW_FRAME, VIEWER
from aerial_tracker.ros.plane import Plane
from aerial_tracker.values import Box, Frame, Point

RETRY_SECONDS = 2.0
"""A click can be lost while the nodes are still finding each other."""
START_SECONDS = 90.0


class Operator(Node):
    """Clicks on the paused first frame, and lets the camera play once there is a target."""

    def __init__(self, first_click: Point | None) -> None:
        super().__init__("aerial_tracker_demo")
        self.watch: Callable[[Frame], None] = lambda _: None
        """Called with each annotated frame."""
        self._first_click = first_click
        self._source = RegionOfInterest()
        self._preview_size: tuple[int, ...] = ()
        self._made, self._clicked = time.monotonic(), float("-inf")
        self._playing_since: float | None = None
        self._frames = self._seen = 0
        self._last_box: Box | None = None

        tracker = TRACKER
        self._clicks = self.create_publisher(PointStamped, "/clicked_point", QUEUED)
        self._camera = self.create_client(SetParameters, f"{camera_node.NAME}/set_parameters")
        for kind, topic, receive, qos in (
            (RegionOfInterest, f"{tracker}/preview/region", self._on_region, LATCHED),
            (CompressedImage, f"{tracker}/preview/compressed", self._on_preview, NEWEST),
            (Detection2D, f"{tracker}/selection", self._on_selection, LATCHED),
            (Detection2DArray, f"{tracker}/detections", self._on_detections, QUEUED),
        ):
            self.create_subscription(kind, topic, receive, qos)
        self._planes = self.create_subscription(
            PointCloud2, f"{VIEWER}/plane", self._on_plane, NEWEST
        )

    def playing_for(self) -> float:
        """Seconds since the camera began to play."""
        now = time.monotonic()
        if not self._preview_size and now - self._made > START_SECONDS:
            raise InputError(f"no picture came from the tracker in {START_SECONDS:.0f} s")
        return now - (self._playing_since or now)

    def click_preview(self, pixel: Point) -> None:
        """Click on the plane where it shows this pixel of the preview."""
        if self._preview_size and self._source.width:
            self._click(pixel[0] / self._preview_size[0], pixel[1] / self._preview_size[1])

    def summary(self) -> str:
        """What came of the run."""
        last = ", ".join(f"{value:.0f}" for value in self._last_box or ())
        seen = f"the target was seen in {self._seen} of {self._frames} frames"
        return f"{seen}, last at {last}" if last else seen

    def _click(self, across: float, down: float) -> None:
        click = PointStamped()
        click.header.frame_id = VIEW_FRAME
        plane = Plane.showing(self._source.width, self._source.height)
        click.point.x, click.point.y = plane.position(across, down)
        self._clicks.publish(click)
        self._clicked = time.monotonic()

    def _on_region(self, region: RegionOfInterest) -> None:
        self._source = region

    def _on_plane(self, _: PointCloud2) -> None:
        ready = self._source.width and self._camera.service_is_ready()
        if self._first_click and ready and time.monotonic() - self._clicked > RETRY_SECONDS:
            x, y = self._first_click
            self._click(x / self._source.width, y / self._source.height)

    def _on_preview(self, preview: CompressedImage) -> None:
        picture = picture_of(preview)
        self._preview_size = picture.shape[1::-1]
        self.watch(Frame(picture, seconds_of(preview.header.stamp)))

    def _on_selection(self, _: Detection2D) -> None:
        if self._playing_since is None:
            self._playing_since = time.monotonic()
            self.destroy_subscription(self._planes)
            play = Parameter("paused", value=False).to_parameter_msg()
            self._camera.call_async(SetParameters.Request(parameters=[play]))

    def _on_detections(self, message: Detection2DArray) -> None:
        self._frames += self._playing_since is not None
        if message.detections and self._frames:
            self._seen += 1
            self._last_box = box_of(message.detections[0])
