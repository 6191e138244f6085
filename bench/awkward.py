"""Inputs that are hard on a solver, beside ordinary ones of the same size. Times are `run_s`, on one thread."""

import functools
from collections.abc import Iterator

import numpy as np

from bench.inputs import noise, plummer
from bench.measure import Figure, medians
from bench.server import to_form, to_npy, warpmill

Job = tuple[str, bytes]  # its path and its body


def slowdown(program: str, name: str, awkward: Job, ordinary: Job, under: float, rounds: int = 5) -> Figure:
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        awkward_s, ordinary_s = medians(rounds, *(functools.partial(server.run_s, *job) for job in (awkward, ordinary)))
    return Figure(f"{name}: {awkward_s:.3g} s over {ordinary_s:.3g} s", awkward_s / ordinary_s, "times", under)


def convolve(program: str) -> Iterator[Figure]:
    """The spot's tails pass through the subnormal numbers, at which some processors are very slow."""
    spot = np.exp(-((np.indices((1024, 1024)) - 512.0) ** 2).sum(0) / (2 * 30**2))
    kernel = noise(63, 63) / 2000
    for steps in 1, 2:
        path = f"/v1/run/convolve?steps={steps}"
        jobs = [(path, to_form(grid=grid.astype(np.float32), kernel=kernel)) for grid in (spot, noise(1024, 1024))]
        yield slowdown(program, f"{steps} of 63 by 63 on a float32 spot, over random data", jobs[0], jobs[1], 1.5)


def nbody(program: str) -> Iterator[Figure]:
    path, sphere = "/v1/run/nbody?method=barnes_hut", plummer(100_000)
    directions, shares = sphere / np.linalg.norm(sphere, axis=1)[:, None], np.random.default_rng(2).random((100_000, 1))
    for decades in 12, 100:
        spread, name = (
            directions * 10 ** (decades * (shares - 0.5)),
            f"bodies over {decades} decades, over a Plummer sphere",
        )
        yield slowdown(program, name, (path, to_npy(spread)), (path, to_npy(sphere)), 5, rounds=1)


def resample(program: str) -> Iterator[Figure]:
    path = "/v1/run/resample?method=area"
    turned = f"{path}&rows=1000000&columns=1", to_npy(noise(1, 10**6))
    square = f"{path}&rows=999&columns=1001", to_npy(noise(1000, 1000))
    yield slowdown(program, "a row of 10⁶ resampled to a column, over a square", turned, square, 5)
