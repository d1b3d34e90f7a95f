import re

import cv2
import numpy as np
import pytest
import yaml

from aerial_tracker import InputError
from aerial_tracker.ros.calibration import read_calibration
from support.calibration import CALIBRATION, D, K, P

FIELDS = {"height": 360, "width": 640, "distortion_model": "plumb_bob", "d": D, "k": K, "p": P}
ECHOED = yaml.dump(FIELDS | {"header": {"frame_id": "camera"}, "roi": {"width": 0}}) + "---\n"
ROWS = {"camera_matrix": np.reshape(K, (3, 3)).tolist(), "distortion_coefficients": [D]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ost.yaml"


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CALIBRATION.encode(), id="camera_calibration"),
        pytest.param(CALIBRATION.replace("\n", "\r\n").encode("utf-8-sig"), id="Notepad"),
        pytest.param(CALIBRATION.encode("utf-16"), id="UTF-16"),
        pytest.param(CALIBRATION.replace(", 0.000000]", "]").encode(), id="no k3"),
        pytest.param(CALIBRATION.replace("distortion_model", "#").encode(), id="no model"),
        pytest.param(ECHOED.encode(), id="ros2 topic echo"),
        pytest.param(re.sub(r"\b[dkp]:", lambda m: m[0].upper(), ECHOED).encode(), id="rostopic"),
        pytest.param(yaml.dump(FIELDS | ROWS | {"k": None, "d": None}).encode(), id="rows"),
    ],
)
def test_files_as_people_save_them(path, content):
    path.write_bytes(content)
    info = read_calibration(path)
    assert (info.width, info.height, info.distortion_model) == (640, 360, "plumb_bob")
    assert (list(info.k), list(info.d), list(info.p)) == (K, D, P)
    assert list(info.r) == list(np.eye(3).flat)


@pytest.mark.parametrize(
    ("coefficients", "model", "kept"),
    [(D, "plumb_bob", D), ([*D, 1, 2, 3, *[0] * 6], "rational_polynomial", [*D, 1, 2, 3])],
)
def test_a_file_from_opencv(path, coefficients, model, kept):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 360)
    storage.write("camera_matrix", np.reshape(K, (3, 3)))
    storage.write("distortion_coefficients", np.array([coefficients]))
    storage.release()
    info = read_calibration(path)
    assert (list(info.k), info.distortion_model, list(info.d)) == (K, model, kept)
    assert list(info.p) == [500.5, 0, 321.25, 0, 0, 502, 178.5, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (CALIBRATION, "", "not a camera_info YAML file"),
        ("camera_matrix", "intrinsics", "it has no camera_matrix"),
        ("image_width: 640", "", "it has no image_width"),
        ("image_width: 640", "image_width: 0", "image_width must be a number of pixels"),
        ("camera_name", "image_width", "given twice"),
        ("500.5", "0", "with fx, fy above 0"),
        ("500.5", "500,5", "camera_matrix has 10 numbers, not 9"),
        ("500.5", ".nan", "camera_matrix must hold only numbers"),
        ("0.07", "0,07, 0.1", "plumb_bob takes 5 distortion_coefficients, not 7"),
        ("plumb_bob", "radtan", "distortion_model must be one of plumb_bob, "),
        ("camera_name: narrow_stereo", "roi: {width: 320}", "region of interest"),
    ],
)
def test_what_would_give_wrong_bearings_is_refused(path, old, new, cause):
    path.write_text(CALIBRATION.replace(old, new))
    with pytest.raises(InputError, match=f"^{re.escape(str(path))}: .*{cause}"):
        read_calibration(path)


def test_four_coefficients_need_their_model(path):
    four = CALIBRATION.replace(", 0.000000]", "]")
    path.write_text(four.replace("plumb_bob", "equidistant"))
    assert read_calibration(path).distortion_model == "equidistant"
    path.write_text(four.replace("distortion_model: plumb_bob", ""))
    with pytest.raises(InputError, match="distortion_model must be"):
        read_calibration(path)
