"""Open whatever a user names as a source of frames."""

import re
from pathlib import Path

from aerial_tracker.errors import InputError
from aerial_tracker.media import bags
from aerial_tracker.media.folder import ImageFiles, list_images
from aerial_tracker.media.live import LiveCamera, is_live, without_secrets
from aerial_tracker.media.source import Source
from aerial_tracker.media.video import VideoFile


def open_source(name: str | Path, topic: str | None = None, latency: float = 0.0) -> Source:
    """A video, an image folder, a bag, a camera device (`0`, `/dev/video0`) or a stream's URL.

    `latency` is the seconds that a live camera's pictures take to arrive.
    """
    address, path = str(name), Path(name).expanduser()
    if not address:
        raise InputError("no source is named")
    live = is_live(address)
    if not (live or path.exists()):
        # It may be a mistyped URL, with its password.
        is_url = re.search(r":.*@|\?.*=|pass\w*=|pwd=", address)
        raise InputError(f"{without_secrets(address) if is_url else name} does not exist")
    if not live and bags.is_bag(path):
        return bags.Bag(path, topic)
    if topic:
        raise InputError(f"only a bag has topics, so there is no {topic} in this source")
    if live:
        return LiveCamera(address, latency)
    if not path.is_dir():
        return VideoFile(path)
    if images := list_images(path):
        return ImageFiles(images)
    raise InputError(f"{name} holds no images, and is not one bag")
