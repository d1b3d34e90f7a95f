"""How the weights move."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from aerial_tracker.network.model import Network
from aerial_tracker.settings.training import TrainingSettings

DECAY = 0.05
TRUNK_SHARE, IOU_NET_SHARE = 0.05, 0.4
"""Of the learning rate."""
WARM_UP, COOL_DOWN = 0.01, 0.85
"""Shares of the run."""


class Muon(torch.optim.Optimizer):
    """Momentum, with each layer's step made orthogonal (Jordan et al., 2024).

    torch's own takes no convolutions.
    """

    MOMENTUM = 0.95
    POLYNOMIAL, ROUNDS = (3.4445, -4.7750, 2.0315), 5
    ADAM_LENGTH = 0.2
    """The root mean square of a typical Adam step, so that one learning rate serves both."""

    def __init__(self, kernels: Iterable[Tensor], rate: float) -> None:
        super().__init__(kernels, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Move each kernel once."""
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.lerp_(kernel.grad, 1 - self.MOMENTUM)
            matrix = self._orthogonal(kernel.grad.lerp(momentum, self.MOMENTUM).flatten(1))
            length = group["lr"] * self.ADAM_LENGTH * max(matrix.shape) ** 0.5
            kernel.mul_(1 - group["lr"] * DECAY).sub_(matrix.reshape(kernel.shape), alpha=length)

    def _orthogonal(self, matrix: Tensor) -> Tensor:
        """Newton-Schulz rounds, which bring all singular values near 1."""
        a, b, c = self.POLYNOMIAL
        matrix = matrix / (matrix.norm() + 1e-7)
        for _ in range(self.ROUNDS):
            gram = matrix @ matrix.T
            matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
        return matrix


def optimisers_for(network: Network, settings: TrainingSettings) -> list[torch.optim.Optimizer]:
    """Muon for the matcher's hidden convolutions, and AdamW for all else that learns."""
    matcher, rate = network.matcher, settings.rate
    convolutions = [part for part in matcher.modules() if isinstance(part, nn.Conv2d)]
    hidden = [part.weight for part in convolutions if part is not matcher.output]
    rest = [part for part in matcher.parameters() if all(part is not kernel for kernel in hidden)]
    groups = [{"params": rest, "lr": rate, "weight_decay": 0.0}]
    if settings.parts != "matcher":
        heads = [*network.attention.parameters(), *network.iou.parameters()]
        groups.append({"params": heads, "lr": IOU_NET_SHARE * rate})
    if settings.trains_trunk:
        groups.append({"params": list(network.trunk.parameters()), "lr": TRUNK_SHARE * rate})
    return [Muon(hidden, rate), torch.optim.AdamW(groups, weight_decay=DECAY)]


def rate_share(step: int, steps: int) -> float:
    """Of the highest learning rate: up quickly, level, and then straight down to 0."""
    return min((step + 1) / (WARM_UP * steps), 1, (steps - step) / (COOL_DOWN * steps))
