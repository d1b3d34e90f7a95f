"""A test's own node on real DDS, beside the product's nodes in other processes."""

import time
from contextlib import ExitStack

import pytest
import rclpy
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

from aerial_tracker.ros.local_graph import keep_ros_local, node_process
from aerial_tracker.ros.messages import QUEUED
from aerial_tracker.ros.running import allow_large_messages

PATIENCE = 60
"""Seconds. Tests wait for conditions, so only a failure takes this long."""


class Graph(ExitStack):
    """A private ROS domain on loopback. Leaving it ends every process that it started."""

    def __init__(self, folder):
        super().__init__()
        self._log = folder / "nodes.log"
        environment = self.enter_context(pytest.MonkeyPatch.context())
        environment.setenv("ROS_LOG_DIR", str(folder))
        keep_ros_local()
        allow_large_messages()
        context = rclpy.Context()
        rclpy.init(context=context)
        self.callback(context.try_shutdown)
        self.node = rclpy.create_node("test", context=context)
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._clients = {}

    @property
    def log(self):
        """All that the nodes have printed."""
        return self._log.read_text() if self._log.exists() else ""

    def start(self, executable, parameters=None, remappings=None, arguments=()):
        log = self.enter_context(self._log.open("a"))
        return self.enter_context(node_process(executable, parameters, remappings, log, arguments))

    def collect(self, kind, topic, qos=QUEUED):
        """A list that fills with a topic's messages while the test waits."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def publisher(self, kind, topic, qos=QUEUED):
        """A publisher, once something listens to it."""
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait_for(publisher.get_subscription_count)
        return publisher

    def spin(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def wait_for(self, condition, meanwhile=None, every=0.25):
        """Spin until `condition()` is true, and return it. `meanwhile` is called now and then."""
        start, repeated = time.monotonic(), float("-inf")
        while not (value := condition()):
            assert time.monotonic() - start < PATIENCE, f"timed out; the nodes said:\n{self.log}"
            if meanwhile and time.monotonic() - repeated > every:
                meanwhile()
                repeated = time.monotonic()
            self._executor.spin_once(timeout_sec=0.02)
        return value

    def call(self, kind, service, request=None, every=PATIENCE / 4):
        """A service's answer. The call is repeated every so many seconds until one comes."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        client = self._clients[service]
        self.wait_for(client.service_is_ready)
        # Fast DDS can drop the first reply, while the server has yet to find this client.
        calls = []
        answered = self.wait_for(
            lambda: [call for call in calls if call.done()],
            lambda: calls.append(client.call_async(request or kind.Request())),
            every=every,
        )
        return answered[0].result()

    def state_of(self, node):
        return self.call(GetState, f"{node}/get_state", every=1).current_state.label

    def transition(self, node, name):
        """Ask for a lifecycle transition, such as "activate", by its number. True if it worked."""
        wanted = Transition(id=getattr(Transition, f"TRANSITION_{name.upper()}"))
        service = f"{node}/change_state"
        if service not in self._clients:  # The call that may be repeated must change nothing.
            nothing = ChangeState.Request(transition=Transition(label="none"))
            self.call(ChangeState, service, nothing, every=1)
        return self.call(ChangeState, service, ChangeState.Request(transition=wanted)).success

    def set_parameter(self, node, name, value):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0]
