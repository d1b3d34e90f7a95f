"""What the tracker node does while it is active: frames and selections in, results out."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from rclpy.node import Node

from aerial_tracker.errors import InputError
from aerial_tracker.ros.tracking.frames import Received, Unpacker
from aerial_tracker.ros.tracking.health import Health
from aerial_tracker.ros.tracking.history import History
from aerial_tracker.ros.tracking.image_input import ImageInput
from aerial_tracker.ros.tracking.lens import Lens
from aerial_tracker.ros.tracking.outputs import Outputs
from aerial_tracker.ros.tracking.worker import Worker
from aerial_tracker.settings.nodes import NodeSettings
from aerial_tracker.values import Box, Image, Point, Result, State

if TYPE_CHECKING:
    from aerial_tracker import Tracker

CATCH_UP_STRIDE = 0.1
"""Seconds of video for each step of catching up, at the least."""
CATCH_UP_PACE = 3.0
"""How much faster than the camera to catch up, at the least, however slow the computer."""
IDLE_CHECK_SECONDS = 1.0
"""With no target and no viewer, a frame is decoded only this often, to see that it can be."""


class Outcome(NamedTuple):
    """What came of one frame."""

    frame: Received
    image: Image
    result: Result | None = None
    tracking_seconds: float = 0.0


class Pipeline:
    """The public methods run in the executor's thread. Only the worker's touches the tracker."""

    def __init__(
        self,
        node: Node,
        tracker: "Tracker",
        outputs: Outputs,
        settings: Callable[[], NodeSettings],
        target_ids: Iterator[int],
    ) -> None:
        self._logger, self._tracker, self._outputs = node.get_logger(), tracker, outputs
        self._settings, self._target_ids = settings, target_ids
        self._selection: tuple[Box | Point, float] | None = None
        """What the present target was chosen as, and the arrival of the frame that it was on."""
        self._answered = self._checked = float("-inf")
        """The arrivals of the last frame to be answered, and of the last to prove good."""
        self._unpacker = Unpacker()
        self._history = History(settings().history_time, settings().history_megabytes)
        self._input = ImageInput(node, self._receive)
        self._lens = Lens(node)
        self._health = Health(node, tracker.device, self._input.why_silent, self._on_stall)
        self._worker = Worker(self._history, self._process, self._fail)

    def close(self) -> None:
        """Stop listening, and forget the target, which will move unwatched."""
        for part in (self._input, self._worker, self._lens, self._health):
            part.close()
        self._forget()
        # The parts refer to each other, so the frames would wait for the garbage collector.
        self._history.frames, self._unpacker = [], Unpacker()

    def select(self, target: Box | Point, stamp: float) -> None:
        """Start on a new target, chosen in the frame with this stamp."""
        self._worker.submit(lambda: self._select(target, stamp))

    def stop(self) -> None:
        """Forget the target."""
        self._worker.submit(self._forget, overrule=True)

    def _receive(self, message: Any) -> None:
        arrival = time.monotonic()
        self._health.received()
        try:
            for frame in self._unpacker.frames(message, arrival):
                self._worker.offer(frame)
        except InputError as error:
            self._health.rejected(str(error))

    def _process(self, frame: Received) -> None:
        if frame.arrival <= self._answered:
            return  # Catching up got to it first.
        frame.is_shown = self._outputs.preview.is_due
        is_wanted = self._selection or frame.is_shown
        if not is_wanted and frame.arrival < self._checked + IDLE_CHECK_SECONDS:
            self._outputs.publish_result(None, frame.header)
            self._count(frame)
            return
        try:
            outcome = self._track(frame)
        except InputError as error:
            self._checked = float("-inf")
            self._health.rejected(str(error))
        else:
            self._publish(outcome)

    def _track(self, frame: Received) -> Outcome:
        image = frame.decode()
        if not self._selection:
            return Outcome(frame, image)
        started = time.monotonic()
        result = self._tracker.update(image, _time_of(frame))
        return Outcome(frame, image, result, time.monotonic() - started)

    def _publish(self, outcome: Outcome) -> None:
        """The box goes out first. Learning and the preview use the wait for the next frame."""
        frame, image, result, tracking_seconds = outcome
        settings = self._settings()
        camera = self._lens.camera_for(image, settings.field_of_view)
        self._outputs.publish_result(result, frame.header, camera)
        self._count(frame, tracking_seconds)
        self._checked = frame.arrival
        if result:
            self._tracker.learn()
            self._health.recovered()
        frame.is_shown |= self._outputs.preview.publish(image, frame.header, result, settings)

    def _count(self, frame: Received, tracking_seconds: float = 0.0) -> None:
        if frame.arrival > self._answered:
            self._answered = frame.arrival
            self._health.processed(frame.arrival, tracking_seconds)

    def _select(self, target: Box | Point, stamp: float) -> None:
        start = self._tracker.init if isinstance(target, Box) else self._tracker.init_from_point
        try:
            frame, image = _first_good(self._history.nearest(stamp))
            if stamp and self._selection == (target, frame.arrival):
                return  # A viewer on a weak link repeats its click.
            result = start(image, target, _time_of(frame))
        except InputError as error:
            self._logger.warning(f"refused a selection: {error}")
            return
        except Exception:
            self._forget()  # The tracker may be left between the two targets.
            raise
        self._selection = target, frame.arrival
        target_id = str(next(self._target_ids))
        self._outputs.publish_selection(result, frame.header, target_id)
        self._publish(self._caught_up(Outcome(frame, image, result)))
        self._logger.info(f"target {target_id}: box {', '.join(f'{n:.0f}' for n in result.box)}")

    def _caught_up(self, outcome: Outcome) -> Outcome:
        """Follow a new target to the present. Controllers hear nothing of where it used to be."""
        reached, stride, is_newest = outcome.frame, CATCH_UP_STRIDE, False
        # More frames come during each step, so the last step is the one that starts on the newest.
        while not is_newest and (following := self._history.after(reached, stride)):
            reached, is_newest = following, following is self._history.frames[-1]
            started = time.monotonic()
            with suppress(InputError):
                outcome = self._track(reached)
            stride = max(CATCH_UP_STRIDE, CATCH_UP_PACE * (time.monotonic() - started))
        return outcome

    def _on_stall(self) -> None:
        if self._selection:
            self._worker.submit(self._lose_sight_if_stalled)

    def _lose_sight_if_stalled(self) -> None:
        if self._health.is_stalled:
            self._lose_sight()

    def _lose_sight(self) -> None:
        """The state is latched, and must not go on saying that a blind node sees the target."""
        self._outputs.publish_state(State.LOST if self._selection else None)

    def _forget(self) -> None:
        self._selection = None
        self._outputs.publish_state(None)

    def _fail(self, error: Exception) -> None:
        """The target is kept, and the next frame tries again: a full GPU may have room by then."""
        self._health.failed(error)
        self._lose_sight()


def _time_of(frame: Received) -> float | None:
    """A zero stamp is no time at all. Among real ones, it would make a step of decades."""
    return frame.stamp or None


def _first_good(frames: list[Received]) -> tuple[Received, Image]:
    """The first of these frames that can be decoded, with its picture."""
    for frame in frames[:-1]:
        with suppress(InputError):
            return frame, frame.decode()
    return frames[-1], frames[-1].decode()
