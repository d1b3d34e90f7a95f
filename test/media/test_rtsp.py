"""A camera behind a real RTSP server, through `open_source` and `aerial-tracker track`."""

import csv
import signal
import subprocess
import time

import pytest

from aerial_tracker import InputError
from aerial_tracker.media.live import receiver
from aerial_tracker.media.opening import open_source
from support.clips import scene_frame, true_box
from support.command import COMMAND, environment
from support.rtsp import DELAY, PASSWORD, RATE, RtspCamera, number_of, wait_for


@pytest.fixture(params=["libx264", "libx265"])
def camera(request, tmp_path):
    with RtspCamera(tmp_path, request.param) as camera:
        camera.switch_on()
        yield camera


def assert_stamps_are_exposures(camera, source):
    """A busy machine can only make a stamp late, so one that is on time shows the allowance."""

    def is_on_time():
        if not (frame := source.poll(1, print)):
            return False
        error = frame.stamp - camera.exposure(number_of(frame.image))
        assert error > -0.02
        return error < DELAY / 2

    wait_for(is_on_time)


def test_a_slow_reader_gets_the_newest_frame_stamped_at_its_exposure(camera):
    source = open_source(camera.url, latency=DELAY)
    frames = iter(source)
    first = next(frames)
    assert first.image[100, 100] == pytest.approx([90] * 3, abs=4)
    assert (source.live, source.count, source.rate) == (True, None, pytest.approx(RATE))

    away = camera.sent
    wait_for(lambda: camera.sent > away + 2 * RATE)
    second = next(frames)
    assert number_of(second.image) > away + RATE / 2
    assert second.stamp > first.stamp
    assert_stamps_are_exposures(camera, source)


def test_a_stall_and_a_restart_are_reported_and_outlived(camera, capfd, monkeypatch):
    monkeypatch.setattr(receiver, "TIMEOUT", 2.0)
    monkeypatch.setattr(receiver, "RETRY_SECONDS", 0.2)
    source, said = open_source(camera.url, latency=DELAY), []
    wait_for(lambda: source.poll(1, print))

    def read_until(message):
        said.clear()
        wait_for(lambda: (source.poll(1, said.append), message in said)[1])

    stopped = f"{camera.name} stopped sending pictures; trying again"
    resumed = f"{camera.name} is sending pictures now"
    with camera.stalled():
        read_until(stopped)
    read_until(resumed)
    assert_stamps_are_exposures(camera, source)

    camera.switch_off()
    read_until(f"cannot open the camera {camera.name}: Connection refused; trying again")
    camera.switch_on()
    read_until(resumed)
    assert_stamps_are_exposures(camera, source)
    assert PASSWORD not in "".join(capfd.readouterr())


def test_a_wrong_password_is_final_and_a_wrong_path_is_named(tmp_path):
    with RtspCamera(tmp_path) as camera:
        camera.switch_on()
        source = open_source(camera.url.replace(PASSWORD, "wrong"))
        with pytest.raises(InputError, match=f"camera {camera.name}: .*401 Unauthorized"):
            wait_for(lambda: source.poll(1, pytest.fail))
        with pytest.raises(InputError, match=f"camera {camera.name}2: .*400 Bad Request"):
            next(iter(open_source(f"{camera.url}2")))


def test_the_command_tracks_across_a_restart_until_ctrl_c(tmp_path):
    table, log = tmp_path / "camera_boxes.csv", tmp_path / "log"

    def rows():
        assert process.poll() in (None, 130), log.read_text()
        return list(csv.DictReader(table.read_text().splitlines())) if table.exists() else []

    with RtspCamera(tmp_path, scenery=scene_frame(0).image) as camera, log.open("w") as file:
        camera.switch_on()
        box = ",".join(map(str, true_box(0)))
        command = [*COMMAND, "track", camera.url, "--box", box, "--latency", "5"]
        process = subprocess.Popen(command, cwd=tmp_path, env=environment(), stderr=file)
        camera.callback(process.wait)
        camera.callback(process.kill)
        wait_for(lambda: len(rows()) > 3)
        assert float(rows()[-1]["stamp"]) < time.time() - 5
        camera.switch_off()
        wait_for(lambda: "trying again" in log.read_text())
        before = len(rows())
        camera.switch_on()
        wait_for(lambda: any(row["state"] == "tracking" for row in rows()[before:]))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130

    last = [row for row in rows() if row["state"] == "tracking"][-1]
    assert true_box(0).iou(true_box(0)._make(float(last[name]) for name in "xywh")) > 0.5
    assert open_source(tmp_path / "camera_tracked.mp4").count > 3
    assert camera.name in log.read_text()
    assert PASSWORD not in log.read_text()
