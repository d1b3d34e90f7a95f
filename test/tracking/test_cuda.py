"""The GPU path against the CPU's. These skip without a GPU and CuPy."""

import threading

import pytest
import torch

from aerial_tracker import Tracker
from support.clips import scene, scene_frame

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(autouse=True)
def cupy():
    return pytest.importorskip("cupy")


def boxes_of(tracker, vehicle):
    tracker.init(scene_frame(0).image, scene().boxes(0)[vehicle], stamp=0)
    return [tracker.update(*scene_frame(index)).box for index in range(3, 60, 3)]


@pytest.mark.parametrize("preset", ["default", "fast", "paper"])
def test_one_capture_serves_every_target_as_the_cpu_does(preset, monkeypatch):
    gpu, cpu = Tracker("cuda", preset), Tracker("cpu", preset)
    monkeypatch.delattr(torch.cuda, "CUDAGraph")
    for vehicle in (0, 1, 0):
        for ours, reference in zip(boxes_of(gpu, vehicle), boxes_of(cpu, vehicle), strict=True):
            assert ours.iou(reference) > 0.85


def test_graphs_outlive_other_gpu_work_and_replay_in_another_thread(cupy):
    tracker = Tracker("auto")
    assert tracker.device == "cuda"
    before, after = boxes_of(tracker, 0), []
    for side in range(8, 48):
        cupy.fft.rfft2(cupy.ones((4, side, side), cupy.float32))
    cupy.get_default_memory_pool().free_all_blocks()
    thread = threading.Thread(target=lambda: after.extend(boxes_of(tracker, 0)))
    thread.start()
    thread.join()
    assert all(one.iou(other) > 0.98 for one, other in zip(before, after, strict=True))


def test_closing_gives_the_memory_back():
    tracker = Tracker("cuda")
    held = torch.cuda.memory_allocated()
    tracker.close()
    assert torch.cuda.memory_allocated() < held - 10e6
