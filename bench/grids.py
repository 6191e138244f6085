"""Multigrid and the lid-driven cavity on the CPU, beside SciPy and PyAMG; and how multigrid's time grows."""

from collections.abc import Iterator

import numpy as np

from bench.measure import Figure, Peer, Ratio, by_threads, medians, require_agreement, timed
from bench.peers import sparse
from bench.server import Array, to_form, warpmill


def multigrid(program: str) -> Iterator[Ratio]:
    random, (y, x) = np.random.default_rng(1), np.indices((1400, 1502))
    grid, fixed = np.zeros(y.shape), np.zeros(y.shape, bool)
    for row, column, radius, volts in random.uniform([100, 100, 10, -1], [1300, 1400, 50, 1], (20, 4)):
        disc = np.hypot(y - row, x - column) < radius
        grid[disc], fixed[disc] = volts, True
    name, body = "multigrid, 1400 by 1502, 20 electrodes", to_form(grid=grid, fixed=fixed)
    peer = Peer("PyAMG", lambda: sparse.by_pyamg(grid, fixed, 1e-8), 1e-4, 30)
    return by_threads(program, name, "/v1/run/poisson", body, peer)


def lid(program: str) -> Iterator[Ratio]:
    path = "/v1/run/cavity?geometry=lid&scale=8&reynolds=1000"
    peer = Peer("SuperLU", lambda: sparse.lid_by_superlu(256, 1000), 1e-4, 25)
    return by_threads(program, "lid, scale 8, Re 1000", path, b"", peer)


def sines(program: str) -> Iterator[Ratio]:
    path = "/v1/run/poisson?tolerance=1e-8"
    with warpmill(program, "--device=cpu", "--threads=1") as server:

        def compare(source: Array) -> Ratio:
            body = to_form(source=source)
            require_agreement(server.array(path, body), sparse.by_sines(source), 1e-5)
            ours_s, peer_s = medians(9, lambda: server.run_s(path, body), timed(lambda: sparse.by_sines(source)))
            return Ratio(f"multigrid, {source.shape}, solver alone", "SciPy's sine transform", ours_s, peer_s, None)

        yield from (compare(np.random.default_rng(1).normal(size=shape)) for shape in ((1000, 1202), (1025, 1025)))


def cells(program: str) -> Iterator[Figure]:
    each_ns = []
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        for side in 500, 1581, 5000:
            body = to_form(source=np.random.default_rng(1).normal(size=(side, side)))
            seconds = [server.run_s("/v1/run/poisson?tolerance=1e-8", body) for _ in range(5)]
            each_ns.append(1e9 * float(np.median(seconds)) / side**2)
            yield Figure(f"multigrid to 1e-8, for each cell of {side}²", each_ns[-1], "ns")
    yield Figure("the slowest of those, over the fastest", max(each_ns) / min(each_ns), "times", 2)
