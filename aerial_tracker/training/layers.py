"""One picture, placed, turned and bent onto a crop."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from aerial_tracker.network.matcher import CROP_SIDE
from aerial_tracker.training.collection import Points, Sighting
from aerial_tracker.training.props import Mask
from aerial_tracker.values import Image

WAVES = 3
WAVE_LENGTH = 0.25
"""Object sizes to a radian of a bend."""
ROUNDNESS = 0.8
"""An object with no outline is taken to fill this superellipse: 1 is an ellipse, 0 the box."""
MARGINS = (0.95, 1.25)
"""How far beyond that it is cut out. A margin that varies gives no hint of the box."""
HOLE_MARGIN = 5.0
"""Crop pixels added to the sides of an object that is painted out."""
DYE_REACH = 55.0
"""Grey levels from an object's main colour within which a dye takes."""

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], 1)
_BLOB = np.sign(_CIRCLE) * abs(_CIRCLE) ** ROUNDNESS / 2
_COARSE = 16
_FRACTION_BITS = 4


def _centres(count: int) -> Points:
    along = (np.arange(count) + 0.5) * CROP_SIDE / count
    return np.stack(np.meshgrid(along, along), -1).reshape(-1, 2)


def _bounds(points: Points) -> NDArray[np.float64]:
    """cx, cy, w, h around (..., points, 2)."""
    low, high = points.min(-2), points.max(-2)
    return np.concatenate([(low + high) / 2, high - low], -1)


_PIXELS = _centres(CROP_SIDE).reshape(CROP_SIDE, CROP_SIDE, 2).astype(np.float32)
_KNOTS = _centres(_COARSE)


@dataclass(frozen=True)
class Pose:
    """How far a layer strays from its picture."""

    turn: float
    """Radians."""
    stretch: float
    """The logarithm of the change of aspect."""
    bend: float
    """In the object's own sides, so that a thin one stays thin."""
    mirrored: bool
    dye: tuple[float, ...] = ()
    """What is added to the red, green and blue of the object's main colour."""


class Layer:
    """A sighting's picture, with the object at `centre` of the crop and `size` pixels large."""

    def __init__(
        self,
        sighting: Sighting,
        centre: NDArray[np.float64],
        size: float,
        pose: Pose,
        rng: Generator,
    ) -> None:
        self._sighting, self._centre, self._rng = sighting, centre, rng
        self._dye = np.array(pose.dye, np.float32)
        self._zoom = size / sighting.size
        cos, sin = np.cos(pose.turn), np.sin(pose.turn)
        sides = np.exp([pose.stretch / 2, -pose.stretch / 2]) * [-1 if pose.mirrored else 1, 1]
        self._linear = self._zoom * sides[:, None] * np.array([[cos, -sin], [sin, cos]])
        self._frequencies = rng.normal(size=(2, WAVES)) * 0.5 / (WAVE_LENGTH * size)
        self._phases = rng.uniform(0, 2 * np.pi, WAVES)
        reach = pose.bend * np.hypot(*(self._linear * sighting.box[2:]).T)
        self._amplitudes = rng.normal(size=(WAVES, 2)) * reach / np.sqrt(WAVES)

    def boxes(self, boxes: NDArray[np.float64]) -> NDArray[np.float64]:
        """Where the picture's (n, 4) boxes come to lie."""
        return _bounds(self._placed(boxes[:, None, :2] + boxes[:, None, 2:] * _BLOB))

    def own_box(self, box: NDArray[np.float64]) -> NDArray[np.float64]:
        """The same for a (4,) box of the object itself. Its outline, if any, makes that exact."""
        points = np.vstack(self._sighting.outline or [_BLOB])
        centre, sides = np.split(_bounds(points), 2)
        return _bounds(self._placed(box[:2] + box[2:] * (points - centre) / sides.clip(1)))

    def pixels(self) -> Image:
        """(CROP_SIDE, CROP_SIDE, 3), with the picture's border repeated as a tracker's is."""
        image, origin = self._sighting.picture.read(), self._sighting.box[:2]
        shrink = max(int(0.5 + 1 / self._zoom), 1)
        if shrink > 1:
            image = cv2.resize(
                image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA
            )
        bends = self._bend(_KNOTS).reshape(_COARSE, _COARSE, 2).astype(np.float32)
        back = np.linalg.inv(self._linear)
        affine = np.column_stack([back, origin - back @ self._centre]) / shrink - [0, 0, 0.5]
        places = cv2.transform(_PIXELS + cv2.resize(bends, (CROP_SIDE, CROP_SIDE)), affine)
        pixels = cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return self._dyed(pixels) if self._dye.size else pixels

    @cached_property
    def mask(self) -> Mask:
        """1 on the object, fading to 0 at its edge."""
        box, outline = self._sighting.box, self._sighting.outline
        softness = 0.7 if outline else self._rng.uniform(1, 2.5)
        outline = outline or [box[:2] + box[2:] * _BLOB * self._rng.uniform(*MARGINS, (16, 1))]
        polygons = [(self._placed(points) - 0.5) * 2**_FRACTION_BITS for points in outline]
        mask = np.zeros((CROP_SIDE, CROP_SIDE), np.float32)
        cv2.fillPoly(
            mask, [points.astype(np.int32) for points in polygons], 1, shift=_FRACTION_BITS
        )
        return np.asarray(cv2.GaussianBlur(mask, (0, 0), softness), np.float32)

    def without_object(self, pixels: Image) -> Image:
        """The layer's pixels, with the object painted over by what lies along its shorter side."""
        ((x, y, w, h),) = self.boxes(self._sighting.box[None])
        hole = np.zeros((CROP_SIDE, CROP_SIDE), np.float32)
        rim = np.array([x, y]) + (np.array([w, h]) + HOLE_MARGIN) * _BLOB * 1.1
        cv2.fillPoly(hole, [rim.astype(np.int32)], 1)
        hole = np.asarray(cv2.GaussianBlur(hole, (0, 0), 1.5), np.float32)
        axis = int(w > h)
        inward = np.sign((x, y)[axis] - CROP_SIDE / 2) or 1
        shift = np.eye(2, 3)
        shift[axis, 2] = inward * 1.15 * (min(w, h) + HOLE_MARGIN)
        beside = cv2.warpAffine(pixels, shift, hole.shape, borderMode=cv2.BORDER_REPLICATE)
        return cv2.blendLinear(beside, pixels, hole, 1 - hole)

    def _dyed(self, pixels: Image) -> Image:
        """Like a respray or another shirt, which leaves the wheels or the face as they were."""
        distances = np.square(pixels - self._sighting.main_colour).sum(2) / DYE_REACH**2
        taken = self.mask / (1 + distances**2)
        dyed: Image = (pixels + taken[..., None] * self._dye).clip(0, 255).astype(np.uint8)
        return dyed

    def _placed(self, points: Points) -> Points:
        straight = (points - self._sighting.box[:2]) @ self._linear.T + self._centre
        placed: Points = straight - self._bend(straight - self._bend(straight))
        return placed

    def _bend(self, points: Points) -> Points:
        bend: Points = np.sin(points @ self._frequencies + self._phases) @ self._amplitudes
        return bend
