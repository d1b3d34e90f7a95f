"""`aerial-tracker benchmark`: recordings and trackers in; scores and a report out."""

from pathlib import Path
from typing import Annotated, Any

import typer

from aerial_tracker.cli import options
from aerial_tracker.cli.console import console, progress_bar
from aerial_tracker.evaluation.options import Options, Protocol

RULES = Protocol.rules() | Options.rules()
TRACKER_HELP = (
    "A tracker to run; repeat it to compare several. A preset, a settings file, csrt, kcf, "
    "nanotrack:BACKBONE,HEAD or vittrack:NET (ONNX files), module:Class or a folder of results. "
    "NAME= in front renames it."
)


def _option(name: str, panel: str) -> Any:
    flag = f"--{name.replace('_', '-')}"
    default = RULES[name].default
    return typer.Option(
        default, flag, help=RULES[name].meaning, rich_help_panel=panel, show_default=bool(default)
    )


def benchmark(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Bags, videos, data sets, or folders of them."),
    ],
    output: Annotated[Path, typer.Option(help="The folder to write to, or to resume in.")],
    trackers: Annotated[
        list[str] | None,
        typer.Option(
            *("--tracker", "--preset", "--settings"),
            metavar="SPEC",
            help=TRACKER_HELP,
            rich_help_panel="Trackers",
        ),
    ] = None,
    box: options.BoxOption = None,
    point: options.PointOption = None,
    results: str = _option("results", "Trackers"),
    results_only: bool = _option("results_only", "Trackers"),
    ablations: bool = _option("ablations", "Trackers"),
    device: str = _option("device", "Trackers"),
    only: str = _option("only", "Input"),
    topic: str = _option("topic", "Input"),
    truth: str = _option("truth", "Input"),
    origin: str = _option("origin", "Input"),
    starts: int = _option("starts", "Protocol"),
    reverse: bool = _option("reverse", "Protocol"),
    every: int = _option("every", "Protocol"),
    camera_rate: float = _option("camera_rate", "Protocol"),
    click: bool = _option("click", "Protocol"),
    clicks: int = _option("clicks", "Protocol"),
    pan_away: int = _option("pan_away", "Protocol"),
    occlude: int = _option("occlude", "Protocol"),
    video: bool = _option("video", "Running"),
    jobs: int = _option("jobs", "Running"),
    cluster: str = _option("cluster", "Running"),
    fresh: bool = _option("fresh", "Running"),
) -> None:
    """Replay recordings through trackers, score them, and write a report.

    A flight with no ground truth starts from its recorded selections, or from --box or --point.
    """
    from aerial_tracker.evaluation.benchmark import Benchmark
    from aerial_tracker.evaluation.outputs import REPORT
    from aerial_tracker.evaluation.report.text import headlines, problems

    protocol = Protocol(**Protocol.among(context.params))
    chosen = Options(**Options.among(context.params))
    target = options.parse_target(box, point)
    work = Benchmark(paths, output, trackers or (), protocol, chosen, target)
    with progress_bar() as bar:
        task = bar.add_task("frames", total=None)
        summary = work.run(lambda done, total: bar.update(task, completed=done, total=total))
    for line in headlines(summary):
        print(line)
    console.print(f"wrote {output / REPORT}")
    for problem in problems(summary):
        console.print(f"error: {problem}", style="red")
    if problems(summary):
        raise typer.Exit(1)
