"""The network's work in a frame, as modules that can be compiled.

Maps go in and out with channels last, as 8-bit kernels make them and as the filters use them.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from aerial_tracker.network.iou_net import IouHead, Levels, apply_offsets, predicted_iou
from aerial_tracker.network.matcher import TARGET_SIZE, cell_centres, decode, view_of
from aerial_tracker.network.model import Network
from aerial_tracker.network.trunk import Features


class Maps(NamedTuple):
    """What `CropPass` makes of a crop. All but the last are (1, side, side, channels)."""

    fine: Tensor
    middle: Tensor
    coarse: Tensor
    adapted_fine: Tensor
    adapted_coarse: Tensor
    keys: Tensor
    matches: Tensor
    """(1, cells, 6): the probability of the target, the fit of a box to any object, and the box."""

    @property
    def features(self) -> Features:
        """As the trunk gave them."""
        return Features(*map(channels_first, self[:3]))

    @property
    def adapted(self) -> Levels:
        """As the IoU-Net takes them."""
        return Levels(*map(channels_first, self[3:5]))


def channels_first(maps: Tensor) -> Tensor:
    """A view in torch's order of axes."""
    return maps.permute(0, 3, 1, 2)


class CropPass(nn.Module):
    """The trunk, the IoU-Net's shared part, and the matcher."""

    centres: Tensor

    def __init__(self, network: Network, side: int) -> None:
        super().__init__()
        self.trunk, self.iou, self.matcher = network.trunk, network.iou, network.matcher
        self.register_buffer("centres", cell_centres(side, self.trunk.mean.device))

    def forward(self, crops: Tensor, views: Tensor) -> tuple[Tensor, ...]:
        """The fields of `Maps`."""
        features = self.trunk(crops)
        keys, looks = self.matcher.embed(features)
        identity, fit, boxes = decode(self.matcher(keys, looks, views), self.centres)
        matches = torch.cat([identity.sigmoid()[..., None], fit.sigmoid()[..., None], boxes], 2)
        maps = *features, *self.iou.adapt(features), keys
        return *(each.permute(0, 2, 3, 1) for each in maps), matches

    def coarse_layers(self) -> list[nn.Module]:
        """Those that lose little in 8 bits. The matcher's keys and outputs need more."""
        head = self.matcher
        return [self.trunk, self.iou, head.near, head.down, head.wide, head.up, head.merge]

    def matching_views(self, crops: Tensor) -> Tensor:
        """Views of the middle of the first crop, with which the matcher is at its most excited."""
        keys, _ = self.matcher.embed(self.trunk(crops[:1]))
        box = keys.new_tensor([[crops.shape[1] / 2] * 2 + [TARGET_SIZE] * 2])
        return view_of(keys, box).repeat(1, 2, 1)


class ViewPass(nn.Module):
    """The matcher's view of a target."""

    def forward(self, keys: Tensor, box: Tensor) -> tuple[Tensor]:
        """(1, PARTS, KEY_LENGTH), of what is in a (4,) box."""
        return (view_of(channels_first(keys), box[None]),)


class OffsetPass(nn.Module):
    """One step of the IoU-Net."""

    def __init__(self, head: IouHead) -> None:
        super().__init__()
        self.head = head

    def forward(
        self, fine: Tensor, coarse: Tensor, fine_gains: Tensor, coarse_gains: Tensor, boxes: Tensor
    ) -> tuple[Tensor, ...]:
        """(1, n, 4) boxes as the network would have them, and their predicted IoU as they were."""
        adapted = Levels(channels_first(fine), channels_first(coarse))
        outputs = self.head(adapted, Levels(fine_gains, coarse_gains), boxes)
        return apply_offsets(boxes, outputs), predicted_iou(outputs)
