"""What checkpoints and pauses cost a long job."""

import dataclasses
import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from bench.measure import Figure, Ratio, Trial, medians, timed
from bench.server import Server, warpmill

FLAGS = "--device=cpu", "--threads=1"
PATH = "/v1/run/cavity?wait=300&inline=0"


def box(scale: int, iterations: int) -> bytes:
    return json.dumps({"geometry": "box", "scale": scale, "tolerance": 0, "max_iterations": iterations}).encode()


class Clocks(NamedTuple):
    saving_s: float
    run_s: float


def await_checkpoints(server: Server, job_id: str, count: int = 1) -> Clocks:
    """Waits until so many more checkpoints have been saved."""

    def saving_s() -> float:
        return float(server.send("/metrics").split(b"\nwarpmill_checkpoint_seconds_total ")[1].split()[0])

    for _ in range(count):
        before = saving_s()
        while saving_s() == before:
            time.sleep(0.02)
    return Clocks(saving_s(), server.document(f"/v1/jobs/{job_id}")["timing"]["run_s"])


def checkpoints(program: str) -> Iterator[Figure]:
    """The cost is smaller than the changes in a machine's speed, so it is read from the server's own clock."""
    for scale in 8, 32, 96:
        with warpmill(program, *FLAGS, "--checkpoint-every=2s") as server:
            with server.job("/v1/run/cavity?device=cpu", box(scale, 10**9), wait_s=0) as job:
                begin, end = await_checkpoints(server, job["id"]), await_checkpoints(server, job["id"], 2)
            share = (end.saving_s - begin.saving_s) / (end.run_s - begin.run_s)
        yield Figure(f"time spent saving the viscous box at scale {scale}, every 2 s", 100 * share, "%", 3)


def together(*trials: Trial) -> list[float]:
    with ThreadPoolExecutor(len(trials)) as pool:
        return list(pool.map(lambda trial: trial(), trials))


def pauses(program: str) -> Iterator[Ratio]:
    with tempfile.NamedTemporaryFile("w") as tokens:
        print("ada:" + "a" * 32, "bob:" + "b" * 32, sep="\n", file=tokens, flush=True)
        with warpmill(program, *FLAGS) as plain:
            body = box(16, round(1.5 / plain.pace_s("/v1/run/cavity?device=cpu", box(16, 10**9), "iterations")))
        with warpmill(program, *FLAGS, f"--token-file={tokens.name}") as server:
            ada, bob = (timed(partial(dataclasses.replace(server, token=key * 32).send, PATH, body)) for key in "ab")
            ours_s, peer_s = medians(11, timed(partial(together, ada, bob)), timed(partial(together, ada, ada)))
    yield Ratio("two owners' jobs, taking turns at one thread", "one after the other", ours_s, peer_s, None)
