"""Euler's steps in Devito, on one thread. GCC compiles them for this processor, with fast mathematics.

The halo stays zero, which is warpmill's mode `constant`, and leaves Devito no work at the edges.
"""

import time
from collections.abc import Callable
from typing import Any

import devito
import numpy as np

from bench.server import Array

devito.configuration["compiler"] = "gcc"
devito.configuration["language"] = "C"
devito.configuration["log-level"] = "ERROR"


def gray_scott(u: Any, v: Any) -> list[Any]:
    return [0.16 * u.laplace - u * v**2 + 0.035 * (1 - u), 0.08 * v.laplace + u * v**2 - (0.035 + 0.06) * v]


def heat(u: Any) -> list[Any]:
    return [0.1 * u.laplace]


class Steps:
    """Steps of length 1, on cells of size 1. Making this compiles them, and tunes their blocks."""

    def __init__(self, slopes: Callable[..., list[Any]], start: Array, steps: int) -> None:
        shape = start.shape[1:]
        grid = devito.Grid(shape, extent=tuple(side - 1.0 for side in shape), dtype=start.dtype.type)
        self.start, self.steps = start, steps
        self.fields = [devito.TimeFunction(name=f"f{i}", grid=grid, space_order=(2, 1, 1)) for i in range(len(start))]
        pairs = zip(self.fields, slopes(*self.fields), strict=True)
        equations = [devito.Eq(field.forward, field + slope) for field, slope in pairs]
        self.operator = devito.Operator(equations, subs=grid.spacing_map, opt="advanced")
        self.operator.apply(time_M=steps - 1, autotune=("aggressive", "destructive"))
        self.blocks = self.operator._state["autotuning"][-1].get("tuned", {})  # it has none in two dimensions

    def seconds(self) -> float:
        """Takes all the steps from the start, whose copying is not counted."""
        for field, values in zip(self.fields, self.start, strict=True):
            field.data[0] = values
        began = time.perf_counter()
        self.operator.apply(time_M=self.steps - 1, **self.blocks)
        return time.perf_counter() - began

    def first_field(self) -> Array:
        self.seconds()
        return np.array(self.fields[0].data[self.steps % 2])
