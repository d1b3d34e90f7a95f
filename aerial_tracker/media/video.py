"""Video files, read by OpenCV."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

import cv2

from aerial_tracker.errors import InputError
from aerial_tracker.media.stamps import on_tick, plausible_rate
from aerial_tracker.values import Frame

logger = logging.getLogger(__name__)

SHORTEST_STEP = 1e-4
"""Seconds. A smaller step is a repeated time, give or take rounding."""
COMPLETE_SHARE = 0.95
"""Containers estimate their length, so only a larger shortfall means damage."""

# We name the cause in one line; FFmpeg's own chatter would bury it.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


class VideoFile:
    """A video file, stamped with its own presentation times."""

    live = False

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path} is empty")
        capture = self._open()
        self.rate = plausible_rate(capture.get(cv2.CAP_PROP_FPS))
        self.count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        # FFmpeg will play a text file, as a picture of its text.
        is_text = capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi")
        if is_text or not capture.grab():
            raise InputError(f"{path} is not a video, or its recording was cut off")

    def __iter__(self) -> Iterator[Frame]:
        read = 0
        for frame in _frames(self._open(), self.rate):
            read += 1
            yield frame
        if read < COMPLETE_SHARE * (self.count or 0):
            logger.warning("%s ends after %d of %d frames", self.path, read, self.count)

    def _open(self) -> cv2.VideoCapture:
        # An absolute path, because FFmpeg takes the start of "10:30.mp4" for a protocol.
        return cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)


def _frames(capture: cv2.VideoCapture, rate: float) -> Iterator[Frame]:
    """The frames that are left, with their presentation times."""
    stamp = -1 / rate
    while True:
        found, image = capture.read()
        if not found:
            capture.release()
            return
        # A bare H.264 stream carries no times.
        presented = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        stamp = presented if presented > stamp + SHORTEST_STEP else stamp + 1 / rate
        yield Frame(image, on_tick(stamp))
