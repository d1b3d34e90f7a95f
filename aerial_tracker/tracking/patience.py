"""Once the target may be in many places, the first thing that passes is often not the best.

So a find that is near the bar waits while the search goes on. It counts frames and not seconds,
since the search covers so much a frame.
"""

CLEAR = 0.1
"""By how much a find must beat the bar, to be taken at once."""
LENIENCE = 0.06
"""By how much it may miss the bar, once nothing better has turned up."""
WAIT, LAPSE = 6, 10
"""Frames: of that wait, and without any such find before it must start again."""


class Patience:
    """Call `missed` for each frame without the target, and make a new one when it is seen."""

    def __init__(self) -> None:
        self._frame = self._first = 0
        self._latest = -LAPSE

    def missed(self) -> None:
        """Move on to a new frame."""
        self._frame += 1

    def takes(self, margin: float) -> bool:
        """Whether to take a find whose score is so far above the bar."""
        if not -LENIENCE <= margin < CLEAR:
            return margin >= CLEAR
        if self._frame - self._latest >= LAPSE:
            self._first = self._frame
        self._latest = self._frame
        return self._frame - self._first >= WAIT
