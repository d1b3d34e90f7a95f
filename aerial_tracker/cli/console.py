"""What the commands say to the user: messages, errors and progress, all on standard error."""

import logging
import os
import signal
import sys
from collections.abc import Callable

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from aerial_tracker.errors import DeviceError, InputError

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _ConsoleHandler(logging.Handler):
    """Prints log records above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            console.print(f"warning: {record.getMessage()}", style="yellow")
        else:
            console.print(record.getMessage())


def run(command: Callable[[], object]) -> None:
    """Run a command, and turn a fault that the user can mend into one line and status 1."""
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    logger = logging.getLogger("aerial_tracker")
    logger.setLevel(logging.INFO)
    logger.handlers = [_ConsoleHandler()]
    # Unwinding closes videos and removes drafts, where the default would kill at once.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        command()
    except (InputError, DeviceError, OSError) as error:
        console.print(f"error: {_cause(error)}", style="red")
        sys.exit(1)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def progress_bar(*, self_drawing: bool = True) -> Progress:
    """A bar that counts items and shows the time left. Unless `self_drawing`, it has no thread."""
    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=console, auto_refresh=self_drawing, refresh_per_second=4)
