"""What holds for every picture, whoever takes it: the largest size, and how 16 bits become 8."""

import numpy as np

from aerial_tracker.errors import InputError
from aerial_tracker.values import Image

LONGEST_SIDE = 32_000
"""Pixels. OpenCV addresses a picture with 16-bit numbers when it warps."""
MOST_PIXELS = 16_000 * 16_000
"""Nearly eight times an 8K frame."""

QUANTILES = np.linspace(0.005, 0.995, 41)
WIDEST_STEPS = 3
"""Of the steps between those quantiles, so many may be gaps, with nothing in the scene between."""
SAMPLES = 64
"""Along the shorter side."""


def check_size(width: int, height: int) -> None:
    """Refuse a picture that is past the limits."""
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise InputError(
            f"{width} x {height} is past the limit of {LONGEST_SIDE} pixels a side "
            f"and {MOST_PIXELS // 10**6} megapixels"
        )


def stretched(image: Image) -> Image:
    """16 bits as 8.

    A thermal camera uses a narrow band of its range, and the band drifts. The gap between the band
    and a hot spot is narrowed, or it would leave the scene a few grey levels.
    """
    skip = max(min(image.shape[:2]) // SAMPLES, 1)
    samples = np.sort(image[::skip, ::skip], axis=None)
    knots = samples[(QUANTILES * samples.size).astype(int)].astype(float)
    steps = np.diff(knots)
    band = max(np.sort(steps)[:-WIDEST_STEPS].sum(), 1)
    levels = np.append(0, np.minimum(steps, band).cumsum())
    values = np.arange(knots[0], knots[-1] + 1)
    table = np.interp(values, knots, levels * (255 / max(levels[-1], 1))).round().astype(np.uint8)
    eight_bit: Image = table.take(image.astype(np.int32) - int(knots[0]), mode="clip")
    return eight_bit
