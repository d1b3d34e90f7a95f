"""Each filter alone, on a textured patch that moves over a still background."""

import cv2
import numpy as np
import pytest
import torch

from aerial_tracker import TrackerSettings
from aerial_tracker.network.loading import freeze, load_network
from aerial_tracker.tracking.backend import Backend
from aerial_tracker.tracking.detection import DetectionStage
from aerial_tracker.tracking.features import Hog, View

FEATURES = ("hog", "colour", "fine", "middle", "coarse")
BOX = np.array([96, 96, 48, 48], np.float32)
SPREAD = np.array([200], np.float32)
NO_MATCH = np.zeros((96, 96), np.float32)


def stage_with(**changes):
    return DetectionStage(Backend("test"), TrackerSettings.from_preset("paper", peaks=3, **changes))


@pytest.fixture(scope="module")
def view_of():
    trunk = freeze(load_network()).trunk
    random = np.random.default_rng(0)
    ground = cv2.resize(random.integers(60, 120, (24, 24, 3), np.uint8), (192, 192))
    patch = cv2.resize(random.integers(130, 256, (6, 6, 3), np.uint8), (48, 48))

    def view_of(*centres, turns=0):
        pixels = ground.copy()
        for x, y in centres:
            pixels[y - 24 : y + 24, x - 24 : x + 24] = np.rot90(patch, turns)
        levels = trunk(torch.from_numpy(pixels)[None])
        return View(pixels, *(level[0].permute(1, 2, 0).numpy() for level in levels))

    return view_of


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_finds_a_moved_patch(view_of, feature):
    weights = {f"{name}_weight": float(name == feature) for name in FEATURES}
    stage = stage_with(**weights)
    stage.start(view_of((96, 96)), BOX)
    (x, y, response, _), *others = stage.detect(view_of((112, 80)), NO_MATCH, BOX, SPREAD)
    assert (x, y) == pytest.approx((112, 80), abs=4)
    assert response > 1.5 * max(other[2] for other in others)


def test_two_look_alikes_give_two_peaks_and_the_nearer_is_first(view_of):
    stage = stage_with()
    stage.start(view_of((96, 96)), BOX)
    peaks = stage.detect(view_of((76, 96), (130, 96)), NO_MATCH, BOX, SPREAD / 4)
    np.testing.assert_allclose(peaks[:2, :2], [(76, 96), (130, 96)], atol=4)


def test_the_matcher_breaks_a_tie_between_look_alikes(view_of):
    stage, matched = stage_with(matcher_weight=0.5), NO_MATCH.copy()
    stage.start(view_of((96, 96)), BOX)
    matched[40:56, 57:73] = 0.9
    peaks = stage.detect(view_of((76, 96), (130, 96)), matched, BOX, SPREAD / 4)
    np.testing.assert_allclose(peaks[0, :2], (130, 96), atol=4)


def test_learning_raises_the_response_to_a_changed_view(view_of):
    stage = stage_with()
    stage.start(view_of((96, 96)), BOX)
    changed = view_of((96, 96), turns=1)
    before = stage.detect(changed, NO_MATCH, BOX, SPREAD)[0, 2]
    for _ in range(20):
        stage.learn(changed, BOX)
    assert stage.detect(changed, NO_MATCH, BOX, SPREAD)[0, 2] > 1.1 * before


@pytest.mark.parametrize("channel", range(9))
def test_hog_puts_stripes_in_the_bin_of_their_angle(channel):
    angle = np.radians(20 * channel)
    y, x = np.mgrid[:192, :192]
    stripes = 128 + 100 * np.sin((x * np.cos(angle) + y * np.sin(angle)) / 3)
    pixels = np.repeat(stripes[..., None], 3, 2).astype(np.uint8)
    assert (
        Hog(Backend("test"), 192).extract(View(pixels, None, None, None)).mean((1, 2)).argmax()
        == channel
    )
