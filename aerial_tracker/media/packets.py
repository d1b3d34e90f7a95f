"""H.264 and H.265 that arrives as messages, one picture's packet in each."""

import itertools
import re
from typing import Any, Generic, TypeVar

import av

from aerial_tracker.errors import InputError
from aerial_tracker.pictures import MOST_PIXELS
from aerial_tracker.values import Image

Label = TypeVar("Label")

CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc"}
"""Publishers name the codec, or their encoder of it: `h265`, `libx264`, `hevc_nvenc;nv12`."""
LONGEST_DELAY = 64
"""Packets. One that has given no picture after so many others never will."""


def video_codec(format_name: str) -> str | None:
    """The codec that a message's `format` or `encoding` names, or None if it names neither."""
    named = (codec for codec, pattern in CODECS.items() if re.search(pattern, format_name.lower()))
    return next(named, None)


def bgr_of(picture: av.VideoFrame) -> Image:
    """A decoded picture's pixels."""
    return picture.to_ndarray(format="bgr24")


class PacketDecoder(Generic[Label]):
    """Decodes one stream. Give it every packet, in order: each depends on those before it.

    Pictures begin at the first key frame, and may come out later than their packets went in.
    So each comes with the label that its packet was given, such as a stamp or a header.
    """

    def __init__(self, codec: str) -> None:
        self.codec = codec
        self._context: Any = av.CodecContext.create(codec, "r")
        self._context.options = {"max_pixels": str(MOST_PIXELS)}
        self._numbers = itertools.count()
        self._labels: dict[int, Label] = {}

    def decode(self, data: Any, label: Label) -> list[tuple[Image, Label]]:
        """The BGR pictures that this packet completes. A bad one raises, and the next may work."""
        return [(bgr_of(picture), own) for picture, own in self.decode_unconverted(data, label)]

    def decode_unconverted(self, data: Any, label: Label) -> list[tuple[av.VideoFrame, Label]]:
        """The same, at half the memory, for a caller that will give only some to `bgr_of`."""
        # FFmpeg takes an empty packet for the end of the stream.
        if not len(data):
            raise InputError(f"an {self._context.name} packet is empty")
        packet = av.Packet(bytes(data))
        packet.pts = number = next(self._numbers)
        self._labels[number] = label
        self._labels.pop(number - LONGEST_DELAY, None)
        return self._pictures(packet)

    def flush(self) -> list[tuple[Image, Label]]:
        """The pictures still held back when the stream ends."""
        return [(bgr_of(picture), label) for picture, label in self._pictures(None)]

    def _pictures(self, packet: Any) -> list[tuple[av.VideoFrame, Label]]:
        try:
            pictures = self._context.decode(packet)
        except av.FFmpegError as error:
            raise InputError(
                f"an {self._context.name} packet is damaged, or comes before the first key frame"
            ) from error
        return [
            (picture, self._labels[picture.pts])
            for picture in pictures
            if picture.pts in self._labels
        ]
