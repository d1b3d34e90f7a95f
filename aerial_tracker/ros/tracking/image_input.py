"""A subscription that takes the type and the reliability of whatever publishes the images."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

# Its home module was renamed after Humble; this one has it in every release.
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

from aerial_tracker.ros.running import steady_timer

RAW, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
TYPES = frozenset(
    {
        RAW,
        COMPRESSED,
        "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
        "foxglove_msgs/msg/CompressedImage",
        "foxglove_msgs/msg/CompressedVideo",
    }
)
MATCH_SECONDS = 0.2
PACKET_DEPTH = 60
"""Compressed messages may be video, where one that is missed spoils all until a key frame."""


class _Offer(NamedTuple):
    reliable: bool
    type_name: str

    @property
    def qos(self) -> QoSProfile:
        policy = ReliabilityPolicy.RELIABLE if self.reliable else ReliabilityPolicy.BEST_EFFORT
        return QoSProfile(depth=1 if self.type_name == RAW else PACKET_DEPTH, reliability=policy)


class ImageInput:
    """The topic `image`.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    most large frames from a reliable camera. So we watch the publishers, and do as they do.
    """

    def __init__(self, node: Node, receive: Callable[[Any], None]) -> None:
        self._node, self._receive = node, receive
        self.topic: str = node.resolve_topic_name("image")
        self._offer = _Offer(True, COMPRESSED if self.topic.endswith("/compressed") else RAW)
        self._subscription: Subscription | None = None
        self._timer = steady_timer(node, MATCH_SECONDS, self._match)
        self._match()

    def close(self) -> None:
        """Stop listening."""
        self._node.destroy_timer(self._timer)
        self._unsubscribe()

    def why_silent(self) -> str:
        """The likely reason that no frames come."""
        offered = [one.topic_type for one in self._node.get_publishers_info_by_topic(self.topic)]
        if any(map(_message_class, offered)):
            return (
                f"{self.topic} has a publisher, but no frames come: the camera has stopped, or DDS "
                "drops its large messages (see docs/troubleshooting.md)"
            )
        if offered and offered[0] in TYPES:
            package = offered[0].partition("/")[0]
            return f"{self.topic} is a {offered[0]}: install the ROS package {package}"
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if TYPES.intersection(types)
            and self._node.count_publishers(name)
            and not name.endswith("/preview/compressed")
        ]
        fault = f"{self.topic} is a {offered[0]}" if offered else f"nothing publishes {self.topic}"
        return f"{fault}; image topics: {', '.join(others) or 'none'}"

    def _match(self) -> None:
        offers = [
            _Offer(one.qos_profile.reliability == ReliabilityPolicy.RELIABLE, one.topic_type)
            for one in self._node.get_publishers_info_by_topic(self.topic)
            if _message_class(one.topic_type)
        ]
        # Best effort sorts first, and hears both kinds.
        offer = min(offers, default=self._offer)
        if self._subscription is None:
            self._offer = offer
            self._subscription = self._node.create_subscription(
                _message_class(offer.type_name),
                "image",
                self._receive,
                offer.qos,
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )
        elif offer != self._offer:
            # DDS takes a new type for a topic only after the executor has let go of the old.
            self._unsubscribe()

    def _unsubscribe(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None


@cache
def _message_class(type_name: str) -> Any:
    """The class of an image type, or None if it is not one or its package is not installed."""
    if type_name not in TYPES:
        return None
    package, _, name = type_name.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except ModuleNotFoundError:
        return None
