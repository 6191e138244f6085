"""Numba loops on one thread, with swapped buffers. Inner loops run over row slices, which is what lets LLVM
vectorise them."""

import numpy as np
from numba import njit

from bench.server import Array


@njit
def jacobi(grid: Array, iterations: int) -> Array:
    old, new = grid.copy(), grid.copy()
    for _ in range(iterations):
        for y in range(1, len(old) - 1):
            up, here, down, out = old[y - 1, 1:], old[y], old[y + 1, 1:], new[y, 1:]
            for x in range(len(here) - 2):
                out[x] = 0.25 * (up[x] + down[x] + here[x] + here[x + 2])
        old, new = new, old
    return old


@njit(fastmath=True)
def viscous_box(p_start: Array, z_start: Array, reynolds: float, iterations: int) -> Array:
    p, z, p_new, z_new = p_start.copy(), z_start.copy(), p_start.copy(), z_start.copy()
    last = len(p) - 1
    for _ in range(iterations):
        for y in range(1, last):
            ps, pc, pn, zs, zc, zn = p[y - 1], p[y], p[y + 1], z[y - 1], z[y], z[y + 1]
            p_out, z_out = p_new[y], z_new[y]
            for x in range(last - 1):
                p_out[x + 1] = 0.25 * (pc[x] + pc[x + 2] + ps[x + 1] + pn[x + 1] - zc[x + 1])
                z_out[x + 1] = 0.25 * (zc[x] + zc[x + 2] + zs[x + 1] + zn[x + 1]) - reynolds / 16 * (
                    (pn[x + 1] - ps[x + 1]) * (zc[x + 2] - zc[x]) - (pc[x + 2] - pc[x]) * (zn[x + 1] - zs[x + 1])
                )
            z_out[0] = 2 * (p_out[1] - p_out[0])
            z_out[last] = 2 * (p_out[last - 1] - p_out[last])
        for x in range(1, last):
            z_new[0, x] = 2 * (p_new[1, x] - p_new[0, x])
            z_new[last, x] = 2 * (p_new[last - 1, x] - p_new[last, x])
        p, z, p_new, z_new = p_new, z_new, p, z
    return p


@njit
def rates(c: Array, k_n: float, k_plus: float, k_minus: float) -> Array:
    """With a nucleus of 2, in one pass from the longest length down."""
    out = np.empty_like(c)
    last = c.shape[1] - 1
    for index in range(len(c)):
        row, to = c[index], out[index]
        growth, nucleation, longer = 2 * k_plus * row[0], k_n * row[0] ** 2, row[last]
        to[last] = growth * row[last - 1] - k_minus * last * row[last]
        for i in range(last - 1, 1, -1):
            to[i] = growth * (row[i - 1] - row[i]) + k_minus * (2 * longer - i * row[i])
            longer += row[i]
        to[1] = nucleation - growth * row[1] + k_minus * (2 * longer - row[1])
        longer += row[1]
        to[0] = 2 * k_minus * longer - growth * (longer - row[last]) - 2 * nucleation
    return out
