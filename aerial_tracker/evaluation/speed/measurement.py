"""A whole measurement of speed: start the trackers, race them, try the cases, and sum up."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from time import perf_counter
from typing import Any, TypeAlias

import aerial_tracker
from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.contenders import Imported, Ours, Peer, Published, choose_contenders
from aerial_tracker.evaluation.options import Options
from aerial_tracker.evaluation.peers import installed_peers
from aerial_tracker.evaluation.speed.cases import ROUNDS, Cases
from aerial_tracker.evaluation.speed.clips import Clip
from aerial_tracker.evaluation.speed.machine import GpuMemory, describe_machine
from aerial_tracker.evaluation.speed.race import Race
from aerial_tracker.settings.tracker import PRESETS

VERSION = 1
WARM_UP_FRAMES = 5

Runnable: TypeAlias = Ours | Peer | Imported
Progress: TypeAlias = Callable[[str, float], None]
"""Is told what is being timed, and the share of that which is done."""


def choose_trackers(specs: Iterable[str], peers: Iterable[str], options: Options) -> list[Runnable]:
    """The trackers named, or else every preset and each installed peer; and `peers` with them."""
    named = [*(specs or [*PRESETS, *installed_peers()]), *peers]
    trackers = []
    for contender in choose_contenders(dict.fromkeys(named), options):
        if isinstance(contender, Published):
            raise InputError(f"{contender.name} is a folder of results, and cannot be timed")
        trackers.append(contender)
    return trackers


class Measurement:
    """Making one starts our own trackers, and times that."""

    def __init__(self, contenders: list[Runnable]) -> None:
        self._contenders = contenders
        self._load = os.getloadavg()[0]
        self._ours: dict[str, Any] = {}
        self._construction: dict[str, float] = {}
        self._import_seconds: float | None = None
        self._gpu: GpuMemory | None = None
        if ours := [each for each in contenders if isinstance(each, Ours)]:
            self._start(ours)

    def run(
        self, clips: list[Clip], frames: int, progress: Progress, *, with_cases: bool = True
    ) -> dict[str, Any]:
        """Time up to `frames` of each clip, and return the summary. Cases use the first clip."""
        starters = {each.name: partial(self._ready, each) for each in self._contenders}
        Race(starters).run(clips[0], WARM_UP_FRAMES, lambda count: None)
        race, done = Race(starters), 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            progress("side by side", done / (frames * len(clips)))

        for index, clip in enumerate(clips, 1):
            race.run(clip, frames, advance)
            advance(index * frames - done)
            self._sample_gpu()
        cases = Cases(self._ours, clips[0]) if with_cases and self._ours else None
        if cases:
            for index in range(1, ROUNDS + 1):
                cases.run_round()
                self._sample_gpu()
                progress("cases", index / ROUNDS)
        on_gpu = any(tracker.device == "cuda" for tracker in self._ours.values())
        return {
            "version": VERSION,
            "machine": describe_machine() | {"load_before": self._load},
            "gpu": self._gpu.figures() if self._gpu and on_gpu else None,
            "footage": [_about(clip) for clip in clips],
            "import_seconds": self._import_seconds,
            "trackers": [self._entry(each, race, cases) for each in self._contenders],
        }

    def _start(self, ours: list[Ours]) -> None:
        started = perf_counter()
        tracker_class = aerial_tracker.Tracker
        import torch

        if ours[0].device != "cpu" and torch.cuda.is_available():
            self._gpu = GpuMemory()
        self._import_seconds = perf_counter() - started
        for each in ours:
            started = perf_counter()
            self._ours[each.name] = tracker_class(each.device, settings=each.settings)
            self._construction[each.name] = perf_counter() - started

    def _ready(self, contender: Runnable) -> Any:
        """Ours take a new target, where not all others can."""
        return self._ours.get(contender.name) or contender.build()

    def _sample_gpu(self) -> None:
        if self._gpu:
            self._gpu.sample()

    def _entry(self, contender: Runnable, race: Race, cases: Cases | None) -> dict[str, Any]:
        name, tally = contender.name, race.tallies[contender.name]
        entry = {"name": name, **contender.describe(), "timing": tally.figures()}
        if name not in self._ours:
            return entry
        peers = {other: each for other, each in race.tallies.items() if other not in self._ours}
        return entry | {
            "device": self._ours[name].device,
            "construction_seconds": self._construction[name],
            "rate_against": {other: each.mean / tally.mean for other, each in peers.items()},
            **(cases.figures(name) if cases else {}),
        }


def _about(clip: Clip) -> dict[str, Any]:
    height, width = next(clip.frames(0)).image.shape[:2]
    return {"name": clip.name, "width": width, "height": height, "target_size": clip.box.size}
