"""Plummer spheres, and how the tree's time grows with them."""

import functools
from collections.abc import Iterator

import numpy as np

from bench.measure import Figure, medians
from bench.server import Array, to_npy, warpmill


def plummer(count: int) -> Array:
    random = np.random.default_rng(1)
    radii, directions = (random.uniform(0, 0.999, count) ** (-2 / 3) - 1) ** -0.5, random.normal(size=(count, 3))
    return np.asarray(directions * (radii / np.linalg.norm(directions, axis=1))[:, None])


def tree_sizes(program: str, device: str = "cpu") -> Iterator[Figure]:
    with warpmill(program, f"--device={device}") as server:
        for count in 10**4, 10**5, 10**6, 10**7:
            path, body = f"/v1/run/nbody?device={device}&method=barnes_hut", to_npy(plummer(count))
            each_ns = 1e9 * medians(3, functools.partial(server.run_s, path, body))[0] / count
            name = f"the tree at theta 0.5 on the {device}, for each of {count} bodies"
            yield Figure(name, each_ns, "ns", 33 if device == "cuda" and count >= 10**6 else None)
