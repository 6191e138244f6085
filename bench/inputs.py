"""Seeded inputs that several workloads share. They need only NumPy."""

import numpy as np
from numpy.typing import NDArray

from bench.server import Array, join_form, to_npy

SCAN_VALUES = 9_000_000


def noise(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape)


def porous(*shape: int) -> NDArray[np.uint8]:
    """Equal shares of the labels 0 and 1, in patches: noise, blurred over 2 cells and cut at its median."""
    field = np.random.default_rng(1).integers(0, 2600, shape, np.uint16)
    for axis in range(len(shape)):
        for _ in range(2):  # sums over 5 cells, which wrap round
            field = sum((np.roll(field, shift, axis) for shift in (-2, -1, 1, 2)), field)
        field //= 25
    return np.asarray(field > np.median(field.ravel()[::11]), np.uint8)


def sample_form(image: NDArray[np.uint8], poorer: float) -> bytes:
    """A request to `conduction`, in which label 0 has a conductivity of 1."""
    return join_form(image=to_npy(image), materials=f"label,conductivity,capacity\n0,1,1\n1,{poorer},1\n".encode())


def power_law_offsets(segments: int) -> NDArray[np.int64]:
    """Pareto lengths of at least 1; the longest holds some hundredths of all the values."""
    weights = np.random.default_rng(2).pareto(1.1, segments) + 1
    shares = np.append(0, np.cumsum(weights) / weights.sum())
    return np.asarray(np.rint(shares * (SCAN_VALUES - segments)) + np.arange(segments + 1), np.int64)


def plummer(count: int) -> Array:
    random = np.random.default_rng(1)
    radii, directions = (random.uniform(0, 0.999, count) ** (-2 / 3) - 1) ** -0.5, random.normal(size=(count, 3))
    return np.asarray(directions * (radii / np.linalg.norm(directions, axis=1))[:, None])
