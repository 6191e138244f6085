"""warpmill-mpi on one host: what a second rank gains, and the costs from which to estimate where strips stop paying."""

import filecmp
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.measure import Figure, MissingPeerError, Ratio, medians, timed

ITERATIONS = 1200
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass
class Job:
    server: str
    folder: Path
    problem: str

    def write(self, **fields: Any) -> None:
        request = {"tolerance": 0, "max_iterations": ITERATIONS} | fields
        (self.folder / "request.json").write_text(json.dumps(request))

    def write_grid(self, rows: int, columns: int) -> None:
        np.save(self.folder / "grid.npy", np.random.default_rng(1).random((rows, columns)))
        self.write(grid="grid.npy", method="jacobi")

    def run(self, ranks: int) -> list[dict[str, float]]:
        """Each rank's report. The outputs are left in a folder named by the number of ranks."""
        program = Path(self.server).resolve().with_name("warpmill-mpi")
        if not program.exists() or not shutil.which("mpirun"):
            raise MissingPeerError("warpmill-mpi was not built, or there is no mpirun")
        words = [self.problem, "request.json", "-o", str(ranks), "--device=cpu", "--threads=1"]
        command = ["mpirun", "-n", str(ranks), str(program), *words]
        ended = subprocess.run(command, cwd=self.folder, env=os.environ | AS_ROOT, capture_output=True, check=False)
        if ended.returncode != 0:
            raise RuntimeError(f"warpmill-mpi failed: {ended.stderr.decode()}")
        return list(json.loads((self.folder / str(ranks) / "run.json").read_text())["ranks"])

    def run_s(self, ranks: int) -> float:
        return max(rank["run_s"] for rank in self.run(ranks))

    def solver_times(self) -> list[float]:
        """On one rank and on two, which must give the same bytes."""
        seconds = medians(5, lambda: self.run_s(1), lambda: self.run_s(2))
        for array in (self.folder / "1").glob("*.npy"):
            if not filecmp.cmp(array, self.folder / "2" / array.name, shallow=False):
                raise RuntimeError(f"one rank and two give a different {array.name}")
        return seconds


def two_beside_one(job: Job, workload: str) -> Iterator[Ratio]:
    one_s, two_s = job.solver_times()
    yield Ratio(f"{workload}, 2 ranks, solver alone", "1 rank", two_s, one_s, None)
    one_s, two_s = medians(3, timed(lambda: job.run(1)), timed(lambda: job.run(2)))
    yield Ratio(f"{workload}, 2 ranks, with mpirun and the files", "1 rank", two_s, one_s, None)


def speedup(program: str) -> Iterator[Ratio]:
    """The workloads of bench/cpu.py; then ever thinner strips, until the halo takes the gain."""
    with tempfile.TemporaryDirectory() as folder:
        job = Job(program, Path(folder), "cavity")
        job.write(geometry="box", scale=48, reynolds=2)
        yield from two_beside_one(job, f"box, scale 48, {ITERATIONS} iterations")
    with tempfile.TemporaryDirectory() as folder:
        job = Job(program, Path(folder), "poisson")
        job.write_grid(2500, 2500)
        yield from two_beside_one(job, f"jacobi, 2500², {ITERATIONS} iterations")
        for rows in 400, 100, 25:
            job.write_grid(2 * rows, 10000)
            one_s, two_s = job.solver_times()
            yield Ratio(f"jacobi, 2 strips of {rows} rows by 10,000, solver alone", "1 rank", two_s, one_s, None)


def costs(program: str) -> Iterator[Figure]:
    """A narrow grid gives an exchange's latency, and a wide one its bandwidth. Both are through shared memory."""
    with tempfile.TemporaryDirectory() as folder:
        job = Job(program, Path(folder), "poisson")
        for columns in 8, 2500, 40000:
            job.write_grid(200, columns)
            ranks = [rank for _ in range(5) for rank in job.run(2)]
            exchange_s = statistics.median(rank["exchange_s"] / rank["exchanges"] for rank in ranks)
            yield Figure(f"one exchange between 2 ranks: 21 rows of {columns:,} each way", 1e6 * exchange_s, "µs")

        side = 5000
        job.write_grid(side, side)
        (one,), two = job.run(1), job.run(2)
        yield Figure(f"one update on 1 rank, at {side}²", 1e9 * one["run_s"] / ITERATIONS / side**2, "ns")
        waiting = statistics.mean(rank["wait_s"] / rank["run_s"] for rank in two)
        yield Figure("the time that each of 2 ranks waits for the other", 100 * waiting, "%")
        for ranks in [one], two:
            peak_mb = max(rank["peak_bytes"] for rank in ranks) / 1e6
            yield Figure(
                f"peak memory of a rank, of {len(ranks)}, for a grid of {8 * side**2 / 1e6:g} MB", peak_mb, "MB"
            )
