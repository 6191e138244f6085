"""A CuPy kernel launched once per iteration, on data that is already on the device."""

import time
from pathlib import Path

import cupy
import numpy as np
from cupyx.scipy import ndimage

from bench.server import Array

BLOCK = (64, 4)


def relax(kernel_name: str, start: Array, iterations: int, *constants: float, border: int = 1) -> tuple[Array, float]:
    """The first field of the last iterate, and the seconds that the launches took. The border gets no threads."""
    kernel = cupy.RawKernel(Path(__file__).with_name("steps.cu").read_text(), kernel_name)
    kernel.compile()
    old, new = cupy.asarray(start), cupy.asarray(start)
    side = start.shape[-1]
    grid = tuple(-(-(side - 2 * border) // threads) for threads in BLOCK)
    scalars = (np.int32(side), *map(np.float64, constants))
    cupy.cuda.runtime.deviceSynchronize()
    began = time.perf_counter()
    for _ in range(iterations):
        kernel(grid, BLOCK, (old, new, *scalars))
        old, new = new, old
    cupy.cuda.runtime.deviceSynchronize()
    seconds = time.perf_counter() - began
    return cupy.asnumpy(old[0]), seconds


def convolve(grid: Array, kernel: Array, steps: int) -> tuple[Array, float]:
    """The same for CuPy's own convolution, after one call that compiles it."""
    old, weights = cupy.asarray(grid), cupy.asarray(kernel)
    new = ndimage.convolve(old, weights)
    cupy.cuda.runtime.deviceSynchronize()
    began = time.perf_counter()
    for _ in range(steps):
        ndimage.convolve(old, weights, output=new)
        old, new = new, old
    cupy.cuda.runtime.deviceSynchronize()
    seconds = time.perf_counter() - began
    return cupy.asnumpy(old), seconds
