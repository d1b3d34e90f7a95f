"""`aerial-tracker train`: boxed stills and tracking sequences in; a weights file out."""

from pathlib import Path
from typing import Annotated, Any

import typer

from aerial_tracker.cli.console import console, progress_bar
from aerial_tracker.settings.training import TrainingResources, TrainingSettings

RULES = TrainingSettings.rules() | TrainingResources.rules()
PATHS_HELP = "COCO-format sets (zips, folders or .json files) and tracking sequences."


def _option(name: str) -> Any:
    rule = RULES[name]
    panel = "Recipe" if name in TrainingSettings.rules() else "Computer"
    metavar = "|".join(rule.choices) or None
    return typer.Option(rule.default, help=rule.meaning, metavar=metavar, rich_help_panel=panel)


def train(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help=PATHS_HELP)],
    output: Annotated[Path, typer.Option(help="The folder to write to, or to resume in.")],
    start: Annotated[
        Path | None, typer.Option(help="The weights to start from, if not the shipped ones.")
    ] = None,
    parts: str = _option("parts"),
    steps: int = _option("steps"),
    scenes: int = _option("scenes"),
    repeats: int = _option("repeats"),
    rate: float = _option("rate"),
    held_apart: float = _option("held_apart"),
    seed: int = _option("seed"),
    device: str = _option("device"),
    memory: float = _option("memory"),
    workers: int = _option("workers"),
) -> None:
    """Train the network on boxed stills and tracking sequences.

    Stop it at any time: the same command carries on from the last round that was saved.
    """
    settings = TrainingSettings(**TrainingSettings.among(context.params))
    resources = TrainingResources(**TrainingResources.among(context.params))
    from aerial_tracker.training.run import Training

    with progress_bar() as bar:
        task = bar.add_task("", visible=False)

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description:  # Each stage has its own pace.
                bar.reset(task, description=stage, completed=done, total=total, visible=True)
            bar.update(task, completed=done)

        try:
            weights = Training(paths, output, start, settings, resources, show).run()
        except KeyboardInterrupt:
            console.print("stopped; the same command carries on from the last round that was saved")
            raise
        finally:
            bar.update(task, visible=False)
    console.print(f"wrote {weights}")
