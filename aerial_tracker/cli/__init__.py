"""The `aerial-tracker` command.

Each subcommand imports torch, OpenCV and the like only when it runs, so that help is instant.
"""

import typer

from aerial_tracker.cli.benchmark import benchmark
from aerial_tracker.cli.console import run
from aerial_tracker.cli.speed import speed
from aerial_tracker.cli.to_bag import to_bag
from aerial_tracker.cli.track import track
from aerial_tracker.cli.train import train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(track)
app.command()(benchmark)
app.command()(speed)
app.command()(to_bag)
app.command()(train)


@app.callback()
def describe() -> None:
    """Hold on to one target in a drone's video."""


def main() -> None:
    """The entry point of `aerial-tracker`."""
    run(app)
