"""`aerial-tracker track`: frames in; a CSV of boxes and an annotated video out."""

import csv
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerial_tracker.cli import options
from aerial_tracker.cli.console import console, progress_bar
from aerial_tracker.cli.interruption import Interruption
from aerial_tracker.errors import InputError
from aerial_tracker.media.display import has_display, open_window
from aerial_tracker.media.files import naming
from aerial_tracker.settings.camera import CameraSettings
from aerial_tracker.settings.files import load_settings
from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.values import Box, Frame, Point, Result, State

if TYPE_CHECKING:
    from aerial_tracker import Tracker

COLUMNS = ("frame", "stamp", "x", "y", "w", "h", "confidence", "state")
LATENCY = CameraSettings.rules()["latency"]

Tracked = Iterator[tuple[Frame, Result]]
Writer = Callable[[Frame, Result], None]


def track(
    source: Annotated[
        str,
        typer.Argument(metavar="INPUT", help="A video, image folder, bag, device or RTSP URL."),
    ],
    box: options.BoxOption = None,
    point: options.PointOption = None,
    topic: options.TopicOption = None,
    latency: Annotated[float, typer.Option(help=LATENCY.meaning)] = 0.0,
    output: Annotated[Path | None, typer.Option(help="Where to write the CSV of boxes.")] = None,
    video: Annotated[Path | None, typer.Option(help="Where to write the annotated video.")] = None,
    video_width: Annotated[
        int | None,
        typer.Option(min=16, help="Shrink the video to this width, which is faster for 4K."),
    ] = None,
    preset: options.PresetOption = None,
    settings: Annotated[Path | None, typer.Option(help="A YAML file of settings.")] = None,
    device: options.DeviceOption = "auto",
    overwrite: options.OverwriteOption = False,
) -> None:
    """Follow one target through a recording, or a live camera until Ctrl-C.

    With no --box or --point, a window opens to pick it in.
    With no --output or --video, both are written here, named after the input.
    """
    from aerial_tracker.media.ahead import read_ahead
    from aerial_tracker.media.opening import open_source

    target = options.parse_target(box, point)
    chosen = (
        load_settings(settings, preset)
        if settings
        else TrackerSettings.from_preset(preset or "default")
    )
    recording = open_source(source, topic, float(LATENCY.checked("--latency", latency)))
    if latency and not recording.live:
        raise InputError("--latency is for a live camera; a recording keeps its own stamps")
    output, video = _outputs(source, output, video, live=recording.live)
    for path in filter(None, (output, video)):
        options.check_output(path, source, settings or "", chosen.weights, overwrite=overwrite)
    with ExitStack() as stack:
        frames = stack.enter_context(closing(read_ahead(recording)))
        tracked = _start(frames, target, device, chosen, live=recording.live)
        interruption = stack.enter_context(Interruption())
        writers = [stack.enter_context(_table(output))] if output else []
        if video:
            writers.append(stack.enter_context(_film(video, recording.rate, video_width)))
        summary = _run(interruption.until(tracked), writers, recording.count)
    console.print(f"stopped after {summary}" if interruption.status else summary)
    console.print("wrote", " and ".join(str(path) for path in (output, video) if path))
    raise typer.Exit(interruption.status)


def _start(
    frames: Iterator[Frame],
    target: Box | Point | None,
    device: str,
    settings: TrackerSettings,
    *,
    live: bool,
) -> Tracked:
    """Start on the first frame now, so that a refusal comes before any output is opened."""
    from aerial_tracker.tracking.inputs import bounds_of, checked_box, checked_image, checked_point

    # Loading takes seconds: a live target would move on, but a recording's can be checked first.
    tracker = _load(device, settings) if live else None
    first = next(frames)
    checked_image(first.image)
    if target is None:
        first, target = _pick(first, frames if live else None)
    check = checked_box if isinstance(target, Box) else checked_point
    check(target, bounds_of(first.image))

    tracker = tracker or _load(device, settings)
    start = tracker.init if isinstance(target, Box) else tracker.init_from_point
    return itertools.chain(
        [(first, start(first.image, target, stamp=first.stamp))],
        ((frame, tracker.update(frame.image, stamp=frame.stamp)) for frame in frames),
    )


def _load(device: str, settings: TrackerSettings) -> "Tracker":
    from aerial_tracker import Tracker

    return Tracker(device, settings=settings)


def _outputs(
    source: str, output: Path | None, video: Path | None, *, live: bool
) -> tuple[Path | None, Path | None]:
    """The CSV and the video to write."""
    if not (output or video):
        # A stream's address may hold a password.
        name = "camera" if live else Path(source).resolve().stem
        output, video = Path(f"{name}_boxes.csv"), Path(f"{name}_tracked.mp4")
    if output and video and output.resolve() == video.resolve():
        raise InputError(f"--output and --video both name {video}")
    if video:
        from aerial_tracker.media.recording import check_video_name

        check_video_name(video)
    return output, video


def _pick(frame: Frame, camera: Iterator[Frame] | None) -> tuple[Frame, Box | Point]:
    """The user's click or dragged box, and the frame that it was on. A camera's frames play on."""
    if not has_display():
        raise InputError("there is no display to pick the target on: give --box or --point")
    with closing(open_window("Click the target, or drag a box around it")) as window:
        window.show(frame.image)
        while window.is_open:
            if choice := window.poll():
                return frame, choice
            if camera:
                frame = next(camera)
                window.show(frame.image)
            else:
                time.sleep(0.01)
    raise InputError("no target was picked")


@contextmanager
def _table(path: Path) -> Iterator[Writer]:
    # By line, for `tail -f`.
    file = path.open("w", newline="", buffering=1)
    rows, numbers = csv.writer(file, lineterminator="\n"), itertools.count()

    def write(frame: Frame, result: Result) -> None:
        box = (f"{value:.2f}" for value in result.box)
        state = f"{result.confidence:.3f}", result.state.value
        with naming(path):
            rows.writerow([next(numbers), f"{frame.stamp:.6f}", *box, *state])

    try:
        with naming(path):
            rows.writerow(COLUMNS)
        yield write
    finally:
        with naming(path):
            file.close()


@contextmanager
def _film(path: Path, rate: float, width: int | None) -> Iterator[Writer]:
    from aerial_tracker.media.drawing import annotate
    from aerial_tracker.media.recording import VideoRecorder

    with closing(VideoRecorder(path, rate)) as recorder:
        yield lambda frame, result: recorder.write(
            Frame(annotate(frame.image, result, width), frame.stamp)
        )


def _run(tracked: Tracked, writers: list[Writer], count: int | None) -> str:
    """Write each frame's result, and sum them up."""
    started = time.perf_counter()
    states: Counter[State] = Counter()
    with progress_bar() as bar:
        task = bar.add_task("tracking", total=count)
        for frame, result in tracked:
            for write in writers:
                write(frame, result)
            states[result.state] += 1
            bar.advance(task)
    rate = states.total() / (time.perf_counter() - started)
    shares = ", ".join(f"{states[state]} {state.value}" for state in State)
    return f"{states.total()} frames at {rate:.0f} a second: {shares}"
