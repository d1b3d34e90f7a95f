"""What every source of frames offers."""

from collections.abc import Iterator
from typing import Protocol

from aerial_tracker.values import Frame

ASSUMED_RATE = 30.0
"""Frames a second, for a source that does not say."""


class Source(Protocol):
    """Stamped frames, in order. Each iteration starts afresh and holds one frame at a time.

    A source that cannot be read raises `InputError`, and none is empty. Faults that leave the
    rest readable are logged as warnings.
    """

    rate: float
    """Nominal frames a second."""
    count: int | None
    """The number of frames that the source claims, where it does."""
    live: bool
    """Whether frames come at their own pace, as from a camera. Then each is the newest, those
    in between are missed, and a source that cannot be read may not say so until it is iterated."""

    def __iter__(self) -> Iterator[Frame]: ...
