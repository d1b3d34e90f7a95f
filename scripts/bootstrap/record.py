"""The note that set-up leaves in .venv, from which the next run knows what is left to do."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from bootstrap.environment import DEFAULT_ROS

FILE_NAME = "setup.json"


@dataclass
class Record:
    """How an environment was made. Each digest is empty until its step has succeeded."""

    python: str = ""
    foundation: str = ""  # Digest of what cannot change without starting again.
    packages: str = ""
    messages: str = ""
    ros: str = DEFAULT_ROS
    dev: bool = False
    busy: bool = False  # Found set, it means that a run was cut off, perhaps in mid-package.

    @classmethod
    def load(cls, venv: Path) -> "Record":
        file = venv / FILE_NAME
        return cls(**json.loads(file.read_text())) if file.exists() else cls()

    def save(self, venv: Path) -> None:
        draft = venv / f"{FILE_NAME}.new"
        draft.write_text(json.dumps(asdict(self), indent=2))
        draft.replace(venv / FILE_NAME)


def digest(*facts: object, files: Iterable[Path] = ()) -> str:
    """Fingerprint some values and the contents of some files."""
    contents = [file.read_bytes() for file in sorted(files) if file.is_file()]
    return hashlib.sha256(repr((facts, contents)).encode()).hexdigest()
