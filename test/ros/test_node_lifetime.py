"""The tracker node from start to end: transitions, signals, and a device that fails."""

import itertools
import math
import os
import signal
from pathlib import Path

import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import GetParameters

from aerial_tracker import Tracker
from aerial_tracker.ros.names import OVERRULE
from aerial_tracker.ros.tracking.outputs import Outputs
from aerial_tracker.ros.tracking.pipeline import Pipeline
from aerial_tracker.settings.nodes import NodeSettings
from support.rig import ON_CPU, TRACKER, Rig, box_selection, header_of, picture_at

CONFIGURES = int(os.environ.get("CONFIGURES", "3"))
"""Each loads the network. The other transitions are made 100 times in any case."""
TRANSITIONS = {
    "unconfigured": ("configure", "unconfigured_shutdown"),
    "inactive": ("activate", "cleanup", "inactive_shutdown"),
    "active": ("deactivate", "active_shutdown"),
    "finalized": (),
}


def assert_refuses_the_others(graph, state):
    for name in {*itertools.chain(*TRANSITIONS.values())} - {*TRANSITIONS[state]}:
        assert not graph.transition(TRACKER, name), f"{name} when {state}"
    assert graph.state_of(TRACKER) == state


@pytest.mark.timeout(180 + 10 * CONFIGURES)
def test_transitions_valid_or_not_leak_nothing(graph):
    node = graph.start("tracker_node", ON_CPU | {"autostart": False})
    process, usages = psutil.Process(node.pid), []
    rig = None
    rounds = math.ceil(100 / CONFIGURES)
    for _ in range(CONFIGURES):
        for _ in range(rounds):
            assert_refuses_the_others(graph, "unconfigured")
        assert graph.transition(TRACKER, "configure")
        for _ in range(rounds):
            assert_refuses_the_others(graph, "inactive")
            assert graph.transition(TRACKER, "activate")
            assert_refuses_the_others(graph, "active")
            assert graph.transition(TRACKER, "deactivate")
        assert graph.transition(TRACKER, "activate")
        rig = rig or Rig(graph)
        rig.step()
        assert rig.select(rig.boxes, box_selection(rig.truth())).id == rig.follow(0, frames=1)
        assert graph.transition(TRACKER, "deactivate")
        assert graph.transition(TRACKER, "cleanup")
        graph.wait_for(lambda: not graph.node.count_publishers(f"{TRACKER}/detections"))
        usages.append((process.num_threads(), process.num_fds(), process.memory_info().rss / 1e6))

    # The first round loads libraries and fills the allocator.
    (threads, files, megabytes), last = usages[1], usages[-1]
    assert last[0] <= threads
    assert last[1] <= files
    assert last[2] < megabytes + 100
    assert graph.transition(TRACKER, "unconfigured_shutdown")
    assert_refuses_the_others(graph, "finalized")
    assert "Traceback" not in graph.log


