"""SciPy and PyAMG on the grid problems."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, interpolate, sparse
from scipy.sparse.linalg import splu

from bench.server import Array


def second_difference(points: int) -> Any:
    return sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], (points, points))


def by_pyamg(grid: Array, fixed: NDArray[np.bool_], tolerance: float) -> Array:
    """Ruge-Stüben with conjugate gradients, from assembling the matrix on."""
    import pyamg

    free = np.pad(~fixed[1:-1, 1:-1], 1)
    u = np.where(free, 0.0, grid)
    matrix = -sparse.kronsum(second_difference(grid.shape[1]), second_difference(grid.shape[0]), "csr")[free.ravel()]
    solver = pyamg.ruge_stuben_solver(matrix[:, free.ravel()])
    u[free] = solver.solve(-(matrix @ u.ravel()), tol=tolerance, accel="cg")
    return u


def by_sines(source: Array) -> Array:
    """It takes no mask, and the edge is 0."""
    inner = source[1:-1, 1:-1]
    down, across = (2 - 2 * np.cos(np.pi * np.arange(1, n + 1) / (n + 1)) for n in inner.shape)
    return np.pad(fft.idstn(fft.dstn(inner, type=1) / (down[:, None] + across), type=1), 1)


class Cavity:
    """The lid-driven cavity's equations on one grid, for the inner p and then the inner z."""

    def __init__(self, n: int) -> None:
        self.n, eye = n, sparse.identity(n - 1)
        slope = sparse.diags([-1.0, 1.0], [-1, 1], (n - 1, n - 1))
        self.dx, self.dy = sparse.kron(eye, slope, "csr"), sparse.kron(slope, eye, "csr")
        self.laplacian = sparse.kronsum(second_difference(n - 1), second_difference(n - 1), "csr")
        y, x = np.indices((n - 1, n - 1)).reshape(2, -1)
        self.west, self.east, self.south, self.north = (1.0 * each for each in (x == 0, x == n - 2, y == 0, y == n - 2))

    def linearise(self, state: Array, reynolds: float, with_matrix: bool) -> tuple[Array, Any]:
        (p, z), r = state.reshape(2, -1), reynolds / self.n / 4
        u, v = r * (self.dy @ p), -r * (self.dx @ p)
        along_x = self.dx @ z + 2 * p * (self.east - self.west)
        along_y = self.dy @ z + 2 * p * (self.north - self.south) + 2 * self.north
        walls = 2 * (self.west + self.east + self.south + self.north)
        of_z = self.laplacian @ z + walls * p + 2 * self.north - u * along_x - v * along_y
        equations = np.concatenate([self.laplacian @ p - z, of_z])
        if not with_matrix:
            return equations, None
        fold = walls + 2 * u * (self.west - self.east) + 2 * v * (self.south - self.north)
        by_p = sparse.diags(fold) - sparse.diags(r * along_x) @ self.dy + sparse.diags(r * along_y) @ self.dx
        by_z = self.laplacian - sparse.diags(u) @ self.dx - sparse.diags(v) @ self.dy
        return equations, sparse.bmat([[self.laplacian, -sparse.identity(len(p))], [by_p, by_z]], "csc")

    def solve(self, state: Array, reynolds: float, tolerance: float) -> Array:
        """Factors are kept for as long as each step at least halves the residual."""
        factors, equations = None, self.linearise(state, reynolds, False)[0]
        while np.linalg.norm(equations) > tolerance * 8 * np.sqrt(self.n - 1):
            is_fresh = factors is None
            if factors is None:
                matrix = self.linearise(state, reynolds, True)[1]
                factors = splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
            tried = state - factors.solve(equations)
            after = self.linearise(tried, reynolds, False)[0]
            if is_fresh or np.linalg.norm(after) < np.linalg.norm(equations) / 2:
                state, equations = tried, after
            else:
                factors = None
        return state

    def refined(self, state: Array) -> Array:
        p, z = (np.pad(field, 1) for field in state.reshape(2, self.n - 1, self.n - 1))
        z[0], z[-1], z[:, 0], z[:, -1] = 2 * p[1], 2 * p[-2] + 2, 2 * p[:, 1], 2 * p[:, -2]
        coarse, fine = np.arange(self.n + 1), np.arange(1, 2 * self.n) / 2
        return np.ravel(
            [interpolate.RectBivariateSpline(coarse, coarse, field)(fine, fine) for field in (2 * p, z / 2)]
        )


def lid_by_superlu(n: int, reynolds: float) -> Array:
    """psi, by Newton's method on nested grids, with the Reynolds number raised by stages on the first."""
    grid = Cavity(64)
    state: Array = np.zeros(2 * 63**2)
    for share in 0.3, 0.6, 1:
        state = grid.solve(state, share * reynolds, 1e-4)
    while grid.n < n:
        state, grid = grid.refined(state), Cavity(2 * grid.n)
        state = grid.solve(state, reynolds, 1e-10 if grid.n == n else 1e-6)
    return np.asarray(np.pad(state.reshape(2, n - 1, n - 1)[0], 1) / n)
