"""Settings files: the node's ROS parameter file, or its `name: value` lines alone."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from aerial_tracker.errors import InputError
from aerial_tracker.settings.nodes import NodeSettings
from aerial_tracker.settings.schema import refuse_unknown
from aerial_tracker.settings.tracker import TrackerSettings

NODE_NAMES = ("aerial_tracker", "*", "**", "")


def load_settings(path: Path, preset: str | None = None) -> TrackerSettings:
    """The tracker settings in a YAML file. `preset` replaces the one that the file names."""
    rules = NodeSettings.rules() | TrackerSettings.rules()
    try:
        values = _parameters(parse_yaml(path.read_bytes()))
        refuse_unknown(values, [*rules, "use_sim_time"])
        for name, value in values.items():
            if isinstance(value, str) and name in rules and rules[name].limits:
                values[name] = _number(value)
        node = NodeSettings(**NodeSettings.among(values))
        return TrackerSettings.from_preset(preset or node.preset, **TrackerSettings.among(values))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


class _Loader(yaml.SafeLoader):
    """Refuses a repeated name, of which PyYAML would keep the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise InputError(f"{name!r} is given twice, on lines {lines[name]} and {line}")
            lines[name] = line
        return super().construct_mapping(node, deep)


def parse_yaml(text: bytes) -> object:
    """A YAML file's contents. A fault in it is an `InputError`."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        place = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"it is not YAML{place}: {error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError("it is not plain text; save it as UTF-8") from error


def _parameters(document: object) -> dict[str, Any]:
    """The values that a document holds for the tracker."""
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise InputError("expected lines of the form 'name: value'")
    sections = _sections(document)
    if not sections:
        return document
    ours = [values for node, values in sections if node in NODE_NAMES]
    if not ours:
        raise InputError("it has no 'ros__parameters' under 'aerial_tracker' or '/**'")
    return {name: value for values in ours for name, value in _parameters(values).items()}


def _sections(document: dict[str, Any], node: str = "") -> list[tuple[str, object]]:
    """Each `ros__parameters` section, with the name of its node."""
    sections: list[tuple[str, object]] = []
    for name, value in document.items():
        if name == "ros_parameters":
            raise InputError("'ros_parameters' needs two underscores: 'ros__parameters'")
        if name == "ros__parameters":
            sections.append((node.rpartition("/")[2], value))
        elif isinstance(value, dict):
            sections += _sections(value, str(name))
    return sections


def _number(text: str) -> float | str:
    """ROS reads 1e-3 as a number, where PyYAML sees text."""
    try:
        return float(text)
    except ValueError:
        return text
