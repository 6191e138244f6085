"""Parallel Numba loops over segments and over pixels."""

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from bench.server import Array


@njit(parallel=True, fastmath=True)
def segment_sums(values: Array, offsets: NDArray[np.int64]) -> Array:
    sums = np.empty(len(offsets) - 1)
    for k in prange(len(sums)):
        segment, total = values[offsets[k] : offsets[k + 1]], 0.0
        for i in range(len(segment)):
            total += segment[i]
        sums[k] = total
    return sums


@njit(parallel=True)
def escape_counts(re: float, im: float, span: float, rows: int, columns: int, limit: int) -> NDArray[np.uint32]:
    """Each thread gets rows from all over the picture, so that none ends early. 7919 must not divide `rows`."""
    counts, step = np.zeros((rows, columns), np.uint32), span / columns
    for turn in prange(rows):
        i = np.int64(turn) * 7919 % rows
        for j in range(columns):
            a, b, x, y = re + (j - (columns - 1) / 2) * step, im - (i - (rows - 1) / 2) * step, 0.0, 0.0
            for n in range(1, limit + 1):
                x, y = (x * x - y * y) + a, 2 * (x * y) + b
                if x * x + y * y > 4:
                    counts[i, j] = n
                    break
    return counts
