"""What the heads are asked to get right, on a batch of scenes.

The heads may run in bfloat16, which is too coarse for boxes, so their outputs are widened first.
"""

from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from aerial_tracker.network.iou_net import Levels, apply_offsets
from aerial_tracker.network.matcher import CROP_SIDE, TARGET_SIZE, cell_centres, decode, view_of
from aerial_tracker.network.model import Network
from aerial_tracker.network.trunk import Features
from aerial_tracker.training.scenes import CLEAR_SHOTS, ODD_SIZES, SHOTS

BLIND_SHARE = 0.08
"""Of crops, those that come with no view of the target, as after a click."""
STALE_SHARE, DRIFTED_SHARE = 0.06, 0.03
"""Those whose first view, or recent one, is of a stranger: either may cease to be any use."""
RECENT_NOISE = 0.08
"""A recent view's box is the tracker's own, and off by about this share of its sides."""
SEEN_SHARES = (0.15, 0.6)
"""How much of an object must show for it to start to count, and to count in full."""
SPREAD, LEAST_SPREAD, PLATEAU = 0.22, 4.5, 1.3
"""An object's cells form a Gaussian: in its sides, at least so many pixels, with a flat top."""
BOXED_SIZES = (0.45, 2.2)
"""Objects outside these multiples of TARGET_SIZE are for a crop at another scale."""
NEIGHBOUR_WEIGHT = 0.25
CELLS_WEIGHT, FIT_WEIGHT, BOX_WEIGHT, DISTANCE_WEIGHT = 0.15, 0.07, 3.0, 0.25
PROPOSALS, PROPOSAL_SPREADS = 16, (0.03, 0.5)
OVERLAPPING, OFFSET_WEIGHT = 0.2, 2.0
IMPARTIAL_SHARE = 0.35
"""Of proposals, those that ask for any object, as half of the tracker's do."""


class Batch(NamedTuple):
    """Scenes' shots in one row, SHOTS after SHOTS."""

    features: Features
    boxes: Tensor
    """(shots, objects, 4), the target's first."""
    visible: Tensor
    """(shots, objects)."""
    shown: Tensor
    """(shots, 4): the box of as much of the target as shows."""


Measures: TypeAlias = dict[str, Tensor]
"""For each name, a value for each case that it applies to."""


def matcher_loss(network: Network, batch: Batch) -> tuple[Tensor, Measures]:
    """The loss on each cell's identity, fit and box, and how well the best cell does."""
    keys, looks = network.matcher.embed(batch.features)
    target, device = batch.boxes[:, 0], keys.device
    first = view_of(keys, target)[_references(batch, CLEAR_SHOTS, STALE_SHARE)]
    noisy = _strayed(target, RECENT_NOISE * torch.randn_like(target))
    # The tracker's recent view is a running mean.
    one, other = (_references(batch, SHOTS, share) for share in (DRIFTED_SHARE, 0))
    noisy_views = view_of(keys, noisy).float()
    shares = torch.rand(len(keys), 1, 1, device=device) / 2
    recent = functional.normalize(noisy_views[one].lerp(noisy_views[other], shares), dim=2)
    sizes = batch.boxes[..., 2:].prod(-1).sqrt() / TARGET_SIZE
    sighted = torch.rand(len(keys), device=device) >= BLIND_SHARE
    sighted &= (sizes[:, 0] > ODD_SIZES[0]) & (sizes[:, 0] < ODD_SIZES[1])
    views = torch.cat([first, recent], 1) * sighted[:, None, None]
    centres = cell_centres(CROP_SIDE, device)
    matches = decode(network.matcher(keys, looks, views).float(), centres)

    heat = _heat(batch, centres)
    mine = heat[:, 0] * sighted[:, None]
    claims = heat * ((sizes > BOXED_SIZES[0]) & (sizes < BOXED_SIZES[1]))[..., None]
    own_claim = torch.maximum(mine, claims[:, 0])[:, None]
    weight, owner = torch.cat([own_claim, NEIGHBOUR_WEIGHT * claims[:, 1:]], 1).max(1)
    truth = batch.boxes.gather(1, owner[..., None].expand(-1, -1, 4))
    fitted = overlap(matches.boxes, truth)

    cross_entropy = functional.binary_cross_entropy_with_logits
    identity = cross_entropy(matches.identity, mine, sighted[:, None].float(), reduction="sum")
    fit = cross_entropy(matches.fit, claims.amax(1) * fitted.detach(), reduction="sum")
    misfit = 1 - fitted + DISTANCE_WEIGHT * _distance(matches.boxes, truth)
    loss = (CELLS_WEIGHT * identity + FIT_WEIGHT * fit) / len(keys)
    loss = loss + BOX_WEIGHT * (weight * misfit).sum() / weight.sum().clamp(min=1)

    with torch.no_grad():
        plain = sighted & (batch.visible[:, 0] >= SEEN_SHARES[1])
        best, cell = matches.identity.max(1)
        hit = overlap(matches.boxes[torch.arange(len(keys)), cell], target)[plain]
        gone = best[sighted & (batch.visible[:, 0] <= SEEN_SHARES[0])]
        measures = {"found": hit > 0.5, "box_iou": hit, "absence_noticed": gone < 0}
    return loss, measures


