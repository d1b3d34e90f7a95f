"""The light node beside RViz: it shows the preview as a plane, and turns clicks into selections."""

import time
from typing import NamedTuple

from geometry_msgs.msg import Point, PointStamped
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, PointCloud2, RegionOfInterest
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from aerial_tracker.errors import InputError
from aerial_tracker.media.drawing import displayable
from aerial_tracker.ros.messages import LATCHED, LOSSY, NEWEST, QUEUED, picture_of
from aerial_tracker.ros.names import TRACKER, VIEW_FRAME, VIEWER
from aerial_tracker.ros.plane import Plane
from aerial_tracker.ros.running import allow_large_messages, ros_program, steady_timer

REPEAT_SECONDS = 0.15
"""Fast DDS notices a lost message only after 3 s, when the click's frame is no longer kept."""
GIVE_UP_SECONDS = 2.0


class Shown(NamedTuple):
    """The picture on show. The camera's resolution may have changed since."""

    header: Header
    size: tuple[int, ...]
    source: RegionOfInterest
    plane: Plane


class ViewerNode(Node):
    """No viewer says which frame was clicked, so a selection gets the stamp of the one on show."""

    def __init__(self) -> None:
        super().__init__(VIEWER)
        self._shown: Shown | None = None
        self._source: RegionOfInterest | None = None
        self._plane = Plane(1, 1)
        self._selection, self._selected_at = PointStamped(), 0.0
        self._repeating = steady_timer(self, REPEAT_SECONDS, self._repeat)
        self._repeating.cancel()
        self._clouds = self.create_publisher(PointCloud2, "~/plane", NEWEST)
        self._backings = self.create_publisher(Marker, "~/backing", LATCHED)
        self._selections = self.create_publisher(PointStamped, f"{TRACKER}/select_point", NEWEST)

        preview = f"{TRACKER}/preview"
        self.create_subscription(RegionOfInterest, f"{preview}/region", self._on_region, LATCHED)
        # Best effort: on a weak link, the next picture is worth more than a lost one sent again.
        self.create_subscription(CompressedImage, f"{preview}/compressed", self._on_preview, LOSSY)
        self.create_subscription(PointStamped, "/clicked_point", self._on_rviz_click, QUEUED)
        self.create_subscription(
            Point, f"{preview}/compressed_mouse_left", self._on_rqt_click, QUEUED
        )

    def _on_region(self, region: RegionOfInterest) -> None:
        self._source = region
        self._plane = Plane.showing(region.width, region.height)
        self._backings.publish(self._plane.backing())

    def _on_preview(self, preview: CompressedImage) -> None:
        if self._source is None:
            return
        try:
            picture = displayable(picture_of(preview))
        except InputError as error:
            self.get_logger().warning(f"dropped a preview: {error}", throttle_duration_sec=10)
            return
        self._shown = Shown(preview.header, picture.shape[1::-1], self._source, self._plane)
        if self._clouds.get_subscription_count():
            self._clouds.publish(self._plane.cloud(picture, preview.header.stamp))

    def _on_rviz_click(self, click: PointStamped) -> None:
        # Another RViz, with a map, sends its clicks on the same topic.
        if click.header.frame_id != VIEW_FRAME:
            self.get_logger().warning(
                f"ignored a click in the frame {click.header.frame_id!r}: to select a target, "
                f"RViz's Fixed Frame must be {VIEW_FRAME!r}"
            )
        elif shown := self._clicked_picture():
            self._select(shown, *shown.plane.place(click.point.x, click.point.y))

    def _on_rqt_click(self, pixel: Point) -> None:
        if shown := self._clicked_picture():
            width, height = shown.size
            self._select(shown, (pixel.x + 0.5) / width, (pixel.y + 0.5) / height)

    def _clicked_picture(self) -> Shown | None:
        if self._shown is None:
            self.get_logger().warning("ignored a click: no picture has come from the tracker yet")
        return self._shown

    def _select(self, shown: Shown, across: float, down: float) -> None:
        if not (0 <= across <= 1 and 0 <= down <= 1):
            self.get_logger().warning("ignored a click outside the image")
            return
        pixel = Point(x=across * shown.source.width, y=down * shown.source.height)
        self._selection = PointStamped(header=shown.header, point=pixel)
        self._selected_at = time.monotonic()
        self._selections.publish(self._selection)
        self._repeating.reset()

    def _repeat(self) -> None:
        """Send the click again until it is acknowledged. The tracker takes it only once."""
        if self._selections.wait_for_all_acked(Duration()):
            self._repeating.cancel()
        elif time.monotonic() - self._selected_at > GIVE_UP_SECONDS:
            self._repeating.cancel()
            self.get_logger().warning("a click may not have reached the tracker: is the link down?")
        else:
            self._selections.publish(self._selection)


def run() -> None:
    """Run the node until a signal ends it."""
    allow_large_messages()
    with ros_program(VIEWER) as spinner, spinner.holding(ViewerNode()):
        spinner.spin()
