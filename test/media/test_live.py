"""The parts of a live camera that need no server."""

import socket
import traceback

import av
import numpy as np
import pytest

from aerial_tracker import InputError
from aerial_tracker.media.live import is_live, without_secrets
from aerial_tracker.media.live.clock import CameraClock
from aerial_tracker.media.live.feed import Feed
from aerial_tracker.media.opening import open_source
from aerial_tracker.values import Frame
from support.clips import write_video


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://cam:8554/main.264", "rtsp://cam:8554/main.264"),
        ("/dev/video0", "/dev/video0"),
        ("rtsp://admin:secret@cam/live", "rtsp://cam/live"),
        ("rtsp://admin:se@cr/et#@cam/live", "rtsp://cam/live"),
        ("rtsp://admin:se?cr=et@cam/live", "rtsp://..."),
        ("http://cam/video.cgi?user=admin&pwd=secret", "http://cam/video.cgi..."),
        ("http://cam/video.cgi?pwd=se@cret", "http://..."),
        ("rtsp://cam/user=admin_password=secret_channel=1.sdp", "rtsp://cam/user..."),
    ],
)
def test_addresses_are_shown_without_passwords(address, shown):
    assert without_secrets(address) == shown


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("rtsp:/admin:secret@cam/live", "rtsp:/cam/live"),
        ("rtsp//admin:secret@cam/live", "rtsp//cam/live"),
        ("admin:secret@cam/live", "cam/live"),
        ("cam/video.cgi?pwd=secret", "cam/video.cgi..."),
        ("flight@2x/height=30.mp4", "flight@2x/height=30.mp4"),
    ],
)
def test_a_mistyped_url_is_named_without_its_password(name, shown):
    with pytest.raises(InputError) as refusal:
        open_source(name)
    assert str(refusal.value) == f"{shown} does not exist"


def test_a_stream_that_refuses_is_named_without_its_password(capfd):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unheard.getsockname()[1]}/live"
        address = f"rtsp://admin:p@ss@{place}"
        with pytest.raises(InputError) as refusal:
            next(iter(open_source(address)))
    assert str(refusal.value) == f"cannot open the camera rtsp://{place}: Connection refused"
    assert "p@ss" not in "".join([*traceback.format_exception(refusal.value), *capfd.readouterr()])


def test_a_device_that_is_not_plugged_in():
    assert is_live("/dev/video987")
    with pytest.raises(InputError, match="cannot open the camera /dev/video987: No such file"):
        next(iter(open_source("987")))


def test_a_recording_behind_a_url_is_not_rushed_through(tmp_path):
    frames = [Frame(np.zeros((48, 64, 3), np.uint8), index / 10) for index in range(3)]
    with pytest.raises(InputError, match="is a recording, not a camera"):
        next(iter(open_source(write_video(tmp_path / "a.mkv", frames).as_uri())))


def test_a_camera_s_tags_need_not_be_utf_8(tmp_path):
    frames = [Frame(np.zeros((48, 64, 3), np.uint8), index / 10) for index in range(3)]
    path = write_video(tmp_path / "a.mkv", frames)
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Tür ".encode("latin-1")))
    with pytest.raises(InputError, match="is a recording, not a camera"):
        next(iter(open_source(path.as_uri())))


def test_an_unforeseen_fault_while_connecting_reaches_the_reader(monkeypatch, tmp_path):
    monkeypatch.setattr("aerial_tracker.media.live.receiver.ANY_TAGS", {"dropped_argument": 1})
    with pytest.raises(TypeError, match="dropped_argument"):
        next(iter(open_source((tmp_path / "a.mkv").as_uri())))


TIMES = np.arange(0, 60, 0.1)


@pytest.mark.parametrize(
    ("taken", "arrived"),
    [
        pytest.param(TIMES + 777, TIMES + np.resize([0, 0.08, 0.03], 600), id="jitter"),
        pytest.param(TIMES, np.where((TIMES > 10) & (TIMES < 14), 14, TIMES), id="burst"),
        pytest.param(TIMES * 1.001, TIMES, id="fast clock"),
        pytest.param(TIMES * 0.999, TIMES, id="slow clock"),
        pytest.param(TIMES % 25, TIMES, id="reset"),
        pytest.param(TIMES + 900 * (TIMES > 30), TIMES, id="jump"),
        pytest.param(np.minimum(TIMES, 30), TIMES, id="stuck"),
    ],
)
def test_the_clock_gives_the_time_that_a_picture_was_due(taken, arrived):
    clock, due = CameraClock(), []
    for theirs, ours in zip(taken, arrived, strict=True):
        clock.note(theirs, ours)
        due.append(clock.due(theirs))
    assert due == pytest.approx(TIMES, abs=0.006)


def test_a_thermal_device_s_raw_frames_keep_their_depth(tmp_path):
    frames = np.arange(7000, 7000 + 3 * 48, dtype="<u2").reshape(3, 6, 8)
    frames.tofile(tmp_path / "raw")
    options = {"video_size": "8x6", "pixel_format": "gray16le"}
    with av.open(str(tmp_path / "raw"), format="rawvideo", options=options) as device:
        feed = Feed(device.streams.video[0])
        for packet in device.demux():
            if packet.size:
                feed.add(packet)
    np.testing.assert_array_equal(feed.newest().image, frames[-1], strict=True)
    assert feed.newest() is None
