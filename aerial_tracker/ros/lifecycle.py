"""A lifecycle node that outlives a wrong request, and says why a transition failed."""

import traceback
from collections.abc import Callable
from functools import partial

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from aerial_tracker.errors import DeviceError, InputError
from aerial_tracker.ros.parameters import NODE_OPTIONS, overruling_parameters


class ManagedNode(LifecycleNode):
    """Subclasses write four plain methods, which raise to fail.

    `deactivate` and `cleanup` must be safe to call in any state: they also serve shutdown, and
    undo an `activate` or `configure` that failed halfway.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name, parameter_overrides=overruling_parameters(), **NODE_OPTIONS)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(self._change_state_safely, service.callback)

    def configure(self) -> None:
        """Take all that the node needs."""

    def activate(self) -> None:
        """Start work."""

    def deactivate(self) -> None:
        """Undo `activate`."""

    def cleanup(self) -> None:
        """Undo `configure`."""

    def on_configure(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Called by rclpy."""
        return self._attempt(self.configure, undo=self.cleanup)

    def on_activate(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Called by rclpy."""
        return self._attempt(self.activate, undo=self.deactivate)

    def on_deactivate(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Called by rclpy."""
        return self._attempt(self.deactivate)

    def on_cleanup(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Called by rclpy."""
        return self._attempt(self.cleanup)

    def on_shutdown(self, _: LifecycleState) -> TransitionCallbackReturn:
        """Called by rclpy."""
        return self._attempt(self._release)

    def autostart(self) -> None:
        """Configure and activate, unless the parameter of this name leaves that to a manager."""
        wanted = self.get_parameter("autostart").value
        if wanted and self.trigger_configure() == TransitionCallbackReturn.SUCCESS:
            self.trigger_activate()

    def destroy_node(self) -> None:
        """Stop work and free everything, whatever the state."""
        self._release()
        super().destroy_node()

    def _release(self) -> None:
        self.deactivate()
        self.cleanup()

    def _attempt(
        self, step: Callable[[], None], undo: Callable[[], None] = lambda: None
    ) -> TransitionCallbackReturn:
        try:
            step()
        except Exception as error:  # rclpy would swallow it without a word.
            expected = isinstance(error, InputError | DeviceError)
            cause = str(error) if expected else traceback.format_exc()
            self.get_logger().error(f"cannot {step.__name__.lstrip('_')}: {cause}")
            undo()
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _change_state_safely(
        self,
        change: Callable[[ChangeState.Request, ChangeState.Response], ChangeState.Response],
        request: ChangeState.Request,
        response: ChangeState.Response,
    ) -> ChangeState.Response:
        """A transition that the state does not offer raises out of rclpy's `spin`."""
        try:
            return change(request, response)
        except RuntimeError:
            self.get_logger().warning(f"this state has no transition {request.transition.id}")
            response.success = False
            return response
