"""Whatever a camera sends, decoding gives a picture or an InputError."""

from contextlib import suppress
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from aerial_tracker import InputError
from aerial_tracker.media.encodings import decode_compressed, decode_raw
from aerial_tracker.media.packets import PacketDecoder
from support import image_messages as cameras
from support.bag_making import grey_level, packets
from support.properties import SEEDED

encodings = st.sampled_from(cameras.ENCODINGS)
even_sides = st.integers(2, 12).map(lambda half: 2 * half)
fields = st.integers(0, 12) | st.integers(0, 2**32 - 1)
damages = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=4)


def damaged(data, changes, cut):
    data = bytearray(data)
    for at, value in changes:
        data[at % len(data)] = value
    return bytes(data[: max(len(data) - cut, 0)])


def assert_is_picture(image):
    assert image.dtype in (np.uint8, np.uint16)
    assert image.shape[2:] in ((), (3,))
    assert image.size


@SEEDED
@given(encodings, even_sides, even_sides, st.integers(0, 9), st.booleans(), st.integers(0, 99))
def test_padding_and_byte_order_change_no_pixel(encoding, height, width, padding, big_endian, seed):
    kind = cameras.sample_type(encoding)
    shape = (height, width) if encoding in cameras.GREYS else (height, width, 3)
    picture = np.random.default_rng(seed).integers(0, np.iinfo(kind).max, shape, kind)
    plain = decode_raw(cameras.raw_message(encoding, picture=picture))
    odd = decode_raw(cameras.raw_message(encoding, padding, big_endian, picture))
    np.testing.assert_array_equal(odd, plain)
    if encoding in [*cameras.GREYS, *cameras.ORDERS]:
        np.testing.assert_array_equal(plain, picture)


@settings(SEEDED, max_examples=300)
@given(encodings | st.text(max_size=5), fields, fields, st.just(0) | fields, st.integers(0, 1500))
def test_any_fields_give_a_picture_of_that_size_or_a_refusal(encoding, height, width, step, size):
    message = SimpleNamespace(
        encoding=encoding, height=height, width=width, step=step, is_bigendian=0, data=bytes(size)
    )
    with suppress(InputError):
        assert_is_picture(image := decode_raw(message))
        assert image.shape[:2] == (height, width)


@settings(SEEDED, max_examples=200)
@given(
    st.sampled_from([".jpg", ".png"]),
    st.sampled_from(["bgr8", "mono8"]),
    st.sampled_from(["", "png", "bgr8; jpeg compressed rgb8", "bayer_rggb8; png compressed"]),
    damages,
    st.just(0) | st.integers(0, 999),
)
def test_a_damaged_still_gives_a_picture_or_a_refusal(suffix, encoding, name, changes, cut):
    whole = cv2.imencode(suffix, cameras.expected_picture(encoding))[1].tobytes()
    with suppress(InputError):
        message = SimpleNamespace(format=name, data=damaged(whole, changes, cut))
        assert_is_picture(decode_compressed(message))


@cache
def stream(codec):
    return packets({"h264": "libx264", "hevc": "libx265"}[codec], 12)


@settings(SEEDED, max_examples=60)
@given(st.sampled_from(["h264", "hevc"]), st.integers(0, 7), damages, st.integers(0, 99))
def test_video_is_whole_again_from_the_key_frame_after_any_damage(codec, victim, changes, cut):
    decoder, pictures = PacketDecoder(codec), {}
    for index, data in stream(codec):
        with suppress(InputError):
            sent = damaged(data, changes, cut) if index == victim else data
            pictures |= {label: image for image, label in decoder.decode(sent, index)}
    pictures |= {label: image for image, label in decoder.flush()}
    for index in range(8, 12):
        np.testing.assert_allclose(pictures[index], grey_level(index), atol=6)
