"""A live camera as a source of frames."""

import logging
import time
import weakref
from collections.abc import Callable, Iterator

from aerial_tracker.media.live.feed import OutageError
from aerial_tracker.media.live.receiver import Receiver
from aerial_tracker.media.source import ASSUMED_RATE
from aerial_tracker.values import Frame

logger = logging.getLogger(__name__)

PATIENCE = 20.0
"""Seconds. A connected camera that gives no picture for so long is reported."""


class LiveCamera:
    """A camera device (`0`, `/dev/video0`) or a stream's URL. It is held while this object lives.

    A reader always gets the newest frame, and misses those that it had no time for. Stamps are the
    time of day of the exposure, for a camera whose quickest pictures take `latency` seconds.
    """

    live = True
    count: int | None = None

    def __init__(self, address: str, latency: float = 0.0) -> None:
        self.rate = ASSUMED_RATE
        """The camera's own, once it has given a frame."""
        self._latency = latency
        self._receiver = Receiver(address)
        self._outage = ""
        self._waited = 0.0
        weakref.finalize(self, self._receiver.close)

    def __iter__(self) -> Iterator[Frame]:
        """Frames without end. A fault before the first raises; later ones are waited out."""
        while not (frame := self._next(1.0)):
            pass
        while True:
            if frame:
                yield frame
            frame = self.poll(1.0, logger.warning)

    def poll(self, seconds: float, warn: Callable[[str], object]) -> Frame | None:
        """The newest frame, if one is there or comes in time. It may return `None` sooner.

        `warn` hears once of each outage, and of its end. A fault that will last raises.
        """
        try:
            frame = self._next(seconds)
        except OutageError as error:
            if str(error) != self._outage:
                warn(f"{error}; trying again")
            self._outage = str(error)
            return None
        if frame and self._outage:
            warn(f"{self._receiver.name} is sending pictures now")
            self._outage = ""
        return frame

    def _next(self, seconds: float) -> Frame | None:
        receiver, start = self._receiver, time.monotonic()
        receiver.news.wait(seconds)
        receiver.news.clear()
        if receiver.faults:
            self._waited = 0.0
            raise receiver.faults.pop()
        if (feed := receiver.feed) and (frame := feed.newest()):
            self.rate, self._waited = feed.rate, 0.0
            age = time.monotonic() - frame.stamp + self._latency
            return Frame(frame.image, time.time() - age)
        self._waited += time.monotonic() - start
        if self._waited > PATIENCE:
            self._waited = 0.0
            raise OutageError(f"{receiver.name} sends no key frame that can be decoded")
        return None
