"""Probation, and the frame that is kept for it."""

import cv2
import numpy as np
import pytest

from aerial_tracker import Box
from aerial_tracker.tracking.candidates import Candidate
from aerial_tracker.tracking.doubt import Doubt
from aerial_tracker.tracking.memory import Memory
from aerial_tracker.tracking.motion import moved
from aerial_tracker.tracking.scout import IMPOSTORS

GROUND = cv2.resize(np.random.default_rng(0).integers(60, 140, (60, 120, 3), np.uint8), (960, 480))
BOX, TWIN = Box(300, 200, 30, 20), Box(500, 100, 30, 20)
for corner in BOX, TWIN:
    cv2.ellipse(GROUND, (corner.x + 15, corner.y + 10), (14, 9), 0, 0, 360, (20, 20, 230), -1)
FRAME = GROUND[:, :640]


def sight(box, own=1.0, score=0.9):
    return Candidate(box, box.centre, 0.5, 1, 0.9, box, box, 0.8, None, own, score)


@pytest.fixture
def doubt():
    doubt = Doubt(1.0, Memory(FRAME, BOX), BOX)
    for _ in range(2):
        doubt.advance(0.1)
        doubt.note_seen(BOX, (150, 0))
    return doubt


def test_a_sight_is_trusted_at_once_unless_it_is_on_probation(doubt):
    doubt.hold(sight(BOX))
    assert len(doubt.advance(0.1)) == 1
    doubt.weigh(sight(BOX, score=0.3))
    doubt.hold(sight(BOX))
    assert (doubt.advance(0.9), doubt.lasts) == ([], True)
    assert (len(doubt.advance(0.9)), doubt.lasts) == (1, False)


def test_sights_of_what_was_overturned_are_never_trusted(doubt):
    doubt.weigh(sight(BOX, score=0.3))
    doubt.hold(sight(BOX))
    doubt.overturn()
    assert doubt.advance(10) == []


def test_a_second_opinion_that_was_put_off_becomes_overdue(doubt):
    doubt.weigh(sight(BOX, score=0.3))
    assert (doubt.is_due, doubt.is_overdue) == (True, False)
    doubt.note_seen(BOX, (0, 0))
    assert doubt.is_overdue
    doubt.advance(0.3)
    doubt.second_opinion(FRAME, BOX)
    doubt.note_seen(BOX, (0, 0))
    assert not doubt.is_overdue


def test_none_is_overdue_while_the_target_is_unseen(doubt):
    doubt.weigh(sight(BOX, score=0.3))
    doubt.note_seen(BOX, (0, 0))
    doubt.advance(0.3)
    doubt.note_unseen(BOX, (0, 0), is_lost=False)
    assert not doubt.is_overdue


def test_a_challenger_may_overlap_what_is_followed_but_not_be_a_part_of_it(doubt):
    followed = sight(Box(300, 200, 60, 40), 0.4)
    half_inside, inside = sight(moved(BOX, (0, -10))), sight(BOX)
    assert doubt.challengers([half_inside, inside], followed) == [half_inside]


def test_of_two_that_look_the_same_the_one_far_nearer_to_the_course_wins(doubt):
    on_course, astray = sight(BOX, 0.8), sight(TWIN, 0.8)
    assert doubt.challengers([on_course], astray) == [on_course]
    assert doubt.challengers([astray], on_course) == []


def test_the_course_from_before_the_doubt_is_watched_and_favoured(doubt):
    doubt.advance(0.3)
    dragged, course, astray = (moved(BOX, shift) for shift in ((0, 40), (60, 0), (-90, 40)))
    doubt.weigh(sight(dragged, score=0.3))
    doubt.note_seen(dragged, (0, 300))
    assert doubt.second_opinion(FRAME, dragged).box == pytest.approx(course)
    assert doubt.second_opinion(FRAME, dragged) is None
    others = [sight(course, 0.75), sight(astray, 0.75), sight(TWIN, 0.95), sight(dragged, 0.95)]
    assert [each.refined for each in doubt.challengers(others, sight(dragged, 0.6))] == [
        course,
        TWIN,
    ]


def test_the_survey_starts_at_the_best_impostor_in_its_own_copy_of_the_frame():
    frame = FRAME.copy()
    survey = Memory(frame, BOX).survey
    frame[:] = 0
    looks = list(iter(survey.next_impostor, None))
    assert (len(looks), survey.share_left) == (IMPOSTORS, 0)
    assert looks[0].place.iou(TWIN) > 0.6
    kept = looks[0].image
    assert np.array_equal(kept[:200], FRAME[:200])
    assert kept[210, 315].min() > 50, "the target is painted out"
    assert all(look.place.is_apart_from(BOX) for look in looks)


@pytest.mark.parametrize("scale", [1, 0.5])
def test_scenery_is_traced_back_through_a_pan_and_a_change_of_resolution(scale):
    survey = Memory(FRAME, BOX).survey
    later = cv2.resize(GROUND[:, 80:720], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    twin, target = (moved(box, (-80, 0)).scaled(scale, scale) for box in (TWIN, BOX))
    assert survey.scenery_at(later, twin).place.iou(TWIN) > 0.7
    assert survey.scenery_at(later, target) is None


@pytest.mark.parametrize("later", [FRAME[::-1], GROUND, FRAME.astype(np.uint16) * 257])
def test_the_survey_moves_on_to_a_later_frame_of_any_size_or_depth(later):
    memory = Memory(FRAME, BOX)
    memory.survey.next_impostor()
    given = later.copy()
    memory.remember(given, BOX, seconds=1.0)
    np.testing.assert_array_equal(given, later)
    assert memory.survey.share_left == 1
    np.testing.assert_array_equal(memory.survey.next_impostor().image[:150], later[:150])
