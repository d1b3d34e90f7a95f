"""One tracker's figures on one sequence."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from aerial_tracker.evaluation import measures
from aerial_tracker.evaluation.measures import Share, Values
from aerial_tracker.evaluation.runs import IDLE, LOST, STATES, TRACKING, Run
from aerial_tracker.evaluation.sequences import Labels, Sequence
from aerial_tracker.values import State


@dataclass(frozen=True)
class Played:
    """A tracker's runs on a sequence. The first is the one that is drawn."""

    tracker: str
    sequence: Sequence
    runs: list[Run]

    @cached_property
    def rows(self) -> Any:
        """The frames of all runs, end to end."""
        return np.concatenate([run.rows for run in self.runs])

    def row(self) -> dict[str, Any]:
        """The line in the summary and the CSV."""
        states, seconds = self.rows["state"], _finite(self.rows["seconds"])
        return {
            "tracker": self.tracker,
            "dataset": self.sequence.dataset,
            "sequence": self.sequence.name,
            "runs": len(self.runs),
            "frames": len(self.rows),
            "tracking_share": float((states == TRACKING).sum() / max((states != IDLE).sum(), 1)),
            "ms": float(1000 * seconds.mean()) if seconds.size else None,
        }


@dataclass(frozen=True)
class Score(Played):
    """Runs against ground truth. Their frames are pooled, so that a short run counts for less."""

    labels: list[Labels]
    """For each run."""
    attributes: tuple[str, ...]
    clicks_only: bool = False
    """Whether each frame's box came from a click of its own."""

    @cached_property
    def curves(self) -> dict[str, Values]:
        labels = Labels(*map(np.concatenate, zip(*self.labels, strict=True)))
        success, precision, normalised = measures.one_pass_curves(self.rows["box"], labels)
        claims = np.where(np.isfinite(self.rows["box"][:, 0]), self.rows["confidence"], np.nan)
        long_term = measures.long_term_curves(np.concatenate(self.overlaps), claims, labels)
        return {
            "success": success,
            "precision": precision,
            "normalised_precision": normalised,
            "long_term_precision": long_term[0],
            "long_term_recall": long_term[1],
        }

    @cached_property
    def overlaps(self) -> list[Values]:
        """The IoU in each frame of each run."""
        pairs = zip(self.runs, self.labels, strict=True)
        return [measures.overlaps(run.boxes, labels.boxes) for run, labels in pairs]

    @property
    def auc(self) -> float:
        return float(self.curves["success"].mean())

    def shares(self) -> list[dict[str, Share]]:
        """For each run, how honest its states were, and whether first boxes were on the target."""
        shares, firsts = [], slice(None if self.clicks_only else 1)
        for run, labels, overlap in zip(self.runs, self.labels, self.overlaps, strict=True):
            good = overlap[firsts] >= measures.WELL_BOXED
            first_box = Share(int(good.sum()), int(labels.visible[firsts].sum()))
            honesty = measures.honesty(overlap, run.rows["state"] == TRACKING, labels)
            shares.append(honesty | {"first_box": first_box})
        return shares

    def forecasts(self) -> Values:
        """(2, frames): confidence and IoU, where the tracker judged a labelled frame for itself."""
        confidence, known = self.rows["confidence"], [labels.known for labels in self.labels]
        judged = np.isfinite(self.rows["latency"]) & np.isfinite(confidence) & np.concatenate(known)
        return np.array([confidence[judged], np.concatenate(self.overlaps)[judged]])

    def row(self) -> dict[str, Any]:
        figures = accuracy(self.curves)
        long_term = figures.pop("long_term")
        by_run = [
            float(measures.one_pass_curves(run.boxes, labels)[0].mean())
            for run, labels in zip(self.runs, self.labels, strict=True)
        ]
        return super().row() | figures | {"f_score": long_term["f_score"], "auc_by_run": by_run}


@dataclass(frozen=True)
class Flight(Played):
    """A run with no ground truth, of which only the tracker's own word can be reported."""

    video: str
    """Its path within the output folder."""

    def losses(self) -> list[dict[str, Any]]:
        """Each stretch in which the target was not seen."""
        states, times = self.rows["state"], self.rows["time"]
        unseen = np.pad((states != TRACKING) & (states != IDLE), 1)
        return [
            {
                "frame": int(self.rows["frame"][start]),
                "time": float(times[start]),
                "seconds": float(times[min(end, len(times) - 1)] - times[start]),
                "worst": (State.LOST if LOST in states[start:end] else State.COASTING).value,
                "regained": bool(end < len(times)),
            }
            for start, end in np.flatnonzero(np.diff(unseen)).reshape(-1, 2)
        ]

    def row(self) -> dict[str, Any]:
        losses = self.losses()
        counts = np.bincount(self.rows["state"].astype(int), minlength=len(STATES))
        return super().row() | {
            "seconds": float(self.rows["time"][-1]),
            "states": dict(zip(STATES, counts.tolist(), strict=True)),
            "losses": len(losses),
            "unseen": losses,
            "timing": timing([self]),
            "video": self.video,
        }


def accuracy(curves: dict[str, Values]) -> dict[str, Any]:
    """The figures that are quoted from curves: one sequence's, or the means over many."""
    long_term = curves["long_term_precision"], curves["long_term_recall"]
    return {
        "auc": float(curves["success"].mean()),
        "precision": float(curves["precision"][measures.QUOTED]),
        "normalised_precision": float(curves["normalised_precision"][measures.QUOTED]),
        "long_term": measures.best_f_score(*long_term),
    }


def timing(played: list[Played]) -> dict[str, Any] | None:
    """The time that updates took, or None for a tracker that was not timed here."""
    runs = [run for each in played for run in each.runs]
    seconds, latency, dropped = (
        _finite(np.concatenate([[], *(run.rows[column] for run in runs)]))
        for column in ("seconds", "latency", "dropped")
    )
    if not seconds.size:
        return None
    stages = {
        name: np.concatenate([run.stages[name] for run in runs if name in run.stages])
        for name in dict.fromkeys(name for run in runs for name in run.stages)
    }
    return {
        "device": ", ".join(sorted({run.device for run in runs})),
        "frames_per_second": float(1 / seconds.mean()),
        "dropped_share": float(dropped.mean()),
        "frame_ms": measures.percentiles(seconds),
        "latency_ms": measures.percentiles(latency),
        "stage_ms": {name: measures.percentiles(spent) for name, spent in stages.items()},
    }


def _finite(values: Values) -> Values:
    return values[np.isfinite(values)]
