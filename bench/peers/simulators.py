"""libRoadRunner and heyoka, each over a table of sets."""

from collections.abc import Callable
from typing import Any, Protocol

import antimony
import heyoka
import numpy as np
import roadrunner

from bench.server import Array
from bench.sweeps import Sweep

Solver = Callable[[dict[str, Array]], Array]  # from columns to sets by times by states


class Simulator(Protocol):
    name: str
    sets_for_each: int  # it is timed on one set in so many

    def at(self, tolerance: float) -> Solver: ...


def load(text: str) -> Any:
    antimony.clearPreviousLoads()
    if antimony.loadAntimonyString(text) < 0:
        raise RuntimeError(antimony.getLastError())
    return roadrunner.RoadRunner(antimony.getSBMLString(antimony.getMainModuleName()))


class RoadRunner:
    """CVODE, with whichever of its two methods suits the model. The absolute tolerance is a millionth of the relative
    one, as it is by default."""

    name = "libRoadRunner"
    sets_for_each = 25

    def __init__(self, sweep: Sweep, names: list[str]) -> None:
        self.sweep, self.runner = sweep, load(sweep.text)
        self.runner.timeCourseSelections = names
        self.runner.integrator.stiff = sweep.samples == 1

    def at(self, tolerance: float) -> Solver:
        self.runner.integrator.relative_tolerance = tolerance
        self.runner.integrator.absolute_tolerance = 1e-6 * tolerance
        return self.solve

    def solve(self, columns: dict[str, Array]) -> Array:
        runner, samples, results = self.runner, self.sweep.samples, []
        for values in zip(*(column.tolist() for column in columns.values()), strict=True):
            runner.reset()
            for name, value in zip(columns, values, strict=True):
                runner.model[name] = value
            results.append(runner.simulate(0, self.sweep.t_end, max(samples, 2))[-samples:])
        return np.array(results)


class HeyokaLorenz:
    """Its batch mode at the processor's vector width, driven from Python a batch at a time."""

    name = "heyoka"
    sets_for_each = 4

    def __init__(self, sweep: Sweep) -> None:
        self.t_end = sweep.t_end

    def at(self, tolerance: float) -> Solver:
        x, y, z = heyoka.make_vars("x", "y", "z")
        system = [(x, 10 * (y - x)), (y, x * (heyoka.par[0] - z) - y), (z, x * y - 8 / 3 * z)]
        width = heyoka.recommended_simd_size()
        start = np.outer([1.0, 0, 0], np.ones(width))
        integrator = heyoka.taylor_adaptive_batch(system, start.copy(), tol=float(tolerance))
        state, parameters = integrator.state, integrator.pars

        def solve(columns: dict[str, Array]) -> Array:
            batches = columns["rho"].reshape(-1, width)
            results = np.empty((len(batches), 3, width))
            for index, batch in enumerate(batches):
                integrator.set_time(0.0)
                state[:] = start
                parameters[0] = batch
                integrator.propagate_until(float(self.t_end))
                results[index] = state
            return results.transpose(0, 2, 1).reshape(-1, 1, 3)

        return solve
