"""The measures, against the got10k toolkit and against answers worked out separately."""

from types import SimpleNamespace

import numpy as np
import pytest
from got10k.utils.metrics import rect_iou

from aerial_tracker.evaluation import measures
from aerial_tracker.evaluation.sequences import Labels

BOX, NONE = [0, 0, 10, 10], [np.nan] * 4


def labelled(boxes, unknown=()):
    return Labels(np.array(boxes, float), ~np.isin(np.arange(len(boxes)), unknown))


def scattered(decimals):
    generator = np.random.default_rng(1)
    truth = generator.uniform(30, 90, (2000, 4)).round(decimals)
    boxes = (truth + generator.uniform(-25, 25, truth.shape)).round(decimals)
    return boxes, truth


def test_overlaps_equal_got10ks():
    boxes, truth = scattered(3)
    np.testing.assert_allclose(measures.overlaps(boxes, truth), rect_iou(boxes, truth))


@pytest.mark.parametrize("decimals", [0, 3])
def test_one_pass_curves_equal_got10ks(decimals):
    toolkit = pytest.importorskip("got10k.experiments", reason="got10k needs six, undeclared")
    boxes, truth = scattered(decimals)
    truth[::7], boxes[::11] = np.nan, np.nan
    errors = toolkit.ExperimentUAV123._calc_metrics(None, boxes, truth)
    bins = SimpleNamespace(nbins_iou=21, nbins_ce=51)
    expected = toolkit.ExperimentOTB._calc_curves(bins, *errors)
    success, precision, _ = measures.one_pass_curves(boxes, labelled(truth))
    np.testing.assert_allclose(success, expected[0])
    np.testing.assert_allclose(precision, expected[1])


def test_normalised_precision_counts_in_sides_of_the_true_box():
    boxes = np.array([[15, 0, 100, 10], [0, 3, 100, 10]], float)
    _, pixels, shares = measures.one_pass_curves(boxes, labelled([[0, 0, 100, 10]] * 2))
    assert (pixels[measures.QUOTED], shares[measures.QUOTED], shares[31]) == (1, 0.5, 1)


def test_long_term_scores_reward_doubt_when_the_target_is_absent():
    labels = labelled([BOX, BOX, NONE, BOX, NONE], unknown=[4])
    overlap, confidence = np.array([1, 0.5, 0, 0, 0]), np.array([0.9, 0.8, 0.3, 0.3, 1])
    precision, recall = measures.long_term_curves(overlap, confidence, labels)
    assert (precision[0], recall[0]) == (1.5 / 4, 1.5 / 3)
    expected = {"f_score": 0.6, "precision": 0.75, "recall": 0.5, "at": 0.31}
    assert measures.best_f_score(precision, recall) == pytest.approx(expected)


@pytest.mark.parametrize(("found", "regained"), [(5, 1), (19, 1), (20, 0)])
def test_honesty(found, regained):
    """The target is absent in frames 1 to 3, partly hidden in 4, and back in 5."""
    labels = labelled([BOX, *[NONE] * 4, *[BOX] * 25], unknown=[4])
    overlap, tracking = np.zeros(30), np.ones(30, bool)
    overlap[[0, found, 29]], tracking[[2, 3, 29]] = 0.8, False
    assert measures.honesty(overlap, tracking, labels) == {
        "absent_not_tracking": (2, 3),
        "regained": (regained, 1),
        "well_boxed_tracking": (2, 3),
    }


def test_calibration():
    """At 0.95 on average, half are right; at 0.2, one in four."""
    confidence = np.array([0.9, 1.2, 0.2, 0.2, 0.2, 0.2])
    figures = measures.calibration(confidence, np.array([0.5, 0.49, 0.8, 0, 0, 0]))
    assert figures["error"] == pytest.approx((2 * 0.45 + 4 * 0.05) / 6)
    assert figures["brier"] == pytest.approx((0.01 + 1 + 0.64 + 3 * 0.04) / 6)
    assert [(each["right"], each["frames"]) for each in figures["bins"]] == [(0.25, 4), (0.5, 2)]
    assert measures.calibration(np.empty(0), np.empty(0)) is None


def test_the_interval_is_students():
    # t is 4.303 at two degrees of freedom, and the standard error is 0.1 / sqrt(3).
    assert measures.interval(np.array([0.4, 0.5, 0.6])) == pytest.approx((0.2516, 0.7484), abs=1e-4)
    assert measures.interval(np.array([0.1, 0.9])) == (0, 1)
    assert measures.interval(np.array([0.5])) is None
