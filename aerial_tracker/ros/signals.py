"""The signals that end a node. This imports nothing slow, so that it can act first."""

import atexit
import os
import signal
from collections.abc import Callable


def on_ending_signals(act: Callable[[], None]) -> None:
    """Call this on SIGINT, SIGTERM or the SIGHUP of a dropped terminal."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda *_: act())
    # Python drops its handlers while it unloads torch, and a second Ctrl-C would kill it there.
    atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)


def exit_at_once_on_signals() -> None:
    """For a program that holds nothing yet. An exception could be lost inside an import."""
    on_ending_signals(lambda: os._exit(0))
