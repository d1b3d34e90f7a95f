"""What the scenery does to a target: walls, poles and leaves hide it, and it casts a shadow.

Each is a mask on a crop.
"""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from aerial_tracker.network.matcher import CROP_SIDE

Mask: TypeAlias = NDArray[np.float32]
"""(CROP_SIDE, CROP_SIDE), 0..1."""

WALL_SIDES, POLE_WIDTHS = (35, 130), (2, 9)
"""Pixels."""
TILT = 0.35
"""Radians: the deviation of a wall or a pole from upright."""
CROWN_RADII, LEAF_COUNTS = (14, 36), (10, 40)
"""Pixels of a tree, and the leaves that would fit across a crop."""


def wall(rng: Generator) -> Mask:
    """Something with straight edges, about the crop's middle. So are the next two."""
    return _slab(rng.uniform(*WALL_SIDES, 2).tolist(), rng)


def pole(rng: Generator) -> Mask:
    """Something thin, and longer than the crop."""
    return _slab([rng.uniform(*POLE_WIDTHS), 2 * CROP_SIDE], rng)


def tree(rng: Generator) -> Mask:
    """Something ragged, with gaps."""
    leaves = rng.random((rng.integers(*LEAF_COUNTS),) * 2, np.float32)
    along = (np.arange(CROP_SIDE, dtype=np.float32) - CROP_SIDE / 2) / rng.uniform(*CROWN_RADII)
    density = rng.uniform(0.5, 1) - 0.35 * (along**2 + along[:, None] ** 2)
    mask: Mask = np.clip(6 * (density - cv2.resize(leaves, density.shape)), 0, 1, dtype=np.float32)
    return mask


def placed(mask: Mask, centre: NDArray[np.float64]) -> Mask:
    """The same, with what was in the middle at `centre`."""
    return _warped(mask, np.eye(2), centre - CROP_SIDE / 2)


def shadow(mask: Mask, foot: NDArray[np.float64], sun: NDArray[np.float64]) -> Mask:
    """That of an object which stands at `foot`. Each pixel of height moves it by `sun`."""
    linear = np.column_stack([[1, 0], -sun])
    return _warped(mask, linear, foot - linear @ foot)


def _slab(sides: list[float], rng: Generator) -> Mask:
    corners = cv2.boxPoints(((CROP_SIDE / 2,) * 2, sides, np.degrees(rng.normal(0, TILT))))
    mask = np.zeros((CROP_SIDE, CROP_SIDE), np.float32)
    cv2.fillConvexPoly(mask, corners.astype(np.int32), 1)
    return np.asarray(cv2.GaussianBlur(mask, (0, 0), 0.7), np.float32)


def _warped(mask: Mask, linear: NDArray[np.float64], shift: NDArray[np.float64]) -> Mask:
    return np.asarray(
        cv2.warpAffine(mask, np.column_stack([linear, shift]), mask.shape), np.float32
    )
