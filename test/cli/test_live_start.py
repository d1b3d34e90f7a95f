"""`aerial-tracker track` leaves no gap after a live camera's first tracked frame."""

import csv
from importlib import import_module
from types import SimpleNamespace

import numpy as np
from typer.testing import CliRunner

from aerial_tracker import Box
from aerial_tracker.cli import app
from aerial_tracker.values import Frame
from support.stand_in import StandIn


def test_the_tracker_loads_first_and_the_camera_plays_until_the_click(tmp_path, monkeypatch):
    events = []

    def load(device, settings):
        events.append("loaded")
        return StandIn(device, settings)

    class Camera:
        live, rate, count = True, 30.0, None

        def __iter__(self):
            events.append("read")
            return (Frame(np.full((48, 64), index, np.uint8), index) for index in range(5))

    shown = []
    window = SimpleNamespace(
        is_open=True,
        show=lambda image: shown.append(image.max()),
        poll=iter([None, None, Box(1, 1, 9, 9)]).__next__,
        close=lambda: None,
    )
    command = import_module("aerial_tracker.cli.track")  # The package's `track` is the function.
    monkeypatch.setattr(command, "has_display", lambda: True)
    monkeypatch.setattr(command, "open_window", lambda _: window)
    monkeypatch.setattr("aerial_tracker.Tracker", load)
    monkeypatch.setattr("aerial_tracker.media.opening.open_source", lambda *_: Camera())

    table = tmp_path / "a.csv"
    run = CliRunner().invoke(app, ["track", "camera", "--output", str(table)])
    assert run.exit_code == 0, run.exception
    assert (events, shown) == (["loaded", "read"], [0, 1, 2])
    rows = csv.DictReader(table.read_text().splitlines())
    assert [float(row["stamp"]) for row in rows] == [2, 3, 4]
