"""The two-stage tracker."""

import logging
from collections.abc import Iterable

import torch

from aerial_tracker.errors import InputError
from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking import inputs
from aerial_tracker.tracking.device import build_on
from aerial_tracker.tracking.engine import Engine
from aerial_tracker.tracking.search import Search
from aerial_tracker.tracking.stopwatch import Stopwatch
from aerial_tracker.tracking.target import Target
from aerial_tracker.values import Image, Result, State

logger = logging.getLogger(__name__)


class Tracker:
    """Follows one target from frame to frame.

    Frames are BGR or grey arrays of uint8 or uint16, and stamps are in seconds. Bad input raises
    `InputError`, a `ValueError`, and leaves the target as it was. Use from one thread at a time.

    Args:
        device: "cpu", "cuda", or "auto" for a GPU if one works.
        preset: the name of a set of settings; "default" if there is neither this nor `settings`.
        settings: the settings themselves.
    """

    def __init__(
        self,
        device: str = "auto",
        preset: str | None = None,
        settings: TrackerSettings | None = None,
    ) -> None:
        if preset and settings:
            raise InputError("give preset or settings, not both; see TrackerSettings.from_preset")
        self.settings = settings or TrackerSettings.from_preset(preset or "default")
        if self.settings.threads:
            torch.set_num_threads(self.settings.threads)
        self._watch = Stopwatch()
        engine = build_on(device, lambda backend: Engine(backend, self.settings, self._watch))
        self._open_engine: Engine | None = engine
        self.device = engine.backend.device.type
        """Either "cpu" or "cuda"."""
        self.device_reason = engine.backend.reason
        self._target: Target | None = None
        logger.info("tracking on %s: %s", self.device, self.device_reason)

    @property
    def stage_seconds(self) -> dict[str, float]:
        """How long each stage of the last frame took."""
        return self._watch.seconds

    def init(self, frame: Image, box: Iterable[float], stamp: float | None = None) -> Result:
        """Start on the target in this x, y, w, h box, and forget any other."""
        image = inputs.checked_image(frame)
        box = inputs.checked_box(box, inputs.bounds_of(image))
        stamp, engine = inputs.checked_stamp(stamp), self._engine
        self._watch.reset()
        self._target = Target(engine.settings, image, box, stamp, *engine.start(image, box))
        return Result(box, confidence=1.0, state=State.TRACKING)

    def init_from_point(
        self, frame: Image, point: Iterable[float], stamp: float | None = None
    ) -> Result:
        """Start on the object at this x, y pixel, and forget any other."""
        image = inputs.checked_image(frame)
        point = inputs.checked_point(point, inputs.bounds_of(image))
        self.learn()  # While the last frame is still on the device.
        return self.init(image, self._engine.box_at(image, point), stamp)

    def update(self, frame: Image, stamp: float | None = None) -> Result:
        """Find the target in the next frame."""
        target = self._target
        if target is None:
            raise InputError("there is no target: call init or init_from_point first")
        image, stamp = inputs.checked_image(frame), inputs.checked_stamp(stamp)
        self.learn()
        self._watch.reset()

        target.advance(image, stamp)
        if target.is_frozen:
            return target.missed()
        glanced = target.glanced(image)
        self._watch.lap("prediction")
        if glanced:
            return glanced

        return Search(self._engine, target, image, self._watch).result()

    def learn(self) -> None:
        """Update the filters from the last frame, if the tracker was sure of it.

        `update` leaves this until its next call, so that the box is out first. Calling it while
        waiting for a frame shortens that frame's latency, and changes no result.
        """
        if self._target and self._target.lesson:
            self._watch.resume()
            self._engine.learn(*self._target.lesson)
            self._target.lesson = None
            self._watch.lap("learning")

    def close(self) -> None:
        """Give the tracker's memory back at once, the GPU's too. It cannot be used afterwards."""
        if self._open_engine:
            backend = self._open_engine.backend
            self._target = self._open_engine = None
            backend.release()

    @property
    def _engine(self) -> Engine:
        if self._open_engine is None:
            raise InputError("the tracker is closed")
        return self._open_engine
