"""Timing, and the lines of the report."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from bench.server import Array, warpmill

Trial = Callable[[], float]


class MissingPeerError(Exception):
    """A workload cannot run on this machine."""


@dataclass
class Ratio:
    heading: ClassVar[str] = "| workload | peer | warpmill, s | peer, s | ratio | target |\n" + "| --- " * 6 + "|"
    workload: str
    peer: str
    ours_s: float
    peer_s: float
    target: float | None

    def __str__(self) -> str:
        ratio = self.peer_s / self.ours_s
        verdict = "" if self.target is None else f"{self.target:g}x, {'met' if ratio >= self.target else 'MISSED'}"
        return f"| {self.workload} | {self.peer} | {self.ours_s:.3g} | {self.peer_s:.3g} | {ratio:.2f}x | {verdict} |"


@dataclass
class Figure:
    """A measurement that has no peer."""

    heading: ClassVar[str] = "| measure | figure | target |\n" + "| --- " * 3 + "|"
    measure: str
    value: float
    unit: str
    under: float | None = None

    def __str__(self) -> str:
        verdict = (
            "" if self.under is None else f"under {self.under:g}, {'met' if self.value < self.under else 'MISSED'}"
        )
        return f"| {self.measure} | {self.value:.3g} {self.unit} | {verdict} |"


def timed(work: Callable[[], Any]) -> Trial:
    def trial() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return trial


def medians(rounds: int, *trials: Trial) -> list[float]:
    """The trials take turns, so that a change in the machine's load falls on all of them."""
    seconds = [[trial() for trial in trials] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*seconds, strict=True)]


def require_agreement(ours: Array, theirs: Array, tolerance: float) -> None:
    """A ratio means nothing unless both sides gave the same answer."""
    error = float(np.abs(ours - theirs).max())
    if not error <= tolerance * np.abs(theirs).max():
        raise RuntimeError(f"warpmill and its peer differ by {error:g}")


@dataclass
class Peer:
    name: str
    solve: Callable[[], Array]
    agreement: float
    target: float


def by_threads(program: str, workload: str, path: str, body: bytes, peer: Peer) -> Iterator[Ratio]:
    """One thread beside the peer, and two beside one."""
    with (
        warpmill(program, "--device=cpu", "--threads=1") as one,
        warpmill(program, "--device=cpu", "--threads=2") as two,
    ):
        require_agreement(one.array(path, body), peer.solve(), peer.agreement)
        one_s, two_s, peer_s = medians(
            5, timed(lambda: one.array(path, body)), timed(lambda: two.array(path, body)), timed(peer.solve)
        )
    yield Ratio(f"{workload}, 1 thread", peer.name, one_s, peer_s, peer.target)
    yield Ratio(f"{workload}, 2 threads", "warpmill, 1 thread", two_s, one_s, 1.5)
