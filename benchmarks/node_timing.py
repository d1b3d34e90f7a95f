"""Time the tracker node: its start, a click, what it adds to a frame, its memory and its CPU."""

import statistics
import time
from functools import partial

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from aerial_tracker.ros.messages import LOSSY, image_message, payload
from aerial_tracker.ros.names import TRACKER
from aerial_tracker.values import Image
from benchmarks.bench import RATE, Bench, Clip, tracker_bench, tracker_options, tracker_parameters

HD, FULL_HD = (1280, 720), (1920, 1080)
CLIP_FRAMES = 20
CLICKS = 7


def camera_message(encoding: str, picture: Image, header: Header) -> ImageMessage:
    """A picture as bgr8, nv12 or yuyv."""
    message = image_message(picture, header)
    if encoding == "bgr8":
        return message
    height, width = picture.shape[:2]
    planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
    luma = planes[:height]
    colour = planes[height:].reshape(2, -1).T.reshape(height // 2, width)
    if encoding == "nv12":
        samples = np.vstack([luma, colour])
    else:
        samples = np.dstack([luma, colour.repeat(2, axis=0)])
    message.encoding, message.step, message.data = encoding, samples[0].nbytes, payload(samples)
    return message


def play(bench: Bench, clip: Clip, seconds: float) -> tuple[float, float]:
    """Play at the camera's rate. Returns a frame's median round trip and its CPU time, in ms."""
    used, trips = bench.cpu_seconds, []
    for _ in range(round(seconds * RATE)):
        trips.append(bench.step(clip))
        time.sleep(max(1 / RATE - trips[-1], 0))
    return 1000 * statistics.median(trips), 1000 * (bench.cpu_seconds - used) / len(trips)


def time_frames(bench: Bench, name: str, clip: Clip, seconds: float) -> None:
    """Print one row of the table of frames."""
    stop = bench.create_client(Trigger, f"{TRACKER}/stop")
    bench.wait_for(stop.service_is_ready)
    bench.wait_for(stop.call_async(Trigger.Request()).done)
    bench.destroy_client(stop)
    delivery, idle_cpu = play(bench, clip, seconds / 2)
    bench.select(clip.box(bench.index), bench.index, click=False)
    play(bench, clip, 1)  # Until the reports are of tracked frames alone.
    bench.reports.clear()
    trip, cpu = play(bench, clip, seconds)
    added = statistics.median(bench.figures("latency outside the tracker (ms)"))
    print(f"| {name} | {added:.2f} | {delivery:.1f} | {trip:.1f} | {idle_cpu:.1f} | {cpu:.1f} |")


def main() -> None:
    """Print the figures as Markdown."""
    parser = tracker_options(__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="of tracking for each row")
    asked = parser.parse_args()
    if asked.seconds < 2:
        parser.error("--seconds must be at least 2: the node reports once a second")
    with tracker_bench(tracker_parameters(asked)) as bench:
        print(f"start to active: {bench.start_seconds:.1f} s")
        used = bench.cpu_seconds
        bench.spinner.spin(asked.seconds)
        print(f"CPU with no frames: {(bench.cpu_seconds - used) / asked.seconds:.1%} of a core")

        clip, clicks = Clip(HD, CLIP_FRAMES), []
        for _ in range(CLICKS):
            play(bench, clip, 0.5)
            clicks.append(bench.select(clip.box(bench.index), bench.index, click=True))
        print(f"a click to its first box, 720p: {1000 * statistics.median(clicks):.0f} ms")
        print(f"resident memory, 720p: {bench.megabytes:.0f} MB\n")

        print(
            "| ms a frame | received to published, outside the tracker | round trip, no target "
            "| round trip, tracking | CPU, no target | CPU, tracking |\n|---|---|---|---|---|---|"
        )
        for encoding in ("nv12", "yuyv", "bgr8"):
            clip = Clip(FULL_HD, CLIP_FRAMES, partial(camera_message, encoding))
            time_frames(bench, f"1080p `{encoding}`", clip, asked.seconds)
        bench.create_subscription(
            CompressedImage, f"{TRACKER}/preview/compressed", lambda _: None, LOSSY
        )
        time_frames(bench, "1080p `bgr8`, preview watched", clip, asked.seconds)


if __name__ == "__main__":
    main()
