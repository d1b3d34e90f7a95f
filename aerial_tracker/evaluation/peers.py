"""Other people's trackers, behind the two calls that ours has."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.media.drawing import displayable
from aerial_tracker.values import Box, Image, Point, Result, State

OPENCV = {
    "csrt": ("CSRT", "TrackerCSRT", ()),
    "kcf": ("KCF", "TrackerKCF", ()),
    "nanotrack": ("NanoTrack", "TrackerNano", ("backbone", "neckhead")),
    "vittrack": ("VitTrack", "TrackerVit", ("net",)),
}
"""By the word that asks for it: a tracker's name, its class, and the ONNX files that it takes."""


class OpenCVTracker:
    """One of OpenCV's trackers. When it reports a failure, its last box stands."""

    def __init__(self, kind: str, files: tuple[Path, ...]) -> None:
        name, self._class, parameters = OPENCV[kind]
        if len(files) != len(parameters):
            form = ",".join(f"{parameter.upper()}.onnx" for parameter in parameters)
            raise InputError(f"write {name} as {kind}{':' if form else ''}{form}")
        if not _is_installed(self._class):
            raise InputError(f"this OpenCV has no {name}: it is in opencv-contrib-python-headless")
        self._files = dict(zip(parameters, files, strict=True))
        try:
            self._tracker = self._create()
        except cv2.error as error:
            named = " and ".join(map(str, files))
            raise InputError(f"OpenCV cannot load {named} as {name}") from error
        self._box = Box(0, 0, 0, 0)

    def init(self, frame: Image, box: Box, stamp: float) -> Result:
        self._tracker.init(_colour(frame), [round(value) for value in box])
        self._box = box
        return Result(box, 1.0, State.TRACKING)

    def update(self, frame: Image, stamp: float) -> Result:
        found, box = self._tracker.update(_colour(frame))
        if found:
            self._box = Box(*box)
        confidence = self._tracker.getTrackingScore() if self._files else float(found)
        return Result(self._box, confidence, State.TRACKING if found else State.LOST)

    def _create(self) -> Any:
        parameters = getattr(cv2, f"{self._class}_Params")()
        for name, file in self._files.items():
            setattr(parameters, name, str(file))
        return getattr(cv2, f"{self._class}_create")(parameters)


class UserTracker:
    """A user's object with `init(frame, box)` and `update(frame)`.

    `update` returns a `Result`, a box, None for no box, or `(found, box)` as OpenCV's do.
    """

    def __init__(self, address: str) -> None:
        self._tracker = import_tracker(address)()

    def init(self, frame: Image, box: Box, stamp: float) -> Result:
        self._tracker.init(frame, box)
        return Result(box, 1.0, State.TRACKING)

    def init_from_point(self, frame: Image, point: Point, stamp: float) -> Result:
        return _result(self._tracker.init_from_point(frame, point))

    def update(self, frame: Image, stamp: float) -> Result:
        return _result(self._tracker.update(frame))


def installed_peers() -> list[str]:
    """The words for those of OpenCV's trackers that are here, and need no files."""
    return [kind for kind, (_, name, files) in OPENCV.items() if _is_installed(name) and not files]


def import_tracker(address: str) -> Callable[[], Any]:
    """What `package.module:Class` or `folder/file.py:Class` names."""
    module, _, name = address.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    # An installed command, unlike `python`, does not look in the user's folder.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        factory: Callable[[], Any] = getattr(importlib.import_module(module), name)
    except Exception as error:
        raise InputError(f"cannot import the tracker {address}: {error}") from error
    return factory


def _is_installed(class_name: str) -> bool:
    return hasattr(cv2, f"{class_name}_create")


def _colour(frame: Image) -> Image:
    return frame if frame.ndim == 3 and frame.dtype == np.uint8 else displayable(frame)


def _result(answer: Any) -> Result:
    if isinstance(answer, Result):
        return answer
    try:
        if answer is not None and len(answer) == 2:
            answer = answer[1] if answer[0] else None
        box = Box(*map(float, [np.nan] * 4 if answer is None else answer))
    except (TypeError, ValueError) as error:
        raise InputError(f"the tracker returned {answer!r:.60}, not x, y, w, h") from error
    seen = box.w > 0 and box.h > 0
    return Result(box, float(seen), State.TRACKING if seen else State.LOST)
