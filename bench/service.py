"""The service itself, beside one worker of FastAPI and NumPy that stores nothing."""

import contextlib
import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench.inputs import noise
from bench.measure import MissingPeerError, Ratio, medians, require_agreement, timed
from bench.server import Server, serving, warpmill

PATH = "/v1/run/poisson?wait=60&inline=1000000"

# For wrk: every request has a key that no earlier one had.
KEYED_SCRIPT = """
count = 0
function request()
  count = count + 1
  return wrk.format("POST", nil, {["Idempotency-Key"] = os.time() .. "-" .. count}, [=[%s]=])
end
"""


@contextlib.contextmanager
def both(program: str, body: bytes) -> Iterator[tuple[Server, Server]]:
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn", "uvloop", "httptools"))):
        raise MissingPeerError("it needs fastapi, uvicorn, uvloop and httptools")
    uvicorn = [sys.executable, "-m", "uvicorn", "bench.peers.fastapi_app:app", "--no-access-log"]
    with warpmill(program, "--device=cpu") as ours, serving(uvicorn, Path(__file__).parent.parent) as theirs:
        grids = [np.array(server.document(PATH, body)["result"]["grid"]) for server in (ours, theirs)]
        require_agreement(grids[0], grids[1], 0)
        yield ours, theirs


def one_sweep(side: int) -> bytes:
    grid = noise(side, side)
    return json.dumps({"grid": grid.tolist(), "method": "jacobi", "max_iterations": 1, "tolerance": 0}).encode()


def seconds_per_job(server: Server, script: str) -> float:
    command = ["wrk", "--threads=1", "--connections=64", "--duration=4s", f"--script={script}"]
    report = subprocess.check_output([*command, f"http://127.0.0.1:{server.port}{PATH}"], text=True)
    rate = re.search(r"Requests/sec: +([\d.]+)", report)
    if not rate or "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"requests failed:\n{report}")
    return 1 / float(rate[1])


def tiny(program: str) -> Iterator[Ratio]:
    if not shutil.which("wrk"):
        raise MissingPeerError("it needs wrk")
    body = one_sweep(4)
    with both(program, body) as servers, tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        print(f'wrk.method = "POST"\nwrk.body = [=[{body.decode()}]=]', file=script, flush=True)
        ours_s, peer_s = medians(5, *(partial(seconds_per_job, server, script.name) for server in servers))
    yield Ratio("a 4 by 4 grid, 64 connections, per job", "FastAPI", ours_s, peer_s, 5)


def keyed(program: str) -> Iterator[Ratio]:
    """Each server's one worker is busy with an endless job, so the tiny lane alone answers."""
    if not shutil.which("wrk"):
        raise MissingPeerError("it needs wrk")
    endless = json.dumps({"geometry": "box", "scale": 2, "tolerance": 0, "max_iterations": 10**9}).encode()
    flags = "--device=cpu", "--threads=1"
    with (
        warpmill(program, *flags) as deep,
        warpmill(program, *flags) as shallow,
        tempfile.NamedTemporaryFile("w", suffix=".lua") as script,
    ):
        for server, queued in (deep, 9500), (shallow, 0):
            for count in range(1 + queued):
                with server.exchange(
                    "/v1/run/cavity?device=cpu&wait=0", endless, {"Idempotency-Key": str(count)}
                ) as reply:
                    reply.read()
        print(KEYED_SCRIPT % one_sweep(4).decode(), file=script, flush=True)

        def alone(server: Server, other: Server) -> float:
            os.kill(other.pid, signal.SIGSTOP)
            try:
                return seconds_per_job(server, script.name)
            finally:
                os.kill(other.pid, signal.SIGCONT)

        deep_s, shallow_s = medians(3, partial(alone, deep, shallow), partial(alone, shallow, deep))
    yield Ratio("jobs with keys, behind 9,500 queued", "the same behind none", deep_s, shallow_s, 0.9)


def numbers(program: str) -> Iterator[Ratio]:
    body = one_sweep(1000)
    with both(program, body) as servers:
        ours_s, peer_s = medians(7, *(timed(partial(server.send, PATH, body)) for server in servers))
    yield Ratio("a million numbers in JSON, there and back", "FastAPI", ours_s, peer_s, 5)
