"""diffrax in float64, with `vmap` over the sets: Tsit5 for Lorenz, and Kvaerno5 for Robertson."""

import os
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # the server needs the GPU's memory too

import diffrax
import jax
import jax.numpy as jnp
import numpy as np

from bench.server import Array
from bench.sweeps import Sweep, error_of

jax.config.update("jax_enable_x64", True)


def lorenz(_: Any, u: Any, rho: Any) -> Any:
    return jnp.stack([10 * (u[1] - u[0]), u[0] * (rho - u[2]) - u[1], u[0] * u[1] - 8 / 3 * u[2]])


def robertson(_: Any, u: Any, k: Any) -> Any:
    made, lost = k * u[0] - 1e4 * u[1] * u[2], 3e7 * u[1] ** 2
    return jnp.stack([-made, made - lost, lost])


class Ensemble:
    def __init__(self, sweep: Sweep, sets: int) -> None:
        (column,) = sweep.columns(sets).values()
        slopes, solver = (lorenz, diffrax.Tsit5()) if sweep.name == "lorenz" else (robertson, diffrax.Kvaerno5())

        def one(constant: Any, tolerance: Any) -> Any:
            control = diffrax.PIDController(rtol=tolerance, atol=1e-4 * tolerance)
            start, term = jnp.array([1.0, 0, 0]), diffrax.ODETerm(slopes)
            return diffrax.diffeqsolve(
                term, solver, 0.0, float(sweep.t_end), None, start, constant, stepsize_controller=control
            ).ys

        self.column, self.all = jnp.asarray(column), jax.jit(jax.vmap(one, (0, None)))

    def solve(self, tolerance: float) -> Any:
        return self.all(self.column, tolerance).block_until_ready()

    def calibrate(self, exact: Array, our_error: float) -> tuple[float, float]:
        """The last tolerance before its error on the first sets falls below ours, and that error."""
        chosen = 1e-3, np.inf
        for tolerance in (10 ** -np.arange(3, 11, 0.5)).tolist():
            error = error_of(np.asarray(self.all(self.column[: len(exact)], tolerance)), exact)
            if error < our_error:
                return chosen
            chosen = tolerance, error
        raise RuntimeError(f"diffrax is still {chosen[1]:g} from warpmill's answer, so one of them is wrong")
