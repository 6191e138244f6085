"""The CUDA path beside CuPy. Both sides are timed with their data on the device: warpmill's time is that of a long
job less that of a short one, which cancels the copies."""

import functools
import json
from collections.abc import Iterator

import numpy as np

from bench.bodies import tree_sizes
from bench.measure import Figure, Ratio, medians, require_agreement
from bench.peers import cupy_code, numpy_code
from bench.scale import sandpiles
from bench.server import Array, Server, to_form, to_npy, warpmill

SHORT = 100


def compare(
    server: Server, path: str, body: bytes, iterations: int, kernel: str, start: Array, *constants: float
) -> list[float]:
    short, long = (f"{path}&device=cuda&tolerance=0&max_iterations={count}" for count in (SHORT, SHORT + iterations))
    require_agreement(server.array(short, body), cupy_code.relax(kernel, start, SHORT, *constants)[0][0], 1e-10)
    return medians(
        3,
        lambda: server.run_s(long, body) - server.run_s(short, body),
        lambda: cupy_code.relax(kernel, start, iterations, *constants)[1],
    )


def jacobi(program: str) -> Iterator[Ratio]:
    with warpmill(program, "--device=cuda") as server:
        for side, iterations, target in ((8192, 5000, 3), (128, 100_000, 10)):
            start = np.random.default_rng(1).random((1, side, side))
            ours_s, peer_s = compare(
                server, "/v1/run/poisson?method=jacobi", to_npy(start[0]), iterations, "jacobi_step", start
            )
            yield Ratio(f"GPU Jacobi, {side}², {iterations} iterations", "CuPy", ours_s, peer_s, target)


def box(program: str) -> Iterator[Ratio]:
    with warpmill(program, "--device=cuda") as server:
        for scale, iterations, target in ((256, 3000, 2.5), (4, 100_000, 10)):
            path, start = f"/v1/run/cavity?geometry=box&scale={scale}&reynolds=2", np.stack(numpy_code.box_start(scale))
            ours_s, peer_s = compare(server, path, b"", iterations, "viscous_step", start, 2 / scale)
            yield Ratio(f"GPU viscous box, scale {scale}, {iterations} iterations", "CuPy", ours_s, peer_s, target)


def kinetics(program: str) -> Iterator[Ratio]:
    """Beside this machine's own CPU, since there is no public GPU code for these equations."""
    amyloid = {"monomer": 5e-6, "k_n": 2e-5, "k_plus": 5e4, "k_off": 1e-3, "max_length": 9000, "t_end": 86400}
    workloads = {
        "1056 sets of 9000 lengths": amyloid | {"k_minus": np.linspace(2e-7, 4e-7, 1056).tolist()},
        "one set of a million": {
            "monomer": 3e-6,
            "k_n": 3e-4,
            "k_plus": 3e6,
            "k_2": 1e2,
            "max_length": 10**6,
            "t_end": 1e5,
        },
    }
    with warpmill(program, "--device=cuda") as server:
        for name, fields in workloads.items():
            body, paths = (
                json.dumps(fields).encode(),
                [f"/v1/run/aggregation?device={each}" for each in ("cuda", "cpu")],
            )
            require_agreement(server.array(paths[0], body), server.array(paths[1], body), 1e-4)
            gpu_s, cpu_s = medians(3, *(functools.partial(server.run_s, path, body) for path in paths))
            yield Ratio(f"GPU aggregation, {name}", "warpmill, every CPU thread", gpu_s, cpu_s, None)


def grids(program: str) -> Iterator[Figure]:
    with warpmill(program, "--device=cuda") as server:
        body, path = to_form(source=np.random.default_rng(1).normal(size=(4096, 4096))), "/v1/run/poisson?device=cuda"
        solved_s, copied_s, lid_s = medians(
            5,
            lambda: server.run_s(path, body),
            lambda: server.run_s(f"{path}&max_iterations=0", body),
            lambda: server.run_s("/v1/run/cavity?device=cuda&geometry=lid&scale=32&reynolds=1000", b""),
        )
    yield Figure("GPU multigrid to 1e-8, for each cell of 4096²", 1e9 * (solved_s - copied_s) / 4096**2, "ns", 1)
    yield Figure("GPU lid, scale 32, Re 1000", lid_s, "s", 0.1)


def routes(program: str) -> Iterator[Ratio]:
    """Beside this machine's own CPU. The GPU's heuristic makes more kicks, so each side's gap is shown."""
    with warpmill(program, "--device=cuda") as server:
        for count, method in (170, "exact"), (10_000, "heuristic"), (100_000, "heuristic"):
            body = to_npy(np.random.default_rng(1).random((count, 2)))
            path = f"/v1/run/tsp?wait=300&inline=0&method={method}"
            gpu, cpu = (server.document(f"{path}&device={device}", body) for device in ("cuda", "cpu"))
            results = gpu["result"], cpu["result"]
            if max(each["lower_bound"] for each in results) > min(each["length"] for each in results) * (1 + 1e-9):
                raise RuntimeError("one device's bound is above the other's length")
            name = f"GPU tsp, {count} points, {method}, gaps {results[0]['gap']:.2%} and {results[1]['gap']:.2%}"
            yield Ratio(name, "warpmill, every CPU thread", gpu["timing"]["run_s"], cpu["timing"]["run_s"], None)


def sandpile(program: str) -> Iterator[Figure]:
    return sandpiles(program, "cuda")


def convolve(program: str) -> Iterator[Ratio]:
    random = np.random.default_rng(1)
    grid = random.random((4096, 4096))
    with warpmill(program, "--device=cuda") as server:
        for side, steps in (3, 2000), (15, 200):
            kernel = random.dirichlet(np.ones(side * side)).reshape(side, side)
            body, path = to_form(grid=grid, kernel=kernel), "/v1/run/convolve?device=cuda&steps="
            require_agreement(server.array(f"{path}{SHORT}", body), cupy_code.convolve(grid, kernel, SHORT)[0], 1e-10)
            short_s, long_s = medians(
                3, *(functools.partial(server.run_s, f"{path}{count}", body) for count in (SHORT, SHORT + steps))
            )
            peer_s = cupy_code.convolve(grid, kernel, steps)[1]
            yield Ratio(f"GPU convolve, 4096², {side} by {side}, {steps} steps", "CuPy", long_s - short_s, peer_s, None)


def bodies(program: str) -> Iterator[Figure]:
    return tree_sizes(program, "cuda")
