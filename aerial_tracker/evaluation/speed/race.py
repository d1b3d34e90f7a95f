"""Trackers take turns on the same frames, so that a change of load or heat falls on all alike."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

from aerial_tracker.errors import DeviceError, InputError
from aerial_tracker.evaluation.jobs import explain
from aerial_tracker.evaluation.replay import timed_update
from aerial_tracker.evaluation.speed.clips import Clip
from aerial_tracker.evaluation.speed.tally import Tally

TURN_FRAMES = 25
"""Turns of one frame would time each tracker with the caches full of another's weights."""
TURN_BYTES = 256 * 2**20


class Race:
    """Times some trackers, by name, on one clip after another."""

    def __init__(self, starters: Mapping[str, Callable[[], Any]]) -> None:
        self._starters = starters
        self._order = list(starters)
        self.tallies = {name: Tally() for name in starters}

    def run(self, clip: Clip, most: int, advance: Callable[[int], None]) -> None:
        """Time up to `most` frames. A turn's frames are all decoded before it starts."""
        frames = clip.frames(most)
        first = next(frames)
        trackers = {name: starter() for name, starter in self._starters.items()}
        for name, tracker in trackers.items():
            with _blaming(name, clip):
                tracker.init(first.image, clip.box, stamp=first.stamp)
        length = min(max(TURN_BYTES // first.image.nbytes, 1), TURN_FRAMES)
        while turn := list(islice(frames, length)):
            for name in self._order:
                with _blaming(name, clip):
                    self.tallies[name].updates += [
                        timed_update(trackers[name], *frame) for frame in turn
                    ]
            # Each goes first in turn, since the first finds the frames still in the cache.
            self._order.append(self._order.pop(0))
            advance(len(turn))
            turn.clear()


@contextmanager
def _blaming(name: str, clip: Clip) -> Iterator[None]:
    try:
        yield
    except DeviceError:
        raise
    except Exception as error:
        raise InputError(f"{name} failed on {clip.name}: {explain(error)}") from error
