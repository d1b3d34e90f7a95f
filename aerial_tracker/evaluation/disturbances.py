"""Take the target out of real footage for a while, to see whether a tracker owns up.

A clip has five parts: the target in view, a ramp, the target hidden, a ramp, and in view again.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aerial_tracker.evaluation.box_files import Boxes
from aerial_tracker.evaluation.sequences import Labels
from aerial_tracker.values import Box, Image

LEAD, RAMP, TAIL = 20, 8, 24
"""Frames before the target is hidden, while it is coming or going, and after."""
MARGIN = 0.25
"""Target sizes kept between a hidden target and the edge that hides it."""
ROOM = 1.5
"""The least that a window measures, in sides of the target."""


def clip_length(hidden: int) -> int:
    """The frames that a clip takes, if the target is hidden for `hidden` of them."""
    return LEAD + RAMP + hidden + RAMP + TAIL


@dataclass(frozen=True)
class PanAway:
    """A window on the frames, which leaves the target and comes back."""

    windows: NDArray[np.int64]
    """(frames, 4): x, y, w, h."""

    @classmethod
    def plan(cls, boxes: Boxes, first: Image) -> tuple[PanAway, Labels] | None:
        """The pan and its ground truth, or None if the frame has no room for it."""
        frame = np.array(first.shape[1::-1])
        away = _roomiest_side(_hiding_place(boxes), frame)
        size = np.minimum(away[2:], np.where(away[2:] < frame, frame // 2, frame))
        largest = boxes[:, 2:].max(axis=0)
        if (size < np.minimum(ROOM * largest, frame)).any():
            return None
        # A steady drift, and not the labels themselves, which would give the answer away.
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        home = np.linspace(centres[0], centres[-1], len(boxes)) - size / 2
        slack = (size - boxes[:, 2:]) / 4
        home = np.clip(home, boxes[:, :2] + boxes[:, 2:] + slack - size, boxes[:, :2] - slack)
        home = np.clip(home, 0, frame - size)
        far = np.where(away[:2] > 0, frame - size, 0)
        corners = np.rint(home + _progress(len(boxes))[:, None] * (far - home)).astype(np.int64)
        windows = np.hstack([corners, np.broadcast_to(size, corners.shape)])
        moved = boxes - np.pad(corners, ((0, 0), (0, 2)))
        return cls(windows), _labels(moved, _covered(boxes, windows, frame))

    def apply(self, position: int, image: Image) -> Image:
        x, y, w, h = self.windows[position]
        return np.ascontiguousarray(image[y : y + h, x : x + w])


@dataclass(frozen=True)
class Occluder:
    """A patch of the first frame's scenery, which slides over the target's path and off again."""

    places: NDArray[np.int64]
    """(frames, 4): x, y, w, h, with no area while there is no patch."""
    scenery: Image

    @classmethod
    def plan(cls, boxes: Boxes, first: Image) -> tuple[Occluder, Labels] | None:
        """The patch and its ground truth, or None if the frame has no scenery to make it from."""
        frame = np.array(first.shape[1::-1])
        low, high = np.clip(_hiding_place(boxes), 0, frame)
        width, height = high - low
        scenery = scenery_beside(Box(*boxes[0]), first, width, height)
        if scenery is None:
            return None
        widths = np.rint(_progress(len(boxes)) * width).astype(np.int64)
        places = np.array([(*low, drawn, height) for drawn in widths])
        return cls(places, scenery), _labels(boxes, 1 - _covered(boxes, places, frame))

    def apply(self, position: int, image: Image) -> Image:
        x, y, w, h = self.places[position]
        covered = image.copy()
        covered[y : y + h, x : x + w] = self.scenery[:, self.scenery.shape[1] - w :]
        return covered


def scenery_beside(box: Box, image: Image, width: int, height: int) -> Image | None:
    """A picture tiled from the largest part of `image` to one side of a box, if there is any."""
    x, y, w, h = _roomiest_side(_around(np.array([box])), np.array(image.shape[1::-1]))
    if min(w, h) <= 0:
        return None
    part: Image = image[y : y + h, x : x + w]
    return part.take(range(height), axis=0, mode="wrap").take(range(width), axis=1, mode="wrap")


def _progress(frames: int) -> NDArray[np.float64]:
    """For each frame of a clip: 0 while the target is in view, and 1 while it is hidden."""
    knots = [LEAD - 1, LEAD + RAMP, frames - TAIL - RAMP - 1, frames - TAIL]
    return np.interp(np.arange(frames), knots, [0, 1, 1, 0])


def _hiding_place(boxes: Boxes) -> NDArray[np.int64]:
    return _around(boxes[_progress(len(boxes)) == 1])


def _around(boxes: Boxes) -> NDArray[np.int64]:
    """(2, 2): the top-left and bottom-right corners of all these boxes, with a margin."""
    margin = MARGIN * np.sqrt(boxes[:, 2] * boxes[:, 3]).max()
    low, high = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    return np.array([np.floor(low - margin), np.ceil(high + margin)], np.int64)


def _roomiest_side(corners: NDArray[np.int64], frame: NDArray[np.int64]) -> NDArray[np.int64]:
    """x, y, w, h of the largest part of the frame that lies to one side of a region."""
    (left, top), (right, bottom) = np.clip(corners, 0, frame)
    width, height = frame
    sides = [
        (0, 0, left, height),
        (right, 0, width - right, height),
        (0, 0, width, top),
        (0, bottom, width, height - bottom),
    ]
    return np.array(max(sides, key=lambda side: side[2] * side[3]))


def _covered(boxes: Boxes, regions: NDArray[np.int64], frame: NDArray[np.int64]) -> Boxes:
    """The share of each box's part of the frame that lies in that frame's region."""
    seen = [Box(*box).intersection(Box(0, 0, *frame)) for box in boxes]
    inside = [box.intersection(Box(*region)) for box, region in zip(seen, regions, strict=True)]
    return np.divide([box.area for box in inside], [max(box.area, 1e-9) for box in seen])


def _labels(boxes: Boxes, in_view: NDArray[np.float64]) -> Labels:
    """A target that is partly hidden may fairly be called seen or unseen, so it is not scored."""
    whole, gone = np.isclose(in_view, 1), np.isclose(in_view, 0)
    return Labels(np.where(whole[:, None], boxes, np.nan), whole | gone)
