"""`ode` on the GPU, for a million sets. Times are from the client."""

import functools
from collections.abc import Iterator

from bench.measure import Figure, Ratio, medians, timed
from bench.server import Server, warpmill
from bench.sweeps import EXACT, LORENZ, POLLU, ROBERTSON, Sweep, error_of

SETS = 1_000_000
CHECKED_SETS = 64


def first_and_later_s(server: Server, sweep: Sweep, device: str) -> tuple[float, float]:
    """The first job of a model pays for compiling it."""
    trial = timed(functools.partial(server.array, f"{sweep.path(device=device)}&wait=300", sweep.body(SETS)))
    return trial(), medians(3, trial)[0]


def diffrax(program: str) -> Iterator[Ratio | Figure]:
    """The peer is compiled, and has its data on the device."""
    from bench.peers import diffrax_code  # only this workload needs JAX

    with warpmill(program, "--device=cuda", "--compile=always") as server:
        for sweep in LORENZ, ROBERTSON:
            first_s, ours_s = first_and_later_s(server, sweep, "cuda")
            run_s = server.run_s(sweep.path(device="cuda"), sweep.body(SETS))
            exact = sweep.solve(server, CHECKED_SETS, EXACT)
            our_error = error_of(sweep.solve(server, CHECKED_SETS, device="cuda"), exact)
            peer = diffrax_code.Ensemble(sweep, SETS)
            tolerance, error = peer.calibrate(exact, our_error)
            peer_first_s, peer_s = (timed(functools.partial(peer.solve, tolerance))() for _ in range(2))
            name = f"GPU {sweep.name}, errors {our_error:.1e} and {error:.1e}"
            yield Ratio(f"{name}, from the client", f"diffrax at {tolerance:.0e}", ours_s, peer_s, 20)
            yield Ratio(f"{name}, run_s", "the same", run_s, peer_s, None)
            yield Ratio(f"{name}, the first time", "the same, compiling too", first_s, peer_first_s, None)


def pollu(program: str) -> Iterator[Ratio]:
    with warpmill(program, "--device=cuda", "--compile=always") as server:
        first_s, gpu_s = first_and_later_s(server, POLLU, "cuda")
        cpu_s = first_and_later_s(server, POLLU, "cpu")[1]
        gpu_run_s, cpu_run_s = (server.run_s(POLLU.path(device=each), POLLU.body(SETS)) for each in ("cuda", "cpu"))
    yield Ratio("GPU pollu, from the client", "warpmill, every CPU thread", gpu_s, cpu_s, 15)
    yield Ratio("GPU pollu, run_s", "the same", gpu_run_s, cpu_run_s, None)
    yield Ratio("GPU pollu, the first time", "the same, from the client", first_s, cpu_s, None)


def interpreted(program: str) -> Iterator[Ratio]:
    """What a GPU does without NVRTC."""
    with (
        warpmill(program, "--device=cuda", "--compile=never") as slow,
        warpmill(program, "--device=cuda", "--compile=always") as fast,
    ):
        for sweep in LORENZ, POLLU:
            path, body = sweep.path(device="cuda"), sweep.body(SETS // 10)
            compiled_s, slow_s = medians(3, *(functools.partial(server.run_s, path, body) for server in (fast, slow)))
            yield Ratio(
                f"GPU {sweep.name}, {SETS // 10} sets, run_s", "the GPU's interpreter", compiled_s, slow_s, None
            )
