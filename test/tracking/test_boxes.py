"""What becomes of the network's boxes: after a click, and in the light of the first box."""

import numpy as np
import pytest

from aerial_tracker import Box
from aerial_tracker.tracking.candidates import Candidate
from aerial_tracker.tracking.framing import Framing
from aerial_tracker.tracking.pointing import consensus

FIRST_LOOK, OTHER_LOOK = np.eye(2, dtype=np.float32)


def find(box, portrait=FIRST_LOOK):
    return Candidate(box, box.centre, 0.5, 1, 0.9, box, box, 0.8, portrait)


@pytest.mark.parametrize(
    ("part_score", "expected"), [(0.75, Box(10, 10, 40, 20)), (1.0, Box(20, 12, 10, 10))]
)
def test_boxes_that_agree_outvote_one_that_scores_only_a_little_better(part_score, expected):
    wholes = [(0.65, Box(x, 10, 40, 20)) for x in (8, 10, 12)]
    assert consensus([(part_score, Box(20, 12, 10, 10)), *wholes]) == pytest.approx(expected)


def test_a_click_on_nothing_still_has_a_box():
    assert consensus([(0.0, Box(1, 2, 3, 4))] * 2) == pytest.approx(Box(1, 2, 3, 4))


@pytest.mark.parametrize(
    ("share", "portrait", "expected"),
    [
        (1, FIRST_LOOK, Box(200, 100, 80, 64)),
        (1, OTHER_LOOK, Box(200, 100, 80, 80)),
        (0, FIRST_LOOK, Box(200, 100, 80, 80)),
    ],
)
def test_the_operators_framing_holds_at_any_size_while_the_look_lasts(share, portrait, expected):
    framing = Framing(Box(10, 10, 40, 32), find(Box(10, 10, 40, 40)), share)
    later = framing.corrected(find(Box(200, 100, 80, 80), portrait))
    assert later.matched == later.refined == pytest.approx(expected)


def test_a_first_find_of_something_else_moves_later_boxes_only_a_little():
    box = Box(10, 10, 40, 40)
    framing = Framing(box, find(Box(90, 60, 8, 8)), 0.5)
    assert framing.corrected(find(box)).refined.iou(box) > 0.5
