"""The times of a tracker's frames, gathered one by one."""

from collections import defaultdict
from typing import Any

import numpy as np

from aerial_tracker.evaluation.measures import percentiles
from aerial_tracker.evaluation.replay import Update
from aerial_tracker.values import State


class Tally:
    """The updates of one tracker on one kind of footage."""

    def __init__(self) -> None:
        self.updates: list[Update] = []

    @property
    def mean(self) -> float:
        """Seconds a frame, with all its work."""
        return float(np.mean([update.seconds for update in self.updates]))

    def figures(self) -> dict[str, Any] | None:
        """The summary, or None if no frame was timed."""
        if not self.updates:
            return None
        count = len(self.updates)
        results, latencies, seconds, laps = zip(*self.updates, strict=True)
        stages = defaultdict(list)
        for lap in laps:
            for stage, spent in lap.items():
                stages[stage].append(spent)
        return {
            "frames": count,
            "tracking_share": sum(result.state is State.TRACKING for result in results) / count,
            "frames_per_second": 1 / self.mean,
            "frame_ms": percentiles(np.array(seconds)),
            "latency_ms": percentiles(np.array(latencies)),
            "stage_ms": {stage: percentiles(np.array(spent)) for stage, spent in stages.items()},
            "stage_share": {stage: len(spent) / count for stage, spent in stages.items()},
        }
