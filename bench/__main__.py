"""Runs the workloads, and prints a table of ratios."""

import argparse
import importlib

from bench.measure import MissingPeerError
from bench.server import warpmill

# Each is a module and a function. Modules are imported late, since each needs its own peer installed.
WORKLOADS = (
    "cpu.jacobi",
    "cpu.box",
    "cpu.rates",
    "grids.multigrid",
    "grids.lid",
    "grids.sines",
    "grids.cells",
    "kinetics.stiff",
    "kinetics.lengths",
    "routes.proofs",
    "routes.tours",
    "routes.reach",
    "routes.points",
    "sandpile.targets",
    "sandpile.directions",
    "filters.convolve",
    "filters.resample",
    "segments.sums",
    "segments.transfer",
    "gravity.tree",
    "gravity.direct",
    "bodies.tree_sizes",
    "mandelbrot.views",
    "service.tiny",
    "service.numbers",
    "gpu.jacobi",
    "gpu.box",
    "gpu.grids",
    "gpu.kinetics",
    "gpu.routes",
    "gpu.sandpile",
    "gpu.convolve",
    "gpu.bodies",
    "nesting.mandelbrot",
    "scale.polls",
    "scale.memory",
    "scale.sizes",
    "scale.sandpiles",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--server", required=True, help="the path of warpmilld")
    parser.add_argument("words", nargs="*", help=f"run only the workloads that contain one: {', '.join(WORKLOADS)}")
    arguments = parser.parse_args()
    chosen = [name for name in WORKLOADS if any(word in name for word in arguments.words or [""])]
    if not chosen:
        parser.error(f"there is no such workload among {', '.join(WORKLOADS)}")

    with warpmill(arguments.server) as server:
        devices = server.document("/v1/devices")["devices"]
    print("; ".join(f"{device['id']}: {device['name']}" for device in devices), flush=True)
    heading = ""
    skipped = []
    for name in chosen:
        module, function = name.split(".")
        try:
            if module in ("gpu", "nesting") and len(devices) == 1:
                raise MissingPeerError("there is no GPU")
            for line in getattr(importlib.import_module(f"bench.{module}"), function)(arguments.server):
                if line.heading != heading:
                    heading = line.heading
                    print(f"\n{heading}")
                print(line, flush=True)
        except (MissingPeerError, ModuleNotFoundError) as reason:
            skipped.append(f"{name} did not run: {reason}")
    print("", *skipped, sep="\n")


if __name__ == "__main__":
    main()
