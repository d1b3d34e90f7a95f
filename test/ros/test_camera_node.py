import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, Image

from aerial_tracker.ros.messages import picture_of, seconds_of
from support.calibration import CALIBRATION, K
from support.rtsp import DELAY, PASSWORD, RtspCamera, number_of

CAMERA = "/aerial_tracker_camera"


def test_a_folder_waits_paused_then_plays_in_order_and_ends(graph, tmp_path):
    for level in range(5):
        cv2.imwrite(str(tmp_path / f"{level}.png"), np.full((720, 1280, 3), level, np.uint8))
    parameters = {"source": str(tmp_path), "paused": True, "loop": False, "speed": 0.1}
    camera = graph.start("camera_node", parameters)
    images = graph.collect(Image, "/image")
    graph.wait_for(lambda: len(images) > 2)
    assert not any(picture_of(image).any() for image in images)

    assert graph.set_parameter(CAMERA, "paused", False).successful
    graph.wait_for(lambda: camera.poll() is not None)
    assert camera.returncode == 0
    levels = [int(picture_of(image).max()) for image in images]
    assert levels == sorted(levels)
    assert len(set(levels)) > 2
    assert all(np.diff([seconds_of(image.header.stamp) for image in images]) > 0)


@pytest.mark.parametrize(("content", "cause"), [(None, "does not exist"), (b"", "is empty")])
def test_a_bad_source_is_one_line(graph, tmp_path, content, cause):
    video = tmp_path / "flight: 1.mp4"
    if content is not None:
        video.write_bytes(content)
    assert graph.start("camera_node", {"source": str(video)}).wait(60) == 1
    (line,) = graph.log.splitlines()
    assert line.endswith(f"{video} {cause}")


def test_an_rtsp_camera_that_starts_late_and_restarts(graph, tmp_path):
    calibration = tmp_path / "ost.yaml"
    calibration.write_text(CALIBRATION)
    with RtspCamera(tmp_path) as camera:
        camera.switch_on()  # Only a server that is known to work is connected to.
        camera.switch_off()
        parameters = {"source": camera.url, "latency": DELAY, "calibration": calibration.as_uri()}
        node = graph.start("camera_node", parameters)
        images, infos = graph.collect(Image, "/image"), graph.collect(CameraInfo, "/camera_info")

        def is_on_time():
            """A busy machine can only make a stamp late, so one on time shows the allowance."""
            if not images:
                return False
            image = images.pop(0)
            stamps.append(image.header.stamp)
            error = seconds_of(stamps[-1]) - camera.exposure(number := number_of(picture_of(image)))
            assert error > -0.02
            return number > before and error < DELAY / 2

        stamps = []
        for outages in (1, 2):
            graph.wait_for(lambda count=outages: graph.log.count("Connection refused") >= count)
            before = camera.sent
            camera.switch_on()
            graph.wait_for(lambda: is_on_time() and any(i.header.stamp in stamps for i in infos))
            camera.switch_off()
        node.terminate()
        assert node.wait(60) == 0

    assert (infos[-1].width, list(infos[-1].k)) == (640, K)
    assert f"{camera.name} is sending pictures now" in graph.log
    assert "calibration" not in graph.log  # It has the pictures' shape, at twice their size.
    assert not any(PASSWORD in file.read_text() for file in tmp_path.glob("*.log"))


def test_a_calibration_of_another_shape_is_warned_of(graph, tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros((480, 640), np.uint8))
    (tmp_path / "ost.yaml").write_text(CALIBRATION)
    graph.start("camera_node", {"source": str(tmp_path), "calibration": f"{tmp_path}/ost.yaml"})
    images = graph.collect(Image, "/image")
    graph.wait_for(lambda: len(images) > 2)
    assert graph.log.count("is for 640 x 360, and the pictures are 640 x 480") == 1
