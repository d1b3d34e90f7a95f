"""All of a benchmark's figures, in the shape of `summary.json`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from aerial_tracker.evaluation import measures
from aerial_tracker.evaluation.contenders import Contender
from aerial_tracker.evaluation.measures import Values
from aerial_tracker.evaluation.options import Protocol
from aerial_tracker.evaluation.scores import Flight, Played, Score, accuracy, timing

VERSION = 1


@dataclass(frozen=True)
class Failure:
    """A sequence that could not be read, or that one tracker could not finish."""

    sequence: str
    tracker: str | None
    cause: str


@dataclass
class Findings:
    """What a benchmark has gathered."""

    protocol: Protocol
    contenders: list[Contender]
    scores: list[Score] = field(default_factory=list)
    flights: list[Flight] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def summarise(findings: Findings) -> dict[str, Any]:
    """The summary. Its top-level figures are the first tracker's."""
    by_tracker = grouped(findings.scores, lambda score: [score.tracker])
    everything = {score.sequence.title for score in findings.scores}
    first = by_tracker.get(findings.contenders[0].name, [])
    trackers = []
    for contender in findings.contenders:
        scores = by_tracker.get(contender.name, [])
        played: list[Played] = [*scores]
        played += [flight for flight in findings.flights if flight.tracker == contender.name]
        entry = {"name": contender.name, **contender.describe(), "sequences": len(scores)}
        entry |= {"complete": len(scores) == len(everything), "timing": timing(played)}
        trackers.append(entry | (_figures(scores, first) if scores else {}))
    return {
        "version": VERSION,
        "tracker": trackers[0]["name"],
        "auc": trackers[0].get("auc"),
        "precision": trackers[0].get("precision"),
        "protocol": asdict(findings.protocol),
        "failures": [asdict(failure) for failure in findings.failures],
        "warnings": list(dict.fromkeys(findings.warnings)),
        "trackers": trackers,
        "sequences": [score.row() for score in findings.scores],
        "flights": [flight.row() for flight in findings.flights],
    }


def ranked(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """The scored trackers, best first. Those that lack some sequences come after the rest."""
    scored = [tracker for tracker in summary["trackers"] if tracker["sequences"]]
    return sorted(scored, key=lambda tracker: (not tracker["complete"], -tracker["auc"]))


def grouped(scores: list[Score], keys: Callable[[Score], Iterable[str]]) -> dict[str, list[Score]]:
    """The scores under each of their keys."""
    groups = defaultdict(list)
    for score in scores:
        for key in keys(score):
            groups[key].append(score)
    return dict(groups)


def _figures(scores: list[Score], first: list[Score]) -> dict[str, Any]:
    curves = _mean_curves(scores)
    precisions = [score.curves["precision"][measures.QUOTED] for score in scores]
    return accuracy(curves) | {
        "auc_interval": measures.interval(np.array([score.auc for score in scores])),
        "precision_interval": measures.interval(np.array(precisions)),
        "against_first": None if scores is first else _difference(scores, first),
        "shares": _shares(scores),
        "calibration": measures.calibration(*np.hstack([score.forecasts() for score in scores])),
        "datasets": _by_group(grouped(scores, lambda score: [score.sequence.dataset])),
        "attributes": _by_group(grouped(scores, lambda score: score.attributes)),
        "curves": {name: curve.round(5).tolist() for name, curve in curves.items()},
    }


def _mean_curves(scores: list[Score]) -> dict[str, Values]:
    names = scores[0].curves
    return {name: np.mean([score.curves[name] for score in scores], axis=0) for name in names}


def _by_group(groups: dict[str, list[Score]]) -> dict[str, Any]:
    return {
        name: {"sequences": len(scores), **accuracy(_mean_curves(scores))}
        for name, scores in sorted(groups.items())
    }


def _difference(scores: list[Score], first: list[Score]) -> dict[str, Any] | None:
    """AUC less the first tracker's, paired by sequence, which takes out how hard each one is."""
    base = {score.sequence.title: score.auc for score in first}
    shared = [score for score in scores if score.sequence.title in base]
    if not shared:
        return None
    gains = np.array([score.auc - base[score.sequence.title] for score in shared])
    return {"auc": float(gains.mean()), "interval": measures.interval(gains, lowest=-1)}


def _shares(scores: list[Score]) -> dict[str, Any]:
    runs = [shares for score in scores for shares in score.shares()]
    totals = {name: np.sum([run[name] for run in runs], axis=0).tolist() for name in runs[0]}
    return {
        name: {"share": good / cases if cases else None, "good": good, "cases": cases}
        for name, (good, cases) in totals.items()
    }
