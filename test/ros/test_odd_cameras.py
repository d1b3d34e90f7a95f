"""One tracker node, and all that real cameras send it."""

from array import array
from fractions import Fraction
from functools import partial

import av
import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from aerial_tracker.ros.messages import LOSSY, QUEUED, box_of, image_message
from support import image_messages as cameras
from support.graph import Graph
from support.rig import (
    ON_CPU,
    RATE,
    TRACKER,
    Rig,
    box_selection,
    header_of,
    jpeg_message,
    picture_at,
)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Graph(tmp_path_factory.mktemp("graph")) as graph:
        graph.start("tracker_node", ON_CPU)
        yield Rig(graph)


@pytest.fixture
def rig(shared):
    """At the start of the scene, as when a bag loops, with a plain camera and no target."""
    if shared.images.msg_type is not Image:
        shared.restart_camera()
    shared.graph.call(Trigger, f"{TRACKER}/stop")
    shared.index, shared.encode = -1, image_message
    shared.step(header=header_of(-1))
    shared.index = -1
    yield shared
    assert "tracking failed" not in shared.graph.log


def select(rig):
    """Send a frame, and select the first vehicle in it."""
    rig.step()
    return rig.select(rig.boxes, box_selection(rig.truth())).id


def track(rig, frames=3):
    select(rig)
    return [box_of(rig.step().detections[0]) for _ in range(frames)]


def raw(encoding, picture, header):
    """With padded rows, and big-endian."""
    picture = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if encoding in cameras.GREYS else picture
    picture = picture.astype(np.uint16) * 250 if "16" in encoding else picture
    fields = vars(cameras.raw_message(encoding, 3, True, picture))
    return Image(header=header, **fields | {"data": array("B", fields["data"])})


def test_each_kind_of_raw_encoding_gives_the_clean_pictures_track(rig):
    clean = track(rig)
    for encoding in ("rgb8", "bgra8", "8UC1", "mono16", "bayer_grbg8", "uyvy", "yuyv", "nv21"):
        rig.index, rig.encode = -1, partial(raw, encoding)
        overlaps = [box.iou(wanted) for box, wanted in zip(track(rig), clean, strict=True)]
        assert min(overlaps) > 0.7, encoding


def test_thermal_values_in_a_narrow_drifting_band_are_tracked_past_a_hot_spot(rig):
    def thermal(picture, header):
        values = 29_000 + 40 * rig.index + cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(int)
        if rig.index >= 5:
            values[:60, -10 * rig.index :] = 60_000
        return image_message(values.astype(np.uint16), header)

    rig.encode = thermal
    assert select(rig) == rig.follow(0, frames=12)


@pytest.mark.parametrize("scale", [0.75, 2])
def test_a_new_resolution_keeps_the_target_at_the_new_scale(rig, scale):
    target_id = select(rig)
    rig.follow(0, frames=2)
    for _ in range(3):
        resized = cv2.resize(picture_at(rig.index + 1), None, fx=scale, fy=scale)
        (detection,) = rig.step(resized).detections
        assert box_of(detection).iou(rig.truth().scaled(scale, scale)) > 0.5
        assert detection.id == target_id


@pytest.mark.parametrize(
    "seconds",
    [[0, 0, 0, 0], [1000] * 4, [1001, 900, 901, 5], [0, 1000, 0, 1001], [2 * 10**9] * 4],
    ids=["zero", "repeating", "jumping back", "zero at times", "a date set in flight"],
)
def test_stamps_that_tell_nothing_keep_the_box_on_the_target(rig, seconds):
    select(rig)
    rig.follow(0, frames=2)
    for number, second in enumerate(seconds):
        header = Header(frame_id=f"frame {number}")
        header.stamp.sec = second
        (detection,) = rig.step(header=header).detections
        assert box_of(detection).iou(rig.truth()) > 0.5


def test_bad_frames_are_counted_and_named_once_and_the_target_kept(rig):
    faults = {
        "unknown image encoding 'bgr9'": Image(width=2, height=2, encoding="bgr9"),
        "needs 12 bytes, but has 5": Image(width=2, height=2, encoding="bgr8", data=bytes(5)),
        "a 0 x 0 mono8 image is empty": Image(encoding="mono8"),
        "40000 x 2 is past the limit": Image(width=40_000, height=2, encoding="mono8"),
    }
    target_id, before = select(rig), rig.figure("bad frames")
    rig.follow(0, frames=2)
    for cause, message in faults.items():
        send = partial(rig.images.publish, message)
        rig.graph.wait_for(lambda cause=cause: cause in rig.graph.log, send, every=0)
    # They keep coming, so the camera is not silent; but the node sees nothing.
    rig.graph.wait_for(lambda: rig.states[-1].data == "lost", send, every=0.05)
    assert rig.figure("bad frames") - before > 2 * len(faults)
    for cause in list(faults)[:-1]:
        assert rig.graph.log.count(cause) == 1
    assert rig.follow(0, frames=1) == target_id
    # Their empty headers have not wiped the frames that a late click needs.
    late = box_selection(rig.truth(1, 0), header_of(0))
    assert rig.select(rig.boxes, late).header == late.header


def test_a_camera_may_come_back_as_another_kind_and_a_selection_passes_over_a_bad_frame(rig):
    target_id = select(rig)
    rig.restart_camera(CompressedImage, LOSSY, jpeg_message)
    assert rig.follow(0, frames=2) == target_id

    bad = CompressedImage(header=header_of(rig.index + 1), format="jpeg", data=b"\xff\xd8 noise")
    rig.graph.wait_for(
        lambda: any("not a picture" in report.status[0].message for report in rig.reports),
        lambda: rig.images.publish(bad),
    )
    assert DiagnosticStatus.WARN in [report.status[0].level for report in rig.reports]
    assert rig.select(rig.boxes, box_selection(rig.truth(1))).header == header_of(rig.index)


def video(encoder, name, count):
    """The scene as messages, with a key frame in four."""
    context = av.CodecContext.create(encoder, "w")
    context.height, context.width, _ = picture_at(0).shape
    context.pix_fmt, context.time_base, context.gop_size = "yuv420p", Fraction(1, RATE), 4
    context.options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "20"}
    context.options["x265-params"] = "log-level=none:open-gop=0:repeat-headers=1"
    for index in range(count):
        frame = av.VideoFrame.from_ndarray(picture_at(index), format="bgr24")
        frame.pts = index
        (packet,) = context.encode(frame)
        yield CompressedImage(header=header_of(index), format=name, data=array("B", bytes(packet)))


@pytest.mark.parametrize(("encoder", "name"), [("libx264", "h264"), ("libx265", "h265")])
def test_video_is_joined_in_mid_stream_and_loses_no_packet_of_a_burst(rig, encoder, name):
    messages = list(video(encoder, name, 12))
    rig.restart_camera(CompressedImage, QUEUED)
    rig.graph.wait_for(
        lambda: any("key frame" in report.status[0].message for report in rig.reports[-1:]),
        lambda: rig.images.publish(messages[1]),
        every=0.02,
    )
    rig.reports.clear()

    def send(first, last):
        for message in messages[first : last + 1]:
            rig.images.publish(message)
        rig.graph.wait_for(lambda: rig.detections[-1].header == header_of(last))
        return rig.detections[-1].detections

    send(2, 7)
    late = box_selection(rig.truth(0, 5), header_of(5))
    assert rig.select(rig.boxes, late).header == late.header
    for index in range(8, 12):
        (detection,) = send(index, index)
        assert box_of(detection).iou(rig.truth(0, index)) > 0.5
