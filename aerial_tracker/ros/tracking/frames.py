"""Image messages of every kind as frames, whose pixels are made only if someone asks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from std_msgs.msg import Header

from aerial_tracker.errors import InputError
from aerial_tracker.media.encodings import decode_compressed, decode_raw, view_raw
from aerial_tracker.media.packets import PacketDecoder, bgr_of, video_codec
from aerial_tracker.ros.messages import seconds_of
from aerial_tracker.values import Image

MOST_HELD_BACK = 16
"""Pictures that a video decoder may keep, to put them in order."""


@dataclass(eq=False)
class Received:
    """A frame as it came. Most are dropped, or only kept for a while, and are never decoded."""

    header: Header
    arrival: float
    """On the monotonic clock."""
    size: int
    """The bytes that it holds on to."""
    decode: Callable[[], Image]
    """Raises `InputError` if it proves to be damaged."""
    is_shown: bool = False
    """Whether it went out as a preview, and so may be clicked on."""

    def __post_init__(self) -> None:
        self.stamp = seconds_of(self.header.stamp)


class Unpacker:
    """Give it every message in order: a video packet depends on those before it."""

    def __init__(self) -> None:
        self._video: PacketDecoder[Header] | None = None
        self._unanswered = 0

    def frames(self, message: Any, arrival: float) -> list[Received]:
        """The frames that a message completes. Raises `InputError` for one that is plainly bad."""
        header, size = _header_of(message), len(message.data)
        if hasattr(message, "step"):
            view_raw(message)
            return [Received(header, arrival, size, partial(decode_raw, message))]
        is_packet = hasattr(message, "encoding")
        if codec := video_codec(message.encoding if is_packet else message.format):
            return self._video_frames(codec, message.data, header, arrival)
        if is_packet:
            raise InputError(f"{message.encoding!r} is neither H.264 nor H.265")
        if not size:
            raise InputError("a compressed image is empty")
        return [Received(header, arrival, size, partial(decode_compressed, message))]

    def _video_frames(
        self, codec: str, packet: Any, header: Header, arrival: float
    ) -> list[Received]:
        if self._video is None or self._video.codec != codec:
            self._video = PacketDecoder(codec)
        pictures = self._video.decode_unconverted(packet, header)
        self._unanswered = 0 if pictures else self._unanswered + 1
        if self._unanswered > MOST_HELD_BACK:
            raise InputError(f"the {codec} stream gives no picture until its next key frame")
        return [
            Received(
                own_header,
                arrival,
                sum(plane.buffer_size for plane in picture.planes),
                partial(bgr_of, picture),
            )
            for picture, own_header in pictures
        ]


def _header_of(message: Any) -> Header:
    """Foxglove's types have a header's fields, but no header."""
    if hasattr(message, "header"):
        return message.header
    return Header(stamp=message.timestamp, frame_id=message.frame_id)
