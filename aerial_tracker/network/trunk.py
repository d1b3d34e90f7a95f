"""ResNet-18 as far as `layer3`, under torchvision's names."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


class Features(NamedTuple):
    """What the trunk makes of crops, each as (n, channels, side, side)."""

    fine: Tensor
    """From `layer1`, at stride 4."""
    middle: Tensor
    """From `layer2`, at stride 8."""
    coarse: Tensor
    """From `layer3`, at stride 16."""


class Block(nn.Module):
    """Two convolutions and a shortcut."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.append(nn.Conv2d(inputs, outputs, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(outputs))

    def forward(self, features: Tensor) -> Tensor:
        """(n, inputs, h, w) to (n, outputs, h / stride, w / stride)."""
        change = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu()))
        return torch.relu(change + self.downsample(features))


class Trunk(nn.Module):
    """The features that both stages share."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        for name, values in (("mean", IMAGENET_MEAN), ("deviation", IMAGENET_DEVIATION)):
            self.register_buffer(name, 255 * torch.tensor(values)[:, None, None], persistent=False)
        self.conv1 = nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.maxpool = nn.MaxPool2d(3, stride=2, padding=1)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128, stride=2), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256, stride=2), Block(256, 256))

    def forward(self, crops: Tensor) -> Features:
        """Features of (n, side, side, 3) RGB crops with values 0..255."""
        pixels = (crops.permute(0, 3, 1, 2) - self.mean) / self.deviation
        fine = self.layer1(self.maxpool(self.bn1(self.conv1(pixels)).relu()))
        middle = self.layer2(fine)
        return Features(fine, middle, self.layer3(middle))
