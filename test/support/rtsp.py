"""An RTSP camera on loopback: a real server, MediaMTX, and a thread that films for it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

PASSWORD = "s3cr3t@word"
DELAY = 0.3
RATE = 20
KEY_INTERVAL = 10
WIDTH, HEIGHT = 320, 180
BITS, CELL = 16, 20
PATIENCE = 60
TOOLS = Path(__file__).parents[2] / ".tools" / "bin"
"""Where scripts/test puts the server."""
ENCODER_OPTIONS = {
    "libx264": {"x264-params": f"keyint={KEY_INTERVAL}:scenecut=0"},
    "libx265": {"x265-params": f"keyint={KEY_INTERVAL}:open-gop=0:pools=none:log-level=none"},
}


def number_of(image):
    """The number that a frame shows, in binary along its top."""
    cells = image[CELL // 2, CELL // 2 :: CELL, 1]
    return sum(1 << bit for bit in range(BITS) if cells[bit] > 128)


def wait_for(condition):
    start = time.monotonic()
    while not (value := condition()):
        assert time.monotonic() - start < PATIENCE, "timed out"
        time.sleep(0.02)
    return value


class RtspCamera(ExitStack):
    """Films a numbered picture RATE times a second, and sends each DELAY seconds later."""

    def __init__(self, folder, encoder="libx264", scenery=None):
        super().__init__()
        self._program = shutil.which("mediamtx", path=f"{TOOLS}:{os.environ['PATH']}")
        if not self._program:
            assert not os.environ.get("CI"), "MediaMTX is not installed"
            pytest.skip("needs MediaMTX, which scripts/test installs with micromamba")
        self._folder, self._encoder = folder, encoder
        self._scenery = np.full((HEIGHT, WIDTH, 3), 90, np.uint8) if scenery is None else scenery
        # Bound but never listening, this keeps the port ours while the server is down.
        reserved = self.enter_context(socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        self._place = f"127.0.0.1:{reserved.getsockname()[1]}"
        self.name = f"rtsp://{self._place}/live"
        self.url = f"rtsp://admin:{PASSWORD}@{self._place}/live"
        self._power = self.enter_context(ExitStack())
        self._start = time.time()
        self.sent = -1
        """The number of the last frame that has left."""

    def exposure(self, number):
        """The time of day at which a frame was taken."""
        return self._start + number / RATE

    def switch_on(self):
        """Returns once pictures flow. If the server does not start, nothing connects to it."""
        log, settings = self._folder / "mediamtx.log", self._folder / "mediamtx.yml"
        settings.write_text(json.dumps(self._settings()))
        with log.open("w") as file:
            command = [self._program, settings]
            self._server = subprocess.Popen(command, cwd=self._folder, stdout=file, stderr=file)
        self._power.callback(self._server.wait)
        self._power.callback(self._server.kill)
        ready = f"listener opened on {self._place}"
        wait_for(lambda: self._server.poll() is not None or ready in log.read_text())
        assert self._server.poll() is None, log.read_text()
        assert log.read_text().count("listener") == 1, "it must listen on loopback only"

        off, before = threading.Event(), self.sent
        thread = threading.Thread(target=self._film, args=[off], daemon=True)
        thread.start()
        self._power.callback(thread.join)
        self._power.callback(off.set)
        wait_for(lambda: self.sent > before)

    def switch_off(self):
        self._power.close()

    @contextmanager
    def stalled(self):
        """Connections stay open, and nothing comes. What was held up then comes in a burst."""
        self._server.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._server.send_signal(signal.SIGCONT)

    def _settings(self):
        rights = [{"action": "publish"}, {"action": "read"}]
        return dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {
            "rtspAddress": self._place,
            "rtspTransports": ["tcp"],
            "rtspAuthMethods": ["digest"],
            "readTimeout": f"{PATIENCE}s",
            "writeTimeout": f"{PATIENCE}s",
            "authInternalUsers": [{"user": "admin", "pass": PASSWORD, "permissions": rights}],
            "paths": {"live": {}},
        }

    def _film(self, off):
        options = {"rtsp_transport": "tcp"}
        with av.open(self.url, "w", format="rtsp", container_options=options) as output:
            quick = {"preset": "ultrafast", "tune": "zerolatency"}
            stream = output.add_stream(self._encoder, RATE, quick | ENCODER_OPTIONS[self._encoder])
            stream.codec_context.height, stream.codec_context.width = self._scenery.shape[:2]
            output.start_encoding()
            first = number = int((time.time() - self._start) * RATE)
            while True:
                picture = av.VideoFrame.from_ndarray(self._picture(number), format="bgr24")
                picture.pts, picture.time_base = number - first, Fraction(1, RATE)
                packets = stream.encode(picture)
                if off.wait(self.exposure(number) + DELAY - time.time()):
                    return
                output.mux(packets)
                self.sent, number = number, number + 1

    def _picture(self, number):
        image = self._scenery.copy()
        for bit in range(BITS):
            image[:CELL, bit * CELL : (bit + 1) * CELL] = 255 * (number >> bit & 1)
        return image
