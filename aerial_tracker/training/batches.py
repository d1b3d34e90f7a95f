"""Numbered batches of scenes, each the same whenever and wherever it is drawn."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from aerial_tracker.settings.training import TrainingSettings
from aerial_tracker.training.collection import Collection
from aerial_tracker.training.scenes import draw_scene


class Batches(Dataset[list[Tensor]]):
    """Each has the fields of `Shot`, for all of its shots."""

    def __init__(
        self, collections: Sequence[Collection], settings: TrainingSettings, workers: int = 0
    ) -> None:
        self._collections, self._settings = collections, settings
        self._wanted: list[int] = []
        self._loader = DataLoader(
            self,
            batch_size=None,
            sampler=self._wanted,
            num_workers=workers,
            persistent_workers=workers > 0,
            # Forked workers share the decoded pictures.
            multiprocessing_context="fork" if workers else None,
            # Without its own, the loader would take a number from those that the losses draw.
            generator=torch.Generator(),
        )

    def __getitem__(self, number: int) -> list[Tensor]:
        rng = np.random.default_rng([self._settings.seed, number])
        scenes = [draw_scene(self._collections, rng) for _ in range(self._settings.scenes)]
        return [torch.from_numpy(np.concatenate(part)) for part in zip(*scenes, strict=True)]

    def drawn(self, numbers: Sequence[int]) -> Iterator[list[Tensor]]:
        """These batches in turn, which workers draw ahead. It ends any earlier such iterator."""
        self._wanted[:] = numbers
        return iter(self._loader)
