"""The names of live cameras."""

import re
from pathlib import Path

DEVICE_PREFIXES = ("/dev/video", "/dev/v4l/")


def is_live(address: str) -> bool:
    """Whether this names a stream, or a camera device, which may not be plugged in yet."""
    if "://" in address or address.startswith(DEVICE_PREFIXES):
        return True
    path = Path(address)
    return path.is_char_device() or (address.isdecimal() and not path.exists())


def without_secrets(address: str) -> str:
    """An address for messages. Cameras take a password before an `@`, or in a query or path."""
    scheme, login, place = re.findall(r"(?s)^(\w*:?/+|)(.*@|)(.*)", address)[0]
    if re.search("[?=]", login):  # The @ may be in a password that comes after the host.
        return f"{scheme}..."
    return re.sub(r"(?s)[?=].*", "...", f"{scheme}{place}")
