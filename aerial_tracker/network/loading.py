"""From a weights file to a network that is ready to track."""

import itertools
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval, fuse_linear_bn_eval

from aerial_tracker.errors import InputError
from aerial_tracker.network.model import Network

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "iou-net.safetensors"


def load_network(path: Path = SHIPPED_WEIGHTS) -> Network:
    """The network with these weights, in float32 and eval mode."""
    # Making layers draws random numbers, which must not disturb the caller's.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        network = Network()
    try:
        weights = load_file(path)
        network.has_matcher = any(name.startswith("matcher.") for name in weights)
        untrained = {} if network.has_matcher else network.matcher.state_dict(prefix="matcher.")
        network.load_state_dict(untrained | weights)
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot read the weights {path}: {error}") from error
    except RuntimeError as error:
        raise InputError(f"{path} holds the weights of another network") from error
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise InputError(f"{path} is damaged: some weights are not finite")
    return network.eval()


def weights_of(network: Network) -> bytes:
    """The contents of a weights file, in float16."""
    halved = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    return save(halved)


def freeze(network: Network) -> Network:
    """Fold each batch norm into the layer declared before it, and stop gradients, in place."""
    for module in list(network.modules()):
        children = list(module.named_children())
        for (name, layer), (norm_name, norm) in itertools.pairwise(children):
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(module, name, fuse_conv_bn_eval(layer, norm))
            elif isinstance(layer, nn.Linear) and isinstance(norm, nn.BatchNorm1d):
                setattr(module, name, fuse_linear_bn_eval(layer, norm))
            else:
                continue
            setattr(module, norm_name, nn.Identity())
    return network.requires_grad_(False)
