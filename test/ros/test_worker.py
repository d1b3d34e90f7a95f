import queue
import threading
from contextlib import closing

from aerial_tracker.ros.tracking.history import History
from aerial_tracker.ros.tracking.worker import Worker
from support.rig import received


def frame(stamp):
    return received(stamp, stamp)


def test_a_busy_worker_skips_to_the_newest_frame_and_outlives_an_error():
    done, free = queue.Queue(), threading.Event()

    def process(frame):
        done.put(frame.stamp)
        free.wait()

    with closing(Worker(History(2, 1), process, fail=done.put)) as worker:
        worker.offer(frame(1))
        assert done.get(timeout=30) == 1
        for stamp in (2, 3, 4):
            worker.offer(frame(stamp))
        worker.submit(lambda: 1 / 0)
        free.set()
        assert isinstance(done.get(timeout=30), ZeroDivisionError)
        assert done.get(timeout=30) == 4
    assert done.empty()


def test_a_flood_of_jobs_is_bounded_and_loses_none_that_overruled():
    done = queue.Queue()
    with closing(Worker(History(2, 1), lambda _: done.put("frame"), fail=done.put)) as worker:
        worker.submit(lambda: done.put("overruled"))
        worker.submit(lambda: done.put("stop"), overrule=True)
        for number in range(100):
            worker.submit(lambda number=number: done.put(number))
        worker.offer(frame(1))
        assert list(iter(lambda: done.get(timeout=30), "frame")) == ["stop", *range(93, 100)]
