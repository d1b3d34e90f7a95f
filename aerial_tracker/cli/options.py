"""Options that several commands share, and how their values are read."""

import re
from pathlib import Path
from typing import Annotated

import typer

from aerial_tracker.errors import InputError
from aerial_tracker.settings.tracker import DEVICES, PRESETS
from aerial_tracker.values import Box, Point

OUTPUT_SUFFIXES = (".csv", ".json", ".mkv", ".mov", ".mp4")
"""An earlier run may have left these in the input's folder."""

BoxOption = Annotated[
    str | None,
    typer.Option(metavar="X,Y,W,H", help="The target's box in the first frame, in pixels."),
]
PointOption = Annotated[
    str | None, typer.Option(metavar="X,Y", help="A pixel on the target in the first frame.")
]
TopicOption = Annotated[str | None, typer.Option(help="The image topic of a bag with several.")]
DeviceOption = Annotated[str, typer.Option(help=f"One of {', '.join(DEVICES)}.")]
PresetOption = Annotated[str | None, typer.Option(help=f"One of {', '.join(PRESETS)}.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace existing outputs.")]


def parse_target(box: str | None, point: str | None) -> Box | Point | None:
    """The target that `--box` or `--point` names, if either does."""
    if box is not None and point is not None:
        raise InputError("give --box or --point, not both")
    if point is not None:
        x, y = _numbers("--point", "X,Y", point)
        return x, y
    return parse_box(box)


def parse_box(box: str | None) -> Box | None:
    """The box that `--box` names, if it does."""
    return None if box is None else Box(*_numbers("--box", "X,Y,W,H", box))


def _numbers(option: str, form: str, text: str) -> list[float]:
    try:
        numbers = [float(part) for part in re.split(r"[,;\s]+", text.strip("()[] \t\r\n"))]
    except ValueError:
        numbers = []
    if len(numbers) != len(form.split(",")):
        raise InputError(f"{option} takes the numbers {form}, not {text!r}")
    return numbers


def check_output(path: Path, *sources: str | Path, overwrite: bool) -> None:
    """Refuse an output that cannot be written, or that would destroy something of the user's."""
    inputs = [Path(source).expanduser() for source in sources if source]
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is the input; name another output")
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    is_inside = any(path.resolve().is_relative_to(source.resolve()) for source in inputs)
    if is_inside and path.exists() and path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise InputError(f"{path} is part of the input; name another output")
    if not path.parent.is_dir():
        raise InputError(f"the folder {path.parent} does not exist")
    if path.exists() and path.stat().st_size and not overwrite:
        raise InputError(f"{path} exists; name another output, or add --overwrite")
