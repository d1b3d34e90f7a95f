"""COCO-format data sets: where their files are, and the tracks that they make."""

import logging
import posixpath
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.training.coco_labels import Entry, Label, read_entries
from aerial_tracker.training.collection import (
    SMALLEST_SIZE,
    Collection,
    Origin,
    Picture,
    Progress,
    Sighting,
    Track,
    centred,
)
from aerial_tracker.training.pictures import PictureCache
from aerial_tracker.training.stores import Folder, Store, Zip
from aerial_tracker.values import Box

logger = logging.getLogger(__name__)

OTHER_TASKS = ("captions_", "person_keypoints_", "panoptic_", "stuff_", "image_info_")
"""COCO's own files that are not about its objects, or that list them again."""
IMAGE_PLACES = (
    ".",
    "images",
    "data",
    "images/{}",
    "{}",
    "../images/{}",
    "../{}",
    "../images",
    "..",
)
"""From the annotations' folder. {} is the part that they name, as in instances_train2017.json."""
ROBOFLOW_COPY = ".rf."
"""What follows this in a name tells altered copies of one still apart."""
LEAST_INSIDE = 0.25
"""The share of a box that must be in its picture."""


def read_coco(path: Path, cache: PictureCache, progress: Progress) -> Collection | None:
    """The objects in a zip, a folder or a .json file, or None if it has no such annotations."""
    store, names = _label_files(path)
    tracks: list[Track] = []
    found = False
    for name in names:
        try:
            entries = read_entries(store.read(name))
            if entries is not None:
                found = True
                tracks += _Reader(store, name, cache).tracks(entries, progress)
        except InputError as error:
            raise InputError(f"{store.path / name}: {error}") from error
    if found and not tracks:
        raise InputError(
            f"{path} has no object to train on: a bbox is x, y, width, height in pixels, "
            f"and at least {SMALLEST_SIZE:g} across"
        )
    return Collection(path.name, tracks) if found else None


def _label_files(path: Path) -> tuple[Store, list[str]]:
    if path.is_file() and path.suffix.lower() == ".json":
        return Folder(path.parent), [path.name]
    store = Folder(path) if path.is_dir() else Zip(path)
    return store, sorted(name for name in store.names() if _may_be_labels(name) and store.has(name))


def _may_be_labels(name: str) -> bool:
    if not name.lower().endswith(".json"):
        return False
    parts = name.split("/")
    return not (parts[-1].startswith(OTHER_TASKS) or any(part.startswith(".") for part in parts))


def _is_one_video(entries: list[Entry]) -> bool:
    """An export of one video has tracks that span its images, and no need to name the video."""
    seen = [
        track for entry in entries for track in {label.track for label in entry.labels} if track
    ]
    return len(set(seen)) < len(seen) and not any(entry.video for entry in entries)


class _Reader:
    """Joins one annotations file to its images."""

    def __init__(self, store: Store, name: str, cache: PictureCache) -> None:
        self._store, self._name, self._cache = store, name, cache
        file = PurePosixPath(name)
        part = file.stem.removeprefix("instances_")
        self._places = [posixpath.join(file.parent, place.format(part)) for place in IMAGE_PLACES]

    def tracks(self, entries: list[Entry], progress: Progress) -> list[Track]:
        is_one_video = _is_one_video(entries)
        tracks: dict[tuple[Origin, object], Track] = {}
        outside = 0
        for done, entry in enumerate(entries, 1):
            picture, labels = self._picture(entry)
            outside += len(entry.labels) - len(labels)
            still = entry.name.partition(ROBOFLOW_COPY)[0]
            name = self._name if is_one_video else entry.video or still
            origin = Origin(str(self._store.path), name)
            for row, label in enumerate(labels):
                if (sighting := Sighting(picture, row, label.outline)).is_usable:
                    key = origin, label.track or (done, row)
                    tracks.setdefault(key, Track(label.kind, origin)).sightings.append(sighting)
            progress(f"reading {self._store.path.name}", done, len(entries))
        if outside:
            message = "%s: boxes that are outside their pictures are left out (%d)"
            logger.warning(message, self._store.path / self._name, outside)
        return list(tracks.values())

    def _picture(self, entry: Entry) -> tuple[Picture, list[Label]]:
        """The picture, and the labels that are in it."""
        fetch = partial(self._store.read, self._find(entry.name))
        boxes = centred(np.array([label.box for label in entry.labels]))
        try:
            picture, sides = self._cache.picture(fetch, boxes)
        except InputError as error:
            raise InputError(f"{entry.name}: {error}") from error
        if entry.sides not in (None, sides):
            raise InputError(
                f"{entry.name} is {sides[0]} x {sides[1]}, not of the width and height stated; "
                "was it resized or turned after it was labelled?"
            )
        bounds = Box(0, 0, *sides)
        rows = [
            row
            for row, label in enumerate(entry.labels)
            if label.box.intersection(bounds).area >= LEAST_INSIDE * label.box.area
        ]
        picture.boxes = boxes[rows]
        return picture, [entry.labels[row] for row in rows]

    def _find(self, name: str) -> str:
        # Some tools write the place that an image had on their own computer.
        is_foreign = bool(PureWindowsPath(name).root) or name.startswith("../")
        for spelling in (name, posixpath.basename(name)) if is_foreign else (name,):
            for place in self._places:
                if self._store.has(found := posixpath.normpath(posixpath.join(place, spelling))):
                    return found
        raise InputError(f"the image {name} is neither beside it nor in an images folder")
