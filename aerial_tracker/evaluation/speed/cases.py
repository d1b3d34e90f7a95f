"""What a large frame, a large target, a lost target and a click cost our own tracker.

Every case is made from the same few frames, so that a pair differs in one thing only.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from time import perf_counter
from typing import Any, NamedTuple

import cv2
import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.disturbances import scenery_beside
from aerial_tracker.evaluation.measures import percentiles
from aerial_tracker.evaluation.replay import timed_update
from aerial_tracker.evaluation.speed.clips import Clip
from aerial_tracker.evaluation.speed.tally import Tally
from aerial_tracker.media.source import ASSUMED_RATE
from aerial_tracker.tracking.inputs import bounds_of
from aerial_tracker.values import Box, Image, State

HD, UHD = (1280, 720), (3840, 2160)
PAIRS = (("lost", "720p"), ("4K", "720p"), ("600 px", "40 px"))
"""Each case, and the one that it is measured against."""
HELD_FRAMES = 8
"""These are played to and fro, since a frame of 4K takes 25 MB."""
TIMED_FRAMES, LONGEST_TURN = 24, 150
"""A turn ends once this many frames were in the case's state, or that many in any."""
ROUNDS = 4
TRACKER_SECONDS = 3.0
"""A tracker that has had this long sits out the remaining rounds."""
PAN_STEP = 3
"""Pixels a frame. A picture that stood still would be taken for a frozen camera's."""


class Shot(NamedTuple):
    """A picture to start on, the box in it, what follows, and the state that is timed."""

    first: Image
    box: Box
    images: list[Image]
    state: State = State.TRACKING


class Cases:
    """Times our trackers, by name, in rounds that each hold every case."""

    def __init__(self, trackers: Mapping[str, Any], clip: Clip) -> None:
        self._trackers = trackers
        frames = list(clip.frames(HELD_FRAMES - 1))
        gap = float(np.median(np.diff([frame.stamp for frame in frames])))
        self._period = gap if gap > 0 else 1 / ASSUMED_RATE
        footage = Shot(frames[0].image, clip.box, [frame.image for frame in frames])
        self._shots: dict[str, Callable[[], Shot]] = {
            "720p": partial(_reframed, footage, HD),
            "lost": lambda: _deserted(_reframed(footage, HD)),
            "4K": partial(_reframed, footage, UHD),
            "40 px": partial(_reframed, footage, UHD, 40),
            "600 px": partial(_reframed, footage, UHD, 600),
        }
        self._tallies = {name: {case: Tally() for case in self._shots} for name in trackers}
        self._clicks: dict[str, list[float]] = defaultdict(list)
        self._spent = dict.fromkeys(trackers, 0.0)

    def run_round(self) -> None:
        """Give each tracker with time left one turn at each case, and one click."""
        names = [name for name, spent in self._spent.items() if spent < TRACKER_SECONDS]
        if names:
            for case, make in self._shots.items():
                self._take_turns(names, case, make())

    def figures(self, name: str) -> dict[str, Any]:
        """One tracker's summary. A ratio is None if the tracker never reached a case's state."""
        tallies, clicks = self._tallies[name], self._clicks[name]
        return {
            "cases": {case: tally.figures() for case, tally in tallies.items()},
            "case_ratios": {case: _ratio(tallies[case], tallies[base]) for case, base in PAIRS},
            "click_ms": percentiles(np.array(clicks)) if clicks else None,
        }

    def _take_turns(self, names: list[str], case: str, shot: Shot) -> None:
        for name in names:
            started = perf_counter()
            if case == "720p":
                self._click(name, shot)
            self._play(self._trackers[name], shot, self._tallies[name][case])
            self._spent[name] += perf_counter() - started

    def _click(self, name: str, shot: Shot) -> None:
        with suppress(InputError):  # It found no object there.
            started = perf_counter()
            self._trackers[name].init_from_point(shot.first, shot.box.centre, stamp=0.0)
            self._clicks[name].append(perf_counter() - started)

    def _play(self, tracker: Any, shot: Shot, tally: Tally) -> None:
        tracker.init(shot.first, shot.box, stamp=0.0)
        to_and_fro = islice(cycle(shot.images[1:] + shot.images[-2::-1]), LONGEST_TURN)
        updates = (
            timed_update(tracker, image, index * self._period)
            for index, image in enumerate(to_and_fro, 1)
        )
        fitting = (update for update in updates if update.result.state is shot.state)
        tally.updates += islice(fitting, TIMED_FRAMES)


def _ratio(tally: Tally, base: Tally) -> float | None:
    return tally.mean / base.mean if tally.updates and base.updates else None


def _reframed(shot: Shot, size: tuple[int, int], target_size: float | None = None) -> Shot:
    """A shot fitted to frames of this size, or else centred on its target and scaled by that."""
    whole = bounds_of(shot.first)
    if target_size:
        scale, centre = target_size / shot.box.size, shot.box.centre
    else:
        scale, centre = min(size[0] / whole.w, size[1] / whole.h), whole.centre
    left, top = (np.divide(size, 2) - scale * np.array(centre)).tolist()
    # OpenCV puts the middles of pixels at whole numbers, where boxes put their edges.
    half = (scale - 1) / 2
    matrix = np.array([[scale, 0, left + half], [0, scale, top + half]])
    images: list[Image] = [
        cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        for image in shot.images
    ]
    x, y, w, h = shot.box.scaled(scale, scale)
    return Shot(images[0], Box(x + left, y + top, w, h), images)


def _deserted(shot: Shot) -> Shot:
    """The same start, and then a pan over the scenery beside the target.

    It is shown as a negative, so that no look-alike in it ends the search.
    """
    height, width = shot.first.shape[:2]
    scenery = scenery_beside(shot.box, shot.first, width + PAN_STEP * HELD_FRAMES, height)
    if scenery is None:
        return shot._replace(images=[], state=State.LOST)
    images = [~scenery[:, PAN_STEP * index :][:, :width] for index in range(HELD_FRAMES)]
    return shot._replace(images=images, state=State.LOST)