def test_each_fault_at_configure_is_one_line_and_can_be_mended(graph, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    (weights := tmp_path / "cut.safetensors").write_bytes(b"not weights")
    wrong = {"peaks": 99, "device": "cuda", "weights": str(weights), "preset": "paper"}
    graph.start("tracker_node", ON_CPU | wrong)
    for cause, name, cure in [
        ("peaks must be a whole number from 1 to 8, not 99", "peaks", 2),
        ("cannot use cuda: ", "device", "cpu"),
        (f"cannot read the weights {weights}", "weights", ""),
    ]:
        assert not graph.transition(TRACKER, "configure")
        assert f"cannot configure: {cause}" in graph.log
        assert graph.set_parameter(TRACKER, name, cure).successful

    for preset, method in (("paper", "ascent"), ("default", "offsets")):
        assert graph.transition(TRACKER, "cleanup") == (preset == "default")
        assert graph.set_parameter(TRACKER, "preset", preset).successful
        assert graph.transition(TRACKER, "configure")
        request = GetParameters.Request(names=["box_method", "peaks"])
        values = graph.call(GetParameters, f"{TRACKER}/get_parameters", request).values
        assert (values[0].string_value, values[1].integer_value) == (method, 2)
    assert graph.transition(TRACKER, "activate")
    assert graph.transition(TRACKER, "active_shutdown")
    graph.wait_for(lambda: not graph.node.count_publishers(f"{TRACKER}/detections"))
    assert "Traceback" not in graph.log


@pytest.mark.parametrize("nodes", [("/**", "aerial_tracker"), ("/aerial_tracker", "/**")])
def test_a_launch_argument_beats_every_section_of_the_parameter_file(graph, tmp_path, nodes):
    values = "{autostart: false, device: cuda, field_of_view: 50.0, preview_width: 320}"
    file = tmp_path / "parameters.yaml"
    file.write_text("".join(f"{node}: {{ros__parameters: {values}}}\n" for node in nodes))
    given = [OVERRULE, "device=cpu", OVERRULE, "field_of_view=70", OVERRULE, "use_sim_time=true"]
    graph.start("tracker_node", arguments=[*given, "--ros-args", "--params-file", str(file), "--"])
    request = GetParameters.Request(
        names=["device", "field_of_view", "use_sim_time", "preview_width"]
    )
    device, angle, clock, width = graph.call(
        GetParameters, f"{TRACKER}/get_parameters", request
    ).values
    assert (device.string_value, angle.double_value, clock.bool_value) == ("cpu", 70, True)
    assert width.integer_value == 320


@pytest.mark.parametrize(
    ("executable", "loading"),
    [
        ("tracker_node", "_rclpy_pybind"),
        ("tracker_node", "libtorch"),
        ("viewer_node", "_rclpy_pybind"),
    ],
)
def test_ctrl_c_during_the_start_ends_a_node_quietly(graph, executable, loading):
    node = graph.start(executable, ON_CPU)
    graph.wait_for(lambda: loading in Path(f"/proc/{node.pid}/maps").read_text())
    node.send_signal(signal.SIGINT)
    assert node.wait(150) == 0
    assert "Traceback" not in graph.log


class FailingTracker(Tracker):
    """Stands in for a GPU, of which the tests may have none."""

    fault = None

    def init(self, *arguments):
        self._check()
        return super().init(*arguments)

    def update(self, *arguments):
        self._check()
        return super().update(*arguments)

    def _check(self):
        if self.fault:
            raise RuntimeError(self.fault)


def test_a_device_that_fails_in_flight_is_an_error_until_it_works_again(graph, capfd):
    tracker, outputs = FailingTracker("cpu"), Outputs(graph.node, TRACKER)
    pipeline = Pipeline(graph.node, tracker, outputs, NodeSettings, itertools.count(1))
    graph.callback(pipeline.close)
    rig = Rig(graph)

    def status():
        rig.figure("bad frames")
        return rig.reports[-1].status[0]

    rig.step()
    pipeline.select(rig.truth(), 0)
    assert rig.follow(0, frames=1) == "1"

    tracker.fault = "CUDA out of memory.\nAnd three more lines of advice."
    rig.index += 1
    rig.images.publish(rig.encode(picture_at(rig.index), header_of(rig.index)))
    graph.wait_for(lambda: status().level == DiagnosticStatus.ERROR)
    assert status().message == "tracking failed on cpu: CUDA out of memory."
    rig.wait_for_state("lost")
    said = capfd.readouterr().err
    assert said.count("CUDA out of memory") == 1
    assert "Traceback" not in said

    tracker.fault = None
    assert rig.follow(0, frames=2) == "1"
    graph.wait_for(lambda: status().level != DiagnosticStatus.ERROR)

    tracker.fault = "CUDA error: unspecified launch failure"
    pipeline.select(rig.truth(1), 0)
    rig.wait_for_state("idle")
