"""The settings of the tracker node."""

from dataclasses import dataclass

from aerial_tracker.settings.schema import Settings, setting
from aerial_tracker.settings.tracker import DEVICES, PRESETS


@dataclass(frozen=True, kw_only=True)
class NodeSettings(Settings):
    """What the tracker node takes beside `TrackerSettings`."""

    autostart: bool = setting(True, "Configure and activate without a lifecycle manager.")
    device: str = setting("auto", "Where to track; auto takes a GPU that works.", choices=DEVICES)
    preset: str = setting("default", "The tracker settings to start from.", choices=tuple(PRESETS))
    history_time: float = setting(
        2.0, "Seconds of frames kept for selections made on a late picture.", (0, 30)
    )
    history_megabytes: int = setting(
        128, "Memory for those frames. Past it they are thinned out.", (1, 16384)
    )
    field_of_view: float = setting(
        0.0,
        "Horizontal field of view in degrees, for bearings with no CameraInfo; 0 is unknown.",
        (0, 170),
        live=True,
    )
    preview_width: int = setting(640, "Most pixels across the preview.", (64, 3840), live=True)
    preview_rate: float = setting(10.0, "Most previews a second.", (0.1, 120), live=True)
    preview_kilobits: int = setting(
        900,
        "Most kilobits a second for the preview. Quality falls to fit, then size, then rate.",
        (10, 1_000_000),
        live=True,
    )
