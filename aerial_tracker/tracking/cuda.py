"""The GPU backend: CuPy and torch on one stream, replayed as CUDA graphs.

A frame is hundreds of tiny kernels. Launching them from Python takes far longer than running them.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar

import cupy
import torch
from torch import Tensor, nn

from aerial_tracker.tracking.backend import Array, Backend

T = TypeVar("T")

WARM_UP_RUNS = 3


class CudaBackend(Backend):
    """The current CUDA device."""

    xp = cupy
    fft = cupy.fft

    def __init__(self) -> None:
        self.device = torch.device("cuda", torch.cuda.current_device())
        super().__init__(f"found {torch.cuda.get_device_name(self.device)}")
        self._stream = torch.cuda.Stream(self.device)
        # Deprecated in CuPy 14, whose replacement CuPy 13 and older torches lack.
        self._cupy_stream = cupy.cuda.ExternalStream(self._stream.cuda_stream, self.device.index)

    def array(self, tensor: Tensor) -> Array:
        """An array that shares a tensor's memory. Unlike DLPack, this never waits for a stream."""
        return cupy.asarray(tensor)

    def compile(
        self, module: nn.Module, examples: Sequence[Tensor], coarsened: Sequence[nn.Module] = ()
    ) -> Callable[..., tuple[Tensor, ...]]:
        """The module itself, which capture makes fast; in float16 if any of it may be."""
        if not coarsened:
            return module
        halved = copy.deepcopy(module).half()
        return lambda *inputs: tuple(each.float() for each in halved(*map(Tensor.half, inputs)))

    @contextmanager
    def active(self) -> Iterator[None]:
        """Put both libraries' work on one stream, which keeps it in order."""
        with (
            torch.cuda.stream(self._stream),
            cupy.cuda.Device(self.device.index),
            self._cupy_stream,
        ):
            yield

    def wait(self) -> None:
        """Return when the stream is idle."""
        self._stream.synchronize()

    def release(self) -> None:
        """Hand what both libraries have cached back to the driver."""
        super().release()
        cupy.get_default_memory_pool().free_all_blocks()
        torch.cuda.empty_cache()

    def record(self, work: Callable[[], T]) -> Callable[[], T]:
        """Capture `work` as a graph."""
        return _Graph(work, self._stream)


class _Graph(Generic[T]):
    """Captured work, with all that its kernels point into."""

    def __init__(self, work: Callable[[], T], stream: torch.cuda.Stream) -> None:
        # Kernels are compiled and FFTs planned on first use, which a capture cannot hold.
        for _ in range(WARM_UP_RUNS):
            work()
        # CuPy's cache would destroy a plan once other code had made enough new ones.
        self._plans = [node.plan for _, node in cupy.fft.config.get_plan_cache()]
        # In a shared pool, the graph's scratch memory would be handed out again.
        self._pool = cupy.cuda.MemoryPool()
        self._graph = torch.cuda.CUDAGraph()
        # Relaxed, because the new pool allocates during the capture.
        capture = torch.cuda.graph(self._graph, stream=stream, capture_error_mode="relaxed")
        with cupy.cuda.using_allocator(self._pool.malloc), capture:
            self._result = work()
        self._graph.replay()

    def __call__(self) -> T:
        self._graph.replay()
        return self._result
