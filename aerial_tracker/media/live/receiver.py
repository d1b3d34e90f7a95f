"""The thread that keeps a camera connected, and empties its socket whatever the reader does."""

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

import av

from aerial_tracker.errors import InputError
from aerial_tracker.media.live.addresses import without_secrets
from aerial_tracker.media.live.feed import Feed, OutageError

TIMEOUT = 5.0
"""Seconds of silence after which a connection is given up."""
RETRY_SECONDS = 1.0
EXIT_SECONDS = 1.0
STREAM_OPTIONS = {"analyzeduration": "300000"}  # Microseconds.
RTSP_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # A lost UDP packet smears the picture until the next key frame.
    "allowed_media_types": "video",
}
ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)
"""Cameras name themselves in any encoding. PyAV takes that from 19 on, and has no such argument."""
LASTING_FAULTS = (av.HTTPUnauthorizedError, av.HTTPForbiddenError, av.ProtocolNotFoundError)
"""Trying again would not help, and some cameras lock an account after a few wrong passwords."""


class Receiver:
    """Connects in the background, and again after each outage."""

    def __init__(self, address: str) -> None:
        self._address = f"/dev/video{address}" if address.isdecimal() else address
        self.name = without_secrets(self._address)
        self.feed: Feed | None = None
        """The present connection's video."""
        self.faults: deque[Exception] = deque(maxlen=1)
        """The latest, until the reader takes it. Only an `OutageError` is followed by more."""
        self.news = threading.Event()
        """Set after each packet and each fault."""
        self._has_worked = False
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Let go of the camera. A silent one is left to time out in the background."""
        self._closed.set()
        if threading.current_thread() is not self._thread:  # A garbage collection may be.
            self._thread.join(EXIT_SECONDS)

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                with self._open() as container:
                    self._receive(container)
            except Exception as fault:  # The reader raises it, or would wait for pictures in vain.
                self.feed = None
                self.faults.append(fault)
                self.news.set()
                if not isinstance(fault, OutageError):
                    return
            self._closed.wait(RETRY_SECONDS)

    def _open(self) -> Any:
        form, options = (None, STREAM_OPTIONS) if "://" in self._address else ("v4l2", {})
        if self._address.startswith("rtsp"):
            options = options | RTSP_OPTIONS
        try:
            return av.open(
                self._address,
                format=form,
                container_options=dict(options),
                timeout=TIMEOUT,
                **ANY_TAGS,
            )
        except av.FFmpegError as error:
            lasts = isinstance(error, LASTING_FAULTS) and not self._has_worked
            cause = "it does not answer" if isinstance(error, av.ExitError) else error.strerror
            # The error itself quotes the whole address, so it must stay out of tracebacks.
            kind = InputError if lasts else OutageError
            raise kind(f"cannot open the camera {self.name}: {cause}") from None

    def _receive(self, container: Any) -> None:
        # A server paces a recording that it sends by RTSP. Any other would rush by unseen.
        if container.duration and container.format.name != "rtsp":
            raise InputError(f"{self.name} is a recording, not a camera: give its file's path")
        stream = next((one for one in container.streams.video if one.codec_context), None)
        if stream is None:
            raise OutageError(f"{self.name} sends no video that can be decoded")
        self.feed = feed = Feed(stream)
        self._has_worked = True
        heard = time.monotonic()
        with suppress(av.FFmpegError):
            for packet in container.demux(stream):
                if self._closed.is_set():
                    return
                # After a time-out FFmpeg gives up the packet that it held back, and waits again.
                if time.monotonic() - heard >= TIMEOUT:
                    break
                heard = time.monotonic()
                if packet.size:
                    feed.add(packet)
                    self.news.set()
        raise OutageError(f"{self.name} stopped sending pictures")
