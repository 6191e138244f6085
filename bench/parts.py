"""`conduction` on random samples of two phases: beside PyAMG, and how its time and memory grow."""

import functools
import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from bench.inputs import porous, sample_form
from bench.measure import Figure, Ratio, medians, require_agreement, timed
from bench.scale import memory_mb
from bench.server import warpmill

PATH = "/v1/run/conduction?effective=x&wait=300"
SIDE = 128


def compare(program: str, name: str, poorer: float, spacing: Sequence[float], target: float) -> Iterator[Ratio]:
    """The peer stops at the first iteration at which it is as near as warpmill to warpmill's answer at 1e-10."""
    from bench.peers import networks  # only this workload needs PyAMG

    image = porous(SIDE, SIDE, SIDE)
    body, path = sample_form(image, poorer), f"{PATH}&spacing={','.join(map(str, spacing))}"
    sample = networks.Sample(np.where(image, poorer, 1), spacing)
    with (
        warpmill(program, "--device=cpu", "--threads=1") as one,
        warpmill(program, "--device=cpu", "--threads=2") as two,
    ):
        exact = one.array(f"{path}&tolerance=1e-10", body)[sample.solved]
        error = np.abs(one.array(path, body)[sample.solved] - exact).max()
        peers = []
        for interpolation in networks.INTERPOLATIONS:
            iterations = 1 + next(i for i, e in enumerate(sample.errors(interpolation, exact)) if e <= error)
            peers.append(functools.partial(sample.solve, interpolation, iterations))
        require_agreement(peers[0](), exact, 1e-5)
        ours = (functools.partial(server.array, path, body) for server in (one, two))
        one_s, two_s, *peers_s = medians(3, *map(timed, (*ours, *peers)))
    yield Ratio(f"conduction, {SIDE}³, {name}, error {error:.0e}, 1 thread", "PyAMG", one_s, min(peers_s), target)
    yield Ratio(f"conduction, {SIDE}³, {name}, 2 threads", "warpmill, 1 thread", two_s, one_s, 1.5)


def contrast(program: str) -> Iterator[Ratio]:
    return compare(program, "contrast 1000", 1e-3, (1, 1, 1), 8)


def pores(program: str) -> Iterator[Ratio]:
    return compare(program, "one phase insulating", 0, (1, 1, 1), 4)


def layers(program: str) -> Iterator[Ratio]:
    yield from compare(program, "contrast 1000, 100:1 along the flow", 1e-3, (1, 1, 0.1), 2)
    yield from compare(program, "contrast 1000, 100:1 in planes", 1e-3, (10, 1, 1), 2)


def first_job(program: str, body: bytes) -> tuple[float, float]:
    """Its `run_s`, and the server's peak bytes above its idle ones. A new server has no memory kept from earlier jobs,
    which only a small job could use."""
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        idle_mb = memory_mb(server, "VmHWM")
        return server.run_s(PATH.removesuffix("&wait=300"), body), (memory_mb(server, "VmHWM") - idle_mb) * 2**20


def growth(program: str) -> Iterator[Figure]:
    each_ns = []
    for side, rounds in (64, 9), (128, 5), (384, 3):
        body = sample_form(porous(side, side, side), 1e-3)
        seconds, peaks = zip(*(first_job(program, body) for _ in range(rounds)), strict=True)
        each_ns.append(1e9 * statistics.median(seconds) / side**3)
        yield Figure(f"conduction, contrast 1000, time for each cell of {side}³", each_ns[-1], "ns")
        yield Figure(f"conduction, peak memory for each cell of {side}³", max(peaks) / side**3, "bytes", 100)
    yield Figure("time for each cell of 384³, over 64³", each_ns[-1] / each_ns[0], "times", 1.5)
