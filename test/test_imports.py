"""Which part of the package may import which, counting imports inside functions and for types."""

import ast
from importlib.util import resolve_name
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = "aerial_tracker"
COMMON = {"errors", "values", "pictures", "settings"}
CORE = {"network", "tracking", "control", "media", "simulation", "evaluation", "training"}
MAY_IMPORT = {
    "__init__": COMMON | {"tracking"},
    "errors": set(),
    "values": set(),
    "pictures": {"errors", "values"},
    "settings": COMMON,
    "network": COMMON,
    "tracking": COMMON | {"network"},
    "control": COMMON,
    "media": COMMON,
    "simulation": COMMON | {"control", "media"},
    "evaluation": COMMON | {"tracking", "media"},
    "training": COMMON | {"network", "evaluation", "media", "tracking.crop"},
    "mavlink": COMMON | CORE,
    "cli": COMMON | CORE,
    "ros": COMMON | CORE | {"mavlink", "cli"},
}
PROGRAMS = {"simulation.animation", "simulation.benchmark"}
"""Run with `python -m`, so they import as the command line does."""
EXPORTS = {"Tracker": "tracking.tracker"}
HOMES = {
    "torch": {"network", "tracking", "training", "evaluation"},
    "onnx": {"network"},
    "onnxruntime": {"network"},
    "cupy": {"tracking"},
    "rosbags": {"media"},
    "pymavlink": {"mavlink"},
}
"""Heavy or optional libraries, and the only parts that import them."""


def imports_of(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def is_ros(library):
    return library in ("rclpy", "tf2_ros") or library.endswith(("_msgs", "_srvs", "_interfaces"))


def is_allowed(module, imported):
    part = "cli" if module in PROGRAMS else module.partition(".")[0]
    library, _, name = imported.partition(".")
    if library != PACKAGE:
        return part == "ros" if is_ros(library) else part in HOMES.get(library, {part})
    name = EXPORTS.get(name, name)
    allowed = {part, module.partition(".")[0], *MAY_IMPORT[part]}
    return not name or any(f"{name}.".startswith(f"{prefix}.") for prefix in allowed)


def wrong_imports(module, source):
    package = f"{PACKAGE}.{module}".rpartition(".")[0]
    return [name for name in imports_of(source, package) if not is_allowed(module, name)]


@pytest.fixture(scope="module")
def sources():
    folder = ROOT / PACKAGE
    return {
        ".".join(path.relative_to(folder).with_suffix("").parts): path.read_text()
        for path in folder.rglob("*.py")
    }


def test_imports_go_one_way(sources):
    assert "tracking.tracker" in sources
    wrong = {module: wrong_imports(module, source) for module, source in sources.items()}
    assert {module: names for module, names in wrong.items() if names} == {}


@pytest.mark.parametrize(
    ("module", "source", "allowed"),
    [
        ("training.data", "from aerial_tracker.tracking import crop", True),
        ("training.data", "from aerial_tracker.tracking import tracker", False),
        ("media.video", "from aerial_tracker import Tracker", False),
        ("media.video", "from ..control import camera", False),
        ("control.gimbal", "def late(): import torch", False),
        ("cli.track", "from sensor_msgs.msg import Image", False),
        ("cli.track", "import aerial_tracker.ros.names", False),
    ],
)
def test_the_check_itself(module, source, allowed):
    assert (not wrong_imports(module, source)) == allowed


def test_package_xml_names_each_ros_package_in_use(sources):
    declared = {key.text for key in ET.parse(ROOT / "package.xml").iter("exec_depend")}
    names = (name for source in sources.values() for name in imports_of(source, PACKAGE))
    assert set(filter(is_ros, (name.partition(".")[0] for name in names))) <= declared
