"""The footage that trackers are timed on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.options import Options, Protocol
from aerial_tracker.evaluation.planning import choose_sequences, plan
from aerial_tracker.evaluation.replay import timed_frames
from aerial_tracker.evaluation.sequences import Sequence
from aerial_tracker.tracking.inputs import bounds_of, checked_box
from aerial_tracker.values import Box, Frame


@dataclass(frozen=True)
class Clip:
    """Frames, and the target's box in the first of them."""

    name: str
    box: Box
    read: Callable[[], Iterator[Frame]]
    """Each call starts afresh."""

    def frames(self, most: int) -> Iterator[Frame]:
        """The first frame, and up to `most` after it."""
        return islice(self.read(), most + 1)


def recorded_clips(paths: Iterable[Path], options: Options, box: Box | None) -> list[Clip]:
    """A clip for each sequence, which starts from `box`, or else from its ground truth."""
    return [_recorded(sequence, options, box) for sequence in choose_sequences(paths, options)]


def _recorded(sequence: Sequence, options: Options, box: Box | None) -> Clip:
    def read() -> Iterator[Frame]:
        for frame, time in timed_frames(sequence.open(), trial):
            yield Frame(frame.image, time)

    try:
        if not (box or sequence.labels(sequence.open())):
            raise InputError("it has no ground truth: give --box")
        [trial] = plan(sequence, Protocol(), options, box).trials
        first, *second = islice(read(), 2)
        if not second:
            raise InputError("it has no frame to time after the first")
        return Clip(sequence.title, checked_box(trial.target or (), bounds_of(first.image)), read)
    except InputError as error:
        raise InputError(f"{sequence.title}: {error}") from error
