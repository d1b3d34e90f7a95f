"""The whole network: one trunk, and the heads that share it."""

from torch import nn

from aerial_tracker.network.iou_net import Attention, IouHead
from aerial_tracker.network.matcher import Matcher
from aerial_tracker.network.trunk import Trunk


class Network(nn.Module):
    """All that is learned offline."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.attention = Attention()
        self.iou = IouHead()
        self.matcher = Matcher()
        self.has_matcher = True
        """False for weights that hold the trunk and the IoU-Net alone."""
