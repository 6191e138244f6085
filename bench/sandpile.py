"""Sandpiles on the CPU: beside plain sweeps, and pulling beside pushing."""

import functools
from collections.abc import Iterator

import numpy as np

from bench.measure import Ratio, medians, timed
from bench.peers import sand
from bench.server import to_npy, warpmill


def require_same(ours: sand.Heights, theirs: sand.Heights) -> None:
    if not np.array_equal(ours, theirs):
        raise RuntimeError("the two sandpiles differ")


def targets(program: str) -> Iterator[Ratio]:
    grid = np.random.default_rng(1).integers(0, 8, (640, 640), np.uint8)
    workloads = (
        ("identity, 576²", "identity=true&rows=576", b"", functools.partial(sand.identity, 576), 200),
        ("750000 grains", "grains=750000", b"", functools.partial(sand.heap, 750_000), 120),
        ("640², random heights 0 to 7", "", to_npy(grid), functools.partial(sand.pull, grid), 30),
    )
    with warpmill(program, "--device=cpu", "--threads=1") as server:
        for name, query, body, peer, target in workloads:
            ours = functools.partial(server.array, f"/v1/run/sandpile?{query}", body)
            require_same(ours().astype(np.uint8), peer())
            ours_s, peer_s = medians(5, timed(ours), timed(peer))
            yield Ratio(f"sandpile, {name}", "Numba's pull sweeps", ours_s, peer_s, target)


def directions(program: str) -> Iterator[Ratio]:
    """Neither side is warpmill: the first column is the plain pull."""
    avalanche = np.full((256, 256), 3, np.uint8)
    avalanche[128, 128] = 4
    workloads = {
        "256², all 6": np.full((256, 256), 6, np.uint8),
        "256², random heights 0 to 7": np.random.default_rng(1).integers(0, 8, (256, 256), np.uint8),
        "256², all 3 and one grain more": avalanche,
    }
    for name, grid in workloads.items():
        pull, push = functools.partial(sand.pull, grid), functools.partial(sand.push, grid)
        require_same(pull(), push())
        pull_s, push_s = medians(5, timed(pull), timed(push))
        yield Ratio(f"a plain pull sandpile in place of warpmill, {name}", "a plain push one", pull_s, push_s, None)
