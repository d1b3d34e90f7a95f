import numpy as np
import pytest

from aerial_tracker import Box, TrackerSettings
from aerial_tracker.tracking.crop import Crop


@pytest.mark.parametrize("size", [10, 48, 100, 400])
def test_a_patch_lands_where_the_mapping_says(size):
    image = np.zeros((900, 1200, 3), np.uint8)
    patch = Box(500, 300, size, size // 2)
    image[patch.y : patch.y + patch.h, patch.x : patch.x + patch.w, 2] = 255
    crop = Crop.around(Box(490.3, 310.6, size, size), TrackerSettings())

    red = crop.cut(image)[..., 0] / 255
    x, y, w, h = crop.from_frame(patch)
    centres = np.arange(crop.side) + 0.5
    assert np.average(centres, weights=red.sum(0)) == pytest.approx(x, abs=0.15)
    assert np.average(centres, weights=red.sum(1)) == pytest.approx(y, abs=0.15)
    assert red.sum() == pytest.approx(w * h, rel=0.02)
    assert crop.to_frame(x, y, w, h) == pytest.approx(patch)


def test_fine_texture_is_averaged_when_shrinking():
    stripes = np.tile(np.array([0, 255], np.uint8), (1000, 500))
    assert np.ptp(Crop((500.5, 500.5), scale=2, side=128).cut(stripes)) < 10


def test_a_narrow_drifting_16_bit_band_gives_one_picture():
    band = np.random.default_rng(0).integers(0, 200, (300, 300)).astype(np.uint16)
    cold, warm = (Crop((150, 150), 1, 128).cut(band + level) for level in (7000, 9000))
    np.testing.assert_allclose(cold, warm, atol=1)
    assert np.ptp(cold) == 255


def test_a_hot_spot_leaves_the_band_much_of_its_contrast():
    band = np.random.default_rng(0).integers(29_000, 29_200, (128, 128)).astype(np.uint16)
    band[:25, :25] = 60_000
    picture = Crop((64, 64), 1, 128).cut(band)
    assert picture[:25, :25].min() == 255
    assert np.ptp(picture[30:]) > 120
