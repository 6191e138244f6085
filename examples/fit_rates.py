"""Fits two rate constants to noisy curves of fibril mass. Each step of the fit is one job: a sweep over the starting
concentrations, at the guess and at a nudge of each constant, which gives the residuals and their Jacobian together."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import warpmill

Array = NDArray[np.float64]

MONOMERS = np.array([1.5e-6, 2e-6, 3e-6, 5e-6])  # M
TIMES = np.linspace(0, 4 * 3600, 60)  # s
K_PLUS = 3e6  # unseeded curves fix only the products k_plus k_n and k_plus k_2, so this must come from elsewhere
TRUTH = {"k_n": 3e-4, "k_2": 1e4}
NOISE = 0.02
NUDGE = 1e-3

client = warpmill.Client()


def shares_in_fibrils(logs: Array) -> Array:
    """For each row (log10 k_n, log10 k_2), the curves of all the starting concentrations, end to end."""
    k_n, k_2 = np.repeat(10**logs, len(MONOMERS), axis=0).T
    monomer = np.tile(MONOMERS, len(logs))

    # With keep="none" the server need follow no lengths, and a set takes microseconds.
    result = client.run(
        "aggregation", monomer=monomer, k_n=k_n, k_2=k_2, k_plus=K_PLUS, times=TIMES, keep="none", tolerance=1e-7
    )
    return np.reshape(result.mass / monomer[:, None], (len(logs), -1))


@functools.lru_cache(maxsize=1)
def curves_and_slopes(*logs: float) -> tuple[Array, Array]:
    curves = shares_in_fibrils(np.array(logs) + NUDGE * np.vstack([np.zeros(len(logs)), np.eye(len(logs))]))
    return curves[0], (curves[1:] - curves[0]).T / NUDGE


def main() -> None:
    clean = shares_in_fibrils(np.log10([list(TRUTH.values())]))[0]
    measured = clean + np.random.default_rng(1).normal(0, NOISE, clean.shape)  # put your own readings here

    fit = least_squares(
        lambda logs: curves_and_slopes(*logs)[0] - measured,
        x0=[-2.5, 3.0],
        jac=lambda logs: curves_and_slopes(*logs)[1],
        bounds=([-6, 1], [0, 7]),
    )
    variance = 2 * fit.cost / (len(measured) - len(fit.x))
    errors = np.sqrt(variance * np.diag(np.linalg.inv(fit.jac.T @ fit.jac)))
    for (name, truth), log, error in zip(TRUTH.items(), fit.x, errors, strict=True):
        print(f"{name} = {10**log:.3g} ± {np.log(10) * error:.1%}; the curves were made with {truth:g}")
    print(f"in {curves_and_slopes.cache_info().misses} jobs")


if __name__ == "__main__":
    main()
