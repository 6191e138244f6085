"""A large upload, and chains of jobs that name their inputs beside chains that send them."""

import contextlib
import functools
import http.client
import json
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.inputs import noise
from bench.measure import Figure, Ratio, Trial, medians, timed
from bench.scale import memory_mb
from bench.server import Server, serving, to_npy, warpmill

CHAINS, SIDE = 100, 1025
LINKS = {"this machine's loopback": float("inf"), "10 Gbit/s": 10e9 / 8, "1 Gbit/s": 1e9 / 8}


def warmed(trial: Trial) -> Trial:
    """A virtual machine is slow to give out pages that have lain free, so each side gets those that it just freed."""
    return lambda: (trial(), trial())[1]


def upload(program: str) -> Iterator[Ratio | Figure]:
    body = to_npy(noise(125_000_000))
    sink = [sys.executable, "-m", "bench.peers.sink"]
    with warpmill(program, "--device=cpu") as ours, serving(sink, Path(__file__).parent.parent) as theirs:

        def store() -> float:
            began = time.perf_counter()
            href = ours.document("/v1/data", body)["href"]
            seconds = time.perf_counter() - began
            ours.delete(href)
            return seconds

        idle_mb = memory_mb(ours, "VmHWM")
        store()
        grown_mb = memory_mb(ours, "VmHWM") - idle_mb
        summed, written = (timed(functools.partial(each.send, "/v1/run/scan?wait=60", body)) for each in (ours, theirs))
        stored_s, summed_s, peer_s = medians(5, *map(warmed, (store, summed, written)))
    peer = "a server that writes it to a file"
    yield Ratio("1 GB of NPY to /v1/data", peer, stored_s, peer_s, 0.8)
    yield Ratio("1 GB of NPY to scan, until its sum is back", peer, summed_s, peer_s, 0.8)
    yield Figure("the rise in the server's peak memory, for 1 GB to /v1/data", grown_mb, "MB", 100)


@dataclass
class Link:
    """A client that counts the bytes of its bodies, and waits as long as a link of that rate would take for them."""

    server: Server
    bytes_per_s: float
    moved_bytes: int = 0

    @contextlib.contextmanager
    def carrying(self, size: int) -> Iterator[None]:
        """The link's time and the loopback's overlap."""
        due = time.perf_counter() + size / self.bytes_per_s
        yield
        self.moved_bytes += size
        time.sleep(max(due - time.perf_counter(), 0))

    def post(self, path: str, body: bytes = b"", accept: str = "application/json") -> bytes:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as connection:
            with self.carrying(len(path) + len(body)):
                connection.request("POST", path, body, {"Accept": accept})
            reply = connection.getresponse()
            with self.carrying(reply.length or 0):
                answer = reply.read()
        if reply.status >= 300:
            raise RuntimeError(f"{path} answered {reply.status}: {answer[:500]!r}")
        return answer


def steps(chain: int) -> list[str]:
    """The chains differ in their last step."""
    return [
        f"/v1/run/{step}&label=chain"
        for step in ("poisson?tolerance=1e-8", "convolve?steps=2", f"resample?rows={32 + chain % 8}")
    ]


def by_value(link: Link, grid: bytes) -> Iterator[bytes]:
    for chain in range(CHAINS):
        array = grid
        for path in steps(chain):
            array = link.post(path, array, "application/x-npy")
        link.server.delete("/v1/jobs?label=chain")
        yield array


def by_reference(link: Link, grid: bytes) -> Iterator[bytes]:
    stored = json.loads(link.post("/v1/data", grid))["href"]
    for chain in range(CHAINS):
        href, (*first, last) = stored, steps(chain)
        for path in first:
            href = f"/v1/jobs/{json.loads(link.post(f'{path}&grid={href}&inline=0'))['id']}/result"
        yield link.post(f"{last}&grid={href}", accept="application/x-npy")
        link.server.delete("/v1/jobs?label=chain")
    link.server.delete(stored)


def chains(program: str) -> Iterator[Ratio | Figure]:
    grid = to_npy(noise(SIDE * SIDE).reshape(SIDE, SIDE))
    with warpmill(program) as server:
        for name, bytes_per_s in LINKS.items():
            seconds, answers, links = [], [], [Link(server, bytes_per_s), Link(server, bytes_per_s)]
            for way, link in zip((by_reference, by_value), links, strict=True):
                began = time.perf_counter()
                answers.append(list(way(link, grid)))
                seconds.append(time.perf_counter() - began)
            if answers[0] != answers[1]:
                raise RuntimeError("the two ways gave different answers")
            yield Ratio(
                f"{CHAINS} chains on {SIDE} by {SIDE} by reference, over {name}", "by value", seconds[0], seconds[1], 5
            )
    yield Figure("their bytes, beside those by value", 100 * links[0].moved_bytes / links[1].moved_bytes, "%", 1)
