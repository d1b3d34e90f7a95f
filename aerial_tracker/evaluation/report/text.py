"""A summary in a few lines, for a terminal or a log."""

from typing import Any

from aerial_tracker.evaluation.measures import REGAIN_FRAMES, WELL_BOXED
from aerial_tracker.evaluation.summary import ranked

SHARE_NAMES = {
    "absent_not_tracking": "absent frames not reported TRACKING",
    "regained": f"returns regained within {REGAIN_FRAMES} frames",
    "well_boxed_tracking": "well-boxed frames reported TRACKING",
    "first_box": f"first boxes with IoU {WELL_BOXED} or more",
}


def headlines(summary: dict[str, Any]) -> list[str]:
    """A line for each tracker, best first, and for each flight."""
    trackers, protocol = ranked(summary), summary["protocol"]
    width = max((len(tracker["name"]) for tracker in trackers), default=0)
    shares = ["first_box"] if protocol["click"] or protocol.get("clicks") else []
    if protocol["pan_away"] or protocol["occlude"]:
        shares += [name for name in SHARE_NAMES if name != "first_box"]
    lines = []
    for tracker in trackers:
        lines.append(f"{tracker['name']:{width}}  {_figures(tracker)}")
        lines += [f"  {SHARE_NAMES[name]}: {share(tracker['shares'][name])}" for name in shares]
    return lines + [
        f"{flight['dataset']}/{flight['sequence']} ({flight['tracker']}): tracking in "
        f"{flight['tracking_share']:.0%} of frames, {counted(flight['losses'], 'loss', 'losses')}"
        for flight in summary["flights"]
    ]


def problems(summary: dict[str, Any]) -> list[str]:
    """Why the benchmark is not to be called a success, if it is not."""
    lines = []
    for failure in summary["failures"]:
        tracker = f" ({failure['tracker']})" if failure["tracker"] else ""
        lines.append(f"{failure['sequence']}{tracker}: {failure['cause']}")
    if not (lines or summary["sequences"] or summary["flights"]):
        return ["nothing could be scored"]
    return lines


def share(figure: dict[str, Any]) -> str:
    """A share with the counts behind it."""
    if not figure["cases"]:
        return "no cases"
    return f"{figure['share']:.1%} ({figure['good']} of {figure['cases']})"


def counted(count: int, one: str, many: str | None = None) -> str:
    """A number with its noun."""
    return f"{count} {one if count == 1 else many or f'{one}s'}"


def _figures(tracker: dict[str, Any]) -> str:
    spread = " ({:.3f} to {:.3f})".format(*ends) if (ends := tracker["auc_interval"]) else ""
    parts = [f"AUC {tracker['auc']:.3f}{spread}", f"precision {tracker['precision']:.3f}"]
    if calibration := tracker.get("calibration"):
        parts.append(f"calibration error {calibration['error']:.3f}")
    if timing := tracker["timing"]:
        parts.append(f"{timing['frame_ms']['mean']:.1f} ms a frame")
    sequences = counted(tracker["sequences"], "sequence")
    return "  ".join([*parts, sequences if tracker["complete"] else f"a subset: {sequences}"])
