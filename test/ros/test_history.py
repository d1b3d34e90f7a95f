import numpy as np
import pytest

from aerial_tracker import InputError
from aerial_tracker.ros.tracking.history import History
from support.rig import received


def history_of(stamps, megabytes=1.0, shown=()):
    history = History(seconds=2, megabytes=megabytes)
    for arrival, stamp in enumerate(stamps):
        history.add(frame := received(stamp, arrival))
        frame.is_shown = stamp in shown
    return history


STAMPS = [100 + index / 32 for index in range(129)]


@pytest.mark.parametrize(("asked", "found"), [(0, 104), (999, 104), (103.01, 103), (102, 102)])
def test_a_stamp_names_the_nearest_frame(asked, found):
    assert history_of(STAMPS).nearest(asked)[0].stamp == found


def test_an_old_stamp_is_refused_with_its_age():
    with pytest.raises(InputError, match=r"3\.5 s old"):
        history_of(STAMPS).nearest(100.5)


def test_a_memory_cap_thins_evenly_and_keeps_the_newest():
    stamps = [frame.stamp for frame in history_of(STAMPS, megabytes=0.016).frames]
    assert len(stamps) == 16
    assert stamps[-1] == 104
    assert np.diff([102, *stamps]).max() <= 0.25


def test_thinning_spares_the_frames_that_a_user_can_click_on():
    history = history_of(STAMPS, megabytes=0.016, shown=STAMPS[3::7])
    kept = {frame.stamp for frame in history.frames}
    assert kept >= {stamp for stamp in STAMPS[3::7] if stamp >= 102}


def test_a_stamp_that_repeats_or_slips_back_costs_only_the_frames_that_it_overtakes():
    history = history_of([100, 100.25, 100.25, 100.75, 100.5])
    assert [frame.arrival for frame in history.frames] == [0, 2, 4]


@pytest.mark.parametrize("stamps", [[0] * 50, [*STAMPS, 100]], ids=["unstamped", "looping"])
def test_stamps_that_do_not_advance_start_afresh(stamps):
    assert [frame.arrival for frame in history_of(stamps).frames] == [len(stamps) - 1]


@pytest.mark.parametrize(("stride", "found"), [(0.25, 103.25), (0.01, 103 + 1 / 32), (9, 104)])
def test_catching_up_takes_strides(stride, found):
    history = history_of(STAMPS)
    assert history.after(history.nearest(103)[0], stride).stamp == found
    assert history.after(history.nearest(0)[0], stride) is None
