"""Each problem on the GPU, beside all the threads of the same machine's CPU. Times are whole jobs, copies included."""

import functools
import json
import urllib.parse
from collections.abc import Iterator

import numpy as np

from bench import experiments, rules
from bench.days import deliveries
from bench.inputs import SCAN_VALUES, noise, plummer, porous, power_law_offsets, sample_form
from bench.measure import Ratio, medians, require_agreement
from bench.rules import rule_form
from bench.server import Array, Server, to_form, to_npy, warpmill
from bench.sweeps import POLLU, REPRESSILATOR, Sweep

PEER = "warpmill, every CPU thread"
SLOW_S = 0.5  # a CPU job that takes longer is timed once

Job = tuple[str, str, bytes, float]  # its name, query and body, and how closely the devices must agree


def solve(server: Server, path: str, body: bytes, array: str) -> tuple[Array, float]:
    with server.job(path, body) as job:
        if array in job["result"]:  # a lone number
            return np.array(job["result"][array]), job["timing"]["run_s"]
        return server.array(f"/v1/jobs/{job['id']}/result/{array}.npy", None).astype(float), job["timing"]["run_s"]


def beside_best(name: str, chosen: str, gpu_s: float, cpu_s: float) -> Ratio:
    """How the device that `auto` chose compares. It should be within 1.25 times the faster one."""
    chosen_s = cpu_s if chosen == "cpu" else gpu_s
    return Ratio(f"auto chose {chosen} for {name}", "the faster device", chosen_s, min(gpu_s, cpu_s), 1 / 1.25)


def device_chosen(server: Server, path: str, body: bytes) -> str:
    with server.job(path, body, wait_s=0) as job:
        while not job.get("device"):
            job = server.document(f"/v1/jobs/{job['id']}?wait=0.01&inline=0")
        return str(job["device"])


def beside_cpu(program: str, problem: str, array: str, *jobs: Job) -> Iterator[Ratio]:
    with warpmill(program, "--device=cuda") as server:
        for name, query, body, agreement in jobs:
            gpu, cpu = (f"/v1/run/{problem}?{query}&device={device}" for device in ("cuda", "cpu"))
            expected, cpu_s = solve(server, cpu, body, array)
            require_agreement(solve(server, gpu, body, array)[0], expected, agreement)
            (gpu_s,) = medians(3, functools.partial(server.run_s, gpu, body))
            if cpu_s < SLOW_S:
                (cpu_s,) = medians(3, functools.partial(server.run_s, cpu, body))
            yield Ratio(f"GPU {problem}, {name}", PEER, gpu_s, cpu_s, None)
            chosen = device_chosen(server, f"/v1/run/{problem}?{query}&device=auto", body)
            yield beside_best(f"{problem}, {name}", chosen, gpu_s, cpu_s)


def poisson(program: str) -> Iterator[Ratio]:
    grid = noise(4096, 4096)
    return beside_cpu(
        program,
        "poisson",
        "grid",
        ("Jacobi, 4096², 2000 iterations", "method=jacobi&tolerance=0&max_iterations=2000", to_npy(grid), 0),
        ("multigrid, 4096²", "tolerance=1e-8", to_form(source=grid - 0.5), 1e-5),
    )


def cavity(program: str) -> Iterator[Ratio]:
    return beside_cpu(
        program,
        "cavity",
        "psi",
        (
            "box, scale 64, 3000 iterations",
            "geometry=box&scale=64&reynolds=2&tolerance=0&max_iterations=3000",
            b"",
            1e-10,
        ),
        ("lid, scale 32, Re 1000", "geometry=lid&scale=32&reynolds=1000", b"", 1e-4),
    )


