"""Several jobs on one GPU at once."""

import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.inputs import noise
from bench.measure import Figure, Ratio, medians, timed
from bench.server import Server, to_npy, warpmill

STREAMS = 8
JACOBI = "/v1/run/poisson?device=cuda&method=jacobi&tolerance=0&max_iterations="


def run_all(server: Server, path: str, body: bytes, jobs: int, at_once: int) -> None:
    with ThreadPoolExecutor(at_once) as clients:
        list(clients.map(lambda _: server.send(f"{path}&wait=300&inline=0", body), range(jobs)))


def cooperative(program: str) -> Iterator[Ratio]:
    """Each of these jobs is one cooperative kernel, whose blocks must all be resident together."""
    with warpmill(program, "--device=cuda", f"--streams={STREAMS}") as server:
        for side, iterations in (256, 100_000), (2048, 10_000):
            run = functools.partial(run_all, server, f"{JACOBI}{iterations}", to_npy(noise(side, side)), STREAMS)
            together_s, in_turn_s = medians(3, *(timed(functools.partial(run, count)) for count in (STREAMS, 1)))
            yield Ratio(f"GPU Jacobi, {side}², {STREAMS} jobs at once", "one after another", together_s, in_turn_s, 1)


def short_jobs(program: str) -> Iterator[Figure]:
    """A GPU that was never idle would take at most 1 ms for each."""
    jobs, body = 1000, to_npy(noise(128, 128))
    with warpmill(program, "--device=cuda", f"--streams={STREAMS}") as server:
        path = f"{JACOBI}{round(1e-3 / server.pace_s(f'{JACOBI}{10**9}', body, 'iterations'))}"
        (all_s,) = medians(3, timed(functools.partial(run_all, server, path, body, jobs, 2 * STREAMS)))
    yield Figure(
        f"GPU, {jobs} jobs of 1 ms in kernels through {STREAMS} streams, for each", 1e3 * all_s / jobs, "ms", 1 / 0.9
    )
