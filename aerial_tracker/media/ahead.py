"""Decode a recording's next frames while the caller works on this one."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

from aerial_tracker.media.source import Source
from aerial_tracker.values import Frame

DEPTH = 3
"""Frames. A few even out the cost of a key frame, and each is 25 MB at 4K."""


def read_ahead(source: Source) -> Generator[Frame, None, None]:
    """A source's frames, and its error after the last good one. Close it to end its thread."""
    if source.live:  # Frames read ahead would be stale.
        yield from source
        return

    def read() -> Generator[Frame, None, None]:
        yield from source

    frames = read()
    with ThreadPoolExecutor(1, "decoder") as decoder:
        coming = deque(decoder.submit(next, frames, None) for _ in range(DEPTH))
        try:
            while frame := coming.popleft().result():
                coming.append(decoder.submit(next, frames, None))
                yield frame
        finally:
            for future in coming:
                future.cancel()
            # SQLite closes a bag only in the thread that opened it.
            decoder.submit(frames.close)
