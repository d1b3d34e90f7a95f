"""Camera devices and network streams, whose frames come at their own pace."""

from aerial_tracker.media.live.addresses import is_live, without_secrets
from aerial_tracker.media.live.camera import LiveCamera
from aerial_tracker.media.live.feed import OutageError

__all__ = ["LiveCamera", "OutageError", "is_live", "without_secrets"]
