"""Lay out the runs that a protocol asks for on one sequence."""

import logging
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.disturbances import Occluder, PanAway, clip_length
from aerial_tracker.evaluation.frames import picked_images
from aerial_tracker.evaluation.options import Protocol
from aerial_tracker.evaluation.sequences import Labels, Sequence, as_bag
from aerial_tracker.media.source import Source
from aerial_tracker.values import Box, Image, Point

logger = logging.getLogger(__name__)

CLICK_SPREAD = 0.15
"""Most that a click misses the centre by, as a share of the box's sides."""


@dataclass(frozen=True)
class Trial:
    """One run: the frames to show, how the target is named, and what is true."""

    name: str
    frames: range
    """Their numbers, in the order of showing."""
    total: int | None
    """The frames that the whole sequence must have, where its labels say."""
    target: Box | Point | None = None
    """In the first frame shown."""
    selections: tuple[tuple[float, Box], ...] = ()
    """The targets that the operator picked in flight, by stamp."""
    labels: Labels | None = None
    """Of the frames shown."""
    disturbance: PanAway | Occluder | None = None
    clicks: tuple[Point | None, ...] = ()
    """One for each frame that shows the target, in a trial that tracks nothing."""

    def target_at(self, position: int) -> Box | Point | None:
        """What the tracker is started on in the frame at this place in the showing, if anything."""
        if self.clicks:
            return self.clicks[position]
        return self.target if position == 0 else None


def plan_trials(
    sequence: Sequence,
    source: Source,
    labels: Labels | None,
    protocol: Protocol,
    target: Box | Point | None = None,
) -> list[Trial]:
    """A sequence's runs. `target`, if given, is in the first frame, and replaces any other."""
    if labels is None:
        return [_flight(source, protocol, target)]
    total = len(labels.boxes)
    if not labels.visible.any():
        raise InputError("the ground truth shows the target in no frame")
    if target:
        frames = range(0, total, protocol.every)
        return [Trial("forward-0", frames, total, target, labels=_part(labels, frames))]
    if protocol.clicks:
        return [_clicking(labels, protocol.clicks)]
    orders = {"forward": range(0, total, protocol.every)}
    if protocol.reverse:
        orders["backward"] = range(total - 1, -1, -protocol.every)
    stretches = {
        f"{direction}-{frames[0]}": frames
        for direction, order in orders.items()
        for frames in _stretches(order, labels, protocol)
    }
    starts = {frames[0] for frames in stretches.values()}
    firsts = picked_images(source, starts) if protocol.hidden_frames else zip(starts, repeat(None))
    made = {
        name: _trial(name, frames, first, labels, protocol)
        for start, first in firsts
        for name, frames in stretches.items()
        if frames[0] == start
    }
    trials = [trial for name in stretches if (trial := made[name])]
    if not trials:
        needs = "a frame that shows the target"
        if protocol.hidden_frames:
            length = clip_length(protocol.hidden_frames)
            needs = f"{length} frames in a row that show the target, with room beside it"
        logger.warning("%s is left out: a run needs %s", sequence.title, needs)
    return trials


def _flight(source: Source, protocol: Protocol, target: Box | Point | None) -> Trial:
    if protocol.needs_truth:
        raise InputError("--starts, --reverse, --pan-away, --occlude and clicks need ground truth")
    selections = bag.selections() if (bag := as_bag(source)) and not target else []
    if not (target or selections):
        raise InputError("it has no ground truth and no recorded selection: give --box or --point")
    return Trial("flight", range(0, sys.maxsize, protocol.every), None, target, tuple(selections))


def _stretches(order: range, labels: Labels, protocol: Protocol) -> Iterator[range]:
    """The frames of each run in one direction, from starts spread over those that can be one."""
    visible = labels.visible[order]
    length = clip_length(protocol.hidden_frames) if protocol.hidden_frames else None
    if length:
        seen = np.concatenate([[0], np.cumsum(visible)])
        visible = seen[length:] - seen[:-length] == length
    possible = np.flatnonzero(visible)
    if possible.size:
        picks = np.arange(protocol.starts) * len(possible) // protocol.starts
        for start in np.unique(possible[picks]):
            yield order[start:][:length]


def _trial(
    name: str, frames: range, first: Image | None, labels: Labels, protocol: Protocol
) -> Trial | None:
    """A run on these frames. With the first one's image, the target is hidden for a while."""
    shown = _part(labels, frames)
    disturbance: PanAway | Occluder | None = None
    if first is not None:
        planned = (PanAway if protocol.pan_away else Occluder).plan(shown.boxes, first)
        if planned is None or not planned[1].visible[0]:
            return None
        disturbance, shown = planned
    box = Box(*shown.boxes[0].tolist())
    target = _click(box) if protocol.click else box
    return Trial(name, frames, len(labels.boxes), target, labels=shown, disturbance=disturbance)


def _clicking(labels: Labels, count: int) -> Trial:
    """Clicks in evenly spaced frames, from the first that shows the target to the last."""
    first, last = np.flatnonzero(labels.visible)[[0, -1]].tolist()
    frames = range(first, last + 1, (last - first) // count + 1)
    shown = _part(labels, frames)
    boxes = zip(shown.boxes.tolist(), shown.visible, strict=True)
    clicks = tuple(_click(Box(*box)) if visible else None for box, visible in boxes)
    scored = shown._replace(known=shown.visible)
    return Trial("clicks", frames, len(labels.boxes), labels=scored, clicks=clicks)


def _part(labels: Labels, frames: range) -> Labels:
    return Labels(labels.boxes[frames], labels.known[frames])


def _click(box: Box) -> Point:
    """Near the centre, and seeded by the box, so that each tracker and each rerun gets the same."""
    generator = np.random.default_rng(zlib.crc32(np.array(box).tobytes()))
    along_x, along_y = generator.uniform(-CLICK_SPREAD, CLICK_SPREAD, 2).tolist()
    x, y = box.centre
    return x + along_x * box.w, y + along_y * box.h
