"""A frame's work on the device: the network's pass, both stages, and the update.

Inputs and all that is known of the target live in buffers that are written in place. So on a GPU
the work is captured once, and serves every frame of every target.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from aerial_tracker.network.loading import SHIPPED_WEIGHTS, freeze, load_network
from aerial_tracker.network.passes import CropPass, Maps
from aerial_tracker.network.quantising import calibration_crops
from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.backend import Backend
from aerial_tracker.tracking.candidates import Candidate
from aerial_tracker.tracking.crop import Crop
from aerial_tracker.tracking.detection import DetectionStage
from aerial_tracker.tracking.estimation import BoxStage
from aerial_tracker.tracking.features import View
from aerial_tracker.tracking.gallery import Portrait
from aerial_tracker.tracking.matching import Matching
from aerial_tracker.tracking.pointing import box_at
from aerial_tracker.tracking.portraits import Portraits
from aerial_tracker.tracking.stopwatch import Stopwatch
from aerial_tracker.values import Box, Image, Point

CERTAIN = 0.1
"""The spread of a search for a target whose place is known."""


class Engine:
    """The device, the network and the model of one target's appearance."""

    def __init__(self, backend: Backend, settings: TrackerSettings, watch: Stopwatch) -> None:
        self.backend, self._watch = backend, watch
        weights = Path(settings.weights).expanduser() if settings.weights else SHIPPED_WEIGHTS
        device, side = backend.device, settings.crop_side
        # What the last search leaves for `learn`.
        self._crop: Crop
        self._maps: Maps
        with self._working():
            self._network = freeze(load_network(weights))
            if not self._network.has_matcher:
                settings = replace(settings, matcher_weight=0.0)
            self.settings = settings
            """As given, but with no say for a matcher that the weights lack."""
            self._network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
            self._matching = Matching(backend, side)
            self._pixels = torch.zeros(1, side, side, 3, dtype=torch.uint8, device=device)
            crop_pass = CropPass(self._network, side)
            views = crop_pass.matching_views(calibration_crops(side).to(device))
            coarsened = crop_pass.coarse_layers() * settings.reduced_precision
            self._pass = backend.compile(crop_pass, [self._pixels, views], coarsened)
            self._detection = DetectionStage(backend, settings)
            example = self._run_pass(self._matching.views)
            self._boxes = BoxStage(backend, settings, self._network, example)
            self._portraits = Portraits(backend, example, settings.peaks)
            self._where = torch.tensor([side / 2] * 2 + [settings.target_size] * 3, device=device)
            """A box's cx, cy, w, h in crop pixels, and then a number that the work takes."""
            self._search = backend.record(self._search_work)
            self._learn = backend.record(self._learn_work)
        self._warm_up_selection()

    def box_at(self, image: Image, point: Point) -> Box:
        """The box of the object at a point."""

        def look(pixels: Image) -> Maps:
            self._upload(pixels)
            return self._run_pass(torch.zeros_like(self._matching.views))

        with self._working():
            return box_at(image, point, self.settings, look, self._network.iou)

    def start(self, image: Image, box: Box) -> tuple[Portrait, Candidate]:
        """Learn a new target. Gives its portrait, and what a search of this frame makes of it."""
        crop = Crop.around(box, self.settings)
        with self._working():
            self._upload(crop.cut(image))
            maps = self._run_pass(self._matching.views)
            self._place(crop, box, 0)
            where = self._where[:4]
            self._detection.start(self._view_of(maps), self.backend.array(where))
            self._boxes.start(maps.features, where)
            self._matching.start(maps.keys, where)
            self._portraits.start(maps)
            portrait = self._portraits.of(maps, where)[0].cpu().numpy()
        return portrait, self.search(image, box, CERTAIN)[0]

    def search(self, image: Image, expected: Box, spread: float) -> list[Candidate]:
        """The candidates around a box, which may be off by about `spread` times its size."""
        crop = self._crop = Crop.around(expected, self.settings)
        with self._working():
            self._upload(crop.cut(image))
            self._place(crop, expected, spread * expected.size / crop.scale)
            self._watch.lap("crop")
            rows, portraits = (part.cpu().numpy() for part in self._search())
        # A replayed graph runs none of our Python, so its stages are timed as one.
        self._watch.lap("box" if "network" in self._watch.seconds else "graph")
        return [
            Candidate(
                expected,
                crop.point_in_frame(x, y),
                response,
                prior,
                match,
                crop.to_frame(*boxes[:4]),
                crop.to_frame(*boxes[4:]),
                iou,
                portrait,
            )
            for (x, y, response, prior, match, _, *boxes, iou), portrait in zip(
                rows.tolist(), portraits, strict=True
            )
        ]

    def learn(self, box: Box, view_share: float) -> None:
        """Learn from the features of the last search, in which the target was here."""
        with self._working():
            self._place(self._crop, box, view_share)
            self._learn()
            self.backend.wait()

    def _warm_up_selection(self) -> None:
        """Kernels are compiled on first use, which must not be the operator's first click."""
        noise = np.random.default_rng(0).integers(256, size=self._pixels.shape[1:], dtype=np.uint8)
        self.start(noise, self.box_at(noise, (len(noise) / 2, len(noise) / 2)))

    def _search_work(self) -> tuple[Tensor, Tensor]:
        backend, matching = self.backend, self._matching
        maps = self._maps = self._run_pass(matching.views)
        self._watch.lap("network")
        where, matched = backend.array(self._where), matching.read(maps.matches)
        found = self._detection.detect(self._view_of(maps), matched, where[:4], where[4:])
        peaks, sides = backend.tensor(found), self._where[2:4]
        if self.settings.matcher_weight:
            matches = backend.tensor(matching.at(found[:, :2]))
            if self.settings.box_method == "none":
                matches[:, 4:] = sides
        else:
            matches = torch.cat([peaks[:, 2:], peaks[:, :2], sides.expand(len(peaks), 2)], 1)
        self._watch.lap("detection")
        boxes = self._boxes.estimate(maps, peaks[:, :2], sides, matches)
        return torch.cat([peaks, matches, boxes], 1), self._portraits.of(maps, boxes[:, :4])

    def _learn_work(self) -> None:
        self._detection.learn(self._view_of(self._maps), self.backend.array(self._where[:4]))
        self._matching.learn(self._maps.keys, self._where[:4], self._where[4])

    def _run_pass(self, views: Tensor) -> Maps:
        return Maps(*self._pass(self._pixels, views))

    def _upload(self, pixels: Image) -> None:
        self._pixels.copy_(torch.from_numpy(pixels))

    def _view_of(self, maps: Maps) -> View:
        return View(*(self.backend.array(each)[0] for each in (self._pixels, *maps[:3])))

    def _place(self, crop: Crop, box: Box, number: float) -> None:
        self._where.copy_(torch.tensor([*crop.from_frame(box), number]))

    @contextmanager
    def _working(self) -> Iterator[None]:
        # A caller's inference mode would forbid gradient ascent, and writing to our buffers.
        with self.backend.active(), torch.inference_mode(mode=False), torch.no_grad():
            yield
