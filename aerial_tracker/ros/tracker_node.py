"""The executable `tracker_node`."""

from aerial_tracker.ros.signals import exit_at_once_on_signals


def main() -> None:
    """Ctrl-C is taken care of before the slow imports, where it would leave a traceback."""
    exit_at_once_on_signals()
    from aerial_tracker.ros.tracking.node import run

    run()


if __name__ == "__main__":
    main()
