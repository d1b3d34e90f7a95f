"""Videos and image folders through `open_source`, and the videos that we write."""

import os

import av
import cv2
import numpy as np
import pytest

from aerial_tracker import InputError
from aerial_tracker.media.opening import open_source
from aerial_tracker.media.stamps import on_tick, to_nanoseconds, to_seconds
from aerial_tracker.values import Frame
from support.bag_making import packets, picture
from support.clips import write_video


def flat(level, size=(48, 64)):
    return np.full((*size, 3), level, np.uint8)


def stamps(source):
    return [frame.stamp for frame in source]


@pytest.mark.parametrize("name", ["a.mp4", "a.MKV", "a.mov", "10:30 vol é.mp4", "a%03d.mp4"])
def test_a_written_video_reads_back(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    colours = [(200, 40, 40), (40, 200, 40), (40, 40, 200)]
    frames = [Frame(flat(colour), 100 + index / 10) for index, colour in enumerate(colours)]
    write_video(tmp_path / name, frames, 10)
    video = open_source(name)
    assert (video.count, video.rate, video.live) == (3, pytest.approx(10), False)
    assert stamps(video) == pytest.approx([0, 0.1, 0.2])
    np.testing.assert_allclose([frame.image[20, 20] for frame in video], colours, atol=5)


def test_uneven_stamps_are_kept_and_jumps_of_the_clock_are_not(tmp_path):
    frames = [Frame(flat(99), stamp) for stamp in (5, 5.1, 5.6, 2, 2, 900)]
    video = open_source(write_video(tmp_path / "a.mp4", frames, 10))
    assert stamps(video) == pytest.approx([0, 0.1, 0.6, 0.7, 0.8, 0.9])


def test_odd_and_changing_sizes_are_written(tmp_path):
    frames = [Frame(flat(99, (47, 63)), 0), Frame(flat(99, (100, 100)), 0.1)]
    video = open_source(write_video(tmp_path / "a.mp4", frames))
    assert [frame.image.shape for frame in video] == [(48, 64, 3)] * 2


def test_a_bare_stream_gets_rising_stamps(tmp_path):
    path = tmp_path / "a.h264"
    path.write_bytes(b"".join(data for _, data in packets("libx264", 5)))
    steps = np.diff(stamps(open_source(path)))
    assert len(steps) == 4
    assert steps.min() > 0


def test_a_phone_s_upright_video_is_turned(tmp_path):
    path = write_video(tmp_path / "a.mp4", [Frame(flat(99), 0)])
    one, last = 0x10000, 0x40000000
    plain = np.array([one, 0, 0, 0, one, 0, 0, 0, last], ">i4").tobytes()
    turned = np.array([0, one, 0, -one, 0, 0, 0, 0, last], ">i4").tobytes()
    before, _, after = path.read_bytes().rpartition(plain)
    path.write_bytes(before + turned + after)
    assert next(iter(open_source(path))).image.shape == (64, 48, 3)


def test_a_cut_video_gives_its_start_with_a_warning(tmp_path, caplog):
    path = write_video(tmp_path / "a.mkv", [Frame(picture(i), i / 30) for i in range(30)])
    os.truncate(path, path.stat().st_size // 2)
    count = len(stamps(open_source(path)))
    assert 5 < count < 20
    assert caplog.messages == [f"{path} ends after {count} of 30 frames"]


def test_written_videos_are_what_browsers_play(tmp_path):
    with av.open(write_video(tmp_path / "a.mp4", [Frame(flat(99), 0)])) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")


def test_a_folder_is_read_in_a_person_s_order(tmp_path):
    for level, name in enumerate(["img1.png", "IMG2.PNG", "img10.bmp", "img011.tif"]):
        cv2.imwrite(str(tmp_path / name), flat(level))
    (tmp_path / "._img1.png").write_text("macOS leaves these on memory cards")
    (tmp_path / "groundtruth.txt").write_text("1,2,3,4")
    folder = open_source(tmp_path)
    assert [frame.image.max() for frame in folder] == [0, 1, 2, 3]
    assert stamps(folder) == pytest.approx([0, 1 / 30, 2 / 30, 3 / 30])


def test_thermal_files_keep_their_depth(tmp_path):
    thermal = np.arange(7000, 7012, dtype=np.uint16).reshape(3, 4)
    cv2.imwrite(str(tmp_path / "1.tiff"), thermal)
    [frame] = open_source(tmp_path)
    np.testing.assert_array_equal(frame.image, thermal, strict=True)


def test_a_broken_image_is_named(tmp_path):
    (tmp_path / "7.jpg").touch()
    with pytest.raises(InputError, match=r"7\.jpg: its 0 bytes are not a picture"):
        list(open_source(tmp_path))


def test_what_is_no_source(tmp_path):
    with pytest.raises(InputError, match="no source is named"):
        open_source("")
    with pytest.raises(InputError, match="holds no images"):
        open_source(tmp_path)
    with pytest.raises(InputError, match="only a bag has topics"):
        open_source(tmp_path, "/camera")


@pytest.mark.parametrize("start", [0, 86_400, 1_800_000_000])
def test_stamps_come_back_from_nanoseconds_exactly(start):
    sent = [on_tick(start + index / 29.97) for index in range(1000)]
    assert [to_seconds(to_nanoseconds(stamp)) for stamp in sent] == sent
