"""`aggregation` on one thread beside general integrators, at equal accuracy; and what N and `k_off` cost it."""

import functools
import json
import multiprocessing
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.measure import Figure, Ratio, Trial, medians, timed
from bench.peers.kinetics import Constants, Cvode, by_odeint
from bench.server import Array, Server, to_npy, warpmill

PROMISED = 1e-4
ODEINT_CAP_S = 60


@dataclass
class Workload:
    name: str
    lengths: int
    start: dict[int, float]
    sets: list[Constants]
    t_end: float
    target: float

    def vector(self, lengths: int) -> Array:
        return np.array([self.start.get(length, 0.0) for length in range(1, lengths + 1)])

    @property
    def times(self) -> Array:
        """Errors are compared all along the way, since those at the end are mostly damped."""
        return np.geomspace(self.t_end / 1000, self.t_end, 25)

    def by_warpmill(self, server: Server, tolerance: float, keep: str) -> Array:
        fields: dict[str, Any] = dict(zip(Constants._fields, zip(*self.sets, strict=True), strict=True))
        fields |= {"concentrations": self.vector(max(self.start)).tolist(), "n_c": self.sets[0].n_c}
        path = f"/v1/run/aggregation?max_length={self.lengths}&tolerance={tolerance}&keep={keep}&wait=300&inline=0"
        job = server.document(path, json.dumps(fields | {"times": self.times.tolist()}).encode())
        return server.array(job["arrays"]["history" if keep == "all" else "final"]["href"], None)


WORKLOADS = (
    Workload(
        "amyloid, 8 sets, N = 9000",
        9000,
        {1: 5e-6},
        [Constants(2e-5, 5e4, 1e-3, k_minus) for k_minus in np.linspace(2e-7, 4e-7, 8)],
        86400,
        25,
    ),
    Workload("actin, N = 20000", 20000, {1: 1e-5}, [Constants(2e4, 6.5e6, 1.1, 1e-8, 3)], 86400, 25),
    Workload("seeded, N = 9000", 9000, {1: 1e-5, 100: 2e-9}, [Constants(k_plus=1e5)], 20000, 25),
)


def error_of(found: Array, exact: Array) -> float:
    """The worst, over sets and times, of the filaments' summed errors in number and in mass, each over its peak."""
    weights = np.stack([np.ones(exact.shape[2] - 1), np.arange(2, exact.shape[2] + 1)], axis=1)
    errors = np.abs(found - exact)[..., 1:] @ weights / np.maximum.accumulate(exact[..., 1:] @ weights, axis=1)
    return float(np.nan_to_num(errors.max(), nan=np.inf))


def tune(cvode: Cvode, work: Workload, exact: Array, allowed: float) -> tuple[float, float]:
    """CVODE's rtol and atol: the fastest that leave the first set's error within what is `allowed`."""
    start, passed = work.vector(work.lengths), []
    for atol_share in 1, 1e-2, 1e-4:
        for rtol in np.logspace(-3, -10, 15):
            atol, began = float(rtol * atol_share * exact[..., 1:].max()), time.perf_counter()
            if error_of(cvode.integrate(start, work.sets[0], work.times, rtol, atol)[None], exact[:1]) <= allowed:
                passed.append((time.perf_counter() - began, rtol, atol))
                break
    if not passed:
        raise RuntimeError(f"warpmill and CVODE do not agree on {work.name}")
    return min(passed)[1:]


def time_odeint(work: Workload, rtol: float, atol: float) -> tuple[float, Array]:
    start = work.vector(work.lengths)
    by_odeint(start[:200], work.sets[0], np.ones(1), rtol, atol)
    began = time.perf_counter()
    found = np.array([by_odeint(start, k, work.times, rtol, atol) for k in work.sets])
    return time.perf_counter() - began, found


def compare(server: Server, cvode: Cvode, work: Workload) -> Iterator[Ratio]:
    exact, start = work.by_warpmill(server, 1e-8, "all"), work.vector(work.lengths)
    our_error = error_of(work.by_warpmill(server, PROMISED, "all"), exact)
    name = f"{work.name}, error {our_error:.1e}"

    def by_cvode(rtol: float, atol: float) -> Array:
        return np.array([cvode.integrate(start, k, work.times, rtol, atol) for k in work.sets])

    for aim, allowed in ("our promise", PROMISED), ("twice our error", 2 * our_error):
        rtol, atol = tune(cvode, work, exact, allowed)
        peer = functools.partial(by_cvode, rtol, atol)
        ours_s, peer_s = medians(3, timed(lambda: work.by_warpmill(server, PROMISED, "final")), timed(peer))
        yield Ratio(name, f"CVODE tuned to {aim}, error {error_of(peer(), exact):.1e}", ours_s, peer_s, work.target)
    with multiprocessing.Pool(1) as pool:
        try:
            odeint_s, found = pool.apply_async(time_odeint, (work, rtol, atol)).get(ODEINT_CAP_S)
            yield Ratio(name, f"odeint, error {error_of(found, exact):.1e}", ours_s, odeint_s, None)
        except multiprocessing.TimeoutError:
            yield Ratio(name, "odeint, stopped unfinished", ours_s, ODEINT_CAP_S, None)


def stiff(program: str) -> Iterator[Ratio]:
    cvode = Cvode()
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        for work in WORKLOADS:
            yield from compare(server, cvode, work)


def processor_s(server: Server) -> float:
    """The user and system time that the server has had, in ticks of about 10 ms."""
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def amyloid_curve(server: Server, k_off: float, sets: int) -> Trial:
    """The processor time for each curve of a sweep, which must be long enough to take many ticks."""
    constants = {"monomer": 3e-6, "k_n": 3e-4, "k_plus": 3e6, "k_2": 1e4, "k_off": [k_off] * sets}

    def trial() -> float:
        began_s = processor_s(server)
        with server.job("/v1/run/aggregation?t_end=10800&keep=none", json.dumps(constants).encode()):
            return (processor_s(server) - began_s) / sets

    return trial


def loss_of_monomers(server: Server) -> Iterator[Figure]:
    none_s, small_s = medians(3, amyloid_curve(server, 0, 10_000), amyloid_curve(server, 0.01, 400))
    yield Figure("an amyloid curve with a k_off of 0.01, over the same with none", small_s / none_s, "times", 200)


def lengths(program: str) -> Iterator[Figure]:
    """Every length is occupied from the start, and every process is at work."""
    each_ns = []
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        for count in 9000, 90_000, 900_000:
            start = 1e-4 / count**2 * np.exp(-8 * np.arange(count) / count)
            start[0] = 1e-6
            path = (
                f"/v1/run/aggregation?method=implicit&tolerance=1e-6&t_end={count}&k_plus=1e5&k_off=0.05"
                f"&k_n={10 / count**2}&k_minus={1 / count**2}&max_length={count}&keep=none&wait=300&inline=0"
            )
            jobs = [server.document(path, to_npy(start)) for _ in range(3)]
            each_ns.append(float(np.median([1e9 * j["timing"]["run_s"] / j["result"]["steps"] / count for j in jobs])))
            yield Figure(f"an implicit step, for each of {count:,} occupied lengths", each_ns[-1], "ns")
        yield Figure("the slowest of those, over the fastest", max(each_ns) / min(each_ns), "times", 2)
        yield from loss_of_monomers(server)
