"""OpenCV on one thread."""

import contextlib
import ctypes
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from bench.server import Array

Image = NDArray[np.float32]

cv2.setNumThreads(1)


def convolve(grid: Array, kernel: Array, steps: int) -> Array:
    """For a kernel with odd sides. OpenCV correlates, so it gets the kernel flipped."""
    old, new, flipped = grid.copy(), np.empty_like(grid), np.ascontiguousarray(kernel[::-1, ::-1])
    for _ in range(steps):
        cv2.filter2D(old, -1, flipped, new, borderType=cv2.BORDER_REFLECT)
        old, new = new, old
    return old


def area(grid: Image, side: int) -> Image:
    return np.asarray(cv2.resize(grid, (side, side), interpolation=cv2.INTER_AREA), np.float32)


def disc(grid: Image, side: int) -> Image:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP | cv2.WARP_FILL_OUTLIERS
    return np.asarray(cv2.warpPolar(grid, (side, side), ((side - 1) / 2,) * 2, side / 2, flags), np.float32)


@contextlib.contextmanager
def keeping_memory() -> Iterator[None]:
    """The disc's maps are made afresh at each call, and glibc gives their pages back each time unless told not to."""
    libc, trim_threshold, mmap_threshold = ctypes.CDLL(None), -1, -3
    libc.mallopt(mmap_threshold, 32 << 20)
    libc.mallopt(trim_threshold, 1 << 30)
    try:
        yield
    finally:
        libc.mallopt(trim_threshold, 64 << 20)
