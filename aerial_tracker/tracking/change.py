"""What differs between two small grey windows, once their scenery has been aligned."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aerial_tracker.values import Image

SIDE = 64
"""Pixels across a window."""
SPACING, PATCH = 10, 11
"""Pixels between the places whose scenery is matched, and across each."""
LEAST_MATCHES = 8
MISALIGNMENT, NOISE = 0.3, 2.0
"""Pixels and grey levels by which still scenery differs all the same."""
BLUR = 1.5

_RADII = np.hypot(*(np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2), dtype=np.float32)
_TAPER = cv2.createHanningWindow((SIDE, SIDE), cv2.CV_32F) * np.clip(_RADII / SPACING - 1, 0, 1)
"""With a hole for the target, or the windows of a plain road would be aligned on its car."""
_GRID = np.mgrid[PATCH // 2 + 1 : SIDE : SPACING, PATCH // 2 + 1 : SIDE : SPACING].reshape(2, -1).T
_PLACES = _GRID[abs(_GRID - SIDE / 2).max(1) > SPACING].astype(np.float32)
"""All but the middle, where the target is."""


class Change(NamedTuple):
    """Both are in the later window's pixels."""

    strength: Image
    """Under about 1 on still scenery."""
    old_middle: NDArray[np.float64]
    """Where the scenery now is that was in the middle of the earlier window."""


def change_between(then: Image, now: Image) -> Change | None:
    """None if the windows have too little scenery in common."""
    warp = _alignment(then, now)
    if warp is None:
        return None
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(then, warp, now.shape, now.copy(), flags, cv2.BORDER_TRANSPARENT)
    difference = now.astype(np.float32) - aligned
    difference -= np.median(difference)
    across, down = (cv2.Sobel(now, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    seen, slope = (
        cv2.GaussianBlur(squares, (0, 0), BLUR) for squares in (difference**2, across**2 + down**2)
    )
    old_middle = cv2.invertAffineTransform(warp) @ np.array([SIDE / 2, SIDE / 2, 1])
    return Change(np.sqrt(seen / (MISALIGNMENT**2 * slope + NOISE**2)), old_middle)


def _tapered(window: Image) -> Image:
    """Without its mean, which would show the taper's own shape, and that never moves."""
    tapered: Image = (window - np.float32(np.average(window, weights=_TAPER))) * _TAPER
    return tapered


def _alignment(then: Image, now: Image) -> Image | None:
    """The affine map from the later window's scenery to the earlier one's."""
    shift, _ = cv2.phaseCorrelate(_tapered(now), _tapered(then))
    guesses = _PLACES + np.array(shift, np.float32)
    there, found, _ = cv2.calcOpticalFlowPyrLK(
        now,
        then,
        _PLACES,
        guesses,
        winSize=(PATCH, PATCH),
        maxLevel=0,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    matched = found[:, 0] > 0
    if matched.sum() < LEAST_MATCHES:
        return None
    warp: Image | None = cv2.estimateAffine2D(
        _PLACES[matched], there[matched], ransacReprojThreshold=0.5
    )[0]
    return warp
