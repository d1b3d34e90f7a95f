"""The tracker, with a camera, control nodes and, where there is a display, RViz as asked."""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from aerial_tracker.media.display import has_display
from aerial_tracker.ros.names import OVERRULE, POSE, SETPOINT
from aerial_tracker.settings.control import SteeringSettings

PACKAGE = "aerial_tracker"


def generate_launch_description() -> LaunchDescription:
    """Called by `ros2 launch`."""
    share = get_package_share_path(PACKAGE)
    arguments = (
        ("image", "/camera/image_raw", "The camera's Image or CompressedImage topic."),
        ("camera_info", "", "Its CameraInfo topic; by default the one beside `image`."),
        ("source", "", "A video, image folder, bag, device, RTSP URL or `demo`, to play."),
        ("latency", "", "Seconds by which a live `source` is late; its stamps allow for them."),
        ("calibration", "", "A camera_info YAML file for `source`, to publish as CameraInfo."),
        ("field_of_view", "", "Degrees from side to side, for bearings with no CameraInfo."),
        ("params_file", str(share / "config" / "tracker.yaml"), "The tracker's parameters."),
        ("device", "", "auto, cpu or cuda; by default as in `params_file`."),
        ("rviz", str(has_display()).lower(), "Start the viewer and RViz."),
        ("use_sim_time", "false", "Take the time from /clock."),
        ("gimbal", "false", "Send gimbal rates that keep the target centred."),
        ("locator", "false", "Publish the target's position on the ground."),
        ("follow", "false", "Start the follow node, disabled, and the locator."),
        ("mavlink", "false", "Start the MAVLink bridge."),
        ("control_file", "", "The parameters of those four nodes."),
        ("pose", POSE, "The vehicle's PoseStamped topic; by default the bridge's."),
        ("cmd_vel", SETPOINT, "The TwistStamped topic on which the autopilot takes setpoints."),
    )
    view = IncludeLaunchDescription(
        str(share / "launch" / "view.launch.py"), condition=IfCondition(LaunchConfiguration("rviz"))
    )
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, default, meaning in arguments
    ]
    nodes = [OpaqueFunction(function=function) for function in (_nodes, _control_nodes)]
    return LaunchDescription([*declarations, *nodes, view])


def _nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    params_file = _file(context, "params_file")
    beside = given["image"].removesuffix("/compressed").rpartition("/")
    camera_info = given["camera_info"] or f"{beside[0]}{beside[1]}camera_info"
    clock = {"use_sim_time": _is_on(context, "use_sim_time")}
    common = {
        "package": PACKAGE,
        "output": "screen",
        "remappings": [("image", given["image"]), ("camera_info", camera_info)],
    }

    chosen = _overruling(context, "device", "field_of_view")
    nodes = [
        Node(executable="tracker_node", parameters=[params_file, clock], arguments=chosen, **common)
    ]
    camera = _chosen(context, "latency", "calibration")
    if given["source"]:
        source = {"source": ParameterValue(LaunchConfiguration("source"), value_type=str)}
        nodes.append(Node(executable="camera_node", parameters=[clock | source | camera], **common))
    elif camera:
        raise ValueError(f"{' and '.join(camera)} can be given only with source:=")
    return nodes


def _control_nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    wanted = {name for name in ("gimbal", "locator", "follow", "mavlink") if _is_on(context, name)}
    if "follow" in wanted:
        wanted.add("locator")
    files = [_file(context, "control_file")] if given["control_file"] else []
    clock = {"use_sim_time": _is_on(context, "use_sim_time")}
    # Bearings are older by the camera's latency. This goes first, so that the file can beat it.
    timeout = {"timeout": SteeringSettings().timeout + _latency(context)}
    defaults = {"gimbal": [timeout], "follow": [timeout]}
    vehicle = [(POSE, given["pose"]), (SETPOINT, given["cmd_vel"])]
    return [
        Node(
            package=PACKAGE,
            executable=f"{name}_node",
            output="screen",
            parameters=[*defaults.get(name, []), *files, clock],
            arguments=_overruling(context),
            # The bridge's own pose must not be mixed into another source's topic.
            remappings=[] if name == "mavlink" else vehicle,
        )
        for name in sorted(wanted)
    ]


def _latency(context: LaunchContext) -> float:
    text = context.launch_configurations["latency"]
    try:
        return float(text or 0)
    except ValueError:
        raise ValueError(f"latency must be a number of seconds, not {text!r}") from None


def _chosen(context: LaunchContext, *names: str) -> dict[str, LaunchConfiguration]:
    """Those of these arguments that were given, as parameters. The nodes check the values."""
    given = context.launch_configurations
    return {name: LaunchConfiguration(name) for name in names if given[name]}


def _overruling(context: LaunchContext, *names: str) -> list[str]:
    """The same, and `use_sim_time` if it is on, as options that no parameter file can beat."""
    values = {name: context.launch_configurations[name] for name in _chosen(context, *names)}
    if _is_on(context, "use_sim_time"):
        values["use_sim_time"] = "true"
    return [word for name, value in values.items() for word in (OVERRULE, f"{name}={value}")]


def _is_on(context: LaunchContext, name: str) -> bool:
    return IfCondition(LaunchConfiguration(name)).evaluate(context)


def _file(context: LaunchContext, name: str) -> Path:
    path = Path(context.launch_configurations[name]).expanduser()
    if not path.is_file():  # launch_ros would carry on with the defaults.
        raise FileNotFoundError(f"{name} {path} does not exist")
    return path
