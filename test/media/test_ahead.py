"""Reading a source ahead on a thread."""

import threading

import pytest

from aerial_tracker import InputError
from aerial_tracker.media.ahead import DEPTH, read_ahead
from aerial_tracker.media.opening import open_source
from aerial_tracker.values import Frame
from support import bag_making as bags


class Counted:
    """Twenty frames and then a fault."""

    def __init__(self, *, live=False):
        self.live, self.read = live, 0

    def __iter__(self):
        for index in range(20):
            self.read += 1
            yield Frame(None, index)
        raise InputError("cut off")


def test_a_fault_comes_after_every_good_frame():
    frames = read_ahead(Counted())
    assert [next(frames).stamp for _ in range(20)] == list(range(20))
    with pytest.raises(InputError, match="cut off"):
        next(frames)


@pytest.mark.parametrize(("live", "most"), [(False, 1 + DEPTH), (True, 1)])
def test_few_frames_are_held_and_none_of_a_camera_s(live, most):
    source = Counted(live=live)
    frames = read_ahead(source)
    next(frames)
    frames.close()
    assert source.read <= most


def test_a_bag_left_half_read_is_closed_with_its_thread(tmp_path, caplog):
    frames = read_ahead(open_source(bags.camera_bag(tmp_path, 9, "sqlite3")[0]))
    assert next(frames).stamp == bags.stamp(0)
    frames.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("decoder")]
    assert not caplog.messages
