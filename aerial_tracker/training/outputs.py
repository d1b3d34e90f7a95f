"""The folder that a run writes to, and resumes from."""

import fcntl
import io
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from aerial_tracker.errors import InputError
from aerial_tracker.media.files import replacing

WEIGHTS, CHECKPOINT, LOG = "weights.safetensors", "checkpoint.pt", "training.log"
FORMAT = 1
"""Of the checkpoint. It also rises with a change of recipe that must not be mixed with the old."""
LOG_TITLE = b"aerial-tracker train\n"
AFRESH = "name another output"


class Output:
    """Replaces only files that a run of the same recipe wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser()
        self.weights, self._checkpoint, self._log = (
            self.folder / name for name in (WEIGHTS, CHECKPOINT, LOG)
        )
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{folder} is a file; name a folder")

    def saved(
        self, settings: Mapping[str, Any], digests: Mapping[str, str]
    ) -> dict[str, Any] | None:
        """The learner's state, if a run was begun here with these settings and inputs."""
        if self._log.exists() and not LOG_TITLE.startswith(
            self._log.read_bytes()[: len(LOG_TITLE)]
        ):
            raise InputError(f"{self.folder} has its own {LOG}; {AFRESH}")
        if not self._checkpoint.exists():
            if self.weights.exists():
                raise InputError(f"{self.folder} has {WEIGHTS}, but no run to resume; {AFRESH}")
            return None
        checkpoint = self._read_checkpoint()
        for name, value in settings.items():
            if (earlier := checkpoint["settings"].get(name)) != value:
                raise InputError(
                    f"the run in {self.folder} has {name} {earlier}, not {value}; "
                    f"repeat its command, or {AFRESH}"
                )
        for name, value in digests.items():
            if checkpoint["digests"].get(name) != value:
                raise InputError(f"the run in {self.folder} had other {name}; {AFRESH}")
        state: dict[str, Any] = checkpoint["state"]
        return state

    def save(
        self, settings: Mapping[str, Any], digests: Mapping[str, str], state: dict[str, Any]
    ) -> None:
        """Write the checkpoint."""
        contents = io.BytesIO()  # torch's own writer does not say that a disk is full.
        torch.save(
            {"format": FORMAT, "settings": settings, "digests": digests, "state": state}, contents
        )
        with replacing(self._checkpoint) as draft:
            draft.write_bytes(contents.getbuffer())

    def save_weights(self, contents: bytes) -> None:
        """Write the weights. Only a checkpoint marks them as a run's own, so it comes first."""
        with replacing(self.weights) as draft:
            draft.write_bytes(contents)

    @contextmanager
    def claimed(self, logger: logging.Logger) -> Iterator[None]:
        """Keep other runs out of the folder, and copy the logger's messages to the log."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._log.open("a", encoding="utf-8", errors="replace") as log:
            try:
                fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise InputError(f"another run is using {self.folder}") from error
            if not log.tell():
                log.write(LOG_TITLE.decode())
            handler = logging.StreamHandler(log)
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
            logger.addHandler(handler)
            try:
                yield
            finally:
                logger.removeHandler(handler)

    def _read_checkpoint(self) -> dict[str, Any]:
        foreign = f"{self._checkpoint} is damaged, or is not a checkpoint of this program; {AFRESH}"
        contents = io.BytesIO(self._checkpoint.read_bytes())
        try:
            checkpoint = torch.load(contents, map_location="cpu", weights_only=True)
        except Exception as error:  # Each kind of damage fails with its own type.
            raise InputError(foreign) from error
        if not (isinstance(checkpoint, dict) and "format" in checkpoint):
            raise InputError(foreign)
        if checkpoint["format"] != FORMAT:
            raise InputError(
                f"{self._checkpoint} has format {checkpoint['format']}, and this version reads "
                f"{FORMAT}; finish the run with the version that began it, or {AFRESH}"
            )
        return checkpoint
