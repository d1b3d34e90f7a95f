"""Decoded pictures, kept for as long as there is room."""

import zlib
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from aerial_tracker.media.encodings import decode_file
from aerial_tracker.tracking.crop import resample
from aerial_tracker.training.collection import Picture
from aerial_tracker.values import Image


def decode(data: bytes) -> Image:
    """An image file's picture as RGB uint8, converted as the tracker converts its crops."""
    image = decode_file(np.frombuffer(data, np.uint8))
    height, width = image.shape[:2]
    return resample(image, (width / 2, height / 2), 1, (width, height))


class PictureCache:
    """Keeps the first pictures that fit in a budget of bytes. The rest are decoded at each use.

    Pictures are drawn at random, so no other choice would be hit more often. And a cache that
    never changes is shared by forked processes.
    """

    def __init__(self, budget: float) -> None:
        self._room = budget

    def picture(
        self, fetch: Callable[[], bytes], boxes: NDArray[np.float64]
    ) -> tuple[Picture, tuple[int, int]]:
        """The picture in the file that `fetch` gives, and its width and height.

        It is decoded at once, so that a damaged one is found now and not hours into a run.
        """
        data = fetch()
        image = decode(data)
        read: Callable[[], Image] = partial(_decode_again, fetch)
        if image.nbytes <= self._room:
            self._room -= image.nbytes
            read = partial(np.asarray, image)
        return Picture(read, boxes, zlib.crc32(data)), (image.shape[1], image.shape[0])


def _decode_again(fetch: Callable[[], bytes]) -> Image:
    return decode(fetch())
