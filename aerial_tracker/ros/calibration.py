"""A calibration file as CameraInfo, for a camera that sends none."""

import math
import re
from pathlib import Path
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from aerial_tracker.control.camera import DISTORTION_LENGTHS
from aerial_tracker.errors import InputError
from aerial_tracker.ros.messages import NEWEST
from aerial_tracker.settings.files import parse_yaml
from aerial_tracker.values import Image

MESSAGE_NAMES = {
    "image_width": "width",
    "image_height": "height",
    "camera_matrix": "k",
    "distortion_coefficients": "d",
    "rectification_matrix": "r",
    "projection_matrix": "p",
}
"""A calibration file's name for each field, and that in a message saved by `ros2 topic echo`."""
DECORATIONS = re.compile(rb"%YAML:.*|!!opencv-matrix|^---\s*\Z", re.MULTILINE)
"""What OpenCV and `ros2 topic echo` write around plain YAML."""
IDENTITY = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
SHAPE_TOLERANCE = 0.02


class CalibrationPublisher:
    """The topic `camera_info`."""

    def __init__(self, node: Node, file: str) -> None:
        self._info = read_calibration(Path(file.removeprefix("file://")).expanduser())
        self._logger = node.get_logger()
        self._publisher = node.create_publisher(CameraInfo, "camera_info", NEWEST)

    def publish(self, header: Header, image: Image) -> None:
        """Send the calibration that goes with this picture."""
        info, (height, width) = self._info, image.shape[:2]
        if not math.isclose(width / height, info.width / info.height, rel_tol=SHAPE_TOLERANCE):
            self._logger.warning(
                f"the calibration is for {info.width} x {info.height}, and the pictures are "
                f"{width} x {height}: bearings are wrong if they are cropped",
                once=True,
            )
        info.header = header
        self._publisher.publish(info)


def read_calibration(path: Path) -> CameraInfo:
    """The camera in a YAML file from camera_calibration, OpenCV or `ros2 topic echo`."""
    try:
        document = parse_yaml(DECORATIONS.sub(b"", path.read_bytes()))
        if not isinstance(document, dict):
            raise InputError("it is not a camera_info YAML file")
        return _camera_info({str(name).lower(): value for name, value in document.items()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _camera_info(fields: dict[str, Any]) -> CameraInfo:
    k = _numbers(fields, "camera_matrix", 9)
    if not (k[0] > 0 and k[4] > 0 and k[6:] == IDENTITY[6:]):
        raise InputError("camera_matrix must be fx, 0, cx, 0, fy, cy, 0, 0, 1, with fx, fy above 0")
    model, d = _distortion(fields)
    unrectified = [*k[:3], 0.0, *k[3:6], 0.0, *k[6:], 0.0]
    info = CameraInfo(
        width=_pixels(fields, "image_width"),
        height=_pixels(fields, "image_height"),
        distortion_model=model,
        d=d,
        k=k,
        r=_numbers(fields, "rectification_matrix", 9, default=IDENTITY),
        p=_numbers(fields, "projection_matrix", 12, default=unrectified),
    )
    region = fields.get("roi")
    if isinstance(region, dict) and (region.get("width") or region.get("height")):
        raise InputError("it has a region of interest; calibrate the picture as it is sent")
    return info


def _distortion(fields: dict[str, Any]) -> tuple[str, list[float]]:
    d = _numbers(fields, "distortion_coefficients")
    # OpenCV names no model. Four coefficients could be a fisheye's, or not.
    usual = "plumb_bob" if len(d) == 5 or not any(d) else "rational_polynomial"
    model = str(fields.get("distortion_model") or ("" if len(d) == 4 and any(d) else usual))
    if model not in DISTORTION_LENGTHS:
        raise InputError(f"distortion_model must be one of {', '.join(DISTORTION_LENGTHS)}")
    length = DISTORTION_LENGTHS[model]
    if any(d[length:]):
        raise InputError(f"{model} takes {length} distortion_coefficients, not {len(d)}")
    return model, (d + [0.0] * length)[:length]


def _pixels(fields: dict[str, Any], name: str) -> int:
    (value,) = _numbers(fields, name, 1)
    if not (0 < value < 2**32 and value.is_integer()):
        raise InputError(f"{name} must be a number of pixels, not {value:g}")
    return int(value)


def _numbers(
    fields: dict[str, Any], name: str, count: int | None = None, default: list[float] | None = None
) -> list[float]:
    """A field that is one number, a list of them, a list of rows, or has such a list as `data`."""
    value = fields.get(name, fields.get(MESSAGE_NAMES[name], default))
    if isinstance(value, dict):
        value = value.get("data")
    if value is None:
        raise InputError(f"it has no {name}")
    try:
        # From text, since PyYAML leaves 1e-05 as that, and True is no number.
        numbers = [float(str(item)) for row in _listed(value) for item in _listed(row)]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise InputError(f"{name} must hold only numbers")
    if count and len(numbers) != count:
        raise InputError(f"{name} has {len(numbers)} numbers, not {count}")
    return numbers


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
