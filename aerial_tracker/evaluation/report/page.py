"""The report: one HTML file that needs nothing else."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from aerial_tracker.evaluation import measures
from aerial_tracker.evaluation.options import Protocol
from aerial_tracker.evaluation.report import charts, text
from aerial_tracker.evaluation.report.charts import Axis, Pen
from aerial_tracker.evaluation.runs import STATES
from aerial_tracker.evaluation.scores import Flight, Score
from aerial_tracker.evaluation.summary import Findings, grouped, ranked
from aerial_tracker.media.files import replacing

CURVES = (
    ("success", "auc", "Success", "IoU threshold", measures.OVERLAPS),
    ("precision", "precision", "Precision", "Centre error, pixels", measures.PIXELS),
    (
        *("normalised_precision", "normalised_precision", "Normalised precision"),
        *("Centre error, box sides", measures.SHARES),
    ),
)
"""Each plot's curve, the figure that ranks it, its title, and its thresholds with their name."""
TIMELINE_TRACKERS = 4
"""More lines than this over one sequence cannot be told apart."""


def write_report(path: Path, summary: dict[str, Any], findings: Findings) -> None:
    """Write the page for a summary and the findings that it was made from."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"share": text.share, "counted": text.counted}
    names = [tracker["name"] for tracker in summary["trackers"]]
    pages.globals["pens"] = {name: Pen.numbered(index) for index, name in enumerate(names)}
    trackers = ranked(summary)
    by_sequence = grouped(findings.scores, lambda score: [score.sequence.title])
    page = pages.get_template("report.html").render(
        summary=summary,
        protocol=_protocol(findings.protocol),
        problems=text.problems(summary),
        share_names=text.SHARE_NAMES,
        trackers=trackers,
        plots=_plots(trackers),
        reliability=_reliability(trackers),
        speed=_speed(trackers),
        datasets=_groups(findings.scores, trackers, "datasets"),
        attributes=_groups(findings.scores, trackers, "attributes"),
        sequences=sorted(map(_sequence, by_sequence.values()), key=lambda view: view["auc"]),
        flights=map(_flight, findings.flights, summary["flights"]),
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _protocol(protocol: Protocol) -> str:
    changes = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f" {value:g}")
        for name, rule in protocol.rules().items()
        if (value := getattr(protocol, name)) != rule.default
    ]
    return " ".join(changes) or "one pass"


def _plots(trackers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The curves of the trackers that have every sequence, since others' cannot be compared."""
    shown = [tracker for tracker in trackers if tracker["complete"]] or trackers
    plots = []
    for curve, figure, title, label, thresholds in CURVES:
        across = Axis.linear(label, thresholds[-1])
        lines = [
            {
                "name": tracker["name"],
                "figure": tracker[figure],
                "path": charts.path(across.place(thresholds), np.array(tracker["curves"][curve])),
            }
            for tracker in sorted(shown, key=lambda tracker: -tracker[figure])
        ]
        up = Axis.linear("Share of frames", 1)
        plots.append({"title": title, "across": across, "up": up, "lines": lines})
    return plots


def _reliability(trackers: list[dict[str, Any]]) -> dict[str, Any]:
    """For each tracker, how often it was right at each confidence that it gave."""
    lines = []
    for tracker in trackers:
        if calibration := tracker["calibration"]:
            points = np.array([(each["confidence"], each["right"]) for each in calibration["bins"]])
            lines.append(
                {"name": tracker["name"], "points": points, "path": charts.path(*points.T)}
            )
    across, up = Axis.linear("Confidence", 1), Axis.linear("Share well boxed", 1)
    return {"across": across, "up": up, "lines": lines}


def _speed(trackers: list[dict[str, Any]]) -> dict[str, Any] | None:
    timed = [tracker for tracker in trackers if tracker["timing"]]
    if not timed:
        return None
    rates = [tracker["timing"]["frames_per_second"] for tracker in timed]
    across = Axis.around("Frames a second", rates)
    return {"across": across, "up": Axis.linear("AUC", 1), "trackers": timed}


def _groups(scores: list[Score], trackers: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    """A row for each data set or attribute, with its size and the best AUC on all of it."""
    members = grouped(
        scores, lambda score: score.attributes if kind == "attributes" else [score.sequence.dataset]
    )
    rows = []
    for name, group in sorted(members.items()):
        size = len({score.sequence.title for score in group})
        cells = [tracker[kind].get(name) for tracker in trackers]
        best = max((cell["auc"] for cell in cells if cell and cell["sequences"] == size), default=0)
        rows.append({"name": name, "size": size, "cells": cells, "best": best})
    return rows


def _sequence(scores: list[Score]) -> dict[str, Any]:
    """One sequence: the first run of the first few trackers on it."""
    labels, rows = scores[0].labels[0], scores[0].runs[0].rows
    lines = [
        {
            "name": score.tracker,
            "auc": score.auc,
            "path": charts.timeline(np.where(labels.visible, score.overlaps[0], np.nan)),
            "pictures": score.runs[0].pictures,
        }
        for score in scores[:TIMELINE_TRACKERS]
    ]
    return {
        "title": scores[0].sequence.title,
        "attributes": scores[0].attributes,
        "auc": scores[0].auc,
        "ends": [f"frame {number:.0f}" for number in rows["frame"][[0, -1]]],
        "absent": charts.bands(labels.known & ~labels.visible),
        "lines": lines,
        "others": scores[TIMELINE_TRACKERS:],
    }


def _flight(flight: Flight, row: dict[str, Any]) -> dict[str, Any]:
    states = flight.rows["state"]
    milliseconds = 1000 * flight.rows["seconds"]
    slowest = row["timing"]["frame_ms"]["max"] if row["timing"] else 1.0
    return row | {
        "title": flight.sequence.title,
        "ends": ["0 s", f"{row['seconds']:.1f} s"],
        "bands": {name: charts.bands(states == code) for code, name in enumerate(STATES)},
        "confidence": charts.timeline(flight.rows["confidence"]),
        "slowest": slowest,
        "milliseconds": charts.timeline(milliseconds / slowest, np.fmax),
        "pictures": flight.runs[0].pictures,
    }
