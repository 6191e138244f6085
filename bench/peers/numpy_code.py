"""NumPy versions, and the inputs that the workloads share."""

import numpy as np

from bench.server import Array


def box_start(scale: int) -> tuple[Array, Array]:
    """The box's p and z before its first step."""
    side = 32 * scale + 2
    p, z = np.zeros((side, side)), np.zeros((side, side))
    k = np.arange(1, side - 1)
    p[0, 1:-1] = np.clip(k - 10 * scale, 0, 5 * scale)
    p[1:-1, -1] = np.clip(20 * scale - k, 0, 5 * scale)
    z[0, 1:-1] = -2 * p[0, 1:-1]
    z[1:-1, -1] = -2 * p[1:-1, -1]
    return p, z


def jacobi(grid: Array, iterations: int) -> Array:
    for _ in range(iterations):
        grid[1:-1, 1:-1] = 0.25 * (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:])
    return grid


def rates(c: Array, k_n: float, k_plus: float, k_minus: float) -> Array:
    """With a nucleus of 2."""
    m, filaments = c[:, :1], c[:, 1:]
    out = np.empty_like(c)
    at_least = np.cumsum(filaments[:, ::-1], axis=1)[:, ::-1]
    np.multiply(filaments, -k_minus * np.arange(1, c.shape[1]), out=out[:, 1:])
    out[:, 1:-1] += 2 * k_minus * at_least[:, 1:]
    growth = 2 * k_plus * m * filaments[:, :-1]
    out[:, 1:-1] -= growth
    out[:, 2:] += growth
    out[:, 1] += k_n * m[:, 0] ** 2
    out[:, 0] = 2 * k_minus * at_least[:, 0] - growth.sum(axis=1) - 2 * k_n * m[:, 0] ** 2
    return out
