"""The measures, as functions of boxes. The one-pass ones follow OTB and the got10k toolkit."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from aerial_tracker.evaluation.box_files import Boxes
from aerial_tracker.evaluation.sequences import Labels

Values: TypeAlias = NDArray[np.float64]

OVERLAPS = np.linspace(0, 1, 21)
PIXELS = np.arange(51.0)
SHARES = PIXELS / 100
"""Of the true box's sides, for normalised precision."""
QUOTED = 20
"""The place on both precision curves that is quoted: 20 pixels, and 0.2 of the box."""
CONFIDENCES = np.linspace(0, 1, 101)

WELL_BOXED = 0.5
"""The least IoU of a box that is on the target."""
REGAIN_FRAMES = 15
CALIBRATION_BINS = 10


class Share(NamedTuple):
    """How many of some cases went well."""

    good: int
    cases: int


def overlaps(boxes: Boxes, truth: Boxes) -> Values:
    """Each frame's IoU, which is 0 where either box is missing."""
    low = np.maximum(boxes[:, :2], truth[:, :2])
    high = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
    shared = np.maximum(high - low, 0).prod(axis=1)
    union = boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared
    overlap: Values = np.nan_to_num(shared / union)
    return overlap.clip(0, 1)


def one_pass_curves(boxes: Boxes, labels: Labels) -> tuple[Values, Values, Values]:
    """Success, precision and normalised precision, over the frames that show the target."""
    boxes, truth = boxes[labels.visible], labels.boxes[labels.visible]
    miss = boxes[:, :2] + boxes[:, 2:] / 2 - (truth[:, :2] + truth[:, 2:] / 2)
    return (
        (overlaps(boxes, truth)[:, None] > OVERLAPS).mean(axis=0),
        (np.linalg.norm(miss, axis=1)[:, None] <= PIXELS).mean(axis=0),
        (np.linalg.norm(miss / truth[:, 2:], axis=1)[:, None] <= SHARES).mean(axis=0),
    )


def long_term_curves(overlap: Values, confidence: Values, labels: Labels) -> tuple[Values, Values]:
    """Precision and recall at each of `CONFIDENCES`, as in VOT's long-term challenge.

    Precision is the mean IoU of the frames in which the tracker claims the target, and recall is
    the same sum over the frames that show it. A NaN confidence claims nothing.
    """
    claimed = confidence[labels.known, None] >= CONFIDENCES
    earned, claims = overlap[labels.known] @ claimed, claimed.sum(axis=0)
    return np.where(claims, earned / np.maximum(claims, 1), 1.0), earned / labels.visible.sum()


def best_f_score(precision: Values, recall: Values) -> dict[str, float]:
    """The long-term figures at the confidence that gives the highest F-score."""
    scores = 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
    best = scores.argmax()
    curves = {"f_score": scores, "precision": precision, "recall": recall, "at": CONFIDENCES}
    return {name: float(curve[best]) for name, curve in curves.items()}


def honesty(overlap: Values, tracking: NDArray[np.bool_], labels: Labels) -> dict[str, Share]:
    """Whether the state told the truth in one run, and whether the target was found again."""
    absent, well_boxed = labels.known & ~labels.visible, overlap >= WELL_BOXED
    known = np.flatnonzero(labels.known)
    returns = known[1:][absent[known[:-1]] & labels.visible[known[1:]]]
    regained = [(tracking & well_boxed)[back:][:REGAIN_FRAMES].any() for back in returns]
    outcomes = {
        "absent_not_tracking": ~tracking[absent],
        "regained": np.array(regained, bool),
        "well_boxed_tracking": tracking[well_boxed],
    }
    return {name: Share(int(cases.sum()), len(cases)) for name, cases in outcomes.items()}


def calibration(confidence: Values, overlap: Values) -> dict[str, Any] | None:
    """How well confidences foretell a box on the target; None if there are none.

    `error` is the expected calibration error: the gap between the mean confidence and the share
    that was right, in equal bins of confidence, averaged by their frames.
    """
    if not confidence.size:
        return None
    confidence, right = confidence.clip(0, 1), overlap >= WELL_BOXED
    places = np.minimum((CALIBRATION_BINS * confidence).astype(int), CALIBRATION_BINS - 1)
    bins = [
        {
            "confidence": float(confidence[members].mean()),
            "right": float(right[members].mean()),
            "frames": int(members.sum()),
        }
        for members in (places == place for place in np.unique(places))
    ]
    gaps = sum(each["frames"] * abs(each["confidence"] - each["right"]) for each in bins)
    return {
        "error": gaps / len(right),
        "brier": float(np.mean((confidence - right) ** 2)),
        "frames": len(right),
        "bins": bins,
    }


def interval(values: Values, lowest: float = 0.0) -> tuple[float, float] | None:
    """A 95% interval for the mean over sequences, within `lowest` to 1; None for one sequence.

    Student's, because a bootstrap is too sure of itself on the few sequences that most users have.
    """
    if len(values) < 2:
        return None
    from scipy.special import stdtrit

    reach = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    return max(float(values.mean() - reach), lowest), min(float(values.mean() + reach), 1.0)


def percentiles(seconds: Values) -> dict[str, float]:
    """The mean, median and tail of some timings, in milliseconds."""
    figures = [seconds.mean(), *np.percentile(seconds, (50, 90, 99, 100))]
    names = "mean", "p50", "p90", "p99", "max"
    return {name: float(1000 * figure) for name, figure in zip(names, figures, strict=True)}
