"""PyAMG on a sample of two phases, whose first and last columns touch sides held at 1 and 0."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyamg
from scipy import ndimage, sparse
from scipy.sparse.linalg import cg

from bench.server import Array

# The fastest of those tried, and some 1.5 times as fast as the defaults.
SETTINGS: dict[str, Any] = {
    "presmoother": ("gauss_seidel", {"sweep": "forward"}),
    "postsmoother": ("gauss_seidel", {"sweep": "backward"}),
    "max_coarse": 500,
    "coarse_solver": "splu",
}
INTERPOLATIONS = "direct", "classical"


class Sample:
    """The equations of the cells that reach a held side."""

    def __init__(self, conductivity: Array, spacing: Sequence[float]) -> None:
        clusters = ndimage.label(conductivity > 0)[0]
        self.solved = np.isin(clusters, clusters[..., [0, -1]]) & (clusters > 0)
        count, k = int(self.solved.sum()), conductivity * self.solved
        number = (np.cumsum(self.solved) - 1).reshape(k.shape).astype(np.int32)
        links = sparse.csr_matrix((count, count))
        for axis, step in enumerate(spacing):
            along, cells = np.moveaxis(k, axis, 0), np.moveaxis(number, axis, 0)
            both = (along[:-1] > 0) & (along[1:] > 0)
            series = 2 / step**2 / (1 / along[:-1][both] + 1 / along[1:][both])
            links += sparse.csr_matrix((series, (cells[:-1][both], cells[1:][both])), (count, count))
        links += links.T
        ties = np.zeros((2, *k.shape))
        ties[0, ..., 0], ties[1, ..., -1] = 2 * k[..., 0] / spacing[-1] ** 2, 2 * k[..., -1] / spacing[-1] ** 2
        self.inflow = ties[0][self.solved]
        self.matrix = (sparse.diags(np.ravel(links.sum(1)) + ties.sum(0)[self.solved]) - links).tocsr()

    def solve(self, interpolation: str, iterations: int, **more: Any) -> Array:
        """Ruge-Stüben with conjugate gradients, set-up included."""
        levels = pyamg.ruge_stuben_solver(self.matrix, interpolation=interpolation, **SETTINGS)
        found = cg(self.matrix, self.inflow, rtol=1e-13, maxiter=iterations, M=levels.aspreconditioner(), **more)
        return np.asarray(found[0])

    def errors(self, interpolation: str, exact: Array) -> list[float]:
        """After each iteration."""
        errors: list[float] = []
        self.solve(interpolation, 40, callback=lambda u: errors.append(float(np.abs(u - exact).max())))
        return errors
