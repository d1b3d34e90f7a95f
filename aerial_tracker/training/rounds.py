"""The order in which batches are learned from.

On a CPU, drawing a batch and passing it through the trunk costs more than a step. So a batch stays
in a pool for several rounds, and each round goes through the pool in a new order. A round depends
on its number alone, and a run can resume at any.
"""

from collections.abc import Iterator

import torch

from aerial_tracker.settings.training import TrainingSettings
from aerial_tracker.training.batches import Batches
from aerial_tracker.training.learner import Learner, Prepared

NEW_BATCHES = 32
"""In each round. As many leave the pool."""


class Rounds:
    """Feeds a learner."""

    def __init__(self, batches: Batches, learner: Learner, settings: TrainingSettings) -> None:
        self._batches, self._learner, self._settings = batches, learner, settings
        self._length = NEW_BATCHES * settings.repeats
        self._pool: dict[int, Prepared] = {}

    @property
    def number(self) -> int:
        """Of the round that comes next."""
        return self._learner.step // self._length

    def play(self) -> Iterator[float]:
        """Learn from the next round, and give each step's loss."""
        first, left = self.number * NEW_BATCHES, self._settings.steps - self._learner.step
        torch.manual_seed(self._settings.seed * 2**31 + self.number)
        order = (first + torch.randperm(self._length)).tolist()[:left]
        self._pool = {number: self._pool[number] for number in order if number in self._pool}
        fresh = self._batches.drawn([number for number in order if number not in self._pool])
        for number in order:
            if number not in self._pool:
                self._pool[number] = self._learner.prepare(next(fresh))
            yield self._learner.learn(self._pool[number])
