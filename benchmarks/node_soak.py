"""Run the tracker node for long, then flood it. Exits with 1 if its memory or latency grows."""

import statistics
import sys
import threading
import time
from typing import NamedTuple

import numpy as np
from rclpy.time import Time

from aerial_tracker.ros.messages import box_of
from benchmarks.bench import (
    RATE,
    Bench,
    Clip,
    header_of,
    tracker_bench,
    tracker_options,
    tracker_parameters,
)

SIZE = 640, 360
CLIP_FRAMES = 90
PARTS = 10
"""The run is reported in so many parts. The first fills the caches, and is not judged."""
CLICK_EVERY, LATE_EVERY = 10, 7
"""Selections. The others are boxes, and on the newest frame."""
LATE_FRAMES = RATE
FLOOD_FACTOR = 10
MOST_GROWTH_MEGABYTES = 20
MOST_SLOWDOWN = 1.5
LONGEST_LATENCY_MS, SLOWEST_FRAMES = 500, 3
"""Flooded, a box may take this long, or on a slow computer as long as so many slow frames."""
LEAST_ON_TARGET = 0.8
"""A node that tracked nothing would be flat too."""


class Part(NamedTuple):
    """The figures of one part of the run."""

    median_ms: float
    p99_ms: float
    megabytes: float
    on_target: float


def soak(bench: Bench, clip: Clip, frames: int, selections: int) -> list[Part]:
    """Send each frame when the last is answered, so that none is dropped."""
    print("| frames | selections | median ms | p99 ms | MB | on target |\n" + "|---" * 6 + "|")
    parts, made, vehicle = [], 0, 0
    for numbers in np.array_split(np.arange(frames), PARTS):
        trips, hits = [], 0
        for number in numbers:
            trips.append(1000 * bench.step(clip))
            truth = clip.box(bench.index, vehicle)
            hits += any(box_of(one).iou(truth) > 0 for one in bench.answer.detections)
            if number * selections >= made * frames:
                made, vehicle = made + 1, made % 2
                index = max(bench.index - LATE_FRAMES * (made % LATE_EVERY == 0), 1)
                bench.select(clip.box(index, vehicle), index, click=made % CLICK_EVERY == 0)
        median, p99 = np.percentile(trips, (50, 99))
        parts.append(part := Part(median, p99, bench.megabytes, hits / len(trips)))
        print(
            f"| {bench.index} | {made} | {median:.1f} | {p99:.1f} | {part.megabytes:.0f} "
            f"| {part.on_target:.0%} |",
            flush=True,
        )
    return parts


def flood(bench: Bench, clip: Clip, rate: float, seconds: float) -> list[float]:
    """Send frames at this rate, answered or not, and return each answer's latency in ms."""
    sent: dict[int, float] = {}
    latencies: list[float] = []
    bench.select(clip.box(bench.index), bench.index, click=False)
    start, first = time.monotonic(), bench.index

    def camera() -> None:
        while (elapsed := time.monotonic() - start) < seconds and bench.spinner.running:
            time.sleep(max(len(sent) / rate - elapsed, 0))
            # It films the same scene at the same pace, only more often.
            message = clip.message(first + 1 + int(elapsed * RATE))
            stamp = Time.from_msg(header_of(first + 1).stamp).nanoseconds + int(elapsed * 1e9)
            message.header.stamp = Time(nanoseconds=stamp).to_msg()
            sent[stamp] = time.monotonic()
            bench.images.publish(message)

    def note() -> None:
        stamp = Time.from_msg(bench.answer.header.stamp).nanoseconds
        latencies.append(1000 * (time.monotonic() - sent[stamp]))

    bench.on_answer = note
    (thread := threading.Thread(target=camera)).start()
    bench.spinner.spin(until=lambda: not thread.is_alive())
    thread.join()
    print(
        f"\nflood: {len(sent) / seconds:.0f} frames a second in and {len(latencies) / seconds:.0f} "
        f"out, or {len(sent) / len(latencies):.1f} to one; {bench.megabytes:.0f} MB"
    )
    return latencies


def main() -> None:
    """Print the figures as Markdown, and a verdict on each."""
    parser = tracker_options(__doc__)
    parser.add_argument("--frames", type=int, default=100_000, help="to be tracked")
    parser.add_argument("--selections", type=int, default=1000, help="spread among them")
    parser.add_argument("--flood", type=float, default=15, help="seconds of too fast a camera")
    asked = parser.parse_args()
    if asked.frames < PARTS or not 1 <= asked.selections <= asked.frames or asked.flood <= 0:
        parser.error(f"give {PARTS} frames or more, from 1 to as many selections, and some flood")
    clip = Clip(SIZE, CLIP_FRAMES)
    with tracker_bench(tracker_parameters(asked)) as bench:
        started = time.monotonic()
        _, *parts = soak(bench, clip, asked.frames, asked.selections)
        rate = asked.frames / (time.monotonic() - started)
        flooded = flood(bench, clip, FLOOD_FACTOR * rate, asked.flood)

    early, late = parts[:3], parts[-3:]
    growth = max(part.megabytes for part in late) - max(part.megabytes for part in early)
    before, after = (statistics.median(part.median_ms for part in some) for some in (early, late))
    first, _, last = map(np.median, np.array_split(flooded, 3))
    on_target = statistics.mean(part.on_target for part in parts)
    longest = max(LONGEST_LATENCY_MS, SLOWEST_FRAMES * max(part.p99_ms for part in parts))
    verdicts = {
        f"memory grew by {growth:.1f} MB": growth <= MOST_GROWTH_MEGABYTES,
        f"latency went from {before:.1f} to {after:.1f} ms": after <= MOST_SLOWDOWN * before,
        f"{on_target:.0%} of boxes were on target": on_target >= LEAST_ON_TARGET,
        f"flooded, latency went from {first:.1f} to {last:.1f} ms": last <= MOST_SLOWDOWN * first,
        f"flooded, it was at most {max(flooded):.0f} ms": max(flooded) <= longest,
    }
    for figure, passed in verdicts.items():
        print(f"{'ok' if passed else 'FAILED'}: {figure}")
    sys.exit(0 if all(verdicts.values()) else 1)


if __name__ == "__main__":
    main()
