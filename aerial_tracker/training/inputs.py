"""From the paths that a user names to collections."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.datasets import find_sequences
from aerial_tracker.evaluation.fingerprints import digest
from aerial_tracker.training.coco import read_coco
from aerial_tracker.training.collection import Collection, Progress
from aerial_tracker.training.footage import read_footage
from aerial_tracker.training.pictures import PictureCache

COCO_SUFFIXES = (".json", ".zip")


def read_collections(paths: Iterable[Path], budget: float, progress: Progress) -> list[Collection]:
    """One for each COCO-format set, in order, and then one of all the sequences.

    `budget` is the bytes of decoded pictures that may be kept.
    """
    cache = PictureCache(budget)
    distinct = dict.fromkeys(Path(os.path.normpath(path.expanduser().absolute())) for path in paths)
    if missing := [path for path in distinct if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist")
    collections, sequences = [], []
    for path in distinct:
        must_be_coco = path.is_file() and path.suffix.lower() in COCO_SUFFIXES
        if (must_be_coco or path.is_dir()) and (stills := read_coco(path, cache, progress)):
            collections.append(stills)
        elif must_be_coco:
            raise InputError(
                f'{path} has no COCO annotations, with lists "images" and "annotations"; '
                "a zip of sequences must be unpacked"
            )
        else:
            sequences += find_sequences(path)
    return [*collections, read_footage(sequences, cache, progress)] if sequences else collections


def fingerprint(collections: Sequence[Collection]) -> str:
    """A digest of all that scenes are drawn from, wherever its files are."""
    tracks = (
        digest(
            index,
            track.kind,
            track.origin.name,
            *((s.picture.checksum, s.picture.boxes, s.row, *s.outline) for s in track.sightings),
        )
        for index, collection in enumerate(collections)
        for track in collection.tracks
    )
    return digest(*tracks)
