"""Which finds are taken, and when, once the target may be in many places."""

import pytest

from aerial_tracker.tracking.patience import LAPSE, WAIT, Patience

CLEAR, DOUBTFUL, NEARLY, POOR = 0.2, 0.03, -0.03, -0.2


def taken_at(margins):
    """The first frame whose find is taken, given each one's margin over the bar."""
    patience = Patience()
    for frame, margin in enumerate(margins):
        if patience.takes(margin):
            return frame
        patience.missed()
    return None


def test_a_clear_find_is_taken_at_once():
    assert taken_at([POOR, CLEAR]) == 1


def test_a_doubtful_find_leaves_time_for_a_better_one():
    assert taken_at([DOUBTFUL, DOUBTFUL, POOR, CLEAR]) == 3


@pytest.mark.parametrize("margin", [DOUBTFUL, NEARLY])
def test_it_is_taken_if_nothing_better_turns_up(margin):
    assert taken_at([POOR] * 3 + [margin] * 20) == 3 + WAIT


def test_no_wait_makes_a_poor_find_the_target():
    assert taken_at([DOUBTFUL] + [POOR] * 100) is None


def test_doubtful_finds_far_apart_do_not_add_up():
    assert taken_at(([DOUBTFUL] + [POOR] * LAPSE) * 10) is None
