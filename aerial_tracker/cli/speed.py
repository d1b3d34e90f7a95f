"""`aerial-tracker speed`: our presets timed beside other trackers, on this computer."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerial_tracker.cli import options
from aerial_tracker.cli.console import console, progress_bar
from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.options import Options
from aerial_tracker.media.files import naming

if TYPE_CHECKING:
    from aerial_tracker.evaluation.speed.clips import Clip


def speed(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Videos, bags or data sets; else a generated scene."
        ),
    ] = None,
    box: options.BoxOption = None,
    trackers: Annotated[
        list[str] | None,
        typer.Option(
            *("--tracker", "--preset", "--settings"),
            metavar="SPEC",
            help="Time only these, each named as for benchmark. Repeat it for several.",
        ),
    ] = None,
    peers: Annotated[
        list[str] | None,
        typer.Option(
            "--peer", metavar="SPEC", help="Time this too, as in nanotrack:BACKBONE,HEAD."
        ),
    ] = None,
    frames: Annotated[int, typer.Option(min=1, help="Most frames to time in a sequence.")] = 150,
    cases: Annotated[
        bool, typer.Option(help="Also time 4K, a large target, a lost one and a click.")
    ] = True,
    only: Annotated[str, typer.Option(help=Options.rules()["only"].meaning)] = "",
    topic: options.TopicOption = None,
    device: options.DeviceOption = "auto",
    output: Annotated[
        Path | None, typer.Option("--output", "--json", help="Where to write the figures as JSON.")
    ] = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Time every preset beside the installed peers, by stage, on the same frames and cores."""
    from aerial_tracker.evaluation.speed.clips import recorded_clips
    from aerial_tracker.evaluation.speed.measurement import Measurement, choose_trackers
    from aerial_tracker.evaluation.speed.text import speed_lines

    target, chosen = options.parse_box(box), Options(device=device, only=only, topic=topic or "")
    if not paths and (target or only or topic):
        raise InputError("--box, --only and --topic need a recording to apply to")
    if output:
        options.check_output(output, *paths or (), overwrite=overwrite)
    contenders = choose_trackers(trackers or (), peers or (), chosen)
    clips = recorded_clips(paths, chosen, target) if paths else [_generated_clip()]
    measurement = Measurement(contenders)
    # A bar that redrew itself would do so in the middle of a timed frame.
    with progress_bar(self_drawing=False) as bar:
        task = bar.add_task("warming up", total=100)

        def show(part: str, share: float) -> None:
            bar.update(task, description=part, completed=round(100 * share), refresh=True)

        summary = measurement.run(clips, frames, show, with_cases=cases)
    print("\n".join(speed_lines(summary)))
    if output:
        with naming(output):
            output.write_text(f"{json.dumps(summary, indent=1)}\n")
        console.print(f"wrote {output}")


def _generated_clip() -> "Clip":
    from aerial_tracker.evaluation.speed.clips import Clip
    from aerial_tracker.simulation.footage import Footage

    footage = Footage()
    return Clip("the generated scene", footage.scene.boxes(0)[0], footage.__iter__)
