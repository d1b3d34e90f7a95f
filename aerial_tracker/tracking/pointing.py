"""From a click to the box of the object under it."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter

import numpy as np
import torch
from torch import Tensor

from aerial_tracker.network.iou_net import IouHead, apply_offsets, predicted_iou
from aerial_tracker.network.matcher import cell_centres
from aerial_tracker.network.passes import Maps
from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.crop import CAREFUL_SAMPLES, Crop
from aerial_tracker.values import Box, Image, Point

SIZES = np.geomspace(10, 260, 9).tolist()
"""The object sizes that are tried, in pixels of a picture up to `PLAIN_SIDE` across."""
PLAIN_SIDE = 1280
FITTED_SIZES = 4
"""The IoU-Net tries so many of them: those at which the matcher sees an object best."""
ASPECTS = (1 / 3, 1, 2.5)
STEPS = 3
CLICK_SPREAD = 0.2
"""People click near the middle of what they mean: about this share of its sides from it."""
FIT_POWER, BOX_SHARE = 0.6, 0.25
"""The matcher's say in a box's score, against 1 for the IoU-Net's, and its share of the box."""
VOTE_POWER = 3.3
"""A box's vote is its score to this power."""
SAME_OBJECT = 0.45
"""The overlap from which two boxes are taken for one object's."""
TINY = 1e-9
CELL_SPREAD = 5.0
"""Crop pixels from a place within which the matcher's cells speak for it."""


def box_at(
    image: Image,
    point: Point,
    settings: TrackerSettings,
    look: Callable[[Image], Maps],
    head: IouHead,
) -> Box:
    """The box that both heads take for a whole object, with the point near its middle."""
    enlargement = max(max(image.shape[:2]) / PLAIN_SIDE, 1)
    tries = []
    for size in SIZES:
        square = Box.from_centre(*point, size * enlargement, size * enlargement)
        crop = Crop.around(square, settings)
        x, y, w, h = crop.from_frame(square)
        maps = look(crop.cut(image, CAREFUL_SAMPLES))
        shapes = [(x, y, w * math.sqrt(aspect), h / math.sqrt(aspect)) for aspect in ASPECTS]
        seeds, promise = maps.matches.new_tensor(shapes), 0.0
        if settings.matcher_weight:
            matched = _matched(maps, seeds[:1], settings)
            fit, *seen = matched[0].tolist()
            seeds = torch.cat([seeds, matched[:, 1:]])
            promise = fit * _centrality(point, crop.to_frame(*seen))
        tries.append((promise, crop, maps, seeds))
    if settings.matcher_weight:
        tries = sorted(tries, key=itemgetter(0))[-FITTED_SIZES:]

    found: list[tuple[float, Box]] = []
    for _, crop, maps, seeds in tries:
        for *fitted, score in _fit(maps, seeds[None], head, settings).tolist():
            box = crop.to_frame(*fitted)
            found.append((score * _centrality(point, box), box))
    return consensus(found)


def consensus(found: Sequence[tuple[float, Box]]) -> Box:
    """The mean of the scored boxes that agree with most others.

    A part of an object, or a group, may score best once. The object is found from many starts.
    """
    scores, boxes = zip(*found, strict=True)
    votes = np.add(scores, TINY) ** VOTE_POWER
    overlaps = np.array([[one.iou(other) for other in boxes] for one in boxes])
    agreeing = overlaps[(overlaps**2 @ votes).argmax()] > SAME_OBJECT
    return Box(*np.average(boxes, 0, votes * agreeing).tolist())


def _fit(maps: Maps, boxes: Tensor, head: IouHead, settings: TrackerSettings) -> Tensor:
    """(boxes, 5): each of (1, boxes, 4) refined to fit any object, and how well it does."""
    for _ in range(STEPS):
        boxes = apply_offsets(boxes, head(maps.adapted, head.no_instance, boxes))
    boxes, scores = boxes[0], predicted_iou(head(maps.adapted, head.no_instance, boxes))[0]
    if settings.matcher_weight:
        matched = _matched(maps, boxes, settings)
        boxes, scores = (
            boxes.lerp(matched[:, 1:], BOX_SHARE),
            scores * matched[:, 0] ** FIT_POWER,
        )
    return torch.cat([boxes, scores[:, None]], 1)


def _matched(maps: Maps, boxes: Tensor, settings: TrackerSettings) -> Tensor:
    """(boxes, 5): the matcher's fit and box for whatever is at the centre of each."""
    centres = cell_centres(settings.crop_side, boxes.device)
    cells = maps.matches[0, :, 1:]
    distances = (boxes[:, None, :2] - centres).square().sum(2) / CELL_SPREAD**2
    weights = ((cells[:, 0] + TINY).log() - distances / 2).softmax(1)
    return weights @ cells


def _centrality(point: Point, box: Box) -> float:
    x, y = box.centre
    off_centre = max(abs(point[0] - x) / box.w, abs(point[1] - y) / box.h)
    return math.exp(-0.5 * (off_centre / CLICK_SPREAD) ** 2)
