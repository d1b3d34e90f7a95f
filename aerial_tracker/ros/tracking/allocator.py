"""Tells the C library which freed memory will be wanted again."""

import ctypes

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
LARGEST_REUSED = 32 * 2**20
"""Bytes: a 4K frame fits, and glibc allows no more."""


def reuse_frame_memory() -> None:
    """Otherwise each frame lands on fresh pages, and faulting those in costs more than the copy."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED)
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED)


def release_spare_memory() -> None:
    """Compiling the network leaves many gaps in the heap that are too small for a frame."""
    ctypes.CDLL(None).malloc_trim(0)
