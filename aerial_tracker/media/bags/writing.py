"""Write frames and their boxes as a bag that `ros2 bag play` can feed to the tracker node."""

import re
import sqlite3
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Final

import cv2
import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from aerial_tracker.errors import InputError
from aerial_tracker.media.bags import messages
from aerial_tracker.media.bags.topics import NODE_NAME
from aerial_tracker.media.stamps import NANOSECONDS, to_nanoseconds
from aerial_tracker.values import Box, Frame, Image

RAW_TOPIC = "/camera/image_raw"
JPEG_TOPIC = f"{RAW_TOPIC}/compressed"
TRUTH_TOPIC = "/ground_truth"
SELECTION_TOPIC = f"/{NODE_NAME}/select_box"
FRAME_ID = "camera_optical_frame"

METADATA_VERSION: Final = 8
"""Version 9 lists QoS in a form that Humble cannot parse. Later releases read both."""
EARLIEST_STAMP = NANOSECONDS
"""A recording's stamps start at 0, which the node would take to mean its newest frame."""
SELECTION_DELAY = NANOSECONDS // 5
"""Topics keep no order among themselves, and the node must have a selection's frame first."""
ENCODINGS = {(2, 1): "mono8", (2, 2): "mono16", (3, 1): "bgr8", (3, 2): "bgr16"}
"""By an array's dimensions and the bytes in each of its samples."""


def check_bag_path(path: Path) -> None:
    """Refuse a path that `write_bag` cannot take, before any work is done."""
    if path.exists():
        raise InputError(f"{path} exists; name another output")
    if not path.parent.is_dir():
        raise InputError(f"the folder {path.parent} does not exist")
    # rosbags puts the path into an SQLite URI as it is.
    if special := re.search(r"[?#]|%[0-9a-fA-F]{2}", str(path.absolute())):
        raise InputError(f"a bag cannot be written to a path with {special[0]!r} in it: {path}")


def write_bag(
    path: Path,
    frames: Iterable[Frame],
    truth: Mapping[int, Box | None] | None = None,
    *,
    selection: Box | None = None,
    jpeg_quality: int | None = None,
) -> int:
    """Make a new bag, and return how many frames it has. It appears whole, or not at all.

    Args:
        path: the folder to make.
        frames: the pictures. Stamps that start below 1 s are all moved on by 1 s.
        truth: the target's box by the index of each labelled frame; None where it is not seen.
        selection: the box in the first frame that starts the node; else the first true one does.
        jpeg_quality: 1 to 100 for JPEG images, where None keeps every pixel.
    """
    check_bag_path(path)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        # SQLite, because Humble plays MCAP only with an extra package.
        writer = Writer(draft, version=METADATA_VERSION, storage_plugin=StoragePlugin.SQLITE3)
        try:
            with writer as bag:
                bag.set_custom_data("written_by", NODE_NAME)
                count = _write_all(bag, frames, truth or {}, selection, jpeg_quality)
        except sqlite3.Error as error:
            raise InputError(f"cannot write {path}: {error}") from error
        draft.rename(path)
    return count


def _write_all(
    bag: Writer,
    frames: Iterable[Frame],
    truth: Mapping[int, Box | None],
    selection: Box | None,
    jpeg_quality: int | None,
) -> int:
    connections: dict[str, Connection] = {}
    types = messages.standard_types()

    def write(topic: str, log_time: int, message: Any) -> None:
        if topic not in connections:
            # With no QoS named, every release plays a topic reliably.
            connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=types)
        bag.write(connections[topic], log_time, types.serialize_cdr(message, message.__msgtype__))

    count, shift, log_time, selected = 0, 0, 0, False
    for count, frame in enumerate(frames, start=1):
        if count == 1 and to_nanoseconds(frame.stamp) < EARLIEST_STAMP:
            shift = EARLIEST_STAMP
        stamp = to_nanoseconds(frame.stamp) + shift
        # A bag plays in order of log time, even where the camera's clock jumped back.
        log_time = max(stamp, log_time + 1)
        header = _header(stamp)
        if jpeg_quality is None:
            write(RAW_TOPIC, log_time, _raw_image(header, frame.image))
        else:
            write(JPEG_TOPIC, log_time, _jpeg_image(header, frame.image, jpeg_quality))

        box = truth.get(count - 1)
        if count - 1 in truth:
            seen = [_detection(header, box)] if box else []
            write(TRUTH_TOPIC, log_time, _make(messages.DETECTIONS, header, seen))
        if not selected and (start := selection or box):
            write(SELECTION_TOPIC, log_time + SELECTION_DELAY, _detection(header, start))
            selected = True
    if truth and max(truth) >= count:
        raise InputError(f"the ground truth has {max(truth) + 1} frames, the recording {count}")
    return count


def _make(type_name: str, *fields: Any) -> Any:
    return messages.standard_types().types[type_name](*fields)


def _header(stamp: int) -> Any:
    time = _make("builtin_interfaces/msg/Time", *divmod(stamp, NANOSECONDS))
    return _make("std_msgs/msg/Header", time, FRAME_ID)


def _raw_image(header: Any, image: Image) -> Any:
    height, width = image.shape[:2]
    encoding = ENCODINGS[image.ndim, image.itemsize]
    data = np.ascontiguousarray(image, f"<u{image.itemsize}").reshape(-1).view(np.uint8)
    return _make(messages.IMAGE, header, height, width, encoding, False, data.size // height, data)


def _jpeg_image(header: Any, image: Image, quality: int) -> Any:
    if image.dtype != np.uint8:
        raise InputError("JPEG cannot hold 16-bit pictures; write them losslessly")
    encoding = ENCODINGS[image.ndim, image.itemsize]
    _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
    format_name = f"{encoding}; jpeg compressed {encoding}"
    return _make(messages.COMPRESSED_IMAGE, header, format_name, data.reshape(-1))


def _detection(header: Any, box: Box) -> Any:
    centre = _make("vision_msgs/msg/Pose2D", _make("vision_msgs/msg/Point2D", *box.centre), 0.0)
    bbox = _make("vision_msgs/msg/BoundingBox2D", centre, box.w, box.h)
    return _make(messages.DETECTION, header, [], bbox, "")
