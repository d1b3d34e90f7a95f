"""From a camera's clock to ours."""

from collections import deque

WINDOW = 5.0
"""Seconds of video. Short enough to follow a drifting clock, and long enough to span a burst."""
LONGEST_REORDERING = 1.0
"""Seconds. B-frames step back by less than this."""


class CameraClock:
    """Pictures are often held up on their way and never early, so the quickest sets the clock."""

    def __init__(self) -> None:
        self._times: deque[tuple[float, float]] = deque()
        self._offset = 0.0

    def note(self, taken: float, arrived: float) -> None:
        """A picture's time by the camera's clock, and that of its arrival by ours."""
        times = self._times
        step = taken - times[-1][0] if times else 0
        if step == 0 or step < -LONGEST_REORDERING:  # It has stuck, or been reset.
            times.clear()
        times.append((taken, arrived))
        while taken - times[0][0] > WINDOW:
            times.popleft()
        self._offset = min(ours - theirs for theirs, ours in times)

    def due(self, taken: float) -> float:
        """When a picture would have arrived, by our clock, had nothing held it up."""
        return taken + self._offset