def conduction(program: str) -> Iterator[Ratio]:
    def steady(*shape: int) -> Job:
        return f"{shape[0]}{'²³'[len(shape) - 2]}, steady", "effective=x", sample_form(porous(*shape), 1e-3), 1e-5

    def in_time(*shape: int) -> Job:
        query = f"t_end=100&samples=2&initial=0&sides={urllib.parse.quote(json.dumps([{'side': 'left', 'held': 1}]))}"
        return f"{shape[0]}{'²³'[len(shape) - 2]}, in time", query, sample_form(porous(*shape), 1e-3), 1e-3

    cubes = (steady(side, side, side) for side in (32, 64, 128, 256))
    squares = (steady(side, side) for side in (512, 4096))
    return beside_cpu(program, "conduction", "field", *cubes, *squares, in_time(256, 256), in_time(128, 128, 128))


def aggregation(program: str) -> Iterator[Ratio]:
    def amyloid(sets: int) -> Job:
        constants = {"k_n": 2e-5, "k_plus": 5e4, "k_off": 1e-3, "k_minus": np.linspace(2e-7, 4e-7, sets).tolist()}
        body = json.dumps(constants | {"monomer": 5e-6, "max_length": 9000, "t_end": 86400}).encode()
        return f"{sets} sets of 9000 lengths", "", body, 1e-4

    long = "monomer=3e-6&k_n=3e-4&k_plus=3e6&k_2=1e2&max_length=1000000&t_end=1e5"
    jobs = amyloid(8), amyloid(1056), ("one set of a million lengths", long, b"", 1e-4)
    return beside_cpu(program, "aggregation", "final", *jobs)


def ode(program: str) -> Iterator[Ratio]:
    def job(sweep: Sweep, sets: int, keep: str) -> Job:
        return f"{sweep.name}, {sets} sets, keep={keep}", f"t_end={sweep.t_end}&keep={keep}", sweep.body(sets), 1e-9

    jobs = job(POLLU, 1000, "final"), job(POLLU, 1_000_000, "final"), job(REPRESSILATOR, 1_000_000, "summary")
    return beside_cpu(program, "ode", "final", *jobs)


def fit(program: str) -> Iterator[Ratio]:
    with warpmill(program, "--device=cpu") as server:
        wells = experiments.amyloid(server)
    cases = (wells, 64), (wells, 4096), (experiments.pinene(), 16384)
    jobs = ((f"{each.name}, {starts} starts", f"starts={starts}", each.body(), 1e-6) for each, starts in cases)
    return beside_cpu(program, "fit", "rss", *jobs)


def rates(program: str) -> Iterator[Ratio]:
    job = "256 by 9000", "k_n=1&k_plus=10&k_minus=0.1", to_npy(noise(256, 9000)), 1e-11
    return beside_cpu(program, "aggregation-rates", "rates", job)


def tsp(program: str) -> Iterator[Ratio]:
    """The devices find different tours, so each side's gap is shown."""
    with warpmill(program, "--device=cuda") as server:
        for count, method in (170, "exact"), (10_000, "heuristic"), (100_000, "heuristic"):
            body, path = to_npy(noise(count, 2)), f"/v1/run/tsp?wait=300&inline=0&method={method}"
            gpu, cpu = (server.document(f"{path}&device={device}", body) for device in ("cuda", "cpu"))
            results = gpu["result"], cpu["result"]
            if max(each["lower_bound"] for each in results) > min(each["length"] for each in results) * (1 + 1e-9):
                raise RuntimeError("one device's bound is above the other's length")
            name = f"GPU tsp, {count} points, {method}, gaps {results[0]['gap']:.2%} and {results[1]['gap']:.2%}"
            gpu_s, cpu_s = gpu["timing"]["run_s"], cpu["timing"]["run_s"]
            yield Ratio(name, PEER, gpu_s, cpu_s, 3 if count == 100_000 else None)
            chosen = device_chosen(server, f"/v1/run/tsp?method={method}", body)
            yield beside_best(f"tsp, {count} points, {method}", chosen, gpu_s, cpu_s)


def vrp(program: str) -> Iterator[Ratio]:
    """The GPU's rounds are longer on a large day, so the plans differ there."""
    return beside_cpu(
        program,
        "vrp",
        "cost",
        ("1000 stops", "effort=0.2", deliveries(1000).form(), 0),
        ("10,000 stops", "effort=0.3", deliveries(10_000, side=1_000_000).form(), 0),
        ("100,000 stops", "effort=0.3", deliveries(99_999, side=1_000_000).form(), 0.01),
    )


