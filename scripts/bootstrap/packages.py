"""Install the project and its requirements around what the machine already has."""

import re
from importlib import metadata
from pathlib import Path

from bootstrap.environment import Environment
from bootstrap.machine import Machine
from bootstrap.messages import ros_wheels
from bootstrap.process import SetupError, pip_install, run, say

CONSTRAINTS = Path(__file__).with_name("constraints.txt")

# The contrib build has CSRT, which benchmarks compare against.
OPENCV = "opencv-contrib-python-headless"
NUMPY_1_LIMITS = ["numpy<2", f"{OPENCV}<4.12"]
NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1"}
ROS_PACKAGES = [
    "diagnostic-msgs",
    "geometry-msgs",
    "lifecycle-msgs",
    "rclpy[fastrtps]",
    "sensor-msgs",
    "std-msgs",
    "std-srvs",
    "visualization-msgs",
]


def install_packages(environment: Environment, project: Path, extras: list[str]) -> None:
    """Install `project` editable, with its `extras`, and with CuPy where there is a GPU for it."""
    machine, python = environment.machine, environment.python
    say("installing Python packages (a few minutes the first time)")
    pip_install(python, "update pip", "pip>=23.1")
    # pip would fetch torch and OpenCV over builds that have no pip metadata, hence --no-deps.
    # In compat mode, a clone named aerial_tracker cannot hide the package from its parent folder.
    editable = ["--config-settings", "editable_mode=compat", "--editable", str(project)]
    pip_install(python, "install aerial_tracker", "--no-deps", *editable)

    limits = environment.path / "constraints.txt"
    limits.write_text("\n".join(NUMPY_1_LIMITS if machine.needs_numpy_1() else []))
    constraints = ["--constraint", CONSTRAINTS.as_uri(), "--constraint", limits.as_uri()]
    wanted = _for_machine(_declared(environment, ["", *extras]), environment)
    pip_install(python, "install the requirements", *constraints, *wanted)

    if "cupy" not in machine.kept and (cuda := _usable_cuda(environment)):
        if cupy := _declared(environment, [f"cuda{cuda}"]):
            say(f"installing CuPy for CUDA {cuda}")
            pip_install(python, "install CuPy", *constraints, *cupy)
        else:
            say(f"torch is built for CUDA {cuda}; install a matching CuPy to use the GPU")


def check_packages(environment: Environment) -> None:
    """Raise a SetupError unless the packages load together and the machine's are in use."""
    machine = environment.machine
    code = "import cv2, numpy, onnx, onnxruntime, torch"
    code += "; torch.from_numpy(cv2.flip(numpy.eye(2), 0))"
    if machine.uses_ros_wheels or "rclpy" in machine.kept:
        code += "; import rclpy, vision_msgs.msg as m; type(m.Point2D).__import_type_support__()"
    run("load the installed packages", environment.python, "-c", code, env=NO_TELEMETRY)

    found = Machine.probe(environment.python).modules
    for name, file in machine.kept.items():
        if found.get(name) != file:
            raise SetupError(f"{found.get(name)} hides the machine's {name}; delete .venv")


def _declared(environment: Environment, extras: list[str]) -> list[str]:
    """List what setup.py requires for the given extras; "" stands for the package itself."""
    (project,) = metadata.distributions(
        name="aerial_tracker", path=[str(environment.site_packages)]
    )
    requirements = []
    for line in project.requires or []:
        requirement, _, extra = re.sub(r"""[ '"]""", "", line).partition(";extra==")
        if extra in extras:
            requirements.append(requirement)
    return requirements


def _for_machine(requirements: list[str], environment: Environment) -> list[str]:
    """Drop what the machine has, and add what it lacks."""
    machine = environment.machine
    wanted = [line for line in requirements if not re.match(r"(torch|opencv)\b", line)]
    if "torch" not in machine.kept:
        wanted.append("torch")
    if "cv2" not in machine.kept:
        wanted.append(OPENCV)
    if machine.uses_ros_wheels:
        wanted += ros_wheels(environment.ros, ROS_PACKAGES)
    return wanted


def _usable_cuda(environment: Environment) -> str:
    """Return the major CUDA version of torch, or "" unless it has an NVIDIA GPU to run on."""
    code = "import torch; print(torch.cuda.is_available() and torch.version.cuda or '')"
    return run("import torch", environment.python, "-c", code).strip().partition(".")[0]
