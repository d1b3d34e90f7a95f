"""Portraits of the target, and of the things in its scene that are known not to be it.

How like the target something is says little: a twin may be more like it than it is itself after a
turn. What tells them apart is having seen the twin. So a portrait is judged against both kinds, by
kernel ridge regression.
"""

import itertools
import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Portrait: TypeAlias = NDArray[np.float32]
"""A vector of unit length."""

OWN_PLACES, OTHER_PLACES = 24, 72
"""With over 99 in all, OpenBLAS would wake threads that fight the network's for the cores."""
FOUNDERS = 4
"""So many of the target's earliest portraits are never replaced."""
SHARPNESS = 0.75
"""The kernel is exponential in this multiple of the cosine, and runs from 0 to 1 as that does."""
RIDGE = 0.1
WELL_KNOWN = 0.85
"""A portrait of the target that already passes so well would add nothing."""
HARMLESS = 0.06
"""Nor would a stranger's that passes less well than this."""
TWIN = 0.96
"""A stranger with this cosine to the target cannot be told from it by its look."""


class Gallery:
    """When it is full, a new portrait takes the place of the oldest of its kind."""

    def __init__(self, first: Portrait) -> None:
        places = OWN_PLACES + OTHER_PLACES
        self._portraits = np.zeros((places, len(first)), np.float32)
        self._labels = (np.arange(places) < OWN_PLACES).astype(np.float32)
        self._kernel = RIDGE * np.eye(places, dtype=np.float32)
        self._weights: NDArray[np.floating] | None = None
        self._own_places = itertools.chain(
            range(FOUNDERS), itertools.cycle(range(FOUNDERS, OWN_PLACES))
        )
        self._other_places = itertools.cycle(range(OWN_PLACES, places))
        self._put(next(self._own_places), first)

    def judge(self, portrait: Portrait) -> float:
        """The verdict: about 1 for the target's, and 0 for a stranger's or a wholly new one."""
        if self._weights is None:
            self._weights = np.linalg.solve(self._kernel, self._labels)
        return float(self._likenesses(portrait) @ self._weights)

    def add_own(self, portrait: Portrait) -> None:
        """Take a portrait that is surely the target's, if it shows something new."""
        if self.judge(portrait) < WELL_KNOWN:
            self._put(next(self._own_places), portrait)

    def add_other(self, portrait: Portrait) -> None:
        """Take one that is surely not, if it might mislead."""
        is_twin = (self._portraits[:OWN_PLACES] @ portrait).max() > TWIN
        if self.judge(portrait) > HARMLESS and not is_twin:
            self._put(next(self._other_places), portrait)

    def _put(self, place: int, portrait: Portrait) -> None:
        self._portraits[place] = portrait
        row = self._likenesses(portrait)
        row[place] += RIDGE
        self._kernel[place] = self._kernel[:, place] = row
        self._weights = None

    def _likenesses(self, portrait: Portrait) -> NDArray[np.floating]:
        likenesses: NDArray[np.floating] = np.expm1(SHARPNESS * (self._portraits @ portrait))
        return likenesses / math.expm1(SHARPNESS)
