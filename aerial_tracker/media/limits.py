"""The largest picture that is decoded. A few bytes of a file can claim gigabytes of pixels."""

import struct

from aerial_tracker.errors import InputError

LONGEST_SIDE = 32_000
MOST_PIXELS = 16_000 * 16_000
"""Nearly eight times an 8K frame."""

JPEG_START = b"\xff\xd8"
JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
PNG_START = b"\x89PNG\r\n\x1a\n"


def check_size(width: int, height: int) -> None:
    """Refuse a picture that is past the limits."""
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise InputError(
            f"{width} x {height} is past the limit of {LONGEST_SIDE} pixels a side "
            f"and {MOST_PIXELS // 10**6} megapixels"
        )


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
