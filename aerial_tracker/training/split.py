"""Which stills and videos are trained on, and which are held apart to judge the result."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aerial_tracker.errors import InputError
from aerial_tracker.training.collection import Collection, Origin

LEAST_ORIGINS = 2
"""A scene needs a backdrop that the target cannot be in."""


class Split(NamedTuple):
    """Collections that scenes can be drawn from."""

    training: list[Collection]
    validation: list[Collection]
    """Empty if no still or video can be spared."""


def split(collections: Sequence[Collection], share: float) -> Split:
    """Hold about `share` of the origins apart, by their names, so that more data moves none.

    If that takes none, it is one of the collection that has most.
    """
    held = [{origin for origin in each.origins if _lot(origin) < share} for each in collections]
    held = [_spared(each, apart) for each, apart in zip(collections, held, strict=True)]
    if not any(held):
        index, largest = max(enumerate(collections), key=lambda pair: len(pair[1].origins))
        held[index] = _spared(largest, {min(largest.origins, key=_lot)})
    pairs = list(zip(collections, held, strict=True))
    training = [_part(each, each.origins - apart) for each, apart in pairs]
    validation = [_part(each, apart) for each, apart in pairs if apart]

    extras = Collection("extras", [track for each in training for track in each.tracks])
    if len(extras.origins) < LEAST_ORIGINS:
        raise InputError(
            f"all objects are from one still or video ({min(extras.origins).name}); "
            "add another, so that the target can be told from strangers"
        )
    return Split(_with_extras(training, extras), _with_extras(validation, extras))


def _lot(origin: Origin) -> float:
    """0..1."""
    return zlib.crc32(origin.name.encode(errors="replace")) / 2**32


def _spared(collection: Collection, origins: set[Origin]) -> set[Origin]:
    """As many of these origins as leave enough to train on."""
    room = max(len(collection.origins) - LEAST_ORIGINS, 0)
    return set(sorted(origins, key=_lot)[:room])


def _part(collection: Collection, origins: set[Origin]) -> Collection:
    tracks = [track for track in collection.tracks if track.origin in origins]
    return Collection(collection.name, tracks)


def _with_extras(collections: list[Collection], extras: Collection) -> list[Collection]:
    return [
        each if len(each.origins) >= LEAST_ORIGINS else replace(each, extras=extras)
        for each in collections
    ]
