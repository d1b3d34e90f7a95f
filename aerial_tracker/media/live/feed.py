"""One connection's video: packets go in as they arrive, and the newest picture comes out."""

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

import av
from av.video.reformatter import VideoReformatter

from aerial_tracker.errors import InputError
from aerial_tracker.media.live.clock import CameraClock
from aerial_tracker.media.stamps import plausible_rate
from aerial_tracker.pictures import MOST_PIXELS
from aerial_tracker.values import Frame

LONGEST_BACKLOG = 0.5
"""Seconds of video. With more waiting to be decoded, the reader skips to the next key frame."""
MOST_PACKETS = 1000
"""The bound on that backlog, for a stream with few key frames."""
SHORTEST_STEP = 0.001
"""Seconds. Stamps rise by at least this, even as the estimate of the camera's clock falls."""
GREY_FORMATS = ("gray", "gray16le")


class OutageError(InputError):
    """A camera is out of reach, and may come back."""


class _Arrival(NamedTuple):
    packet: Any
    time: float


class Feed:
    """One thread adds packets, and another decodes them. Times are those of `time.monotonic`."""

    def __init__(self, stream: Any) -> None:
        self.rate = plausible_rate(float(stream.average_rate or stream.guessed_rate or 0))
        self._decoder, self._tick = stream.codec_context, float(stream.time_base)
        self._decoder.options = {"max_pixels": str(MOST_PIXELS)}
        self._converter = VideoReformatter()
        self._clock = CameraClock()
        self._lock = threading.Lock()
        self._waiting: deque[_Arrival] = deque(maxlen=MOST_PACKETS)
        self._has_key_frame = False
        self._stamp = float("-inf")

    def add(self, packet: Any) -> None:
        """Take a packet that has just arrived."""
        now = time.monotonic()
        if packet.pts is not None:
            self._clock.note(packet.pts * self._tick, now)
        self._has_key_frame |= packet.is_keyframe
        if not self._has_key_frame:  # Before one, H.265 decodes to grey smears.
            return
        # A device's packet lives in the driver's memory, which goes when the device is closed.
        copy = av.Packet(bytes(packet))
        copy.pts = packet.pts
        with self._lock:
            if packet.is_keyframe and self._is_behind(now):
                self._waiting.clear()
            self._waiting.append(_Arrival(copy, now))

    def newest(self) -> Frame | None:
        """The last picture that has come since the call before, stamped with when it was due."""
        with self._lock:
            arrivals = list(self._waiting)
            self._waiting.clear()
        picture = None
        for arrival in arrivals:
            with suppress(av.FFmpegError):  # The picture heals at the next key frame.
                picture = [picture, *self._decoder.decode(arrival.packet)][-1]
        if picture is None:
            return None

        stamp = arrivals[-1].time
        if picture.pts is not None:
            stamp = min(stamp, self._clock.due(picture.pts * self._tick))
        self._stamp = max(stamp, self._stamp + SHORTEST_STEP)
        layout = picture.format.name if picture.format.name in GREY_FORMATS else "bgr24"
        return Frame(self._converter.reformat(picture, format=layout).to_ndarray(), self._stamp)

    def _is_behind(self, now: float) -> bool:
        waiting = self._waiting
        return bool(waiting) and (
            now - waiting[0].time > LONGEST_BACKLOG or len(waiting) > LONGEST_BACKLOG * self.rate
        )
