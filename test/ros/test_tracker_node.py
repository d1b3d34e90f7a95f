"""The tracker node in a process of its own, over real DDS."""

import signal

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PointStamped, Vector3Stamped
from rcl_interfaces.srv import DescribeParameters
from sensor_msgs.msg import CameraInfo, CompressedImage, PointCloud2
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D

from aerial_tracker import Box
from aerial_tracker.ros.messages import LOSSY, box_of
from support.graph import Graph
from support.rig import (
    ON_CPU,
    TRACKER,
    Rig,
    box_selection,
    header_of,
    jpeg_message,
    point_selection,
    scene,
)


def click_on_plane(cloud, box):
    """What RViz would send: the position of the cloud's point that shows the box's centre."""
    points = np.frombuffer(cloud.data, np.float32).reshape(cloud.height, cloud.width, 4)
    across, down = np.divide(box.centre, scene().size)
    x, y = points[int(down * cloud.height), int(across * cloud.width), :2]
    return point_selection(x, y, Header(frame_id=cloud.header.frame_id))


def test_a_click_is_followed_and_after_a_pause_so_is_a_new_one(graph):
    tracker = graph.start("tracker_node", ON_CPU)
    graph.start("viewer_node")
    clouds = graph.collect(PointCloud2, "/aerial_tracker_viewer/plane")
    clicks = graph.publisher(PointStamped, "/clicked_point")
    rig = Rig(graph)

    def click(vehicle):
        graph.wait_for(
            lambda: clouds and clouds[-1].header.stamp == header_of(rig.index).stamp, rig.step
        )
        return rig.select(clicks, click_on_plane(clouds[-1], rig.truth(vehicle)))

    assert not rig.step().detections
    rig.wait_for_state("idle")
    selection = click(0)
    assert selection.header == header_of(rig.index)
    assert rig.follow(0, frames=30) == selection.id
    rig.wait_for_state("tracking")

    assert graph.transition(TRACKER, "deactivate")
    rig.wait_for_state("idle")
    graph.wait_for(lambda: not rig.images.get_subscription_count())
    assert graph.transition(TRACKER, "activate")
    assert not rig.step().detections

    second = click(1)
    assert rig.follow(1, frames=15) == second.id != selection.id

    # A tracker that is held up acknowledges nothing, as if the link had lost the click.
    sent = graph.collect(PointStamped, f"{TRACKER}/select_point")
    graph.wait_for(lambda: sent, lambda: click(0), every=5)
    sent.clear()
    count = len(rig.selections)
    tracker.send_signal(signal.SIGSTOP)
    try:
        clicks.publish(click_on_plane(clouds[-1], rig.truth(1)))
        graph.wait_for(lambda: "a click may not have reached the tracker" in graph.log)
    finally:
        tracker.send_signal(signal.SIGCONT)
    assert len(sent) > 1
    graph.wait_for(lambda: len(rig.selections) > count)
    assert rig.follow(1, frames=3) == rig.selections[count].id

    # An impatient user presses Ctrl-C again and again.
    graph.wait_for(
        lambda: tracker.poll() is not None, lambda: tracker.send_signal(signal.SIGINT), every=0
    )
    assert tracker.returncode == 0
    assert "Traceback" not in graph.log


