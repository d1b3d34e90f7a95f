"""The thread that tracks, so that frames keep arriving and only the newest is worked on."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial

from aerial_tracker.ros.tracking.frames import Received
from aerial_tracker.ros.tracking.history import History

Job = Callable[[], None]

MOST_JOBS = 8
"""A detector may send selections faster than they can be started on."""
HANDOVER_SECONDS = 0.002


class Worker:
    """Hands the newest frame to `process`. Other jobs go first, once there has been a frame."""

    def __init__(
        self,
        history: History,
        process: Callable[[Received], None],
        fail: Callable[[Exception], None],
    ) -> None:
        self._history, self._process, self._fail = history, process, fail
        self._changed = threading.Condition()
        self._jobs: deque[Job] = deque()
        self._waiting: Received | None = None
        self._open, self._is_idle = True, False
        self._thread = threading.Thread(target=self._run, name="tracking", daemon=True)
        self._thread.start()

    def offer(self, frame: Received) -> None:
        """Take a new frame, in place of any that is still waiting."""
        with self._changed:
            self._history.add(frame)
            self._waiting = frame
            self._changed.notify_all()
            if self._is_idle:
                # Otherwise this thread keeps the GIL while rclpy builds its next wait set.
                self._changed.wait_for(lambda: not self._is_idle, HANDOVER_SECONDS)

    def submit(self, job: Job, *, overrule: bool = False) -> None:
        """Do this between two frames; with `overrule`, in place of the jobs that are waiting."""
        with self._changed:
            if overrule:
                self._jobs.clear()
            elif len(self._jobs) >= MOST_JOBS:
                del self._jobs[1]  # The first may be one that overruled.
            self._jobs.append(job)
            self._changed.notify_all()

    def close(self) -> None:
        """Finish the work in hand, and end the thread."""
        with self._changed:
            self._open = False
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while job := self._next_job():
            try:
                job()
            except Exception as error:  # A dead thread would leave a node that looks alive.
                self._fail(error)

    def _next_job(self) -> Job | None:
        with self._changed:
            self._is_idle = True
            self._changed.wait_for(
                lambda: not self._open or self._waiting or (self._jobs and self._history.frames)
            )
            self._is_idle = False
            self._changed.notify_all()
            if not self._open:
                return None
            if self._jobs:
                return self._jobs.popleft()
            frame, self._waiting = self._waiting, None
            return partial(self._process, frame) if frame else None
