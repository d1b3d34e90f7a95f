"""Settings classes as ROS parameters."""

import argparse
from collections.abc import Mapping
from typing import Any, TypeVar

import yaml
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from aerial_tracker.errors import InputError
from aerial_tracker.ros.names import OVERRULE
from aerial_tracker.settings.schema import Rule, Settings, refuse_unknown

S = TypeVar("S", bound=Settings)

OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")
NODE_OPTIONS = {
    "automatically_declare_parameters_from_overrides": True,
    "allow_undeclared_parameters": True,
}
"""They let a misspelt name reach us. ROS would drop it in silence, or refuse it unnamed."""


def overruling_parameters() -> list[Parameter]:
    """Those given as `--overrule NAME=VALUE`, which beat every parameter file.

    ROS ranks a file's section that names the node above `/**`, where `ros2 launch` puts its own
    values. So a launch argument that is passed as a plain parameter can lose to the file.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(OVERRULE, dest="given", action="append", default=[])
    pairs = (text.partition("=") for text in parser.parse_known_args()[0].given)
    return [Parameter(name, value=yaml.safe_load(value)) for name, _, value in pairs]


class Parameters:
    """Declares a node's settings, and checks every change. Make the node with `NODE_OPTIONS`."""

    def __init__(self, node: Node, *groups: type[Settings]) -> None:
        self._node = node
        self._rules = {name: rule for group in groups for name, rule in group.rules().items()}
        self.chosen: dict[str, Any] = {
            name: parameter.value
            for name, parameter in node.get_parameters_by_prefix("").items()
            if not name.startswith(OWNED_BY_ROS)
        }
        """What the user set, as against defaults. Those given at the start may be wrong."""
        self.locked: str | None = None
        """While set, how to unlock the settings that cannot change on the run."""
        self._showing = False
        self._groups: dict[type, Any] = {}
        """As last read. A node reads its settings for every frame."""

        for name in self.chosen:
            node.undeclare_parameter(name)
        for name, rule in self._rules.items():
            try:
                value = rule.checked(name, self.chosen.get(name, rule.default))
            except InputError:
                value = rule.default  # `read` reports it, when the node can fail cleanly.
            node.declare_parameter(name, value, _describe(rule), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def read(self, group: type[S]) -> S:
        """A group's present settings. Raises `InputError` for a wrong name or value."""
        groups = self._groups  # Another thread may replace it, after a change.
        if group not in groups:
            refuse_unknown(self.chosen, self._rules)
            groups[group] = group(**group.among(self.chosen))
        settings: S = groups[group]
        return settings

    def show(self, values: Mapping[str, Any]) -> None:
        """Make the parameters tell the values in use, without counting those as chosen."""
        self._showing = True
        try:
            self._node.set_parameters_atomically(
                [Parameter(name, value=value) for name, value in values.items()]
            )
        finally:
            self._showing = False

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        if self._showing:
            return SetParametersResult(successful=True)
        try:
            ours = [one for one in parameters if not one.name.startswith(OWNED_BY_ROS)]
            refuse_unknown((one.name for one in ours), self._rules)
            self.chosen = self.chosen | {one.name: self._checked(one) for one in ours}
            self._groups = {}
        except InputError as error:
            self._node.get_logger().warning(str(error))
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _checked(self, parameter: Parameter) -> Any:
        name, rule = parameter.name, self._rules[parameter.name]
        value = rule.checked(name, parameter.value)
        if self.locked and not rule.live and value != self._node.get_parameter(name).value:
            raise InputError(f"{name} cannot change now: {self.locked}")
        return value


def _describe(rule: Rule) -> ParameterDescriptor:
    # Dynamic typing lets 2 stand for 2.0. The rule checks the type.
    descriptor = ParameterDescriptor(
        description=rule.meaning, additional_constraints=rule.allowed, dynamic_typing=True
    )
    if rule.limits:
        low, high = map(type(rule.default), rule.limits)
        if isinstance(rule.default, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
