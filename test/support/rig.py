"""A camera that a test steps through the generated scene, and the tracker node's answers."""

from functools import cache, cached_property, lru_cache

import cv2
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped
from rclpy.time import Time
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String
from vision_msgs.msg import Detection2D, Detection2DArray

from aerial_tracker import Result, State
from aerial_tracker.ros.messages import (
    LATCHED,
    NEWEST,
    box_of,
    detection_message,
    image_message,
    payload,
)
from aerial_tracker.ros.tracking.frames import Received
from aerial_tracker.simulation.scene import Scene

TRACKER = "/aerial_tracker"
RATE = 10
ON_CPU = {"device": "cpu", "threads": 1}


@cache
def scene():
    return Scene(size=(960, 540))


@lru_cache(32)
def picture_at(index):
    return scene().render(index / RATE)


def header_of(index):
    header = Header(frame_id="lens")
    header.stamp.sec, header.stamp.nanosec = divmod(10**12 + index * 10**9 // RATE, 10**9)
    return header


def received(stamp, arrival):
    """A frame of 1,000 bytes, for a part that never decodes it."""
    return Received(Header(stamp=Time(seconds=stamp).to_msg()), arrival, 1000, decode=None)


def box_selection(box, header=None):
    return detection_message(Result(box, 1.0, State.TRACKING), header or Header())


def point_selection(x, y, header=None):
    return PointStamped(header=header or Header(), point=Point(x=float(x), y=float(y)))


def jpeg_message(picture, header):
    data = payload(cv2.imencode(".jpg", picture)[1])
    return CompressedImage(header=header, format="jpeg", data=data)


class Rig:
    """Each frame is sent until it is answered, so no test depends on the machine's speed."""

    def __init__(self, graph, kind=Image, qos=NEWEST, encode=image_message):
        self.graph, self.index, self.encode = graph, -1, encode
        self.detections = graph.collect(Detection2DArray, f"{TRACKER}/detections")
        self.states = graph.collect(String, f"{TRACKER}/state", LATCHED)
        self.selections = graph.collect(Detection2D, f"{TRACKER}/selection", LATCHED)
        self.reports = graph.collect(DiagnosticArray, "/diagnostics")
        self.images = graph.publisher(kind, "/image", qos)

    @cached_property
    def boxes(self):
        return self.graph.publisher(Detection2D, f"{TRACKER}/select_box")

    @cached_property
    def points(self):
        return self.graph.publisher(PointStamped, f"{TRACKER}/select_point")

    def restart_camera(self, kind=Image, qos=NEWEST, encode=image_message):
        """Take the camera away, and bring back one that may be of another kind."""
        self.graph.node.destroy_publisher(self.images)
        self.images, self.encode = self.graph.publisher(kind, "/image", qos), encode

    def figure(self, key):
        """A number in the next report on /diagnostics."""
        self.reports.clear()
        (status,) = self.graph.wait_for(lambda: self.reports)[-1].status
        return next(float(one.value) for one in status.values if one.key == key)

    def truth(self, vehicle=0, index=None):
        return scene().boxes((self.index if index is None else index) / RATE)[vehicle]

    def step(self, picture=None, header=None):
        """Send the next frame, and return the node's answer to it."""
        self.index += 1
        header = header or header_of(self.index)
        message = self.encode(picture_at(self.index) if picture is None else picture, header)
        self.graph.wait_for(
            lambda: self.detections and self.detections[-1].header == header,
            meanwhile=lambda: self.images.publish(message),
            every=2,
        )
        return self.detections[-1]

    def select(self, publisher, message):
        """Publish a selection, and return it as the node accepted it."""
        count = len(self.selections)
        self.graph.wait_for(
            lambda: len(self.selections) > count, lambda: publisher.publish(message), every=5
        )
        return self.selections[-1]

    def follow(self, vehicle, frames):
        """Check that the boxes stay on a vehicle, and return their id."""
        ids = set()
        for _ in range(frames):
            (detection,) = self.step().detections
            assert box_of(detection).iou(self.truth(vehicle)) > 0.5
            ids.add(detection.id)
        (target_id,) = ids
        return target_id

    def wait_for_state(self, state):
        self.graph.wait_for(lambda: self.states and self.states[-1].data == state)
