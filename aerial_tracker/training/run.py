"""A training run, from the user's paths to a weights file."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import cv2
import torch

from aerial_tracker.evaluation.fingerprints import digest
from aerial_tracker.network.loading import SHIPPED_WEIGHTS, load_network, weights_of
from aerial_tracker.settings.training import TrainingResources, TrainingSettings
from aerial_tracker.training.batches import Batches
from aerial_tracker.training.collection import Collection, Progress
from aerial_tracker.training.inputs import fingerprint, read_collections
from aerial_tracker.training.learner import Learner, Prepared, choose_device
from aerial_tracker.training.outputs import Output
from aerial_tracker.training.rounds import Rounds
from aerial_tracker.training.split import Split, split

logger = logging.getLogger(__name__)
logger.setLevel(logging.INFO)

VALIDATION_BATCHES = 24
ROUNDS_BETWEEN_VERDICTS = 4


class Training:
    """Checks and reads a run's inputs. Nothing is written before `run`."""

    def __init__(
        self,
        paths: Sequence[Path],
        output: Path,
        start: Path | None,
        settings: TrainingSettings,
        resources: TrainingResources,
        progress: Progress,
    ) -> None:
        self._settings, self._progress, self._output = settings, progress, Output(output)
        self._device = choose_device(resources.device)
        # On a CPU, the steps themselves use every core.
        spare_cores = len(os.sched_getaffinity(0)) - 1 if self._device.type == "cuda" else 0
        self._workers = min(resources.workers, spare_cores)
        start = (start or SHIPPED_WEIGHTS).expanduser()
        self._network = load_network(start)
        self._digests = {"first weights": digest(start.read_bytes())}
        # What can be refused already should not wait for the data.
        self._output.saved(asdict(settings), self._digests)
        collections = read_collections(paths, resources.memory * 1e9, progress)
        self._digests["data, or the same in another order"] = fingerprint(collections)
        self._split = split(collections, settings.held_apart)

    def run(self) -> Path:
        """Train, or carry on training, to the last step. Says where the weights are."""
        with self._output.claimed(logger), _tuned_libraries():
            learner = Learner(self._network, self._settings, self._device)
            if state := self._output.saved(asdict(self._settings), self._digests):
                learner.restore(state)
                self._output.save_weights(weights_of(learner.network))
            self._introduce(learner.step)
            if learner.step < self._settings.steps:
                self._train(learner)
        return self._output.weights

    def _introduce(self, step: int) -> None:
        settings = ", ".join(f"{name} {value}" for name, value in asdict(self._settings).items())
        logger.info("on %s, with %s", self._device, settings)
        _describe(self._split)
        if step:
            logger.info("%d of %d steps are done already", step, self._settings.steps)
        elif not self._network.has_matcher:
            logger.info("the first weights have no matcher, so it starts from nothing")

    def _train(self, learner: Learner) -> None:
        settings = self._settings
        rounds = Rounds(Batches(self._split.training, settings, self._workers), learner, settings)
        held = self._held_batches(learner)
        if held:
            logger.info("step %d%s", learner.step, _verdict(learner, held))
        while learner.step < settings.steps:
            is_due, losses = rounds.number % ROUNDS_BETWEEN_VERDICTS == 0, []
            for loss in rounds.play():
                losses.append(loss)
                self._progress("training", learner.step, settings.steps)
            self._output.save(asdict(settings), self._digests, learner.state())
            self._output.save_weights(weights_of(learner.network))
            if is_due or learner.step == settings.steps:
                verdict = _verdict(learner, held)
                logger.info("step %d; training loss %.3f%s", learner.step, fmean(losses), verdict)

    def _held_batches(self, learner: Learner) -> list[Prepared]:
        batches, held = Batches(self._split.validation, self._settings), []
        for number in range(VALIDATION_BATCHES if self._split.validation else 0):
            held.append(learner.prepare(batches[number]))
            self._progress("drawing held-apart scenes", number + 1, VALIDATION_BATCHES)
        return held


def _describe(parts: Split) -> None:
    def counted(collection: Collection) -> str:
        objects, origins = len(collection.tracks), len(collection.origins)
        return f"{collection.name} (objects: {objects}, stills or videos: {origins})"

    logger.info("training on %s", ", ".join(map(counted, parts.training)))
    if parts.validation:
        logger.info("holding apart %s", ", ".join(map(counted, parts.validation)))
    else:
        logger.warning("there is no validation: no input has a third still or video to hold apart")


def _verdict(learner: Learner, held: list[Prepared]) -> str:
    if not held:
        return ""
    measures = (f"{name} {value:.3f}" for name, value in learner.judge(held).items())
    return f"; held apart: {', '.join(measures)}"


@contextmanager
def _tuned_libraries() -> Iterator[None]:
    """Denormal numbers are slow, and OpenCV's threads cost more than they save on small crops."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        cv2.setNumThreads(threads)
