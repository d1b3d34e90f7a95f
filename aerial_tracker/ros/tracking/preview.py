"""The annotated frame as a JPEG that fits a weak radio link."""

import math
import time

import cv2
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, RegionOfInterest
from std_msgs.msg import Header

from aerial_tracker.media.drawing import annotate
from aerial_tracker.ros.messages import LATCHED, NEWEST, payload
from aerial_tracker.ros.tracking.squeeze import Squeeze
from aerial_tracker.settings.nodes import NodeSettings
from aerial_tracker.values import Image, Result


class Preview:
    """Publishes `preview/compressed`, and the source's size on `preview/region` to scale clicks."""

    def __init__(self, node: Node, prefix: str = "~") -> None:
        self._pictures = node.create_publisher(
            CompressedImage, f"{prefix}/preview/compressed", NEWEST
        )
        self._regions = node.create_publisher(RegionOfInterest, f"{prefix}/preview/region", LATCHED)
        self.publishers = self._pictures, self._regions
        self._size = 0, 0
        self._squeeze = Squeeze()
        self._due = 0.0

    @property
    def is_due(self) -> bool:
        """Whether someone is watching, and the link has room for another picture."""
        return time.monotonic() >= self._due and self._pictures.get_subscription_count() > 0

    def publish(
        self, image: Image, header: Header, result: Result | None, settings: NodeSettings
    ) -> bool:
        """Send this frame if one is due, and say whether it was."""
        height, width = image.shape[:2]
        if (width, height) != self._size:
            self._size = width, height
            self._regions.publish(RegionOfInterest(width=width, height=height))
        if not self.is_due:
            return False

        now = time.monotonic()
        shown_width = math.ceil(self._squeeze.scale * min(settings.preview_width, width))
        picture = annotate(image, result, shown_width)
        options = [cv2.IMWRITE_JPEG_QUALITY, self._squeeze.quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        _, jpeg = cv2.imencode(".jpg", picture, options)
        self._pictures.publish(
            CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=payload(jpeg))
        )

        period = 1 / settings.preview_rate
        link_time = 8 * jpeg.size / (1000 * settings.preview_kilobits)
        self._squeeze.adapt(link_time / period)
        # Some lateness is made up, or a camera at the preview's own rate would lose every other.
        self._due = max(self._due, now - period / 2) + max(period, link_time)
        return True
