"""The folder that a benchmark writes to."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.box_files import write_boxes
from aerial_tracker.evaluation.datasets import OUTPUT_MARKER
from aerial_tracker.evaluation.runs import STATES, Run
from aerial_tracker.evaluation.sequences import Sequence
from aerial_tracker.evaluation.trials import Trial
from aerial_tracker.media.files import replacing

SUMMARY, TABLE, REPORT = "summary.json", "scores.csv", "report.html"
FOLDERS = ("runs", "results", "frames", "videos")
FRAME_COLUMNS = ("frame", "stamp", "x", "y", "w", "h", "confidence", "state", "ms")
SCORE_COLUMNS = (
    *("tracker", "dataset", "sequence", "runs", "frames", "auc", "precision"),
    *("normalised_precision", "f_score", "tracking_share", "losses", "ms"),
)
FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


class Output:
    """Names each file, and writes the plain ones."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{folder} is a file; name a folder")
        ours = SUMMARY, TABLE, REPORT, *FOLDERS
        taken = [name for name in ours if (self.folder / name).exists()]
        if taken and not (self.folder / OUTPUT_MARKER).exists():
            raise InputError(f"{folder} has its own {taken[0]}; name another folder")

    def claim(self) -> None:
        """Make the folder, and mark it as one whose files a benchmark may replace."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / OUTPUT_MARKER).touch()

    def run_file(self, tracker: str, sequence: Sequence, trial: Trial) -> Path:
        return self._path("runs", tracker, sequence, f"/{trial.name}.npz")

    def video_file(self, tracker: str, sequence: Sequence) -> Path:
        return self._path("videos", tracker, sequence, ".mp4")

    def write_result(self, tracker: str, sequence: Sequence, trial: Trial, run: Run) -> None:
        """Write a run as benchmarks publish them, if it is one pass over the frames as they are."""
        path = self._path("results", tracker, sequence, ".txt")
        if trial.frames.step != 1 or trial.disturbance or trial.clicks:
            path.unlink(missing_ok=True)
            return
        before = ((trial.frames.start, 0), (0, 0))
        with replacing(path) as draft:
            write_boxes(draft, np.pad(run.boxes, before, constant_values=np.nan), sequence.origin)

    def write_frames(self, tracker: str, sequence: Sequence, run: Run) -> None:
        """Write all that is known of each frame of a run."""
        with _csv(self._path("frames", tracker, sequence, ".csv"), FRAME_COLUMNS) as table:
            for row in run.rows:
                box = (_decimal(value, 2) for value in row["box"])
                state = _decimal(row["confidence"], 3), STATES[int(row["state"])]
                time = _decimal(1000 * row["seconds"], 2)
                table.writerow([int(row["frame"]), _decimal(row["stamp"], 6), *box, *state, time])

    def write_summary(self, summary: dict[str, Any]) -> None:
        """Write the summary, and its row for each tracker and sequence as a table."""
        text = json.dumps(summary, indent=1, allow_nan=False)
        with replacing(self.folder / SUMMARY) as draft:
            draft.write_text(f"{text}\n")
        with _csv(self.folder / TABLE, SCORE_COLUMNS) as table:
            for row in (*summary["sequences"], *summary["flights"]):
                table.writerow([_cell(row.get(column)) for column in SCORE_COLUMNS])

    def _path(self, kind: str, tracker: str, sequence: Sequence, ending: str) -> Path:
        return self.folder / kind / tracker / sequence.dataset / f"{sequence.name}{ending}"


@contextmanager
def _csv(path: Path, columns: Iterable[str]) -> Iterator[Any]:
    with (
        replacing(path) as draft,
        draft.open("w", newline="", encoding="utf-8", errors="replace") as file,
    ):
        table = csv.writer(file, lineterminator="\n")
        table.writerow(columns)
        yield table


def _decimal(value: float, places: int) -> str:
    return "" if np.isnan(value) else f"{value:.{places}f}"


def _cell(value: object) -> object:
    """A value that a spreadsheet will show as it is, and not run as a formula."""
    if isinstance(value, str) and value.startswith(FORMULA_MARKS):
        return f"'{value}"
    return _decimal(value, 4) if isinstance(value, float) else value
