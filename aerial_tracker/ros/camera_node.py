"""Plays a video, an image folder, a bag, a camera device or a stream as a ROS camera."""

import time
from pathlib import Path

from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from aerial_tracker.media.live import LiveCamera
from aerial_tracker.media.opening import open_source
from aerial_tracker.media.recording import LONGEST_PAUSE
from aerial_tracker.media.source import Source
from aerial_tracker.media.stamps import to_nanoseconds
from aerial_tracker.ros.calibration import CalibrationPublisher
from aerial_tracker.ros.messages import NEWEST, image_message
from aerial_tracker.ros.parameters import NODE_OPTIONS, Parameters
from aerial_tracker.ros.running import Spinner, allow_large_messages, ros_program
from aerial_tracker.settings.camera import CameraSettings
from aerial_tracker.simulation.footage import Footage
from aerial_tracker.values import Image

NAME = "aerial_tracker_camera"
GENERATED = "demo"
"""The `source` that names the generated scene."""
DELIVERY_SECONDS = 1.0
"""Time for a recording's last frame to be delivered."""
POLL_SECONDS = 0.05
PAUSED_PERIOD = 0.1


class CameraNode(Node):
    """Publishes `image`, and `camera_info` if it has a calibration.

    A live camera's stamps are the times of exposure, and a recording's those of sending.
    """

    def __init__(self, spinner: Spinner) -> None:
        super().__init__(NAME, **NODE_OPTIONS)
        self._spinner = spinner
        self._parameter_values = Parameters(self, CameraSettings)
        self._parameter_values.locked = "start the node again with it"
        self._images = self.create_publisher(ImageMessage, "image", NEWEST)
        file = self._settings.calibration
        self._calibration = CalibrationPublisher(self, file) if file else None

    @property
    def _settings(self) -> CameraSettings:
        return self._parameter_values.read(CameraSettings)

    def run(self) -> None:
        """Play until the source or the program ends."""
        settings = self._settings
        generated = settings.source == GENERATED and not Path(GENERATED).exists()
        source = (
            Footage()
            if generated
            else open_source(settings.source, settings.topic or None, settings.latency)
        )
        if isinstance(source, LiveCamera):
            self._relay(source)
            return
        while self._spinner.running:
            self._play(source)
            if not self._settings.loop:
                self._spinner.spin(DELIVERY_SECONDS)
                return

    def _relay(self, camera: LiveCamera) -> None:
        """Pass frames on as they come, and wait for a camera that is not there."""
        while self._spinner.running:
            if frame := camera.poll(POLL_SECONDS, self.get_logger().warning):
                self._publish(frame.image, age=time.time() - frame.stamp)
            self._spinner.spin(0)

    def _play(self, recording: Source) -> None:
        """Play once at the pace of the stamps, but not before someone is there to see the start."""
        spinner = self._spinner
        spinner.spin(until=self._images.get_subscription_count)
        due, last_stamp = time.monotonic(), float("-inf")
        for image, stamp in recording:
            gap, last_stamp = stamp - last_stamp, stamp
            period = gap if 0 < gap <= LONGEST_PAUSE else 1 / recording.rate
            # After a stall, carry on from now rather than rush.
            due = max(due + period / self._settings.speed, time.monotonic())
            spinner.spin(due - time.monotonic())
            self._publish(image)
            while self._settings.paused and spinner.running:
                spinner.spin(PAUSED_PERIOD)
                self._publish(image)
                due = time.monotonic()
            if not spinner.running:
                return

    def _publish(self, image: Image, age: float = 0.0) -> None:
        # Simulated time starts at zero, and a stamp cannot be before that.
        taken = max(self.get_clock().now().nanoseconds - to_nanoseconds(age), 0)
        header = Header(stamp=Time(nanoseconds=taken).to_msg(), frame_id=self._settings.frame_id)
        if self._calibration:
            self._calibration.publish(header, image)
        self._images.publish(image_message(image, header))


def main() -> None:
    """The entry point of `camera_node`."""
    allow_large_messages()
    with ros_program(NAME) as spinner, spinner.holding(node := CameraNode(spinner)):
        node.run()


if __name__ == "__main__":
    main()
