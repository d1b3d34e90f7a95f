"""A network that is learning: one step, one judgement, and all that a later step depends on."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from aerial_tracker.errors import DeviceError, InputError
from aerial_tracker.evaluation.speed.machine import vector_features
from aerial_tracker.network.loading import freeze
from aerial_tracker.network.matcher import CROP_SIDE
from aerial_tracker.network.model import Network
from aerial_tracker.network.runtime import Compiled
from aerial_tracker.network.trunk import Features
from aerial_tracker.settings.training import TrainingSettings
from aerial_tracker.training.losses import Batch, Measures, iou_net_loss, matcher_loss
from aerial_tracker.training.optimiser import optimisers_for, rate_share


class Prepared(NamedTuple):
    """A batch on the device, with the work done that is the same each time it is used."""

    inputs: list[Tensor]
    """The pixels, or the features of a trunk that does not learn, with channels last."""
    truth: list[Tensor]
    """The other fields of `Batch`."""


def choose_device(name: str) -> torch.device:
    """The device for "cpu", "cuda" or "auto"."""
    has_cuda = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not has_cuda:
        raise DeviceError(f"cannot use cuda: torch {torch.__version__} finds no CUDA device")
    return torch.device("cuda" if has_cuda else "cpu")


class Learner:
    """Moves a network's weights, in place. Only the matcher's norms follow the data."""

    def __init__(self, network: Network, settings: TrainingSettings, device: torch.device) -> None:
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.network = network.eval()
        self.step = 0
        self._settings, self._device = settings, device
        self._halved = _has_bfloat16(device)
        network.trunk.requires_grad_(settings.parts == "all")
        for layer in (network.trunk.layer2, network.trunk.layer3):
            layer.requires_grad_(settings.trains_trunk)
        for part in network.trunk.modules():
            if isinstance(part, nn.BatchNorm2d):
                part.requires_grad_(False)
        self._optimisers = optimisers_for(network, settings)
        self._rates = [group["lr"] for group in self._groups()]
        is_fixed_on_cpu = device.type == "cpu" and not settings.trains_trunk
        self._fixed_trunk = _in_eight_bits(network) if is_fixed_on_cpu else None

    def prepare(self, batch: Sequence[Tensor]) -> Prepared:
        """One of `Batches`, ready to be learned from or judged on."""
        pixels, *truth = (part.to(self._device) for part in batch)
        if self._fixed_trunk is None:
            return Prepared([pixels], truth)
        levels = zip(*map(self._fixed_trunk, pixels.split(1)), strict=True)
        return Prepared([torch.cat(level).half() for level in levels], truth)

    def learn(self, prepared: Prepared) -> float:
        """Take one step, and say what the loss was before it."""
        self.network.matcher.train()
        loss, _ = self._loss(prepared)
        if not loss.isfinite():
            raise InputError(f"the loss is not finite at step {self.step}; try a lower rate")
        loss.backward()
        share = rate_share(self.step, self._settings.steps)
        for group, rate in zip(self._groups(), self._rates, strict=True):
            group["lr"] = rate * share
        for optimiser in self._optimisers:
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1
        return loss.item()

    @torch.no_grad()
    def judge(self, batches: Iterable[Prepared]) -> dict[str, float]:
        """The mean of the loss, and of each measure, with the same random draws every time."""
        self.network.eval()
        torch.manual_seed(0)
        verdicts = [{"loss": loss[None], **measures} for loss, measures in map(self._loss, batches)]
        cases = {name: torch.cat([each[name] for each in verdicts]) for name in verdicts[0]}
        return {name: each.float().mean().item() for name, each in cases.items() if len(each)}

    def state(self) -> dict[str, Any]:
        """Tensors and plain values for `restore`."""
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        return {"step": self.step, "network": self.network.state_dict(), "optimisers": optimisers}

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from a learner that had the same settings and first weights."""
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def _groups(self) -> list[dict[str, Any]]:
        return [group for optimiser in self._optimisers for group in optimiser.param_groups]

    def _loss(self, prepared: Prepared) -> tuple[Tensor, Measures]:
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._halved):
            batch = Batch(self._features(prepared.inputs), *prepared.truth)
            loss, measures = matcher_loss(self.network, batch)
            if self._settings.parts == "matcher":
                return loss, measures
            second_loss, second_measures = iou_net_loss(self.network, batch)
            return loss + second_loss, measures | second_measures

    def _features(self, inputs: list[Tensor]) -> Features:
        if self._fixed_trunk:
            return Features(*(level.float().permute(0, 3, 1, 2) for level in inputs))
        features: Features = self.network.trunk(*inputs)
        return features


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware. Without that, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return "avx512_bf16" in vector_features()


class _ChannelsLast(nn.Module):
    """A trunk whose features stay in the order in which 8-bit kernels make them."""

    def __init__(self, trunk: nn.Module) -> None:
        super().__init__()
        self.trunk = trunk

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        return tuple(level.permute(0, 2, 3, 1) for level in self.trunk(crops))


def _in_eight_bits(network: Network) -> Compiled:
    """The trunk as a tracker runs it on a CPU: fast, and with the rounding that heads will meet."""
    trunk = _ChannelsLast(freeze(copy.deepcopy(network)).trunk)
    return Compiled(trunk, [torch.zeros(1, CROP_SIDE, CROP_SIDE, 3, dtype=torch.uint8)], [trunk])
