"""Tracking sequences as tracks: a small window around the target, a few times a second."""

import logging
import math
from collections.abc import Iterable
from functools import partial

import cv2
import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.datasets import IMAGE_FOLDERS, Sequence
from aerial_tracker.evaluation.frames import picked_images
from aerial_tracker.tracking.crop import CAREFUL_SAMPLES, Crop
from aerial_tracker.training.collection import (
    SMALLEST_SIZE,
    Collection,
    Origin,
    Progress,
    Sighting,
    Track,
)
from aerial_tracker.training.pictures import PictureCache
from aerial_tracker.values import Box, Image

logger = logging.getLogger(__name__)

NAME = "sequences"
INTERVAL = 0.2
"""Seconds between the frames that are kept."""
MOST_SIGHTINGS = 300
"""Of one sequence. A longer one is sampled more thinly."""
WINDOW_SIDE, LARGEST_TARGET = 320, 56
"""Pixels. A larger target is shrunk to this sqrt(w h), so the window always holds a whole crop."""
QUALITY = 95
"""Windows are held as JPEG, at about a tenth of their size."""


def read_footage(
    sequences: Iterable[Sequence], cache: PictureCache, progress: Progress
) -> Collection:
    """One collection, with a track for each sequence."""
    distinct = {(each.path, each.truth_file, each.part): each for each in sequences}
    tracks = [
        Track("target", Origin(NAME, _recording(sequence)), sightings)
        for sequence in distinct.values()
        if (sightings := _sightings(sequence, cache, progress))
    ]
    if not tracks:
        raise InputError(
            f"no sequence has ground truth with a target at least {SMALLEST_SIZE:g} pixels across"
        )
    return Collection(NAME, tracks)


def _sightings(sequence: Sequence, cache: PictureCache, progress: Progress) -> list[Sighting]:
    source = sequence.open()
    labels = sequence.labels(source)
    if labels is None:
        logger.warning(
            "%s has no ground truth or COCO annotations, and is left out", sequence.title
        )
        return []
    visible = np.flatnonzero(labels.visible).tolist()
    step = max(round(INTERVAL * source.rate), math.ceil(len(visible) / MOST_SIGHTINGS), 1)
    numbers = visible[::step]
    sightings = []
    for done, (number, image) in enumerate(picked_images(source, numbers), 1):
        box = Box(*labels.boxes[number]).intersection(Box(0, 0, image.shape[1], image.shape[0]))
        if box.area and (sighting := _sighting(image, box, cache)).is_usable:
            sightings.append(sighting)
        progress(f"reading {sequence.title}", done, len(numbers))
    if not sightings:
        logger.warning("%s is left out: its target is too small or thin, or unseen", sequence.title)
    return sightings


def _sighting(image: Image, box: Box, cache: PictureCache) -> Sighting:
    crop = Crop(box.centre, max(box.size / LARGEST_TARGET, 1), WINDOW_SIDE)
    window = cv2.cvtColor(crop.cut(image, CAREFUL_SAMPLES), cv2.COLOR_RGB2BGR)
    _, data = cv2.imencode(".jpg", window, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
    picture, _ = cache.picture(partial(bytes, data.tobytes()), np.array([crop.from_frame(box)]))
    return Sighting(picture, 0)


def _recording(sequence: Sequence) -> str:
    """The recording's name. Benchmarks cut several sequences from one."""
    path = sequence.path
    recording = path.parent if path.stem in (*IMAGE_FOLDERS, "video") else path
    return f"{recording.parent.name}/{recording.name}"
