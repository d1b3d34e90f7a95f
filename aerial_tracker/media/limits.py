"""The size that a file states. A few bytes can claim gigabytes of pixels."""

import struct

from aerial_tracker.pictures import check_size

JPEG_START = b"\xff\xd8"
JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
PNG_START = b"\x89PNG\r\n\x1a\n"


def check_stated_size(data: bytes) -> None:
    """Refuse a JPEG or PNG whose header is past the limits, which OpenCV would allocate."""
    if data.startswith(PNG_START) and len(data) >= 24:
        check_size(*struct.unpack_from(">II", data, 16))
    elif data.startswith(JPEG_START):
        at = len(JPEG_START)
        while at + 9 <= len(data) and data[at] == 0xFF:
            marker, length, height, width = struct.unpack_from(">xBHxHH", data, at)
            if marker in JPEG_FRAME_MARKERS:
                check_size(width, height)
                return
            at += 1 if marker == 0xFF else 2 + length  # Any marker may be padded with 0xFF.
