"""CP-SAT for proofs, and LKH for tours, each with the fastest settings that we found for it."""

import time

import numpy as np
from elkai import _elkai
from ortools.sat.python import cp_model

from bench.tsplib import Cities, Instance

LKH_SETTINGS = """RUNS = 1
MAX_TRIALS = 1
CANDIDATE_SET_TYPE = DELAUNAY
INITIAL_PERIOD = 100
INITIAL_TOUR_ALGORITHM = GREEDY
PROBLEM_FILE = :stdin:
"""


def prove_by_cp_sat(instance: Instance, limit_s: float) -> tuple[float | None, float]:
    """The optimum if it is proven in time, and the solver's seconds, without those of building the model.

    One worker with the full linear relaxation is two to ten times as fast here as the default portfolio on two cores.
    """
    origins, targets = np.nonzero(~np.eye(instance.count, dtype=bool))
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    used = [model.new_bool_var("") for _ in origins]
    model.add_circuit(list(zip(origins.tolist(), targets.tolist(), used, strict=True)))
    model.minimize(cp_model.LinearExpr.weighted_sum(used, instance.distances(origins, targets).astype(int).tolist()))
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.max_time_in_seconds = limit_s
    began = time.perf_counter()
    proven = solver.solve(model) == cp_model.OPTIMAL
    return solver.objective_value if proven else None, min(time.perf_counter() - began, limit_s)


def tour_by_lkh(instance: Instance, seed: int) -> Cities:
    return np.array([city - 1 for city in _elkai.solve_problem(f"SEED = {seed}\n{LKH_SETTINGS}", instance.text)])