def sandpile(program: str) -> Iterator[Ratio]:
    return beside_cpu(
        program,
        "sandpile",
        "grid",
        ("identity, 4096²", "identity=true&rows=4096", b"", 0),
        ("2^24 grains", f"grains={2**24}", b"", 0),
        ("2048², heights 0 to 7", "odometer=false", to_npy(np.floor(8 * noise(2048, 2048))), 0),
    )


def convolve(program: str) -> Iterator[Ratio]:
    def blur(side: int, steps: int) -> Job:
        body = to_form(grid=noise(4096, 4096), kernel=noise(side, side) * 2 / side**2)
        return f"4096², {side} by {side}, {steps} steps", f"steps={steps}", body, 1e-10

    return beside_cpu(program, "convolve", "grid", blur(3, 1000), blur(15, 50))


def stencil(program: str) -> Iterator[Ratio]:
    spots, cells = rule_form(rules.GRAY_SCOTT), rule_form(rules.LIFE, c=noise(4096, 4096) < 0.3)
    terms = rule_form(f"term := {rules.TERM}", **dict(zip("abc", noise(3, 10**7), strict=True)))
    return beside_cpu(
        program,
        "stencil",
        "grid",
        ("Gray-Scott, 4096², 1000 steps", "shape=4096,4096&mode=wrap&dt=1&t_end=1000", spots, 0),
        ("Gray-Scott, 256², 4000 steps", "shape=256,256&mode=wrap&dt=1&t_end=4000", spots, 0),
        (
            "the same, 10000 steps, as v decays to subnormal numbers",
            "shape=256,256&mode=wrap&dt=1&t_end=10000",
            spots,
            0,
        ),
        ("Gray-Scott, 1024², chosen steps to 300", "shape=1024,1024&mode=wrap&t_end=300", spots, 1e-2),
        ("heat, 256³, 200 steps", "dt=1&t_end=200", rule_form(rules.HEAT, u=noise(256, 256, 256)), 0),
        ("Life, 4096², 1000 steps", "steps=1000&dtype=float32", cells, 0),
        ("one pass over three arrays of 10⁷", "dtype=float64", terms, 1e-14),
    )


def resample(program: str) -> Iterator[Ratio]:
    return beside_cpu(
        program,
        "resample",
        "grid",
        ("area, 4096² to 1000²", "method=area&rows=1000", to_npy(noise(4096, 4096)), 1e-12),
        ("disc, 4096²", "mapping=disc&rows=4096", to_npy(noise(1440, 1024)), 1e-9),
    )


def scan(program: str) -> Iterator[Ratio]:
    body = to_form(values=noise(SCAN_VALUES), offsets=power_law_offsets(500_000))
    return beside_cpu(program, "scan", "values", ("9 million values, running sums", "mode=inclusive", body, 1e-11))


def nbody(program: str) -> Iterator[Ratio]:
    return beside_cpu(
        program,
        "nbody",
        "accelerations",
        ("tree, 4 million bodies", "method=barnes_hut", to_npy(plummer(4 * 10**6)), 0.05),
        ("direct, 65536 bodies, 4 steps", "method=direct&softening=0.01&steps=4&dt=1e-5", to_npy(plummer(65536)), 1e-9),
        (
            "direct, 256 bodies, 10000 steps",
            "method=direct&softening=0.1&steps=10000&dt=1e-6",
            to_npy(plummer(256)),
            1e-9,
        ),
    )


def mandelbrot(program: str) -> Iterator[Ratio]:
    spiral = "center_re=-0.743643887037151&center_im=0.13182590420533&span=1e-5&max_iterations=3000&columns=4096"
    jobs = ((f"spiral, 4096², {method}", f"{spiral}&method={method}", b"", 0) for method in ("exact", "subdivide"))
    return beside_cpu(program, "mandelbrot", "counts", *jobs)
