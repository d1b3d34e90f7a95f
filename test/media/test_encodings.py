import array
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from aerial_tracker import InputError
from aerial_tracker.media.encodings import LAYOUTS, decode_compressed, decode_raw
from support import image_messages as cameras


def assert_shows(image, encoding):
    expected = cameras.expected_picture(encoding)
    assert (image.shape, image.dtype) == (expected.shape, expected.dtype)
    # Interpolating a mosaic is exact on ramps, except at the picture's edge.
    inside = np.s_[1:-1, 1:-1] if encoding in cameras.BAYERS else np.s_[:]
    rounding = 2 if encoding in cameras.PACKED_YUV | cameras.PLANAR_YUV else 0
    np.testing.assert_allclose(image[inside].astype(int), expected[inside], atol=rounding)


def test_no_encoding_goes_untested():
    assert {encoding.lower() for encoding in cameras.ENCODINGS} == set(LAYOUTS)


@pytest.mark.parametrize("big_endian", [False, True], ids=["little", "big"])
@pytest.mark.parametrize("padding", [0, 3, 24])
@pytest.mark.parametrize("encoding", cameras.ENCODINGS)
def test_raw(encoding, padding, big_endian):
    assert_shows(decode_raw(cameras.raw_message(encoding, padding, big_endian)), encoding)


@pytest.mark.parametrize(
    "holder", [lambda data: array.array("B", data), lambda data: np.frombuffer(data, np.uint8)]
)
def test_data_as_rclpy_and_rosbags_hold_it(holder):
    message = cameras.raw_message("rgb16", padding=2)
    message.data = holder(message.data)
    assert_shows(decode_raw(message), "rgb16")


def test_an_unset_step_means_no_padding():
    message = cameras.raw_message("bgr8")
    message.step = 0
    assert_shows(decode_raw(message), "bgr8")


@pytest.mark.parametrize(
    ("encoding", "changes", "cause"),
    [
        ("bgr8", {"encoding": "32FC1"}, "unknown image encoding '32FC1'"),
        ("bgr8", {"encoding": ""}, "unknown image encoding ''"),
        ("bgr8", {"height": 0}, "20 x 0 bgr8 image is empty"),
        ("bgr8", {"data": b""}, "needs 720 bytes, but has 0"),
        ("bgr8", {"step": 20}, "does not fit in rows of 20 bytes"),
        ("mono8", {"width": 32_001}, "32001 x 12 is past the limit of 32000 pixels a side"),
        ("mono8", {"width": 20_000, "height": 20_000}, "and 256 megapixels"),
        ("nv12", {"data": bytes(240)}, "needs 360 bytes, but has 240"),
        ("nv12", {"width": 19}, "a size that its encoding does not allow"),
        ("nv12", {"height": 11}, "a size that its encoding does not allow"),
        ("yuyv", {"width": 19}, "a size that its encoding does not allow"),
    ],
)
def test_bad_raw_messages(encoding, changes, cause):
    message = SimpleNamespace(**vars(cameras.raw_message(encoding)) | changes)
    with pytest.raises(InputError, match=cause):
        decode_raw(message)


def compressed(format_name, suffix, pixels):
    return SimpleNamespace(format=format_name, data=cv2.imencode(suffix, pixels)[1].tobytes())


@pytest.mark.parametrize("name", ["jpeg", "jpg", "JPEG", "", "rgb8; jpeg compressed bgr8"])
def test_jpeg_under_each_spelling(name):
    picture = cameras.expected_picture("bgr8")
    decoded = decode_compressed(compressed(name, ".jpg", picture))
    np.testing.assert_allclose(decoded.astype(int), picture, atol=8)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("png", "bgr8"),
        ("png", "bgra8"),
        ("mono8; png compressed ", "mono8"),
        ("16UC1; png compressed", "mono16"),
        ("rgb16; png compressed bgr16", "bgr16"),
        ("bgr8; png compressed rgb8", "rgb8"),
        ("bayer_grbg8; png compressed ", "bayer_grbg8"),
    ],
)
def test_png(name, stored):
    pixels = cameras.samples(stored).reshape(cameras.HEIGHT, cameras.WIDTH, -1)
    message = compressed(name, ".png", pixels.astype(cameras.sample_type(stored)))
    assert_shows(decode_compressed(message), stored)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("jpeg", b"", "'jpeg': its 0 bytes are not a picture"),
        ("jpeg", b"\xff\xd8\xff", "its 3 bytes are not a picture"),
        ("16UC1; compressedDepth png", b"x", "is a depth map"),
        ("tiff", cv2.imencode(".tiff", np.ones((2, 2), np.float32))[1], "pixels are float32"),
    ],
    ids=["empty", "cut", "depth", "float"],
)
def test_bad_compressed_messages(name, data, cause):
    with pytest.raises(InputError, match=cause):
        decode_compressed(SimpleNamespace(format=name, data=data))


@pytest.mark.parametrize(
    ("suffix", "marker", "offset", "size"),
    [(".jpg", b"\xff\xc0", 5, b"\x75\x30" * 2), (".png", b"IHDR", 4, b"\0\0\x75\x30" * 2)],
    ids=["jpeg", "png"],
)
def test_a_small_file_that_claims_a_huge_picture_is_refused_unread(suffix, marker, offset, size):
    data = compressed("", suffix, cameras.expected_picture("bgr8")).data
    at = data.index(marker) + offset
    message = SimpleNamespace(format="", data=data[:at] + size + data[at + len(size) :])
    with pytest.raises(InputError, match="30000 x 30000 is past the limit"):
        decode_compressed(message)


def test_a_png_that_is_cut_short_prints_nothing_of_its_own(capfd):
    message = compressed("png", ".png", cameras.expected_picture("bgr8"))
    message.data = message.data[:-20]
    with pytest.raises(InputError, match="not a picture"):
        decode_compressed(message)
    assert not capfd.readouterr().err
