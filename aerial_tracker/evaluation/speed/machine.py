"""The hardware and the libraries that figures were measured on."""

import os
import platform
import re
import sys
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

import cv2

RUNTIMES = ("aerial_tracker", "torch", "onnxruntime", "cupy", "numpy", "scipy")
VECTOR_FLAGS = ("avx2", "avx_vnni", "avx512f", "avx512_vnni", "avx512_bf16", "amx_tile")
VECTOR_FLAGS_ARM = ("asimd", "asimdhp", "asimddp", "i8mm", "bf16", "sve")
CPU_INFO, BOARD_NAME = Path("/proc/cpuinfo"), Path("/proc/device-tree/model")


def vector_features() -> list[str]:
    """The processor's instruction sets that matter to a network."""
    words = CPU_INFO.read_text().split()
    return [flag for flag in VECTOR_FLAGS + VECTOR_FLAGS_ARM if flag in words]


def describe_machine() -> dict[str, Any]:
    """Call it after the trackers have run: it names only the libraries that they loaded."""
    model = re.search(r"^model name\s*: (.+)", CPU_INFO.read_text(), re.MULTILINE)
    owners = packages_distributions()
    loaded = [name for name in RUNTIMES if name in sys.modules and name in owners]
    return {
        "board": BOARD_NAME.read_text().rstrip("\0") if BOARD_NAME.exists() else None,
        "processor": model[1] if model else platform.machine(),
        "features": vector_features(),
        "cores": len(os.sched_getaffinity(0)),
        "libraries": {"python": platform.python_version(), "opencv": cv2.__version__}
        | {name: version(owners[name][0]) for name in loaded},
    }


class GpuMemory:
    """Watches the memory in use on the GPU, as its driver counts it.

    torch's own count would leave out CuPy's pools, the graphs and the context.
    """

    def __init__(self) -> None:
        self._before = self._peak = self._used()

    def sample(self) -> None:
        """Both libraries keep what they once needed, so a look after the work sees its peak."""
        self._peak = max(self._peak, self._used())

    def figures(self) -> dict[str, Any]:
        """`before_mb` is the CUDA context and other programs, and `peak_mb` includes it."""
        import torch

        name = torch.cuda.get_device_name()
        return {"name": name, "before_mb": self._before / 1e6, "peak_mb": self._peak / 1e6}

    def _used(self) -> int:
        import torch

        free, total = torch.cuda.mem_get_info()
        return int(total - free)
