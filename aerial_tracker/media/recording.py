"""Write frames as an H.264 video that browsers and players open."""

from fractions import Fraction
from pathlib import Path

import av
import cv2

from aerial_tracker.errors import InputError
from aerial_tracker.media.files import naming
from aerial_tracker.values import Frame, Image

SUFFIXES = (".mp4", ".mkv", ".mov")
TICK = Fraction(1, 90_000)
LONGEST_PAUSE = 5.0
"""Seconds. A longer gap between stamps is a jump of the clock, and plays as one frame."""
LONGEST_SIDE = 16_384
"""Pixels, which is x264's limit."""
IN_PARTS = {"movflags": "hybrid_fragmented", "frag_duration": "1000000"}
"""An MP4 that plays up to its last whole second however it ends, and is a plain one once closed."""
WRITES_IN_PARTS = av.library_versions["libavformat"] >= (61, 7)


def check_video_name(path: Path) -> None:
    """Refuse a name that `VideoRecorder` cannot write, before any work is done."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a video's name must end in one of {', '.join(SUFFIXES)}")


class VideoRecorder:
    """Takes 8-bit BGR frames, and plays them at the pace of their stamps and the first's size.

    Close it, with `contextlib.closing`, to make the file whole.
    """

    def __init__(self, path: Path, rate: float) -> None:
        check_video_name(path)
        self._path = path
        options = IN_PARTS if WRITES_IN_PARTS and path.suffix.lower() != ".mkv" else {}
        self._container = av.open(str(path.absolute()), "w", container_options=options)
        self._stream = self._container.add_stream(
            "libx264",
            rate=Fraction(rate).limit_denominator(1001),
            options={"preset": "ultrafast", "crf": "23"},
        )
        self._stream.codec_context.time_base = TICK
        # Whole frames to each thread, so that the caller goes on while they are encoded.
        self._stream.codec_context.thread_type = "FRAME"
        self._period = 1 / rate
        self._last_stamp: float | None = None
        self._ticks = 0
        self._can_flush = False
        """Whether the last write succeeded. FFmpeg crashes if it retries a failed header."""

    def write(self, frame: Frame) -> None:
        """Add a frame."""
        codec = self._stream.codec_context
        if self._last_stamp is None:
            if max(frame.image.shape) > LONGEST_SIDE:
                raise InputError(f"{self._path}: a video's sides are at most {LONGEST_SIDE} pixels")
            # 4:2:0 colour needs even sides.
            codec.height, codec.width = (side + side % 2 for side in frame.image.shape[:2])
        else:
            gap = frame.stamp - self._last_stamp
            self._ticks += round((gap if 0.001 <= gap <= LONGEST_PAUSE else self._period) / TICK)
        self._last_stamp = frame.stamp

        image = frame.image
        if image.shape[:2] != (codec.height, codec.width):
            image = cv2.resize(image, (codec.width, codec.height))
        planes: Image = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        picture.pts, picture.time_base = self._ticks, TICK
        self._can_flush = False
        with naming(self._path):
            self._container.mux(self._stream.encode(picture))
        self._can_flush = True

    def close(self) -> None:
        """Finish the file."""
        with naming(self._path), self._container:
            if self._can_flush:
                self._container.mux(self._stream.encode())
