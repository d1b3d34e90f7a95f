"""The settings of the camera node."""

from dataclasses import dataclass

from aerial_tracker.settings.schema import Settings, setting


@dataclass(frozen=True, kw_only=True)
class CameraSettings(Settings):
    """What the camera node takes."""

    source: str = setting("", "A video, an image folder, a bag, a camera device or an RTSP URL.")
    topic: str = setting("", "The image topic to play from a bag that has several.")
    latency: float = setting(
        0.0, "Seconds from a live camera's exposure to its arrival; stamps allow for them.", (0, 5)
    )
    calibration: str = setting("", "A camera_info YAML file, to publish with each image.")
    frame_id: str = setting("camera_optical_frame", "The frame named in each image's header.")
    loop: bool = setting(True, "Start a recording again at its end, or else exit.", live=True)
    paused: bool = setting(False, "Repeat a recording's present picture.", live=True)
    speed: float = setting(
        1.0, "How fast a recording plays; 1 is real time.", (0.01, 100), live=True
    )
