"""Several crops that show one target as a flight might: moved, crowded, hidden or gone.

A still has one background, so a network could know the target by what is behind it. Here it is
often set before another picture or moved within its own, and a stranger may stand where it stood.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from aerial_tracker.network.matcher import CROP_SIDE, TARGET_SIZE
from aerial_tracker.training import props
from aerial_tracker.training.camera import Camera
from aerial_tracker.training.canvas import Canvas
from aerial_tracker.training.cast import Cast
from aerial_tracker.training.collection import Collection, Sighting
from aerial_tracker.training.layers import Layer, Pose
from aerial_tracker.values import Image

SHOTS = 4
"""Crops in a scene. The first two always show the target well."""
CLEAR_SHOTS = 2
OBJECTS = 12
"""Boxes kept for a crop: the target's, then those nearest to it."""

ELSEWHERE_SHARE, WALKED_SHARE = 0.3, 0.35
"""Of crops, those with another picture behind the target, and those where it has left its place."""
ABSENT_SHARE, REPLACED_SHARE, HIDDEN_SHARE, ODD_SIZE_SHARE = 0.22, 0.1, 0.15, 0.14
"""Of the crops that need not be clear."""
CLICKED_SHARE, CLICKED_SIZES = 0.14, (0.25, 5.0)
"""Of those too: the picture as it is, at any scale, so that a part is not taken for an object."""
TWINNED_SHARE, TWIN_SHARE = 0.3, 0.75
"""Of scenes, those with a copy of the target in another colour, and of their strangers, that copy.

In stills, fine detail tells any two objects apart. In video it changes, and colour lasts.
"""
DYE_STRENGTHS = (55.0, 130.0)
"""Grey levels between the two."""
OBSTRUCTED_SHARE, SUNNY_SHARE, SHADED_SHARE, SHADE = 0.27, 0.3, 0.1, (0.3, 0.7)
"""Of scenes, those with a wall, pole or tree, and with shadows; of crops, those partly in shade."""
CROWDED_SHARE = 0.45
LOOSE_SHARE, LOOSENESS = 0.35, 0.09
"""People box one object differently. The network should keep to the box that it was given."""
NEAR_SHARE, NEAR_SHIFT, FAR_SHIFT = 0.3, 10.0, 44.0
USUAL_SIZE, SIZE_SPREAD, ODD_SIZES = 39.0, 0.19, (0.4, 2.4)
MIRRORED_SHARE, SPUN_SHARE, SQUASHED_SHARE = 0.25, 0.1, 0.25
TURN, STRETCH, SQUASH, BEND = 0.12, 0.2, 0.5, 0.13
CALM_SHARE, CALM = 0.55, 0.25
"""Of layers, those with only this much distortion, which widens thin boxes and blurs the truth."""


class Shot(NamedTuple):
    """A crop and its truth. Arrays of shots have the same fields, with leading axes."""

    pixels: Image
    """(CROP_SIDE, CROP_SIDE, 3) RGB uint8."""
    boxes: NDArray[np.float32]
    """(OBJECTS, 4): cx, cy, w, h, the target's first."""
    visible: NDArray[np.float32]
    """(OBJECTS,): the share of each that shows; 0 for a row that is not there."""
    shown: NDArray[np.float32]
    """(4,): the box of as much of the target as shows."""


def draw_scene(collections: Sequence[Collection], rng: Generator) -> Shot:
    """SHOTS crops of one target. Each collection, or else its extras, needs two origins."""
    weights = np.array([collection.weight for collection in collections])
    scene = _Scene(collections[rng.choice(len(weights), p=weights / weights.sum())], rng)
    shots = [scene.shot(clear=index < CLEAR_SHOTS) for index in range(SHOTS)]
    return Shot(*map(np.stack, zip(*shots, strict=True)))


