"""SciPy's least_squares over libRoadRunner, from many starts."""

import math

import numpy as np
from scipy import optimize
from scipy.stats import qmc

from bench.experiments import Experiment
from bench.peers.simulators import load
from bench.server import Array

SETTLED = 1e-5  # a search ends when a step changes the rss by less than this share; the two sides must agree to 1e-3
BLOWN_UP = 1e12  # each residual, where the integrator gives up


class Fitter:
    """The model is loaded once. An unknown whose bounds are positive is searched by its logarithm.

    SciPy's steps for differences are in proportion to each variable, so a variable runs from 1 to 2 over its bounds.
    """

    name = "SciPy over libRoadRunner"

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.runner = experiment, load(experiment.text)
        self.runner.timeCourseSelections = experiment.quantities
        self.times = np.union1d(0, experiment.times).tolist()
        names = self.runner.model.getGlobalParameterIds()
        self.places = np.array(
            [names.index(each) for each in [*experiment.bounds, *experiment.conditions[0]]], np.int32
        )
        ends = np.array(list(experiment.bounds.values()))
        self.by_logarithm = ends[:, 0] > 0
        self.low, high = (self.searched(end) for end in ends.T)
        self.width = high - self.low
        own = (self.searched(np.array([self.runner[name] for name in experiment.bounds])) - self.low) / self.width
        self.first_start = 1 + own.clip(0, 1)

    def searched(self, values: Array) -> Array:
        return np.log(values, out=values.copy(), where=self.by_logarithm)

    def integrate_with(self, tolerance: float, stiff: bool) -> None:
        """The absolute tolerance is a millionth of the relative one, as it is by default."""
        self.runner.integrator.stiff = stiff
        self.runner.integrator.relative_tolerance = tolerance
        self.runner.integrator.absolute_tolerance = 1e-6 * tolerance

    def residuals(self, variables: Array) -> Array:
        experiment, values = self.experiment, self.low + self.width * (variables - 1)
        np.exp(values, out=values, where=self.by_logarithm)
        fitted = np.empty_like(experiment.observed)
        for curve, conditions in zip(fitted, experiment.conditions, strict=True):
            self.runner.model.reset()
            self.runner.model.setGlobalParameterValues(self.places, np.array([*values, *conditions.values()]))
            try:
                curve[:] = self.runner.simulate(times=self.times)[-len(curve) :]
            except RuntimeError:
                return np.full(fitted.size, BLOWN_UP)
        return (fitted - experiment.observed).ravel()

    def fit(self, starts: int, tolerance: float, stiff: bool) -> Array:
        """The variables at the least rss that any start reached."""
        self.integrate_with(tolerance, stiff)
        spread = 1 + qmc.LatinHypercube(len(self.low), seed=0).random(starts - 1)
        unit = np.where(self.by_logarithm, 1 / self.width, 1)
        settings = {"bounds": (1, 2), "x_scale": unit, "diff_step": math.sqrt(tolerance) * unit, "ftol": SETTLED}
        ends = [optimize.least_squares(self.residuals, start, **settings) for start in [self.first_start, *spread]]
        return np.asarray(min(ends, key=lambda end: end.cost).x)

    def exact_rss(self, variables: Array) -> float:
        self.integrate_with(1e-10, stiff=True)
        return float(np.square(self.residuals(variables)).sum())
