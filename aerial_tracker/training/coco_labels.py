"""What a COCO-format annotations file says, checked."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.training.collection import Points
from aerial_tracker.values import Box

NO_TRACK = (None, "-1")
LEAST_CORNERS = 3


class Label(NamedTuple):
    """One object in one image."""

    box: Box
    kind: str
    track: str | None
    outline: list[Points]


@dataclass
class Entry:
    """One image."""

    name: str
    sides: tuple[float, float] | None
    """The width and height that its boxes were drawn on, where that is stated."""
    video: str | None
    frame: float
    labels: list[Label] = field(default_factory=list)


def read_entries(data: bytes) -> list[Entry] | None:
    """The images that have objects, in order of time, or None for JSON of another kind."""
    try:
        document = json.loads(data)
    except ValueError as error:
        raise InputError(f"it is not valid JSON: {error}") from error
    parts = ("images", "annotations")
    if not (isinstance(document, dict) and all(isinstance(document.get(p), list) for p in parts)):
        return None
    entries: dict[str, Entry] = {}
    for index, image in enumerate(document["images"]):
        with _naming(f"images[{index}]"):
            if (key := _required(image, "id")) in entries:
                raise ValueError(f"another image has the id {key}")
            entries[key] = _entry(image)
    for index, annotation in enumerate(document["annotations"]):
        with _naming(f"annotations[{index}]"):
            if (key := _required(annotation, "image_id")) not in entries:
                raise ValueError(f"no image has the id {key}")
            if not _is_crowd(annotation) and min((label := _label(annotation)).box[2:]) > 0:
                entries[key].labels.append(label)
    return sorted((entry for entry in entries.values() if entry.labels), key=lambda e: e.frame)


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{place}: {error}") from error


def _entry(image: dict[str, Any]) -> Entry:
    width, height, frame = (
        _number(image.get(key) or 0, key) for key in ("width", "height", "frame_id")
    )
    name = _required(image, "file_name").replace("\\", "/")
    return Entry(
        name, (width, height) if width and height else None, _text(image, "video_id"), frame
    )


def _label(annotation: dict[str, Any]) -> Label:
    bbox = annotation.get("bbox")
    if not (isinstance(bbox, list) and len(bbox) == 4):
        raise ValueError(f"bbox must be [x, y, width, height], not {bbox!r}")
    box = Box(*(_number(value, "bbox") for value in bbox))
    # CVAT keeps the track among the attributes.
    attributes = annotation.get("attributes")
    track = _text(annotation, "track_id")
    if track is None and isinstance(attributes, dict):
        track = _text(attributes, "track_id")
    kind = _text(annotation, "category_id") or ""
    outline = _outline(annotation.get("segmentation"))
    return Label(box, kind, None if track in NO_TRACK else track, outline)


def _outline(segmentation: object) -> list[Points]:
    """The polygons. A run-length mask has none."""
    if not (segmentation and isinstance(segmentation, list)):
        return []
    polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
    outline = [np.array(polygon, float) for polygon in polygons]
    if any(points.size % 2 or not np.isfinite(points).all() for points in outline):
        raise ValueError("a polygon must be pairs of finite numbers")
    return [points.reshape(-1, 2) for points in outline if points.size >= 2 * LEAST_CORNERS]


def _is_crowd(annotation: dict[str, Any]) -> bool:
    return (_text(annotation, "iscrowd") or "0").lower() not in ("0", "false")


def _number(value: Any, key: str) -> float:
    try:
        number = float(value)
    except (ValueError, TypeError):
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{key} has {value!r}, which is not a finite number")
    return number


def _text(item: dict[str, Any], key: str) -> str | None:
    """A name or an id, the same whether it was written as 7, 7.0 or "7"."""
    value = item.get(key)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value).strip() or None


def _required(item: dict[str, Any], key: str) -> str:
    if not isinstance(item, dict) or (text := _text(item, key)) is None:
        raise ValueError(f"it has no {key}")
    return text
