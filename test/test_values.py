import pytest
from hypothesis import given
from hypothesis import strategies as st

from aerial_tracker import Box
from support.properties import SEEDED, boxes


def test_a_box_s_measures():
    box = Box(10, 20, 4, 9)
    assert (box.centre, box.area, box.size) == ((12, 24.5), 36, 6)
    assert Box.from_centre(12, 24.5, 4, 9) == box
    assert box.scaled(0.5, 2) == (5, 40, 2, 18)


@pytest.mark.parametrize("corners", [((1, 2), (4, 8)), ((4, 8), (1, 2)), ((4, 2), (1, 8))])
def test_corners_come_in_any_order(corners):
    assert Box.from_corners(*corners) == (1, 2, 3, 6)


@pytest.mark.parametrize(
    ("other", "shared_area", "iou"),
    [
        (Box(0, 0, 10, 10), 100, 1),
        (Box(5, 0, 10, 10), 50, 1 / 3),
        (Box(2, 2, 5, 4), 20, 0.2),
        (Box(10, 0, 10, 10), 0, 0),
        (Box(-20, -20, 5, 5), 0, 0),
        (Box(5, 5, 0, 0), 0, 0),
    ],
)
def test_overlap(other, shared_area, iou):
    box = Box(0, 0, 10, 10)
    assert box.intersection(other).area == shared_area
    assert box.iou(other) == other.iou(box) == pytest.approx(iou)


def test_empty_boxes_do_not_overlap():
    assert Box(1, 1, 0, 0).iou(Box(1, 1, 0, 0)) == 0


@SEEDED
@given(boxes)
def test_each_form_of_a_box_gives_it_back(box):
    assert Box.from_centre(*box.centre, box.w, box.h) == pytest.approx(box, abs=1e-9)
    corners = (box.x + box.w, box.y), (box.x, box.y + box.h)
    assert Box.from_corners(*corners) == pytest.approx(box, abs=1e-9)


@SEEDED
@given(boxes, boxes, st.floats(0.01, 100), st.floats(0.01, 100))
def test_overlap_is_a_share_that_order_and_resizing_do_not_change(box, other, along_x, along_y):
    assert 0 <= box.iou(other) == other.iou(box) <= 1
    assert 1 - 1e-9 < box.iou(box) <= 1
    resized = box.scaled(along_x, along_y).iou(other.scaled(along_x, along_y))
    assert resized == pytest.approx(box.iou(other), abs=1e-9)


WHOLE_BOXES = st.builds(Box, *[st.integers(-6, 6)] * 2, *[st.integers(0, 9)] * 2)


@SEEDED
@given(WHOLE_BOXES, WHOLE_BOXES)
def test_overlap_agrees_with_counting_pixels(box, other):
    def pixels(x, y, w, h):
        return {(x + across, y + down) for across in range(w) for down in range(h)}

    both, either = pixels(*box) & pixels(*other), pixels(*box) | pixels(*other)
    assert pixels(*map(int, box.intersection(other))) == both
    assert box.iou(other) == pytest.approx(len(both) / max(len(either), 1))
