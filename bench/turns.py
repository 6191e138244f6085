"""What checkpoints and pauses cost a long job."""

import dataclasses
import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.measure import Ratio, medians, timed
from bench.server import Server, warpmill

FLAGS = "--device=cpu", "--threads=1"
PATH = "/v1/run/cavity?wait=300&inline=0"
TARGET = 0.97


def box(scale: int, iterations: int) -> bytes:
    return json.dumps({"geometry": "box", "scale": scale, "tolerance": 0, "max_iterations": iterations}).encode()


def lasting(server: Server, scale: int, seconds: float) -> bytes:
    return box(scale, round(seconds / server.pace_s("/v1/run/cavity?device=cpu", box(scale, 10**9), "iterations")))


def checkpoints(program: str) -> Iterator[Ratio]:
    """One server saves as often as it is allowed to, which is far more often than by default."""
    with (
        warpmill(program, *FLAGS, "--checkpoint-every=1s") as often,
        warpmill(program, *FLAGS, "--checkpoint-every=1d") as never,
    ):
        for scale in 8, 32:
            body = lasting(never, scale, 5)
            often_s, never_s = medians(7, *(timed(partial(server.send, PATH, body)) for server in (often, never)))
            yield Ratio(f"viscous box, scale {scale}, --checkpoint-every 1s", "no checkpoints", often_s, never_s, TARGET)


def pauses(program: str) -> Iterator[Ratio]:
    with tempfile.NamedTemporaryFile("w") as tokens:
        print("ada:" + "a" * 32, "bob:" + "b" * 32, sep="\n", file=tokens, flush=True)
        with warpmill(program, *FLAGS) as plain:
            body = lasting(plain, 16, 2.5)
        with warpmill(program, *FLAGS, f"--token-file={tokens.name}") as server, ThreadPoolExecutor(2) as pool:
            ada, bob = (dataclasses.replace(server, token=letter * 32) for letter in "ab")

            def together(*owners: Server) -> None:
                list(pool.map(lambda owner: owner.send(PATH, body), owners))

            shared_s, queued_s = medians(7, timed(partial(together, ada, bob)), timed(partial(together, ada, ada)))
    yield Ratio("two owners' jobs, taking turns at one thread", "one after the other", shared_s, queued_s, TARGET)