def iou_net_loss(network: Network, batch: Batch) -> tuple[Tensor, Measures]:
    """The loss, and a measure: the overlap of proposals once they are refined.

    The matcher boxes the whole target. This boxes what shows, as most labels do.
    """
    target, head = batch.shown[:, None], network.iou
    references = _references(batch, CLEAR_SHOTS, 0)
    blind = torch.rand(len(target), PROPOSALS, 1, device=target.device) < IMPARTIAL_SHARE
    described = network.attention(batch.features, target[:, 0])
    levels = zip(head.no_instance, described, strict=True)
    modulation = Levels(*(anyone.where(blind, own[references, None]) for anyone, own in levels))
    narrowest, widest = (spread**0.5 for spread in PROPOSAL_SPREADS)
    spreads = torch.linspace(narrowest, widest, PROPOSALS, device=target.device)[:, None] ** 2
    proposals = _strayed(target, spreads * torch.randn_like(target.expand(-1, PROPOSALS, -1)))
    outputs = head(head.adapt(batch.features), modulation, proposals).float()

    seen = _seen(batch.visible[:, :1])
    truth = overlap(proposals, target) * seen
    refined = apply_offsets(proposals, outputs)
    fitted, near = overlap(refined, target), truth > OVERLAPPING
    misfit = 1 - fitted + DISTANCE_WEIGHT * _distance(refined, target)
    loss = functional.mse_loss(outputs[..., 0], 2 * truth - 1)
    loss = loss + OFFSET_WEIGHT * (misfit * near).sum() / near.sum().clamp(min=1)
    return loss, {"refined_iou": fitted.detach()[near]}


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """The intersection over union of (..., 4) boxes."""
    reach = (first[..., 2:] + second[..., 2:]) / 2 - (first[..., :2] - second[..., :2]).abs()
    shared = reach.clamp(min=0).minimum(first[..., 2:].minimum(second[..., 2:])).prod(-1)
    return shared / (first[..., 2:].prod(-1) + second[..., 2:].prod(-1) - shared)


def _distance(boxes: Tensor, truth: Tensor) -> Tensor:
    """Unlike overlap, this has a slope however far off a box is."""
    shift = (boxes[..., :2] - truth[..., :2]) / truth[..., 2:]
    return (shift.abs() + (boxes[..., 2:] / truth[..., 2:]).log().abs()).sum(-1)


def _strayed(boxes: Tensor, noise: Tensor) -> Tensor:
    centres, sides = boxes.split(2, -1)
    return torch.cat([centres + noise[..., :2] * sides, sides * noise[..., 2:].exp()], -1)


def _seen(visible: Tensor) -> Tensor:
    return ((visible - SEEN_SHARES[0]) / (SEEN_SHARES[1] - SEEN_SHARES[0])).clamp(0, 1)


def _heat(batch: Batch, centres: Tensor) -> Tensor:
    """(shots, objects, cells): 1 about the middle of each object that shows."""
    boxes = batch.boxes[:, :, None]
    steps = (centres - boxes[..., :2]) / (SPREAD * boxes[..., 2:]).clamp(min=LEAST_SPREAD)
    # Far out, the exponential would make denormal numbers, which are slow.
    bells = (PLATEAU * (-0.5 * steps.square().sum(-1)).clamp(min=-20).exp()).clamp(max=1)
    return bells * _seen(batch.visible)[..., None]


def _references(batch: Batch, among: int, stranger_share: float) -> Tensor:
    """For each shot, another of its scene's first `among` that shows the target well."""
    visible, sizes = batch.visible[:, 0], batch.boxes[:, 0, 2:].prod(1).sqrt() / TARGET_SIZE
    good = ((visible > 0.75) & (sizes.log().abs() < 0.5)).view(-1, 1, SHOTS)
    merit = (torch.rand(len(good), SHOTS, SHOTS, device=good.device) + good)[..., :among]
    chosen = (merit - 2 * torch.eye(SHOTS, among, device=good.device)).argmax(-1)
    rows = (chosen + SHOTS * torch.arange(len(good), device=good.device)[:, None]).flatten()
    return torch.where(torch.rand_like(visible) < stranger_share, rows.roll(SHOTS), rows)
