"""Rules for `stencil`, and their starts. They need only NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.server import Array, join_form, to_npy

GRAY_SCOTT = """u' = 0.16*laplacian(u) - u*v^2 + F*(1 - u)
v' = 0.08*laplacian(v) + u*v^2 - (F + k)*v
F = 0.035; k = 0.06
u = uniform(0.5, 1); v = uniform(0, 0.3)"""

HEAT = "u' = 0.1*laplacian(u)"

FISHER = "u' = 400*laplacian(u) + u*(1 - u)"

JACOBI = "next u = 0.25*(u[-1,0] + u[1,0] + u[0,-1] + u[0,1])"

JACOBI_WITH_MASK = "next u = piecewise(u, fixed, 0.25*(u[-1,0] + u[1,0] + u[0,-1] + u[0,1]))"

LIFE = """n := c[-1,-1] + c[-1,0] + c[-1,1] + c[0,-1] + c[0,1] + c[1,-1] + c[1,0] + c[1,1]
next c = n == 3 || (c == 1 && n == 2)"""

TERM = "exp(-a*a) * b + c"


def rule_form(rule: str, **grids: NDArray[Any]) -> bytes:
    return join_form(rule=rule.encode(), **{f"grids.{name}": to_npy(grid) for name, grid in grids.items()})


def gray_scott_start(side: int) -> Array:
    """u and then v, in the ranges from which the rule draws them if they are not sent."""
    random = np.random.default_rng(1)
    return np.stack([random.uniform(0.5, 1, (side, side)), random.uniform(0, 0.3, (side, side))])


def gray_scott_form(start: Array) -> bytes:
    return rule_form(GRAY_SCOTT, u=start[0], v=start[1])
