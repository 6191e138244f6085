"""The CUDA path beside CuPy and beside its targets. Where there is a peer, both have their data on the device."""

import functools
from collections.abc import Iterator

import numpy as np

from bench.bodies import tree_sizes
from bench.days import deliveries
from bench.fleets import cost_after, large_day
from bench.inputs import porous, sample_form
from bench.measure import Figure, Ratio, medians, require_agreement
from bench.peers import cupy_code, numpy_code
from bench.rules import GRAY_SCOTT, gray_scott_form, gray_scott_start, rule_form
from bench.scale import sandpiles
from bench.server import Array, Server, to_form, to_npy, warpmill

CHECKED = 100
ENDLESS = "device=cuda&tolerance=0&max_iterations=1000000000"


def check_relaxation(server: Server, path: str, body: bytes, kernel: str, start: Array, *constants: float) -> None:
    ours = server.array(f"{path}&device=cuda&tolerance=0&max_iterations={CHECKED}", body)
    require_agreement(ours, cupy_code.relax(kernel, start, CHECKED, *constants)[0], 1e-10)


def jacobi(program: str) -> Iterator[Ratio]:
    path, random = "/v1/run/poisson?method=jacobi", np.random.default_rng(1)
    with warpmill(program, "--device=cuda") as server:
        for side, iterations, target in (8192, 1000, 3), (1024, 20_000, None), (128, 20_000, 10):
            start = random.random((1, side, side))
            body = to_npy(start[0])
            check_relaxation(server, path, body, "jacobi_step", start)
            ours_s = iterations * server.pace_s(f"{path}&{ENDLESS}", body, "iterations")
            peer_s = cupy_code.relax("jacobi_step", start, iterations)[1]
            yield Ratio(f"GPU Jacobi, {side}², {iterations} iterations", "CuPy", ours_s, peer_s, target)


def box(program: str) -> Iterator[Ratio]:
    path = "/v1/run/cavity?geometry=box&reynolds=2&scale="
    with warpmill(program, "--device=cuda") as server:
        check_relaxation(server, f"{path}32", b"", "viscous_step", np.stack(numpy_code.box_start(32)), 2 / 32)
        for scale, iterations, target in (256, 1000, 4), (32, 20_000, None), (4, 20_000, 10):
            ours_s = iterations * server.pace_s(f"{path}{scale}&{ENDLESS}", b"", "iterations")
            peer_s = cupy_code.relax("viscous_step", np.stack(numpy_code.box_start(scale)), iterations, 2 / scale)[1]
            yield Ratio(f"GPU viscous box, scale {scale}, {iterations} iterations", "CuPy", ours_s, peer_s, target)


def multigrid(program: str) -> Iterator[Figure]:
    """Less a job of no iterations, which cancels the copies."""
    with warpmill(program, "--device=cuda") as server:
        body, path = to_form(source=np.random.default_rng(1).normal(size=(4096, 4096))), "/v1/run/poisson?device=cuda"
        solved_s, copied_s = medians(
            5, lambda: server.run_s(path, body), lambda: server.run_s(f"{path}&max_iterations=0", body)
        )
    yield Figure("GPU multigrid to 1e-8, for each cell of 4096²", 1e9 * (solved_s - copied_s) / 4096**2, "ns", 0.5)


def scans(program: str) -> Iterator[Figure]:
    """Whole jobs, with the set-up and the copies."""
    image, path = porous(512, 512, 512), "/v1/run/conduction?device=cuda&effective=x"
    with warpmill(program, "--device=cuda") as server:
        for name, poorer in ("contrast 1000", 1e-3), ("one phase insulating", 0):
            (run_s,) = medians(3, functools.partial(server.run_s, path, sample_form(image, poorer)))
            yield Figure(f"GPU conduction, 512³, {name}", run_s, "s", 2)


def fleet(program: str) -> Iterator[Figure]:
    with warpmill(program, "--device=cuda", "--threads=16") as server:
        for name, body in ("100", large_day()), ("15", deliveries(30_000, side=1_000_000).form()):
            excess = 100 * (cost_after(server, body, 10, "cuda") / cost_after(server, body, 30) - 1)
            measure = f"GPU vrp, 30,000 stops, {name} to a vehicle: cost in 10 s over that of 16 threads in 30 s"
            yield Figure(measure, excess, "%", 0)


def lid(program: str) -> Iterator[Figure]:
    with warpmill(program, "--device=cuda") as server:
        path = "/v1/run/cavity?device=cuda&geometry=lid&scale=32&reynolds=1000"
        yield Figure("GPU lid, scale 32, Re 1000", medians(5, lambda: server.run_s(path, b""))[0], "s", 0.1)


def sandpile(program: str) -> Iterator[Figure]:
    return sandpiles(program, "cuda")


def convolve(program: str) -> Iterator[Ratio]:
    random = np.random.default_rng(1)
    grid = random.random((4096, 4096))
    with warpmill(program, "--device=cuda") as server:
        for side, steps in (3, 2000), (15, 200):
            kernel = random.dirichlet(np.ones(side * side)).reshape(side, side)
            body, path = to_form(grid=grid, kernel=kernel), "/v1/run/convolve?device=cuda&steps="
            require_agreement(server.array(f"{path}20", body), cupy_code.convolve(grid, kernel, 20)[0], 1e-10)
            ours_s = steps * server.pace_s(f"{path}1000000", body, "steps")
            peer_s = cupy_code.convolve(grid, kernel, steps)[1]
            yield Ratio(f"GPU convolve, 4096², {side} by {side}, {steps} steps", "CuPy", ours_s, peer_s, None)


def gray_scott(program: str) -> Iterator[Ratio]:
    """The timed job draws its own start, since two grids of 8192² are more than a request may hold."""
    path, start = "/v1/run/stencil?device=cuda&mode=wrap&dt=1&outputs=u", gray_scott_start(1000)
    with warpmill(program, "--device=cuda", "--compile=always") as server:
        ours = server.array(f"{path}&t_end={CHECKED}", gray_scott_form(start))
        require_agreement(ours, cupy_code.relax("gray_scott_step", start, CHECKED, border=0)[0], 1e-10)
        for side, steps, target in (8192, 1000, 2.5), (1024, 20_000, None):
            ours_s = steps * server.pace_s(f"{path}&shape={side},{side}&t_end=1e9", rule_form(GRAY_SCOTT), "steps")
            peer_s = cupy_code.relax("gray_scott_step", gray_scott_start(side), steps, border=0)[1]
            yield Ratio(f"GPU Gray-Scott, {side}², {steps} steps", "CuPy", ours_s, peer_s, target)


def tree(program: str) -> Iterator[Figure]:
    return tree_sizes(program, "cuda")
