"""Stop a command at a point where its output files can still be finished."""

import signal
from collections.abc import Iterator
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interruption:
    """While it is entered, Ctrl-C, `kill` and a dropped terminal do no more than end `until`."""

    def __init__(self) -> None:
        self.status = 0
        """The exit status that shells expect after the signal, or 0 if none came."""
        self._waiting = False
        self._handlers: dict[signal.Signals, Any] = {}

    def __enter__(self) -> "Interruption":
        for number in ENDING_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                self._handlers[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            # Once the command is on its way out, a second Ctrl-C could only add a traceback.
            signal.signal(number, signal.SIG_IGN if self.status else handler)

    def until(self, items: Iterator[T]) -> Iterator[T]:
        """The items before a signal. It breaks into the wait for one, never the work on one."""
        while True:
            try:
                self._waiting = True
                item = None if self.status else next(items, None)
                self._waiting = False
            except KeyboardInterrupt:
                return
            finally:
                self._waiting = False
            if item is None:
                return
            yield item

    def _handle(self, number: int, _: FrameType | None) -> None:
        self.status = self.status or 128 + number
        if self._waiting:
            self._waiting = False
            raise KeyboardInterrupt
