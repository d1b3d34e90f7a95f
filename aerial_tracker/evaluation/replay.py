"""Show one trial's frames to one tracker, and record what it answers."""

import logging
import math
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.box_files import NO_BOX, Boxes, tidy
from aerial_tracker.evaluation.frames import shown_frames
from aerial_tracker.evaluation.measures import overlaps
from aerial_tracker.evaluation.pictures import FAILED, FailureCamera
from aerial_tracker.evaluation.runs import IDLE, LOST, ROW, STATES, TRACKING, Run
from aerial_tracker.evaluation.trials import Trial
from aerial_tracker.media.drawing import annotate
from aerial_tracker.media.source import Source
from aerial_tracker.values import Box, Frame, Image, Point, Result, State

logger = logging.getLogger(__name__)

Watcher: TypeAlias = Callable[[Frame, Result | None], None]
"""Is shown each frame with its result, or with None while there is no target."""

STAMP_DECIMALS = 5
"""A bag's stamps are too large for a float to hold more, and must give a video's very times."""
STALE_SELECTION = 0.5
"""Seconds. A latched selection from longer before the first frame no longer fits the picture."""
VIDEO_WIDTH = 1280


class Update(NamedTuple):
    """A tracker's answer for one frame, and the seconds that it took."""

    result: Result
    latency: float
    """Until the result was out."""
    seconds: float
    """With the learning after it."""
    stages: dict[str, float]


class Pacer:
    """Drops frames as the node does: a tracker that comes free takes the newest."""

    def __init__(self, camera_rate: float) -> None:
        self._period = 1 / camera_rate if camera_rate else math.inf
        self._backlog = 0.0

    def drops_next(self) -> bool:
        """Move on to the next frame, and say whether it is replaced before it can be taken."""
        self._backlog = max(self._backlog - self._period, 0.0)
        return self._backlog >= self._period

    def spend(self, seconds: float) -> None:
        """Count the work on the frame that was taken."""
        self._backlog += seconds


def replay(
    tracker: Any,
    source: Source,
    trial: Trial,
    camera_rate: float = 0.0,
    video: Path | None = None,
    watcher: Watcher | None = None,
) -> Run:
    """Run a trial, holding one frame at a time."""
    values, pacer, camera = array("d"), Pacer(camera_rate), FailureCamera()
    stages: dict[str, array[float]] = defaultdict(lambda: array("d"))
    selections = deque(trial.selections)
    result: Result | None = None
    with ExitStack() as stack:
        record = _recorder(stack, video, source.rate / abs(trial.frames.step))
        for position, (frame, time) in enumerate(timed_frames(source, trial)):
            target = trial.target_at(position)
            target = _due(selections, frame.stamp, source.rate, first=position == 0) or target
            latency = seconds = math.nan
            dropped = pacer.drops_next() and not target
            if target:
                result = _start(tracker, frame.image, target, time, trial)
            elif trial.clicks:
                result = None
            elif result and not dropped:
                result, latency, seconds, laps = timed_update(tracker, frame.image, time)
                pacer.spend(seconds)
                for stage, spent in laps.items():
                    stages[stage].append(spent)
            number = trial.frames[position]
            values.extend((number, frame.stamp, time, *_answer(result), latency, seconds, dropped))
            if result:
                _photograph(camera, trial, position, Frame(frame.image, time), result)
            record(Frame(frame.image, time), result)
            if watcher:
                watcher(frame, result)
    rows = np.frombuffer(values, ROW).copy()
    if trial.labels is None and (rows["state"] == IDLE).all():
        raise InputError("no recorded selection falls on one of its frames: give --box or --point")
    rows["box"] = tidy(rows["box"])
    timings = {stage: np.array(spent) for stage, spent in stages.items()}
    return Run(rows, timings, getattr(tracker, "device", ""), camera.pictures)


