"""The CPU path over HTTP, beside compiled loops in the caller's own process."""

from collections.abc import Callable, Iterator

import numpy as np

from bench.measure import Ratio, medians, require_agreement, timed
from bench.peers import numba_code, numpy_code
from bench.server import Array, to_npy, warpmill


def relaxation(
    program: str, name: str, path: str, body: bytes, peer: Callable[[], Array], target: float
) -> Iterator[Ratio]:
    with (
        warpmill(program, "--device=cpu", "--threads=1") as one,
        warpmill(program, "--device=cpu", "--threads=2") as two,
    ):
        require_agreement(one.array(path, body), peer(), 1e-10)
        one_s, two_s, peer_s = medians(
            5, timed(lambda: one.array(path, body)), timed(lambda: two.array(path, body)), timed(peer)
        )
    yield Ratio(f"{name}, 1 thread", "Numba", one_s, peer_s, target)
    yield Ratio(f"{name}, 2 threads", "warpmill, 1 thread", two_s, one_s, 1.3)


def jacobi(program: str) -> Iterator[Ratio]:
    grid = np.random.default_rng(1).random((2500, 2500))
    path = "/v1/run/poisson?method=jacobi&tolerance=0&max_iterations=1200"
    return relaxation(
        program, "Jacobi, 2500², 1200 iterations", path, to_npy(grid), lambda: numba_code.jacobi(grid, 1200), 2.5
    )


def box(program: str) -> Iterator[Ratio]:
    p, z = numpy_code.box_start(48)
    path = "/v1/run/cavity?geometry=box&scale=48&reynolds=2&tolerance=0&max_iterations=1200"
    name = "viscous box, scale 48, 1200 iterations"
    return relaxation(program, name, path, b"", lambda: numba_code.viscous_box(p, z, 2 / 48, 1200), 1.8)


def rates(program: str) -> Iterator[Ratio]:
    c, constants = np.random.default_rng(1).random((256, 9000)), (1.0, 10.0, 0.1)
    path, body = "/v1/run/aggregation-rates?k_n=1&k_plus=10&k_minus=0.1", to_npy(c)
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        for peer in (numba_code.rates, numpy_code.rates):
            require_agreement(server.array(path, body), peer(c, *constants), 1e-11)
        run_s, numba_s, request_s, numpy_s = medians(
            15,
            lambda: server.run_s(path, body),
            timed(lambda: numba_code.rates(c, *constants)),
            timed(lambda: server.array(path, body)),
            timed(lambda: numpy_code.rates(c, *constants)),
        )
    yield Ratio("rates, 256 by 9000, solver alone", "Numba, one pass", run_s, numba_s, 1)
    yield Ratio("rates, 256 by 9000, as NPY", "NumPy in the caller", request_s, numpy_s, 0.6)
