"""Names that the launch files share with the nodes.

`ros2 launch` runs in ROS's own Python, which may lack our requirements, so this imports nothing.
"""

TRACKER = "aerial_tracker"
VIEWER = "aerial_tracker_viewer"
VIEW_FRAME = "aerial_tracker_view"
POSE, SETPOINT = "vehicle/pose", "vehicle/cmd_vel"
OVERRULE = "--overrule"
"""A lifecycle node's option that takes NAME=VALUE, and beats every parameter file."""
