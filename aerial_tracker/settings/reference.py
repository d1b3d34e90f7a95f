"""The files that list the settings. `python -m aerial_tracker.settings.reference` rewrites them."""

import json
import textwrap
from pathlib import Path

from aerial_tracker.settings import control
from aerial_tracker.settings.camera import CameraSettings
from aerial_tracker.settings.nodes import NodeSettings
from aerial_tracker.settings.schema import Rule, Settings
from aerial_tracker.settings.tracker import PRESETS, TrackerSettings

GROUPS: dict[str, type[Settings]] = {
    "`aerial_tracker`: the node": NodeSettings,
    "`aerial_tracker`: tracking": TrackerSettings,
    "`aerial_tracker_camera`": CameraSettings,
    "`aerial_tracker_gimbal`": control.GimbalSettings,
    "`aerial_tracker_locator`": control.LocatorSettings,
    "`aerial_tracker_follow`": control.FollowSettings,
    "`aerial_tracker_mavlink`": control.MavlinkSettings,
}
ORIGIN = "Written by `python -m aerial_tracker.settings.reference`."

INTRODUCTION = """\
# Parameters

Copy [config/tracker.yaml](../config/tracker.yaml), and give it to the node as `params_file:=` or to
a command as `--settings`. The commands also take a file of bare `name: value` lines. In Python, use
`Tracker(settings=TrackerSettings.from_preset("default", coast_time=2))`.

A misspelt name or a value out of range fails `configure` with one line that names it. A running
node takes a new value at once only for a parameter marked *live*. The tracker's others change
after `deactivate` and `cleanup`. Sizes are in target sizes, the square root of the box's area.
"""


def manual() -> str:
    """The text of docs/parameters.md."""
    lines = [f"<!-- {ORIGIN} -->", INTRODUCTION, "| preset | changes |", "|---|---|"]
    for preset, changes in PRESETS.items():
        listed = ", ".join(f"`{name}: {value}`" for name, value in changes.items())
        lines.append(f"| `{preset}` | {listed or 'none'} |")
    for title, group in GROUPS.items():
        lines += ["", f"## {title}", "", "| name | default | values | meaning |", "|---" * 4 + "|"]
        for name, rule in group.rules().items():
            live = " *live*" if rule.live else ""
            default = json.dumps(rule.default)
            lines.append(f"| `{name}`{live} | `{default}` | {rule.allowed} | {rule.meaning} |")
    return "\n".join(lines) + "\n"


def parameter_file() -> str:
    """The text of config/tracker.yaml."""
    lines = [f"# {ORIGIN} Edit a copy.", "/**:", "  ros__parameters:"]
    for name, rule in NodeSettings.rules().items():
        lines += _entry(name, rule, "")
    lines += ["    # The rest follow the preset. Uncomment a line to overrule it.", ""]
    for name, rule in TrackerSettings.rules().items():
        lines += _entry(name, rule, "# ")
    return "\n".join(lines)


def _entry(name: str, rule: Rule, mark: str) -> list[str]:
    comment = textwrap.wrap(f"{rule.meaning} Takes {rule.allowed}.", 94)
    value = f"    {mark}{name}: {json.dumps(rule.default)}"
    return [*(f"    # {line}" for line in comment), value, ""]


FILES = {"docs/parameters.md": manual, "config/tracker.yaml": parameter_file}

if __name__ == "__main__":
    for name, text in FILES.items():
        (Path(__file__).parents[2] / name).write_text(text())