def recall(boxes: Boxes, trial: Trial, source: Source | None) -> Run:
    """The run that published boxes amount to. With a source, its failures are pictured."""
    rows = np.full(len(trial.frames), np.nan, ROW)
    rows["frame"], rows["box"], rows["dropped"] = trial.frames, boxes[trial.frames], False
    rows["box"][0] = trial.target
    seen = np.isfinite(rows["box"][:, 0])
    rows["confidence"], rows["state"] = seen, np.where(seen, TRACKING, LOST)
    camera = FailureCamera()
    if source and trial.labels:
        suspects = np.flatnonzero(overlaps(rows["box"], trial.labels.boxes) < FAILED)
        needed = islice(timed_frames(source, trial), suspects.max(initial=-1) + 1)
        for position, (frame, time) in enumerate(needed):
            state = State.TRACKING if seen[position] else State.LOST
            result = Result(Box(*rows["box"][position].tolist()), 1.0, state)
            _photograph(camera, trial, position, Frame(frame.image, time), result)
    return Run(rows, pictures=camera.pictures)


def timed_update(tracker: Any, image: Image, time: float) -> Update:
    """Have a tracker do all its work for one frame."""
    started = perf_counter()
    result = tracker.update(image, stamp=time)
    latency = perf_counter() - started
    if hasattr(tracker, "learn"):
        tracker.learn()
    if getattr(tracker, "device", "") == "cuda":
        import torch

        # Learning is only queued, and would be charged to the next frame's box.
        torch.cuda.synchronize()
    seconds = perf_counter() - started
    return Update(result, latency, seconds, dict(getattr(tracker, "stage_seconds", {})))


def timed_frames(source: Source, trial: Trial) -> Iterator[tuple[Frame, float]]:
    """The trial's frames, each with a time that starts at 0, and rises in a reversed run too."""
    direction, start = math.copysign(1, trial.frames.step), None
    for position, (image, stamp) in enumerate(shown_frames(source, trial.frames, trial.total)):
        start = stamp if start is None else start
        shown = trial.disturbance.apply(position, image) if trial.disturbance else image
        yield Frame(shown, stamp), round(direction * (stamp - start), STAMP_DECIMALS) + 0.0


def _due(
    selections: deque[tuple[float, Box]], stamp: float, rate: float, *, first: bool
) -> Box | None:
    """The newest selection that was made on this frame or before it, and is not yet used."""
    box = None
    while selections and selections[0][0] < stamp + 0.5 / rate:
        made, box = selections.popleft()
        if first and stamp - made > STALE_SELECTION:
            logger.warning("a selection made %.1f s before the first frame is unused", stamp - made)
            box = None
    return box


def _start(
    tracker: Any, image: Image, target: Box | Point, time: float, trial: Trial
) -> Result | None:
    start = tracker.init if isinstance(target, Box) else tracker.init_from_point
    try:
        result: Result = start(image, target, stamp=time)
    except ValueError as error:
        # A click on which no object is found is a miss to be scored, not a fault in the input.
        if isinstance(target, Box) or trial.labels is None:
            raise
        logger.warning("a click was refused: %s", error)
        return None
    return result


def _answer(result: Result | None) -> tuple[float, ...]:
    if result is None:
        return *NO_BOX, math.nan, IDLE
    return *result.box, result.confidence, STATES.index(result.state.value)


def _photograph(
    camera: FailureCamera, trial: Trial, position: int, frame: Frame, result: Result
) -> None:
    moment = trial.frames[position], frame.stamp, frame.image, result
    if trial.labels is None:
        camera.watch(*moment)
    elif trial.labels.known[position]:
        camera.judge(*moment, Box(*trial.labels.boxes[position].tolist()))


def _recorder(stack: ExitStack, video: Path | None, rate: float) -> Watcher:
    """Writes annotated frames to `video`, if there is one, until `stack` closes."""
    if video is None:
        return lambda frame, result: None
    from aerial_tracker.media.recording import VideoRecorder

    video.parent.mkdir(parents=True, exist_ok=True)
    recorder = stack.enter_context(closing(VideoRecorder(video, rate)))
    return lambda frame, result: recorder.write(
        Frame(annotate(frame.image, result, VIDEO_WIDTH), frame.stamp)
    )
