"""The message types whose packages a ROS install may lack, by their fields."""

from types import SimpleNamespace

import pytest

from aerial_tracker import InputError
from aerial_tracker.ros.tracking.frames import Unpacker
from support.bag_making import grey_level, packets
from support.rig import header_of


def ffmpeg_packet(header, name, data):
    return SimpleNamespace(header=header, encoding=name, data=data)


def foxglove_video(header, name, data):
    return SimpleNamespace(timestamp=header.stamp, frame_id=header.frame_id, format=name, data=data)


@pytest.mark.parametrize("wrap", [ffmpeg_packet, foxglove_video])
def test_reordered_pictures_keep_their_own_headers_and_the_codec_may_change(wrap):
    unpacker = Unpacker()
    for encoder in ("libx264", "libx265"):
        frames = []
        for index, data in packets(encoder, 12, b_frames=2):
            frames += unpacker.frames(wrap(header_of(index), encoder, data), 0.0)
        assert len(frames) >= 10
        for index, frame in enumerate(frames):
            assert frame.header == header_of(index)
            assert frame.decode().mean() == pytest.approx(grey_level(index), abs=4)


def test_another_codec_is_refused_by_name():
    with pytest.raises(InputError, match=r"'av1' is neither H\.264 nor H\.265"):
        Unpacker().frames(ffmpeg_packet(header_of(0), "av1", b"data"), 0.0)