class TestWhileTracking:
    """These share one node. Each starts with the first vehicle freshly selected."""

    @pytest.fixture(scope="class")
    @staticmethod
    def shared(tmp_path_factory):
        with Graph(tmp_path_factory.mktemp("graph")) as graph:
            graph.start("tracker_node", ON_CPU)
            yield Rig(graph)

    @pytest.fixture
    def rig(self, shared):
        shared.step()
        shared.target_id = shared.select(shared.boxes, box_selection(shared.truth())).id
        return shared

    @pytest.mark.parametrize(
        ("selection", "cause"),
        [
            (point_selection(2000, 50), "the point 2000, 50 is outside the 960 x 540 image"),
            (point_selection(np.nan, 50), "a point must be finite numbers"),
            (point_selection(50, 50, header_of(-100)), "s old, and 2 s are kept"),
            (box_selection(Box(50, 50, np.inf, 40)), "a box must be finite numbers"),
            (box_selection(Box(50, 50, 0, 0)), "the box 50, 50, 0, 0 has no area"),
            (box_selection(Box(-90, 0, 40, 40)), "the box -90, 0, 40, 40 is outside"),
        ],
    )
    def test_a_bad_selection_is_refused_and_the_target_kept(self, rig, selection, cause):
        (rig.points if isinstance(selection, PointStamped) else rig.boxes).publish(selection)
        rig.graph.wait_for(lambda: cause in rig.graph.log)
        assert rig.follow(0, frames=2) == rig.target_id

    @pytest.mark.parametrize(
        ("asked", "taken"),
        [
            (Box(140.5, 90.25, -40, -30), Box(100.5, 60.25, 40, 30)),
            (Box(100, 60, 1, 1), Box(98.5, 58.5, 4, 4)),
            (Box(100, 60, 300, 1), Box(100, 58.5, 300, 4)),
            (Box(930, -20, 60, 60), Box(930, 0, 30, 40)),
            (Box(0, 0, 960, 540), Box(0, 0, 960, 540)),
        ],
        ids=["backwards", "one pixel", "thin", "over the edge", "the whole frame"],
    )
    def test_an_odd_box_is_taken_for_what_it_can_mean(self, rig, asked, taken):
        assert box_of(rig.select(rig.boxes, box_selection(asked))) == pytest.approx(taken)
        rig.step()
        assert "tracking failed" not in rig.graph.log

    def test_a_click_on_a_picture_a_second_old_gets_the_object_that_was_there(self, rig):
        then = rig.index
        rig.follow(0, frames=10)
        click = point_selection(*rig.truth(1, then).centre, header_of(then))
        selection = rig.select(rig.points, click)
        assert box_of(selection).iou(rig.truth(1, then)) > 0.5
        assert rig.follow(1, frames=2) == selection.id

    def test_a_late_selection_starts_on_its_own_frame_and_catches_up(self, rig):
        then = rig.index + 1
        rig.follow(0, frames=15)
        assert rig.truth(1, then).iou(rig.truth(1)) < 0.5
        rig.detections.clear()
        selection = rig.select(rig.boxes, box_selection(rig.truth(1, then), header_of(then)))
        assert selection.header == header_of(then)
        rig.graph.wait_for(lambda: rig.detections)
        assert rig.detections[0].header == header_of(rig.index)
        assert rig.follow(1, frames=2) == selection.id

    def test_a_target_out_of_sight_gives_empty_detections(self, rig):
        rig.follow(0, frames=2)
        for level in range(15):
            assert not rig.step(np.full((540, 960), level, np.uint8)).detections
        rig.wait_for_state("lost")
        assert [state.data for state in rig.states[-2:]] == ["coasting", "lost"]

    def test_a_silent_camera_is_lost_until_it_resumes(self, rig):
        rig.follow(0, frames=1)
        rig.wait_for_state("lost")
        assert rig.follow(0, frames=1) == rig.target_id
        rig.wait_for_state("tracking")

    def test_stop_forgets_the_target(self, rig):
        assert rig.graph.call(Trigger, f"{TRACKER}/stop").success
        rig.wait_for_state("idle")
        assert not rig.step().detections

    def test_bearings_come_from_a_field_of_view_until_there_is_camera_info(self, rig):
        bearings = rig.graph.collect(Vector3Stamped, f"{TRACKER}/bearing")

        def focal_length():
            rig.graph.wait_for(
                lambda: bearings and bearings[-1].header == rig.detections[-1].header, rig.step
            )
            (x, y), ray = box_of(rig.detections[-1].detections[0]).centre, bearings[-1].vector
            assert np.linalg.norm([ray.x, ray.y, ray.z]) == pytest.approx(1)
            return round(np.hypot(x - 480, y - 270) / np.hypot(ray.x, ray.y) * ray.z)

        assert rig.graph.set_parameter(TRACKER, "field_of_view", 90).successful
        assert focal_length() == 480
        infos = rig.graph.publisher(CameraInfo, "/camera_info")
        info = CameraInfo(width=960, height=540, k=[700.0, 0, 479.5, 0, 700, 269.5, 0, 0, 1])
        rig.graph.wait_for(lambda: focal_length() == 700, lambda: (infos.publish(info), rig.step()))

    def test_the_preview_is_a_small_jpeg_with_the_images_header(self, rig):
        previews = rig.graph.collect(CompressedImage, f"{TRACKER}/preview/compressed")
        rig.graph.wait_for(
            lambda: previews and previews[-1].header == header_of(rig.index), rig.step
        )
        picture = cv2.imdecode(np.asarray(previews[-1].data), cv2.IMREAD_COLOR)
        assert picture.shape in {(360, 640, 3), (270, 480, 3)}

    @pytest.mark.parametrize(
        ("name", "value", "reason"),
        [
            ("preview_rate", 0.0, "preview_rate"),
            ("preview_rate", "fast", "must be a number from 0.1 to 120"),
            ("peaks", 2, "clean up the node first"),
            ("peeks", 2, "no setting 'peeks'; did you mean 'peaks'?"),
        ],
    )
    def test_a_bad_parameter_is_refused_and_the_target_kept(self, rig, name, value, reason):
        result = rig.graph.set_parameter(TRACKER, name, value)
        assert not result.successful
        assert reason in result.reason
        assert rig.follow(0, frames=1) == rig.target_id

    def test_parameters_are_described(self, rig):
        request = DescribeParameters.Request(names=["peaks"])
        (peaks,) = rig.graph.call(
            DescribeParameters, f"{TRACKER}/describe_parameters", request
        ).descriptors
        assert "peaks" in peaks.description
        assert (peaks.integer_range[0].from_value, peaks.integer_range[0].to_value) == (1, 8)


def test_a_misspelt_parameter_is_one_line_and_the_node_stays_up(graph):
    graph.start("tracker_node", {"coast_tme": 2.0})
    assert graph.state_of(TRACKER) == "unconfigured"
    (line,) = (line for line in graph.log.splitlines() if "coast_tme" in line)
    assert line.endswith("there is no setting 'coast_tme'; did you mean 'coast_time'?")


def test_a_late_best_effort_compressed_camera_is_found_and_an_early_selection_kept(graph):
    graph.node.create_publisher(CompressedImage, "/elsewhere", 1)
    # Nothing publishes /clock, which must not stop the node from looking for its camera.
    graph.start("tracker_node", ON_CPU | {"use_sim_time": True})
    graph.wait_for(lambda: "nothing publishes /image; image topics: /elsewhere" in graph.log)
    boxes = graph.publisher(Detection2D, f"{TRACKER}/select_box")
    boxes.publish(box_selection(scene().boxes(0)[0]))

    rig = Rig(graph, CompressedImage, LOSSY, jpeg_message)
    rig.step()
    graph.wait_for(lambda: rig.selections)
    assert rig.follow(0, frames=5) == "1"
