"""Where else to look for a target that is out of sight.

The network can afford one more crop a frame. So the target's thumbnail and colours are matched
against a window of bounded size on the shrunken frame, and the best place not lately tried is next.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from aerial_tracker.tracking.crop import resample
from aerial_tracker.tracking.palette import CORE, Palette
from aerial_tracker.values import Box, Image, Point

THUMBNAIL_SIZES = (7, 12)
"""Pixels that the target measures in the shrunken frame: as many as let the frame fit a window."""
MOST_PIXELS = 56_000
"""In a window. A frame that is larger still is searched a part at a time."""
CONTEXT = 1.3
"""A thumbnail's sides over the target's, which takes in its outline."""
IMPOSTORS = 7
"""The places that are noted in a view's own frame."""
NEW_PLACE = 0.7
"""Target sizes from a crop's centre beyond which a place deserves its own."""
TRIED = 0.6
"""What having just been tried takes from a match."""
COVERED = 1.2
"""Target sizes around a lead that a crop on it has searched."""
NEARNESS = 0.3
"""What being at the expected place adds to a match, whose shape and colours each score up to 1."""
NEAR_SIZES = 4.0
"""Target sizes from there at which half of that is left."""


class Lead(NamedTuple):
    """A place that is worth a crop."""

    box: Box
    margin: float = 0.0
    """By how much it matches better than the best impostor did, while the target was in sight."""


class Scout:
    """Looks for one view of the target, at its size then. It works in shrunken pixels."""

    def __init__(self, image: Image, box: Box) -> None:
        fitting = _size_of(image) / math.sqrt(MOST_PIXELS)
        scale = box.size / float(np.clip(box.size / fitting, *THUMBNAIL_SIZES))
        self._shrunken_size = _size_of(image) / scale
        """The same for every frame, whatever its resolution and shape."""
        self._box = box.scaled(1 / scale, 1 / scale)
        sides = [max(round(CONTEXT * side), 3) for side in self._box[2:]]
        self._thumbnail = _grey(resample(image, box.centre, scale, sides))
        self._first_scale = scale
        self._first_window = self._window(image, scale, self._box.centre)
        self._scene = self._shrink(image, scale, self._first_window)
        self.palette = Palette(image, box)

    def best_leads(
        self,
        image: Image,
        around: Point,
        hopes: Sequence[Point],
        tried: Sequence[Point],
        count: int,
    ) -> list[Lead]:
        """The best matches in the window around a point.

        Places near one of `hopes` count for more, and those `tried` (the latest first) for less.
        """
        scale = _size_of(image) / self._shrunken_size
        window = self._window(image, scale, (around[0] / scale, around[1] / scale))
        match = self._match(self._shrink(image, scale, window))
        appeal = match + self._nearness(window, [(x / scale, y / scale) for x, y in hopes])
        for age, (x, y) in enumerate(tried):
            appeal[self._around(window, (x / scale, y / scale))] -= TRIED * (1 - age / len(tried))
        best_impostor = max(0.0, *(score for _, score in self.impostors))
        return self._peaks(window, scale, appeal, match - best_impostor, count)

    @cached_property
    def impostors(self) -> list[Lead]:
        """The best matches in the view's own frame, other than the target, with their scores."""
        window, match = self._first_window, self._match(self._scene)
        appeal = match + self._nearness(window, [self._box.centre])
        appeal[self._around(window, self._box.centre)] = -np.inf
        return self._peaks(window, self._first_scale, appeal, match, IMPOSTORS)

    def _nearness(self, window: Box, hopes: Sequence[Point]) -> Image:
        offsets = (_offsets(window, hope) for hope in hopes)
        distance = np.sqrt(np.minimum.reduce([across**2 + down**2 for across, down in offsets]))
        nearness: Image = NEARNESS / (1 + distance / (NEAR_SIZES * self._box.size))
        return nearness

    def _peaks(
        self, window: Box, scale: float, appeal: Image, margins: Image, count: int
    ) -> list[Lead]:
        leads = []
        for _ in range(count):
            row, column = divmod(int(appeal.argmax()), appeal.shape[1])
            place = window.x + column + 0.5, window.y + row + 0.5
            appeal[self._around(window, place)] = -np.inf
            box = Box.from_centre(*place, self._box.w, self._box.h).scaled(scale, scale)
            leads.append(Lead(box, float(margins[row, column])))
        return leads

    def _window(self, image: Image, scale: float, centre: Point) -> Box:
        """As much of the frame as can be afforded, centred on a point as far as its edges let."""
        frame = np.ceil(np.array(image.shape[1::-1]) / scale)
        sides = np.ceil(frame * min(math.sqrt(MOST_PIXELS) / self._shrunken_size, 1))
        corner = np.clip(np.rint(centre - sides / 2), 0, frame - sides)
        return Box(*corner.tolist(), *sides.tolist())

    def _shrink(self, image: Image, scale: float, window: Box) -> Image:
        """A window, with a margin that lets the thumbnail's centre reach each edge."""
        rows, columns = self._thumbnail.shape
        padded = int(window.w) + columns - 1, int(window.h) + rows - 1
        return resample(image, window.scaled(scale, scale).centre, scale, padded)

    def _match(self, shrunken: Image) -> Image:
        """The score for the target's centre being at each pixel, without the margin."""
        grey, sides = _grey(shrunken), self._thumbnail.shape[::-1]
        shape = cv2.matchTemplate(grey, self._thumbnail, cv2.TM_CCOEFF_NORMED)
        inner = tuple(
            slice(side // 2, side // 2 + count)
            for side, count in zip(sides[::-1], shape.shape, strict=True)
        )
        # Correlation alone ignores contrast, and so finds the target in the noise of a clear sky.
        mean = cv2.boxFilter(grey, cv2.CV_32F, sides)
        variance = abs(cv2.sqrBoxFilter(grey, cv2.CV_32F, sides) - mean * mean)[inner]
        own = float(self._thumbnail.var())
        contrast = 2 * np.sqrt(variance * own) / (variance + own + 1)
        core = [math.ceil(CORE * side) for side in self._box[2:]]
        match: Image = shape * contrast + cv2.blur(self.palette.highlight(shrunken), core)[inner]
        return match

    def _around(self, window: Box, place: Point) -> tuple[slice, ...]:
        reach = COVERED * self._box.size
        return tuple(
            slice(max(round(at - reach), 0), max(round(at + reach), 0))
            for at in (place[1] - window.y, place[0] - window.x)
        )


def _size_of(image: Image) -> float:
    return math.sqrt(image.shape[0] * image.shape[1])


def _grey(pixels: Image) -> Image:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def _offsets(window: Box, point: Point) -> tuple[Image, Image]:
    """Of each column and each row from a point, shaped to broadcast."""
    across, down = (np.arange(side, dtype=np.float32) + 0.5 for side in window[2:])
    return across + float(window.x - point[0]), down[:, None] + float(window.y - point[1])
