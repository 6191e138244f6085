"""The method of lines in SciPy, with slopes in NumPy. Edges reflect."""

import numpy as np
from scipy import integrate, ndimage

from bench.server import Array


def gray_scott(start: Array, t_end: float, tolerance: float) -> Array:
    """The equations are only mildly stiff, so this takes the same explicit method as warpmill."""

    def slopes(_: float, state: Array) -> Array:
        u, v = state.reshape(start.shape)
        growth = u * v * v
        pair = 0.16 * ndimage.laplace(u) - growth + 0.035 * (1 - u), 0.08 * ndimage.laplace(v) + growth - 0.095 * v
        return np.concatenate(pair, axis=None)

    solved = integrate.solve_ivp(slopes, (0, t_end), start.ravel(), "RK45", [t_end], rtol=tolerance, atol=tolerance)
    return np.asarray(solved.y.reshape(start.shape)[0])


def fisher(start: Array, t_end: float, tolerance: float) -> Array:
    """LSODA's implicit steps cost little on a line, where the Jacobian is tridiagonal."""

    def slopes(u: Array, _: float) -> Array:
        return np.asarray(400 * ndimage.laplace(u) + u * (1 - u))

    solved = integrate.odeint(slopes, start, [0, t_end], ml=1, mu=1, rtol=tolerance, atol=tolerance, mxstep=10**6)
    return np.asarray(solved[-1])
