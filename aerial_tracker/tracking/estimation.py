"""The box stage: the IoU-Net refines proposals around each peak, and judges the outcome.

Boxes here are tensors of cx, cy, w, h in crop pixels.
"""

import torch
from torch import Tensor
from torch.quasirandom import SobolEngine

from aerial_tracker.network.iou_net import CHANNELS, Levels, predicted_iou
from aerial_tracker.network.model import Network
from aerial_tracker.network.passes import Maps, OffsetPass
from aerial_tracker.network.trunk import Features
from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.backend import Backend

ASPECT_GAIN = 0.04
"""The network hedges toward a square. A width is scaled by the box's aspect to this power."""
SHIFT_SHARE = 0.25
"""Overlap falls faster with a shift than with a change of size, so shifts take shorter steps."""


class BoxStage:
    """Fits boxes to one target."""

    def __init__(
        self, backend: Backend, settings: TrackerSettings, network: Network, example: Maps
    ) -> None:
        self._network, self._settings = network, settings
        count = settings.peaks * settings.proposals
        self._modulation = Levels(*(level.repeat(1, count, 1) for level in network.iou.no_instance))
        is_mean = settings.box_method == "offsets" and settings.averaged >= settings.proposals
        self._impartial = settings.proposals // 2 if is_mean and settings.matcher_weight else 0
        """So many of a peak's proposals, the first, are fitted to any object.

        The first view holds a box to the shape that the target had then, even once it has turned.
        Without it, a box takes in whatever is attached. Their mean is better than either.
        """
        # An even, fixed pattern, so that runs repeat. It starts with the last box itself.
        pattern = SobolEngine(4).fast_forward(1).draw(settings.proposals) - 0.5
        self._jitter = (4 * settings.proposal_spread * pattern).to(backend.device)
        if settings.box_method == "offsets":
            boxes = torch.ones(1, count, 4, device=backend.device)
            self._pass = backend.compile(
                OffsetPass(network.iou), [*example[3:5], *self._modulation, boxes]
            )

    def start(self, features: Features, box: Tensor) -> None:
        """Take the target in this (4,) box as the reference."""
        if not self._settings.instance_aware:
            return
        described = self._network.attention(features, box[None])
        for kept, new in zip(self._modulation, described, strict=True):
            kept.view(self._settings.peaks, -1, CHANNELS)[:, self._impartial :] = new

    def estimate(self, maps: Maps, peaks: Tensor, sides: Tensor, matches: Tensor) -> Tensor:
        """(peaks, 5): a box and its predicted IoU at each of (peaks, 2) places.

        `sides` are the last w, h, and `matches` is (peaks, 6), as in `Maps.matches`.
        """
        settings = self._settings
        if settings.box_method == "none":
            return torch.cat([peaks, sides.expand_as(peaks), torch.ones_like(peaks[:, :1])], 1)

        matched = matches[:, 2:]
        centres = matched[:, None, :2] + self._jitter[:, :2] * sides
        boxes = torch.cat([centres, (sides * self._jitter[:, 2:].exp()).expand_as(centres)], -1)
        if settings.matcher_weight and settings.proposals > 1:
            boxes[:, -1] = matched
        step = self._ascend if settings.box_method == "ascent" else self._offset
        for _ in range(settings.steps):
            boxes, scores = step(maps, boxes)

        if settings.averaged < settings.proposals:
            best = scores.topk(settings.averaged).indices[..., None]
            boxes = boxes.gather(1, best.expand(-1, -1, 4))
        box = boxes.mean(1)
        box[:, 2] *= (box[:, 2] / box[:, 3]) ** ASPECT_GAIN
        return torch.cat([box, scores[:, self._impartial :].amax(1, keepdim=True)], 1)

    def _offset(self, maps: Maps, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """The boxes as the network would have them, and their predicted IoU as they were."""
        moved, scores = self._pass(*maps[3:5], *self._modulation, boxes.view(1, -1, 4))
        return moved.view_as(boxes), scores.view(boxes.shape[:2])

    def _ascend(self, maps: Maps, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """The same, by one step up the predicted IoU, in units of each box's own sides."""
        with torch.enable_grad():
            boxes = boxes.detach().requires_grad_()
            outputs = self._network.iou(maps.adapted, self._modulation, boxes.view(1, -1, 4))
            (slope,) = torch.autograd.grad(outputs[..., 0].sum(), boxes)
        centres, sides = boxes.detach().split(2, -1)
        step = self._settings.ascent_rate * slope * torch.cat([sides, sides], -1)
        stepped = centres + SHIFT_SHARE * step[..., :2] * sides, sides * step[..., 2:].exp()
        return torch.cat(stepped, -1), predicted_iou(outputs.detach()).view(boxes.shape[:2])
