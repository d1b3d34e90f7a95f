"""What a camera and its downlink do to a crop."""

import cv2
import numpy as np
from numpy.random import Generator

from aerial_tracker.network.matcher import CROP_SIDE
from aerial_tracker.values import Image

GREY_SHARE, DISTANT_SHARE, SHAKE_SHARE, COMPRESSED_SHARE = 0.06, 0.27, 0.15, 0.4
DISTANT_SCALES = (0.2, 0.75)
"""Camera pixels to a crop pixel, for a target so small that its crop is enlarged."""
EXPOSURE, TINT, HAZE = 0.17, 0.04, 14.0
"""Deviations: the logarithm of the gain, that of one colour's gain, and grey levels of offset."""
RANGE_SPREADS, RANGED_SHARE = (0.15, 0.6), 0.2
"""Deviations of the logarithm of a crop's scale: as a rule, and in this share of scenes."""
LONGEST_SHAKE = 11
QUALITIES = (35, 90)
LUMA = np.array([0.299, 0.587, 0.114])


class Camera:
    """All of a scene's crops share a camera. Light and shake differ between them."""

    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        saturation = 0.0 if rng.random() < GREY_SHARE else rng.uniform(0.6, 1.2)
        self._colours = saturation * np.eye(3) + (1 - saturation) * LUMA
        self._tint = TINT if saturation else 0.0
        self._scale = rng.uniform(*DISTANT_SCALES) if rng.random() < DISTANT_SHARE else 1.0
        self._range_spread = RANGE_SPREADS[rng.random() < RANGED_SHARE]
        self._compresses = rng.random() < COMPRESSED_SHARE

    def shoot(self, crop: Image) -> Image:
        """The crop as it would reach the tracker."""
        rng = self._rng
        gains = np.exp(rng.normal(0, EXPOSURE) + rng.normal(0, self._tint, (3, 1)))
        offsets = np.full(3, rng.normal(0, HAZE))
        crop = cv2.transform(crop, np.column_stack([gains * self._colours, offsets]))
        if rng.random() < SHAKE_SHARE:
            crop = cv2.filter2D(crop, -1, self._streak())
        scale = self._scale * np.exp(rng.normal(0, self._range_spread))
        side = round(CROP_SIDE * np.clip(scale, DISTANT_SCALES[0], 1))
        crop = cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)
        if self._compresses:
            quality = int(rng.integers(*QUALITIES))
            _, data = cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, quality])
            crop = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
        return cv2.resize(crop, (CROP_SIDE, CROP_SIDE))

    def _streak(self) -> Image:
        middle = LONGEST_SHAKE // 2
        reach = self._rng.integers(-middle, middle + 1, 2)
        kernel = np.zeros((LONGEST_SHAKE, LONGEST_SHAKE), np.float32)
        cv2.line(kernel, (middle - reach).tolist(), (middle + reach).tolist(), 1)
        streak: Image = kernel / kernel.sum()
        return streak
