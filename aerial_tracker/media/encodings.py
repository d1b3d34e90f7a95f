"""Image messages as BGR or grey arrays, for rclpy's messages and a bag's alike.

cv_bridge is not used: it is built against NumPy 1 and fails to import beside NumPy 2.
"""

from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from aerial_tracker.errors import InputError
from aerial_tracker.media.limits import JPEG_START, PNG_START, check_stated_size
from aerial_tracker.pictures import check_size
from aerial_tracker.values import Image

PNG_END = b"IEND"


class RawMessage(Protocol):
    """The fields of sensor_msgs/Image."""

    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Any


class CompressedMessage(Protocol):
    """The fields of sensor_msgs/CompressedImage."""

    format: str
    data: Any


class Layout(NamedTuple):
    """How an encoding lays out its pixels, and OpenCV's conversion from that."""

    channels: int
    sample_bytes: int = 1
    conversion: int | None = None
    chroma_rows: float = 0.0
    """Rows of colour that follow the picture, for each of its own."""


_CHANNEL_ORDERS = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # OpenCV names a Bayer pattern from its second row and column; ROS from its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
LAYOUTS = {
    f"{order}{bits}": Layout(channels, bits // 8, conversion)
    for order, (channels, conversion) in _CHANNEL_ORDERS.items()
    for bits in (8, 16)
} | {
    "8uc1": Layout(1),
    "8uc3": Layout(3),
    "8uc4": Layout(4, 1, cv2.COLOR_BGRA2BGR),
    "16uc1": Layout(1, 2),
    "16uc3": Layout(3, 2),
    "uyvy": Layout(2, 1, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422": Layout(2, 1, cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": Layout(2, 1, cv2.COLOR_YUV2BGR_YUY2),
    "yuv422_yuy2": Layout(2, 1, cv2.COLOR_YUV2BGR_YUY2),
    "nv12": Layout(1, 1, cv2.COLOR_YUV2BGR_NV12, chroma_rows=0.5),
    "nv21": Layout(1, 1, cv2.COLOR_YUV2BGR_NV21, chroma_rows=0.5),
}


def view_raw(message: RawMessage) -> tuple[Image, Layout]:
    """An Image's (rows, width, channels) samples as they were sent. It checks, and copies none."""
    layout = LAYOUTS.get(message.encoding.lower())
    if layout is None:
        raise InputError(f"unknown image encoding {message.encoding!r}")
    what = f"a {message.width} x {message.height} {message.encoding} image"
    if not (message.width and message.height):
        raise InputError(f"{what} is empty")
    check_size(message.width, message.height)
    # Pairs of pixels share their colour. OpenCV 4.6 would run past the end of an odd row.
    odd_width = (layout.channels == 2 or layout.chroma_rows) and message.width % 2
    if odd_width or (layout.chroma_rows and message.height % 2):
        raise InputError(f"{what} has a size that its encoding does not allow")

    rows = message.height + int(message.height * layout.chroma_rows)
    pixel_bytes = layout.channels * layout.sample_bytes
    step = message.step or message.width * pixel_bytes
    if step < message.width * pixel_bytes:
        raise InputError(f"{what} does not fit in rows of {step} bytes")
    if len(message.data) < rows * step:
        raise InputError(f"{what} needs {rows * step} bytes, but has {len(message.data)}")

    sent: Image = np.ndarray(
        (rows, message.width, layout.channels),
        dtype=f"{'>' if message.is_bigendian else '<'}u{layout.sample_bytes}",
        buffer=message.data,
        strides=(step, pixel_bytes, layout.sample_bytes),
    )
    return sent, layout


def decode_raw(message: RawMessage) -> Image:
    """The picture in an Image. Where no conversion is needed, it is a view of the message."""
    sent, layout = view_raw(message)
    # OpenCV misreads 16-bit rows that start at odd addresses.
    pixels: Image = np.require(sent, f"u{layout.sample_bytes}", ["ALIGNED"])
    if layout.conversion is None:
        return pixels[..., 0] if layout.channels == 1 else pixels
    return cv2.cvtColor(pixels, layout.conversion)


def decode_compressed(message: CompressedMessage, *, skim: bool = False) -> Image:
    """The picture in a CompressedImage: JPEG, PNG or any other still that OpenCV reads."""
    if "compresseddepth" in message.format.lower():
        raise InputError(f"{message.format!r} is a depth map, not a camera picture")
    try:
        image = decode_file(np.frombuffer(message.data, np.uint8), skim=skim)
    except InputError as error:
        raise InputError(f"a compressed image of format {message.format!r}: {error}") from error
    # image_transport writes "rgb8; jpeg compressed bgr8": the camera's encoding, then the one
    # that it gave to OpenCV. It compresses a Bayer mosaic as it is.
    original, _, stored = (part.strip() for part in message.format.lower().partition(";"))
    if "compressed rgb" in stored and image.ndim == 3:
        return cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    if original.startswith("bayer") and original in LAYOUTS and image.ndim == 2:
        return cv2.cvtColor(image, LAYOUTS[original].conversion or 0)
    return image


def decode_file(data: NDArray[np.uint8], *, skim: bool = False) -> Image:
    """The picture in an image file's bytes, at its own depth.

    With `skim`, a JPEG comes small and grey: the cheapest way to learn that it can be decoded.
    """
    contents = data.tobytes()
    check_stated_size(contents)
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    if skim and contents.startswith(JPEG_START):
        flags = cv2.IMREAD_REDUCED_GRAYSCALE_8
    # libpng would print a line of its own for each.
    is_cut_short = contents.startswith(PNG_START) and contents.rfind(PNG_END) < 0
    image = None
    with suppress(cv2.error):  # For no bytes at all, or a size past OpenCV's own limit.
        image = None if is_cut_short else cv2.imdecode(data, flags)
    if image is None:
        raise InputError(f"its {data.size} bytes are not a picture that can be decoded")
    check_size(*image.shape[1::-1])
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"its pixels are {image.dtype}, not 8 or 16 bits without a sign")
    return image
