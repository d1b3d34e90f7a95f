"""What a tracker did in one trial, and how that is stored so that a benchmark can resume."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from aerial_tracker.evaluation.box_files import Boxes
from aerial_tracker.media.files import replacing
from aerial_tracker.values import State

VERSION = 1

STATES = ("idle", *(state.value for state in State))
"""A frame's state is stored as its place in this."""
IDLE, TRACKING, COASTING, LOST = range(len(STATES))

ROW = np.dtype(
    [
        ("frame", float),
        ("stamp", float),
        ("time", float),  # Seconds since the first frame shown.
        ("box", float, 4),
        ("confidence", float),
        ("state", float),
        ("latency", float),  # Seconds to the box; NaN for a frame that was not an update.
        ("seconds", float),  # The same with the learning that follows.
        ("dropped", float),
    ]
)


@dataclass(frozen=True)
class Picture:
    """A view of the moment that a tracker failed."""

    frame: int
    time: float
    jpeg: str
    """In base 64."""


@dataclass
class Run:
    """One tracker's answers in one trial."""

    rows: NDArray[Any]
    """A `ROW` for each frame shown."""
    stages: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    """Each stage's seconds, in the frames in which it ran."""
    device: str = ""
    pictures: list[Picture] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def boxes(self) -> Boxes:
        return self.rows["box"]

    def save(self, path: Path, key: str) -> None:
        """Store the run, whole or not at all. `key` names all that it depends on."""
        about = {
            "version": VERSION,
            "key": key,
            "device": self.device,
            "stages": list(self.stages),
            "pictures": [asdict(picture) for picture in self.pictures],
            "warnings": self.warnings,
        }
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, *self.stages.values(), rows=self.rows, about=json.dumps(about).encode())

    @classmethod
    def load(cls, path: Path, key: str) -> Run | None:
        """The stored run, if there is a sound one that was made under this key."""
        try:
            with path.open("rb") as file, np.load(file) as stored:
                about = json.loads(stored["about"].item())
                if (about["version"], about["key"]) != (VERSION, key):
                    return None
                stages = {name: stored[f"arr_{at}"] for at, name in enumerate(about["stages"])}
                pictures = [Picture(**picture) for picture in about["pictures"]]
                return cls(stored["rows"], stages, about["device"], pictures, about["warnings"])
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None
