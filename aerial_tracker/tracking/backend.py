"""Where the arithmetic runs: NumPy and torch on the CPU, or CuPy and torch on a GPU."""

import gc
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import numpy as np
import scipy.fft
import torch
from torch import Tensor, nn

Array: TypeAlias = Any
"""A NumPy or a CuPy array, whichever the backend's `xp` makes."""

T = TypeVar("T")

SMALL_PRODUCT = 2**18
"""Multiplications up to which OpenBLAS stays on one thread."""


class Backend:
    """The CPU. `CudaBackend` overrides what differs on a GPU."""

    xp: ModuleType = np
    fft: ModuleType = scipy.fft
    """NumPy 1 would transform in double precision."""
    device = torch.device("cpu")

    def __init__(self, reason: str) -> None:
        self.reason = reason
        """Why this device was taken."""

    def array(self, tensor: Tensor) -> Array:
        """An array that shares a tensor's memory."""
        return tensor.numpy()

    def tensor(self, array: Array) -> Tensor:
        """A tensor that shares an array's memory."""
        return torch.as_tensor(array, device=self.device)

    def constant(self, values: Array) -> Array:
        """Host values as float32 on the device."""
        return self.xp.asarray(values, dtype=np.float32)

    def matmul(self, left: Array, right: Array) -> Array:
        """`left @ right`.

        CuPy's own product cannot be captured in a graph, and for a large one NumPy would wake a
        pool of threads that fights the network's for the cores. Those are left to torch.
        """
        if self.xp is np and left.size * right.size <= SMALL_PRODUCT * left.shape[-1]:
            return left @ right
        return self.array(self.tensor(left) @ self.tensor(right))

    def compile(
        self, module: nn.Module, examples: Sequence[Tensor], coarsened: Sequence[nn.Module] = ()
    ) -> Callable[..., tuple[Tensor, ...]]:
        """A module's fastest form for inputs like these. Some layers may lose precision."""
        from aerial_tracker.network.runtime import Compiled

        return Compiled(module, examples, coarsened)

    def active(self) -> AbstractContextManager[object]:
        """The context for all work on the device."""
        return nullcontext()

    def wait(self) -> None:
        """Return when the device has done all that it was given."""

    def release(self) -> None:
        """Free the memory that is no longer in use."""
        gc.collect()

    def record(self, work: Callable[[], T]) -> Callable[[], T]:
        """The fastest way to repeat `work`, which has run once by then.

        `work` must keep its shapes, take its inputs from buffers that are written in place, and
        never bring a value to the host. Each repeat may overwrite what the last returned.
        """
        work()
        return work
