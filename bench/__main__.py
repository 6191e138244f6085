"""Runs the workloads, and prints a table of ratios."""

import argparse
import importlib
import sys

from bench.measure import MissingPeerError
from bench.server import warpmill

# Modules and their functions, by problem. A module is imported late, since it needs its own peer installed.
WORKLOADS = {
    "poisson": "cpu.jacobi grids.multigrid grids.sines grids.cells gpu.jacobi gpu.multigrid devices.poisson "
    "streams.cooperative streams.short_jobs",
    "cavity": "cpu.box grids.lid gpu.box gpu.lid devices.cavity",
    "conduction": "parts.contrast parts.pores parts.layers parts.growth gpu.scans devices.conduction",
    "aggregation": "kinetics.stiff kinetics.lengths devices.aggregation",
    "aggregation-rates": "cpu.rates devices.rates",
    "ode": "models.sweeps models.lorenz models.first_answer ensembles.pollu ensembles.interpreted ensembles.diffrax "
    "devices.ode",
    "fit": "fits.constants devices.fit",
    "tsp": "routes.proofs routes.tours routes.reach routes.points devices.tsp",
    "vrp": "fleets.loads fleets.windows fleets.rules fleets.threads fleets.large gpu.fleet devices.vrp",
    "sandpile": "sandpile.targets sandpile.directions scale.sandpiles gpu.sandpile devices.sandpile",
    "convolve": "filters.convolve awkward.convolve gpu.convolve devices.convolve",
    "stencil": "stencils.gray_scott stencils.heat stencils.jacobi stencils.total stencils.life stencils.chosen_steps "
    "stencils.interpreted gpu.gray_scott devices.stencil",
    "resample": "filters.resample awkward.resample devices.resample",
    "scan": "segments.sums segments.transfer devices.scan",
    "nbody": "gravity.tree gravity.direct bodies.tree_sizes awkward.nbody gpu.tree devices.nbody",
    "mandelbrot": "mandelbrot.views nesting.mandelbrot devices.mandelbrot",
    "service": "service.tiny service.keyed service.numbers scale.polls scale.memory scale.sizes",
    "stored": "stored.upload stored.chains",
    "sharing": "turns.checkpoints turns.pauses",
    "scaling": "cluster.tiny ranks.speedup ranks.costs",
}
GPU_MODULES = ("gpu", "devices", "nesting", "ensembles", "streams")


def choose(words: list[str], only: str | None) -> list[str]:
    return [
        name
        for problem, names in WORKLOADS.items()
        for name in names.split()
        if any(word == problem or (word not in WORKLOADS and word in name) for word in words or [""])
        and only != ("cpu" if name.split(".")[0] in GPU_MODULES else "gpu")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--server", required=True, help="the path of warpmilld")
    parser.add_argument("--only", choices=("cpu", "gpu"), help="leave out the other kind of workload")
    parser.add_argument("--skip-status", type=int, default=0, help="the exit status if a workload could not run")
    parser.add_argument("words", nargs="*", help="run only these problems, or the workloads whose names hold one")
    arguments = parser.parse_args()
    chosen = choose(arguments.words, arguments.only)
    if not chosen:
        parser.error(f"there is no such workload among {', '.join(choose([], arguments.only))}")

    with warpmill(arguments.server) as server:
        devices = server.document("/v1/devices")["devices"]
    print("; ".join(f"{device['id']}: {device['name']}" for device in devices), flush=True)
    heading = ""
    skipped = []
    for name in chosen:
        module, function = name.split(".")
        try:
            if module in GPU_MODULES and len(devices) == 1:
                raise MissingPeerError("there is no GPU")
            for line in getattr(importlib.import_module(f"bench.{module}"), function)(arguments.server):
                if line.heading != heading:
                    heading = line.heading
                    print(f"\n{heading}")
                print(line, flush=True)
        except (MissingPeerError, ModuleNotFoundError) as reason:
            skipped.append(f"{name} did not run: {reason}")
    print("", *skipped, sep="\n")
    sys.exit(arguments.skip_status if skipped else 0)


if __name__ == "__main__":
    main()
