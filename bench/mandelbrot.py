"""The Mandelbrot set on the CPU, beside a parallel loop over pixels."""

import functools
from collections.abc import Iterator

import numpy as np

from bench.measure import Ratio, medians, timed
from bench.peers import uneven
from bench.server import warpmill

FIELDS = ("center_re", "center_im", "span", "rows", "columns", "max_iterations")
WHOLE = (-0.5, 0.0, 3.0, 1024, 1024, 5000)
SPIRAL = (-0.743643887037151, 0.13182590420533, 1e-5, 768, 1024, 3000)


def views(program: str) -> Iterator[Ratio]:
    workloads = (
        ("whole set", WHOLE, "subdivide", 50),
        ("spiral", SPIRAL, "subdivide", 9),
        ("spiral", SPIRAL, "exact", 6),
    )
    with warpmill(program, "--device=cpu") as server:
        for name, view, method, target in workloads:
            query = "&".join(f"{field}={value!r}" for field, value in zip(FIELDS, view, strict=True))
            ours = functools.partial(server.array, f"/v1/run/mandelbrot?method={method}&{query}", b"")
            peer = functools.partial(uneven.escape_counts, *view)
            wrong = np.count_nonzero(ours() != peer())
            if wrong > (view[3] * view[4] / 2000 if method == "subdivide" else 0):
                raise RuntimeError(f"{wrong} counts differ from the peer's")
            ours_s, peer_s = medians(7, timed(ours), timed(peer))
            yield Ratio(f"mandelbrot, {name}, {method}; {wrong} pixels differ", "Numba", ours_s, peer_s, target)
