"""Boxed objects to train on, in one form whatever file they came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from aerial_tracker.values import Image

Points: TypeAlias = NDArray[np.float64]
"""(n, 2): x, y."""
Progress: TypeAlias = Callable[[str, int, int], None]
"""Is told what is under way, how much of it is done, and how much there is."""

SMALLEST_SIZE = 9.0
"""Pixels, as sqrt(w h). Smaller objects are only ever neighbours."""
CLEAR_SIZE = 36.0
"""Pixels from which more show the network nothing more."""
THINNEST = 6.0
"""The longer side over the shorter."""
MOST_OVERLAP = 0.35
"""With any other box, as a share of the larger. In a heap it is unclear which object is meant."""


def centred(boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    """(n, 4) boxes of x, y, w, h as cx, cy, w, h."""
    return np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]])


@dataclass(eq=False)
class Picture:
    """An image and every box in it."""

    read: Callable[[], Image]
    """Gives (height, width, 3) RGB uint8."""
    boxes: NDArray[np.float64]
    """(objects, 4): cx, cy, w, h."""
    checksum: int = 0
    """Of the encoded image, so that a resumed run notices another."""


class Sighting(NamedTuple):
    """One object in one picture."""

    picture: Picture
    row: int
    """Of the picture's boxes."""
    outline: Sequence[Points] = ()
    """Polygons, where the labels have them."""

    @property
    def box(self) -> NDArray[np.float64]:
        """cx, cy, w, h."""
        box: NDArray[np.float64] = self.picture.boxes[self.row]
        return box

    @property
    def size(self) -> float:
        """sqrt(w h)."""
        return float(np.sqrt(self.box[2] * self.box[3]))

    @property
    def clarity(self) -> float:
        """0..1: less for an object that is small, or at the picture's edge."""
        centre, reach = self.box[:2], self.box[2:] / 2 + 1
        is_whole = (centre > reach).all() and (
            centre + reach < self.picture.read().shape[1::-1]
        ).all()
        return min(self.size / CLEAR_SIZE, 1) * (1 if is_whole else 0.5)

    @property
    def main_colour(self) -> NDArray[np.float32]:
        """The median red, green and blue of the box's middle."""
        x, y, w, h = self.box
        middle = cv2.getRectSubPix(self.picture.read(), (int(w / 2) + 1, int(h / 2) + 1), (x, y))
        colour: NDArray[np.float32] = np.median(middle.reshape(-1, 3), 0).astype(np.float32)
        return colour

    @property
    def is_usable(self) -> bool:
        """Whether there is enough of the object to be a target."""
        w, h = self.box[2:]
        if self.size < SMALLEST_SIZE or max(w, h) > THINNEST * min(w, h):
            return False
        others = np.delete(self.picture.boxes, self.row, 0)
        shared = (others[:, 2:] + self.box[2:]) / 2 - abs(others[:, :2] - self.box[:2])
        shared = shared.clip(0, np.minimum(others[:, 2:], self.box[2:])).prod(1)
        return bool((shared <= MOST_OVERLAP * np.maximum(others[:, 2:].prod(1), w * h)).all())


class Origin(NamedTuple):
    """A still or a video, all of which falls on one side of a split."""

    data_set: str
    name: str


@dataclass(eq=False)
class Track:
    """All sightings of one object, in order of time. In a still there is one."""

    kind: str
    origin: Origin
    sightings: list[Sighting] = field(default_factory=list)


@dataclass(eq=False)
class Collection:
    """The objects of one data set."""

    name: str
    tracks: list[Track]
    extras: Collection | None = None
    """Where its scenes find strangers and backdrops, if it has too few of its own."""

    @cached_property
    def origins(self) -> set[Origin]:
        """Its stills and videos."""
        return {track.origin for track in self.tracks}

    @cached_property
    def kinds(self) -> dict[str, list[Track]]:
        """The tracks of each kind."""
        kinds = defaultdict(list)
        for track in self.tracks:
            kinds[track.kind].append(track)
        return kinds

    @cached_property
    def outlined(self) -> list[Track]:
        """The tracks that can be cut out exactly."""
        return [track for track in self.tracks if track.sightings[0].outline]

    @cached_property
    def weight(self) -> float:
        """How often it is drawn from: a small set gets more than its share, but not the same."""
        return float(np.sqrt(sum(len(track.sightings) for track in self.tracks)))
