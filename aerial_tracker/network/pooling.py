"""Precise RoI pooling: the exact mean of a feature map's bilinear surface over each bin.

The surface is a sum of hat functions, one at each cell, so the mean separates into a matrix
product along each axis. That is differentiable in the box, and needs no compiled extension.
"""

import torch
from torch import Tensor


def regions_of(boxes: Tensor, context: float, stride: int) -> Tensor:
    """Boxes in crop pixels, enlarged `context` times, as regions of a feature map."""
    return torch.cat([boxes[..., :2] - 0.5, boxes[..., 2:] * context], -1) / stride


def precise_pool(features: Tensor, regions: Tensor, bins: int) -> Tensor:
    """Pool (n, channels, side, side) features to (n, regions, channels, bins, bins).

    `regions` is (n, regions, 4): cx, cy, w, h in cells, with cell k at coordinate k.
    Cells outside the map count as zero.
    """
    n, channels, side, _ = features.shape
    weights = bin_weights(regions[..., :2], regions[..., 2:], bins, side)
    along_x, along_y = weights[:, :, 0], weights[:, :, 1]
    # Channels-last features make the large product a single matrix multiplication with no copy.
    rows = along_y.flatten(1, 2) @ features.permute(0, 2, 3, 1).flatten(2)
    pooled = along_x.unsqueeze(2) @ rows.view(n, -1, bins, side, channels)
    return pooled.permute(0, 1, 4, 2, 3)


def bin_weights(centres: Tensor, lengths: Tensor, bins: int, cells: int) -> Tensor:
    """(..., bins, cells): the mean of each cell's hat function over each bin."""
    steps = torch.linspace(-0.5, 0.5, bins + 1, device=centres.device)
    edges = centres[..., None] + lengths[..., None] * steps
    reach = (edges[..., None] - torch.arange(cells, device=centres.device)).clamp(-1, 1)
    integral = reach - reach * reach.abs() / 2
    return (integral[..., 1:, :] - integral[..., :-1, :]) * (bins / lengths)[..., None, None]
