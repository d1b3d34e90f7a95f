"""The time between frames, from stamps that may be missing, repeat or jump back."""

LONGEST_GAP = 86_400.0
"""Seconds. After a wilder step, a sum of times would no longer show a single frame."""


class FrameClock:
    """Turns stamps into steps that are always positive."""

    def __init__(self, frame_rate: float, stamp: float | None) -> None:
        self._period = 1 / frame_rate
        self._stamp = stamp

    def step(self, stamp: float | None) -> float:
        """Seconds since the last frame; the nominal period where the stamps cannot say."""
        last, self._stamp = self._stamp, stamp
        if stamp is None or last is None or stamp <= last:
            return self._period
        # Stamps since 1970 carry rounding noise, which would make a replay differ from its source.
        return round(min(stamp - last, LONGEST_GAP), 4) or self._period
