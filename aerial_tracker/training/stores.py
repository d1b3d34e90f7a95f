"""The files of a data set, in a folder or a zip alike. Names have forward slashes."""

import os
import posixpath
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import TypeAlias

from aerial_tracker.errors import InputError

DEEPEST_LABELS = 3
"""Levels from a folder to a file that is looked for in it, as in coco/annotations/a.json."""


class Folder:
    """Files on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def names(self) -> list[str]:
        """What is near the top."""
        patterns = ("/".join("*" * depth) for depth in range(1, DEEPEST_LABELS + 1))
        found = (path for pattern in patterns for path in self.path.glob(pattern))
        return [path.relative_to(self.path).as_posix() for path in found]

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()


class Zip:
    """Files in an archive, which is never unpacked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open = cache(lambda _process: zipfile.ZipFile(path))
        try:
            names = self._archive.namelist()
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is not a zip, or is cut short") from error
        # Some archivers write backslashes, or start each name with "./".
        self._members = {posixpath.normpath(name.replace("\\", "/")): name for name in names}

    def names(self) -> list[str]:
        return list(self._members)

    def has(self, name: str) -> bool:
        return name in self._members

    def read(self, name: str) -> bytes:
        try:
            return self._archive.read(self._members[name])
        # RuntimeError is for passwords and unknown compression.
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"it cannot be unpacked: {error}") from error

    @property
    def _archive(self) -> zipfile.ZipFile:
        """One for each process, since forked ones would share a position in the file."""
        return self._open(os.getpid())


Store: TypeAlias = Folder | Zip
