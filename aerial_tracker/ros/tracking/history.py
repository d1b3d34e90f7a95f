"""The last few seconds of frames, for selections that were made on a late picture."""

from aerial_tracker.errors import InputError
from aerial_tracker.ros.tracking.frames import Received


class History:
    """Frames in the order of their stamps, thinned evenly to fit a memory cap."""

    def __init__(self, seconds: float, megabytes: float) -> None:
        self._seconds, self._bytes = seconds, megabytes * 1e6
        self.frames: list[Received] = []
        """Replaced and never changed, so another thread may read it."""

    def add(self, frame: Received) -> None:
        """Keep a frame, in place of any whose stamp is not before its own, as when a bag loops."""
        kept = [old for old in self.frames if 0 < frame.stamp - old.stamp <= self._seconds]
        kept.append(frame)
        excess = sum(one.size for one in kept) - self._bytes
        while excess > 0 and len(kept) > 1:
            excess -= kept.pop(_least_missed(kept)).size
        self.frames = kept

    def nearest(self, stamp: float) -> list[Received]:
        """The frames, from the one that a stamp names. Zero or a future stamp names the newest."""
        frames = self.frames
        stamp = stamp or frames[-1].stamp
        if (age := frames[-1].stamp - stamp) > self._seconds:
            raise InputError(f"its frame is {age:.1f} s old, and {self._seconds:g} s are kept")
        return sorted(frames, key=lambda frame: abs(frame.stamp - stamp))

    def after(self, frame: Received, stride: float) -> Received | None:
        """The frame up to `stride` seconds on from this one, or failing that the very next."""
        later = [one for one in self.frames if one.arrival > frame.arrival]
        within = [one for one in later if one.stamp <= frame.stamp + stride]
        return within[-1] if within else next(iter(later), None)


def _least_missed(frames: list[Received]) -> int:
    """The index of the frame that leaves the shortest gap, sparing those that a user has seen."""
    return min(
        range(1, len(frames) - 1),
        key=lambda at: (frames[at].is_shown, frames[at + 1].stamp - frames[at - 1].stamp),
        default=0,
    )
