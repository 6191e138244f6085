"""Numba loops on one thread, with swapped buffers. LLVM vectorises a sweep only if it is a function of its own whose
indices count up from 0; written any other way, these were up to four times as slow."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bench.server import Array


@njit
def jacobi_step(old: Array, new: Array) -> None:
    for y in range(old.shape[0] - 2):
        for x in range(old.shape[1] - 2):
            new[y + 1, x + 1] = 0.25 * (old[y, x + 1] + old[y + 2, x + 1] + old[y + 1, x] + old[y + 1, x + 2])


def jacobi(grid: Array, iterations: int) -> Array:
    old, new = grid.copy(), grid.copy()
    for _ in range(iterations):
        jacobi_step(old, new)
        old, new = new, old
    return old


@njit(fastmath=True)
def viscous_step(p: Array, z: Array, p_new: Array, z_new: Array, advection: float) -> None:
    for y in range(p.shape[0] - 2):
        for x in range(p.shape[1] - 2):
            pw, pe, ps, pn = p[y + 1, x], p[y + 1, x + 2], p[y, x + 1], p[y + 2, x + 1]
            zw, ze, zs, zn = z[y + 1, x], z[y + 1, x + 2], z[y, x + 1], z[y + 2, x + 1]
            here = 0.25 * (pw + pe + ps + pn - z[y + 1, x + 1])
            z_new[y + 1, x + 1] = 0.25 * (zw + ze + zs + zn) - advection * (
                (pn - ps) * (ze - zw) - (pe - pw) * (zn - zs)
            )
            p_new[y + 1, x + 1] = here


def viscous_box(p: Array, z: Array, reynolds: float, iterations: int) -> Array:
    p, z, p_new, z_new = p.copy(), z.copy(), p.copy(), z.copy()
    for _ in range(iterations):
        viscous_step(p, z, p_new, z_new, reynolds / 16)
        p, z, p_new, z_new = p_new, z_new, p, z
        for wall, inside in ((0, 1), (-1, -2)):
            z[wall, 1:-1] = 2 * (p[inside, 1:-1] - p[wall, 1:-1])
            z[1:-1, wall] = 2 * (p[1:-1, inside] - p[1:-1, wall])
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


@njit
def life_step(old: NDArray[np.uint8], new: NDArray[np.uint8]) -> None:
    for y in range(old.shape[0] - 2):
        up, row, down, to = old[y], old[y + 1], old[y + 2], new[y + 1]
        for x in range(old.shape[1] - 2):
            around = np.uint8(up[x] + up[x + 1] + up[x + 2] + row[x] + row[x + 2] + down[x] + down[x + 1] + down[x + 2])
            to[x + 1] = np.uint8(around | row[x + 1]) == 3


def life(cells: NDArray[np.uint8], steps: int) -> NDArray[np.uint8]:
    """A byte to each cell, with dead cells beyond the edge."""
    old, new = np.pad(cells, 1), np.pad(cells, 1)
    for _ in range(steps):
        life_step(old, new)
        old, new = new, old
    return old[1:-1, 1:-1]
