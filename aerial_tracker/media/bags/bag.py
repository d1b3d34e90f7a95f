"""A bag as a source of frames, and the boxes that were recorded beside them."""

import itertools
import logging
import statistics
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.media.bags.layout import storage_files
from aerial_tracker.media.bags.messages import Record, header_time
from aerial_tracker.media.bags.storage import Storage
from aerial_tracker.media.bags.topics import Topics, full_name
from aerial_tracker.media.encodings import decode_compressed, decode_raw
from aerial_tracker.media.packets import PacketDecoder, video_codec
from aerial_tracker.media.stamps import NANOSECONDS, plausible_rate, to_seconds
from aerial_tracker.values import Box, Frame, Image

logger = logging.getLogger(__name__)

SAMPLED_MESSAGES = 12
"""How many are looked at to learn the camera's clock and rate."""
UNIT_START, UNIT_HEADER_BYTES = b"\0\0\1", 1024
"""What begins each unit of an H.264 or H.265 packet, and ample room for its header."""


class Bag:
    """The frames on one image topic of a ROS 1 or ROS 2 bag, with their headers' stamps.

    Frames that cannot be decoded are left out, with one warning.
    """

    live = False

    def __init__(self, path: str | Path, topic: str | None = None) -> None:
        self.path = Path(path)
        self._files = [Storage(file) for file in storage_files(self.path)]
        self._report_damage()
        self._topics = Topics(file.counts for file in self._files)
        with self._naming_the_bag():
            self.topic = self._topics.camera(topic)
        self.count: int | None = self._topics.counts[self.topic]
        self._uses_log_time, self.rate = self._clock()
        next(iter(self))

    def __iter__(self) -> Iterator[Frame]:
        return self._frames(_Pictures(skim=False))

    def stamps(self) -> list[float]:
        """The stamps of the very frames that iterating gives, for less work."""
        return [frame.stamp for frame in self._frames(_Pictures(skim=True))]

    def _frames(self, pictures: "_Pictures") -> Iterator[Frame]:
        decoded, messages, cause = 0, 0, None
        for record in itertools.chain(self._records(self.topic), [None]):
            try:
                if record:
                    messages += 1
                    message = record.message()
                    ready = pictures.decode(message, self._stamp(record, message))
                else:
                    ready = pictures.flush()
            except InputError as error:
                cause = cause or str(error)
                continue
            decoded += len(ready)
            yield from itertools.starmap(Frame, ready)

        cause = cause or ("a key frame is missing" if messages else "the file is damaged")
        if not decoded:
            raise InputError(f"{self.path}: no image on {self.topic} can be decoded: {cause}")
        if decoded < messages:
            lost = f"{messages - decoded} of {messages} messages on {self.topic}"
            logger.warning("%s: %s gave no picture: %s", self.path, lost, cause)

    def selections(self) -> list[tuple[float, Box]]:
        """The targets that a tracker node accepted, each with its frame's stamp, in order."""
        topics = self._topics.selections()
        if len(topics) > 1:
            raise InputError(f"{self.path}: several trackers took selections: {', '.join(topics)}")
        # The topic is latched, so a recorder may get one selection twice.
        return sorted({(stamp, box) for name in topics for stamp, box in self.boxes(name) if box})

    def truth_topics(self) -> list[str]:
        """The vision_msgs topics, other than a tracker node's own inputs and outputs."""
        return self._topics.truths()

    def boxes(self, topic: str) -> list[tuple[float, Box | None]]:
        """Each message's stamp and box, in order of stamp. An empty message has None."""
        boxes = []
        with self._naming_the_bag():
            for record in self._records(self._topics.with_boxes(topic)):
                message = record.message()
                boxes.append((self._stamp(record, message), _box(message, topic)))
        return sorted(boxes, key=lambda stamped: stamped[0])

    def _records(self, name: str) -> Iterator[Record]:
        for file in self._files:
            yield from file.records(lambda topic: full_name(topic.name) == name)

    def _stamp(self, record: Record, message: Any) -> float:
        return to_seconds(record.log_time if self._uses_log_time else header_time(message))

    def _clock(self) -> tuple[bool, float]:
        """Whether the camera leaves its stamps unset or stuck, and its rate."""
        stamps, log_times = set(), set()
        for record in itertools.islice(self._records(self.topic), SAMPLED_MESSAGES):
            with suppress(InputError):
                stamps.add(header_time(record.message()))
                log_times.add(record.log_time)
        stuck = stamps == {0} or len(stamps) == 1 < len(log_times)
        times = sorted(log_times if stuck else stamps)
        gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
        return stuck, plausible_rate(NANOSECONDS / statistics.median(gaps) if gaps else 0)

    def _report_damage(self) -> None:
        damaged = [file for file in self._files if file.fault]
        if damaged and not any(file.counts.total() for file in self._files):
            raise InputError(f"{damaged[0].path} {damaged[0].fault}; no message can be read")
        for file in damaged:
            count = file.counts.total()
            logger.warning("%s %s; %d messages can be read", file.path, file.fault, count)

    @contextmanager
    def _naming_the_bag(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error


class _Pictures:
    """Decodes the messages of one image topic, whichever kind they are."""

    def __init__(self, *, skim: bool) -> None:
        self._skim = skim
        self._video: PacketDecoder[float] | None = None

    def decode(self, message: Any, stamp: float) -> list[tuple[Image, float]]:
        if hasattr(message, "step"):
            return [(decode_raw(message), stamp)]
        is_packet = hasattr(message, "encoding")
        if codec := video_codec(message.encoding if is_packet else message.format):
            self._video = self._video or PacketDecoder(codec)
            if self._skim:
                ready = self._video.decode_unconverted(_headers(message.data), stamp)
                return [(np.empty(0), own) for _, own in ready]
            return self._video.decode(message.data, stamp)
        if is_packet:
            raise InputError(f"{message.encoding!r} is neither H.264 nor H.265")
        return [(decode_compressed(message, skim=self._skim), stamp)]

    def flush(self) -> list[tuple[Image, float]]:
        return self._video.flush() if self._video else []


def _headers(data: Any) -> bytes:
    """A packet without most of its pixels. Headers alone decide which pictures come out."""
    return UNIT_START.join(unit[:UNIT_HEADER_BYTES] for unit in bytes(data).split(UNIT_START))


def _box(message: Any, topic: str) -> Box | None:
    """The one box in a Detection2D or a Detection2DArray."""
    detections = getattr(message, "detections", [message])
    if len(detections) > 1:
        raise InputError(f"{topic} has {len(detections)} boxes in a message, not one target's")
    if not detections:
        return None
    bbox = detections[0].bbox
    # Before Humble, the centre had no `position`.
    centre = getattr(bbox.center, "position", bbox.center)
    box = Box.from_centre(centre.x, centre.y, bbox.size_x, bbox.size_y)
    return box if box.w > 0 and box.h > 0 else None
