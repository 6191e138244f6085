"""Gravity on the CPU, beside pytreegrav and REBOUND."""

import functools
from collections.abc import Iterator

import numpy as np
import pytreegrav
import rebound

from bench.inputs import plummer
from bench.measure import Ratio, medians, require_agreement, timed
from bench.server import Array, to_form, warpmill


def errors(found: Array, exact: Array) -> Array:
    """The median and the 99th percentile, over the first bodies."""
    each = np.linalg.norm(found[: len(exact)] - exact, axis=1) / np.linalg.norm(exact, axis=1)
    return np.asarray(np.percentile(each, [50, 99]))


def tree(program: str) -> Iterator[Ratio]:
    """warpmill gets the largest theta, in fiftieths, at which it errs no more than the peer."""
    x, masses = plummer(100_000), np.full(100_000, 1e-5)
    gaps = (np.delete(x, i, axis=0) - x[i] for i in range(2000))
    exact = np.array([1e-5 * (gap * gap).sum(axis=1) ** -1.5 @ gap for gap in gaps])
    peer, body = functools.partial(pytreegrav.Accel, x, masses, parallel=True), to_form(positions=x, masses=masses)
    allowed = errors(peer(), exact)
    with warpmill(program, "--device=cpu") as server:
        for theta in np.arange(100, -1, -2) / 100:
            ours = functools.partial(server.array, f"/v1/run/nbody?theta={theta}", body)
            if ((made := errors(ours(), exact)) <= allowed).all():
                break
        else:
            raise RuntimeError("warpmill errs more than its peer at every theta")
        ours_s, peer_s = medians(7, timed(ours), timed(peer))
    name = f"tree, 100000 bodies, theta {theta}, errors {made[0]:.1e} and {made[1]:.1e}"
    yield Ratio(name, f"pytreegrav, errors {allowed[0]:.1e} and {allowed[1]:.1e}", ours_s, peer_s, 10)


def direct(program: str) -> Iterator[Ratio]:
    x, masses = plummer(4096), np.full(4096, 1 / 4096)
    start = rebound.Simulation()
    start.integrator, start.dt, start.softening = "leapfrog", 1e-3, 0.01
    for position, mass in zip(x, masses, strict=True):
        start.add(m=mass, x=position[0], y=position[1], z=position[2])

    def peer() -> Array:
        simulation, end = start.copy(), np.empty_like(x)
        simulation.steps(20)
        simulation.serialize_particle_data(xyz=end)
        return end

    with warpmill(program, "--device=cpu", "--threads=1") as server:
        path, body = "/v1/run/nbody?method=direct&steps=20&dt=1e-3&softening=0.01", to_form(positions=x, masses=masses)
        require_agreement(server.array(path, body) - x, peer() - x, 1e-3)  # the peer drifts first
        ours_s, peer_s = medians(7, timed(functools.partial(server.array, path, body)), timed(peer))
    yield Ratio("direct, 4096 bodies, 20 steps, 1 thread", "REBOUND", ours_s, peer_s, 3.5)