class _Scene:
    def __init__(self, collection: Collection, rng: Generator) -> None:
        self._cast, self._rng = Cast(collection, rng), rng
        self._camera = Camera(rng)
        self._mirrored = self._chance(0.5)
        self._looseness = rng.normal(0, LOOSENESS, 4) * self._chance(LOOSE_SHARE)
        self._dyes = self._two_dyes() if self._chance(TWINNED_SHARE) else [()]
        """The target's, and its twin's if it has one."""
        self._sun = rng.normal(0, 0.6, 2) if self._chance(SUNNY_SHARE) else None
        self._obstacle = self._any_obstacle() if self._chance(OBSTRUCTED_SHARE) else None

    def shot(self, clear: bool) -> Shot:
        rng, sighting = self._rng, self._cast.sighting()
        near = self._chance(NEAR_SHARE)
        shift = rng.normal(0, NEAR_SHIFT, 2) if near else rng.uniform(-FAR_SHIFT, FAR_SHIFT, 2)
        centre = CROP_SIDE / 2 + shift * (0.6 if clear else 1)
        size = USUAL_SIZE * np.exp(rng.normal(0, SIZE_SPREAD))
        if not clear and self._chance(CLICKED_SHARE):
            return self._clicked(sighting)
        if not clear and self._chance(ODD_SIZE_SHARE):
            size = TARGET_SIZE * np.exp(rng.uniform(*np.log(ODD_SIZES)))
        layer = self._layer(sighting, centre, size, self._dyes[0])
        sides = sighting.box[2:]
        box = sighting.box + np.tile(sides, 2) * self._looseness * [0.5, 0.5, 1, 1]

        absent = not clear and self._chance(ABSENT_SHARE)
        draw = rng.random() * (ELSEWHERE_SHARE + WALKED_SHARE if absent else 1)
        if draw < ELSEWHERE_SHARE:
            # Its own picture's objects will not do: the target is among them.
            backdrop = self._cast.stranger(apart=True)
            place = centre if absent else self._beside(centre, size, 0.45, 2.0)
            canvas = Canvas(self._layer(backdrop, place, size), backdrop.picture.boxes)
            row = None if absent else self._stand(canvas, layer, box)
        elif draw < ELSEWHERE_SHARE + WALKED_SHARE:
            place = centre if absent else self._beside(centre, size, 0.25, 1.6)
            canvas = self._vacated(sighting, place, size)
            row = None if absent else self._stand(canvas, layer, box)
        else:
            canvas, row = Canvas(layer, sighting.picture.boxes), sighting.row
        self._crowd(canvas, centre, size, clear, absent)
        self._obstruct(canvas, centre, size, clear)
        return self._finished(canvas, row, layer, box)

    def _clicked(self, sighting: Sighting) -> Shot:
        size = TARGET_SIZE * np.exp(self._rng.uniform(*np.log(CLICKED_SIZES)))
        centre = CROP_SIDE / 2 + self._rng.normal(0, NEAR_SHIFT, 2)
        layer = self._layer(sighting, centre, size, self._dyes[0])
        canvas = Canvas(layer, sighting.picture.boxes)
        return self._finished(canvas, sighting.row, layer, sighting.box)

    def _stand(self, canvas: Canvas, layer: Layer, box: NDArray[np.float64]) -> int:
        """Paste an object on its shadow, and say which row it has."""
        if self._sun is not None:
            ((x, y, _, h),) = layer.boxes(box[None])
            shadow = props.shadow(layer.mask, np.array([x, y + 0.45 * h]), self._sun)
            canvas.darken(shadow, self._rng.uniform(*SHADE))
        return canvas.paste(layer, box)

    def _vacated(self, sighting: Sighting, place: NDArray[np.float64], size: float) -> Canvas:
        """The target's own picture, with the target painted out."""
        layer = self._layer(sighting, place, size)
        canvas = Canvas(layer, np.delete(sighting.picture.boxes, sighting.row, 0))
        canvas.pixels = layer.without_object(canvas.pixels)
        return canvas

    def _crowd(
        self, canvas: Canvas, centre: NDArray[np.float64], size: float, clear: bool, absent: bool
    ) -> None:
        """Paste strangers beside the target, and things over it."""
        twinned = len(self._dyes) > 1
        guests = []
        if self._chance(CROWDED_SHARE):
            guests.append((self._beside(centre, size, 0.7 if clear else 0.35, 1.5), 1.0, True))
        if not clear and self._chance(HIDDEN_SHARE):
            guests.append((self._beside(centre, size, 0.1, 0.9), 1.2, False))
        if absent and twinned:
            guests.append((centre, 1.0, True))
        elif not clear and self._chance(REPLACED_SHARE):
            guests.append((centre, 1.25, True))
        for place, growth, alike in guests:
            is_twin = alike and twinned and self._chance(TWIN_SHARE)
            guest = self._cast.sighting() if is_twin else self._cast.stranger(alike)
            scale = growth * np.exp(self._rng.normal(0, SIZE_SPREAD))
            layer = self._layer(guest, place, size * scale, self._dyes[1] if is_twin else ())
            self._stand(canvas, layer, guest.box)

    def _obstruct(
        self, canvas: Canvas, centre: NDArray[np.float64], size: float, clear: bool
    ) -> None:
        """The scene's obstacle moves about the target, as it does when the target passes it."""
        rng = self._rng
        if self._obstacle:
            mask, scenery = self._obstacle
            # A wall must leave a clear view clear. A pole may be in the very first one.
            nearest = np.sqrt(mask.mean()) * CROP_SIDE / size / 2 if clear else 0.0
            place = self._beside(centre, size, nearest, nearest + 1.3)
            shift = np.rint(place - CROP_SIDE / 2).astype(int)
            canvas.cover(np.roll(scenery, shift, (1, 0)), props.placed(mask, place))
        if self._chance(SHADED_SHARE):
            shade = props.wall(rng) if self._chance(0.5) else props.tree(rng)
            canvas.darken(
                props.placed(shade, self._beside(centre, size, 0, 1)), rng.uniform(*SHADE)
            )

    def _any_obstacle(self) -> tuple[props.Mask, Image]:
        """Its shape, and its surface: the ground beside some other object."""
        rng = self._rng
        shape = (props.wall, props.pole, props.tree)[rng.integers(3)]
        corner = CROP_SIDE * rng.integers(2, size=2).astype(float)
        return shape(rng), self._layer(
            self._cast.stranger(False, True), corner, 2 * USUAL_SIZE
        ).pixels()

    def _two_dyes(self) -> list[tuple[float, ...]]:
        """Either of the two may be the dyed one, so that dye is no sign of a stranger."""
        rng, own = self._rng, self._cast.target.main_colour
        dye = rng.uniform(0, 255, 3) - own
        dye *= rng.uniform(*DYE_STRENGTHS) / np.linalg.norm(dye)
        return [tuple(dye), ()] if self._chance(0.5) else [(), tuple(dye)]

    def _finished(
        self, canvas: Canvas, row: int | None, layer: Layer, box: NDArray[np.float64]
    ) -> Shot:
        target = layer.own_box(box)
        order = np.argsort(np.hypot(*(canvas.boxes[:, :2] - target[:2]).T))
        others = order[order != row][: OBJECTS - 1]
        boxes, visible = np.tile(target, (OBJECTS, 1)), np.zeros(OBJECTS)
        visible[0] = 0 if row is None else canvas.visible[row]
        boxes[1 : 1 + len(others)] = canvas.boxes[others]
        visible[1 : 1 + len(others)] = canvas.visible[others]
        shown = target if row is None else canvas.shown(row, target, layer.mask)
        truth = (each.astype(np.float32) for each in (boxes, visible, shown))
        return Shot(self._camera.shoot(canvas.pixels), *truth)

    def _beside(
        self, centre: NDArray[np.float64], size: float, nearest: float, farthest: float
    ) -> NDArray[np.float64]:
        """A place that is between so many of the target's own sides from it."""
        sighting, angle = self._cast.target, self._rng.uniform(0, 2 * np.pi)
        sides = sighting.box[2:] * size / sighting.size
        reach = sides * self._rng.uniform(nearest, farthest)
        place: NDArray[np.float64] = centre + reach * [np.cos(angle), np.sin(angle)]
        return place

    def _layer(
        self,
        sighting: Sighting,
        centre: NDArray[np.float64],
        size: float,
        dye: tuple[float, ...] = (),
    ) -> Layer:
        rng = self._rng
        turn = rng.normal(0, 1 if self._chance(SPUN_SHARE) else TURN)
        mirrored = self._mirrored != self._chance(MIRRORED_SHARE)
        stretch = rng.normal(0, SQUASH if self._chance(SQUASHED_SHARE) else STRETCH)
        share = CALM if self._chance(CALM_SHARE) else 1
        pose = Pose(share * turn, share * stretch, share * rng.uniform(0, BEND), mirrored, dye)
        return Layer(sighting, centre, size, pose, rng)

    def _chance(self, share: float) -> bool:
        return bool(self._rng.random() < share)
