"""A measurement of speed as lines for a terminal."""

from typing import Any

from aerial_tracker.evaluation.report.text import counted
from aerial_tracker.evaluation.speed.cases import PAIRS

CASE_NAMES = {
    "lost": "LOST against tracked",
    "4K": "4K against 720p",
    "600 px": "600 px against 40 px",
}
SPREAD = ("mean", "p50", "p90", "p99", "max")
UNREACHED = "not reached"


def speed_lines(summary: dict[str, Any]) -> list[str]:
    """The whole summary: what it ran on, the trackers side by side, and then ours in detail."""
    trackers = summary["trackers"]
    rows = [["ms a frame", *SPREAD, "a second", "of frames"]]
    rows += [row for tracker in trackers for row in _timing_rows(tracker)]
    lines = [*_setting(summary), "", *_table(rows)]
    if ours := [tracker for tracker in trackers if "rate_against" in tracker]:
        columns = [_details(tracker) for tracker in ours]
        rows = [["", *(f"{tracker['name']} ({tracker['device']})" for tracker in ours)]]
        rows += [[label, *(column[label] for column in columns)] for label in columns[0]]
        loading = f"Loading the libraries took {summary['import_seconds']:.2f} s before that."
        lines += ["", *_table(rows), loading, _gpu(summary["gpu"])]
    return lines


def _setting(summary: dict[str, Any]) -> list[str]:
    machine, footage = summary["machine"], summary["footage"]
    hardware = ", ".join(filter(None, (machine["board"], machine["processor"])))
    features = " ".join(machine["features"]) or "no known vector extensions"
    sizes = ", ".join(dict.fromkeys(f"{clip['width']} x {clip['height']}" for clip in footage))
    shown = counted(len(footage), "sequence") if footage[1:] else footage[0]["name"]
    cores, load = counted(machine["cores"], "core"), machine["load_before"]
    return [
        f"{cores} of {hardware} ({features}), with a load of {load:.1f} beforehand",
        ", ".join(f"{name} {version}" for name, version in machine["libraries"].items()),
        f"{counted(summary['trackers'][0]['timing']['frames'], 'frame')} of {shown}, {sizes}",
    ]


def _timing_rows(tracker: dict[str, Any]) -> list[list[str]]:
    timing = tracker["timing"]
    rate, tracking = f"{timing['frames_per_second']:.0f}", f"{timing['tracking_share']:.0%} seen"
    rows = [[tracker["name"], *_spread(timing["frame_ms"]), rate, tracking]]
    if timing["stage_ms"]:
        rows.append(["  until the box is out", *_spread(timing["latency_ms"]), "", ""])
    return rows + [
        [f"  {stage}", *_spread(spent), "", f"{timing['stage_share'][stage]:.0%} ran"]
        for stage, spent in timing["stage_ms"].items()
    ]


def _details(tracker: dict[str, Any]) -> dict[str, str]:
    ratios = tracker["rate_against"]
    cells = {f"rate against {peer}": f"{ratio:.2f}x" for peer, ratio in ratios.items()}
    if "cases" in tracker:
        cells |= {f"{CASE_NAMES[case]}, ms": _pair(tracker, case, base) for case, base in PAIRS}
        click = tracker["click_ms"]
        cells["click to first box, ms"] = f"{click['p50']:.1f}" if click else "refused"
    return cells | {"construction, s": f"{tracker['construction_seconds']:.2f}"}


def _pair(tracker: dict[str, Any], case: str, base: str) -> str:
    if (ratio := tracker["case_ratios"][case]) is None:
        return UNREACHED
    means = (tracker["cases"][name]["frame_ms"]["mean"] for name in (case, base))
    return "{:.2f} / {:.2f} = {:.2f}x".format(*means, ratio)


def _gpu(gpu: dict[str, Any] | None) -> str:
    if gpu is None:
        return "GPU memory was not measured: no tracker ran on a GPU."
    return (
        f"{gpu['name']}: at most {gpu['peak_mb']:.0f} MB in use, of which {gpu['before_mb']:.0f} "
        "were the CUDA context's and other programs'."
    )


def _spread(milliseconds: dict[str, float]) -> list[str]:
    return [f"{milliseconds[name]:.2f}" for name in SPREAD]


def _table(rows: list[list[str]]) -> list[str]:
    """Labels to the left, and figures to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for label, *cells in rows
    ]
