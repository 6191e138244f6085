"""How the tree's time grows with a Plummer sphere, on either device."""

import functools
from collections.abc import Iterator

from bench.inputs import plummer
from bench.measure import Figure, medians
from bench.server import to_npy, warpmill


def tree_sizes(program: str, device: str = "cpu") -> Iterator[Figure]:
    with warpmill(program, f"--device={device}") as server:
        for count in 10**4, 10**5, 10**6, 10**7:
            path, body = f"/v1/run/nbody?device={device}&method=barnes_hut", to_npy(plummer(count))
            each_ns = 1e9 * medians(3, functools.partial(server.run_s, path, body))[0] / count
            name = f"the tree at theta 0.5 on the {device}, for each of {count} bodies"
            yield Figure(name, each_ns, "ns", 20 if device == "cuda" and count >= 10**6 else None)
