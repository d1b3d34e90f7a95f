"""The settings of the nodes that point, locate and follow, and of the MAVLink bridge."""

from dataclasses import dataclass

from aerial_tracker.errors import InputError
from aerial_tracker.settings.schema import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ControlSettings(Settings):
    """What all four nodes take."""

    autostart: bool = setting(True, "Configure and activate without a lifecycle manager.")


@dataclass(frozen=True, kw_only=True)
class SteeringSettings(ControlSettings):
    """What the nodes that move something take."""

    timeout: float = setting(
        0.4,
        "Seconds after its stamp at which an input is stale. Higher suits a slower computer, "
        "and stops later after a fault.",
        (0.05, 2),
    )


@dataclass(frozen=True, kw_only=True)
class SightSettings(ControlSettings):
    """What the nodes that use bearings take."""

    image_delay: float = setting(
        0.0, "Seconds from a picture's exposure to its stamp; 0 if `latency` is set.", (0, 1)
    )


@dataclass(frozen=True, kw_only=True)
class GimbalSettings(SteeringSettings, SightSettings):
    """What the gimbal node takes."""

    gain: float = setting(
        2.5,
        "Rate for each unit of pointing error, in 1/s. Higher centres sooner, and rings if the "
        "delays are set too low.",
        (0.1, 20),
    )
    feed_forward: float = setting(
        1.0, "Share of the target's angular rate that is added. Lower trails behind it.", (0, 1)
    )
    smoothing_time: float = setting(
        0.6, "Seconds over which that rate is averaged. Higher is calmer, and later.", (0.05, 5)
    )
    gimbal_delay: float = setting(0.06, "Seconds from a command to the gimbal's motion.", (0, 1))
    max_rate: float = setting(60.0, "Most degrees a second about each axis.", (1, 180))
    min_pitch: float = setting(
        -20.0, "Least degrees below the horizon, where the gimbal's attitude is known.", (-90, 90)
    )
    max_pitch: float = setting(90.0, "Most degrees below the horizon, likewise.", (-90, 90))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_pitch >= self.max_pitch:
            raise InputError(f"min_pitch must be under max_pitch, which is {self.max_pitch:g}")


@dataclass(frozen=True, kw_only=True)
class LocatorSettings(SightSettings):
    """What the locator node takes."""

    mount: str = setting(
        "gimbal",
        "Whether the camera's attitude is reported, or fixed to the vehicle.",
        choices=("gimbal", "fixed"),
    )
    mount_roll: float = setting(0.0, "A fixed camera's roll, in degrees clockwise.", (-180, 180))
    mount_pitch: float = setting(45.0, "Its degrees below the vehicle's nose.", (-90, 90))
    mount_yaw: float = setting(0.0, "Its degrees to the left of the nose.", (-180, 180))
    ground_height: float = setting(
        0.0, "The target's height in metres above the pose's origin.", (-5000, 5000)
    )
    min_depression: float = setting(
        10.0, "Least degrees below the horizon at which a position is given.", (1, 89)
    )
    target_acceleration: float = setting(
        2.0,
        "How much the target's velocity may change in a second, in m/s. Higher follows turns "
        "sooner, with more noise.",
        (0.01, 50),
    )
    bearing_noise: float = setting(
        0.4, "Degrees by which bearings scatter. Higher smooths more.", (0.01, 10)
    )
    attitude_error: float = setting(
        1.0, "Degrees of lasting error in the camera's attitude, for the covariance.", (0, 20)
    )
    height_error: float = setting(
        1.0, "Metres of lasting error in the height over the target, likewise.", (0, 100)
    )


@dataclass(frozen=True, kw_only=True)
class FollowSettings(SteeringSettings):
    """What the follow node takes."""

    standoff: float = setting(20.0, "Metres to keep from the target, over the ground.", (3, 500))
    gain: float = setting(
        0.5, "Speed for each metre off that distance, in 1/s. Higher closes in harder.", (0.01, 2)
    )
    yaw_gain: float = setting(
        1.0, "Yaw rate for each unit of heading error, in 1/s. Higher turns harder.", (0.01, 5)
    )
    max_speed: float = setting(5.0, "Most metres a second.", (0.1, 30))
    max_acceleration: float = setting(
        2.0, "Most change of velocity in m/s², in stopping too.", (0.5, 10)
    )
    max_yaw_rate: float = setting(45.0, "Most degrees a second; 0 keeps the heading.", (0, 180))
    max_yaw_acceleration: float = setting(90.0, "Most change of that in a second.", (10, 720))
    max_climb: float = setting(
        0.5, "Most metres a second upwards, to regain the height after sinking.", (0, 3)
    )
    min_height: float = setting(5.0, "Least metres above the target at which to move.", (0, 500))
    max_distance: float = setting(
        200.0, "Metres from where it was enabled at which it disables itself.", (1, 20_000)
    )
    loss_time: float = setting(
        5.0, "Seconds of holding still after which it disables itself.", (0, 60)
    )
    engage_time: float = setting(
        10.0, "Seconds that the pilot has to enter the offboard mode, once enabled.", (0.1, 120)
    )
    link_time: float = setting(
        3.0, "Seconds without the operator's heartbeat after which it disables itself.", (0.1, 30)
    )


@dataclass(frozen=True, kw_only=True)
class MavlinkSettings(ControlSettings):
    """What the MAVLink bridge takes."""

    listen: str = setting(
        "127.0.0.1:14600", "The UDP address to listen on. Whoever can reach it can pick a target."
    )
    send_to: str = setting("", "A UDP address to speak to first. Others are answered when heard.")
    system_id: int = setting(1, "The vehicle's system id, which the camera shares.", (1, 255))
    component_id: int = setting(100, "The camera's component id.", (100, 105))
    operator_id: int = setting(
        255, "The system id of the ground station whose heartbeat is the operator's.", (1, 255)
    )
    gimbal_id: int = setting(0, "The gimbal's device id; 0 where there is only one.", (0, 255))
    watchdog_time: float = setting(
        0.3, "Seconds without rates after which the bridge stops the gimbal.", (0.05, 2)
    )
    click_delay: float = setting(
        0.2, "Seconds by which the ground station's video trails the tracker.", (0, 2)
    )
