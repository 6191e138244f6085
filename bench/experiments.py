"""The data that `fit` is timed on, each with its model and its unknowns."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.server import Array, Server

MODELS = Path(__file__).parent / "model_texts"


@dataclass
class Experiment:
    name: str
    text: str
    bounds: dict[str, tuple[float, float]]
    conditions: list[dict[str, float]]  # of each curve
    times: Array
    quantities: list[str]
    observed: Array  # curves by times by quantities

    def body(self) -> bytes:
        """The data are in the long form."""
        data = [
            {"time": time, **conditions, **dict(zip(self.quantities, row, strict=True))}
            for conditions, curve in zip(self.conditions, self.observed.tolist(), strict=True)
            for time, row in zip(self.times.tolist(), curve, strict=True)
        ]
        unknowns = [{"name": name, "low": low, "high": high} for name, (low, high) in self.bounds.items()]
        return json.dumps({"model": self.text, "data": data, "unknowns": unknowns}).encode()


def amyloid(server: Server) -> Experiment:
    """Five simulated wells, each read every ten minutes for ten hours, with noise of about 1% of the plateau."""
    text, times = (MODELS / "amyloid.txt").read_text(), np.linspace(0, 36_000, 61, dtype=np.float64)
    conditions = [{"total": total} for total in (1.5, 2, 2.5, 3, 4)]
    sets = [each | {"kn": 2e-9, "k2": 3e-7, "baseline": 400} for each in conditions]
    request = {"model": text, "parameters": sets, "times": times.tolist(), "outputs": "signal", "tolerance": 1e-10}
    exact = server.array("/v1/run/ode?device=cpu", json.dumps(request).encode())
    observed = exact + 25 * np.random.default_rng(1).standard_normal(exact.shape)
    bounds = {"kn": (1e-11, 1e-6), "k2": (1e-9, 1e-5), "baseline": (0.0, 2000.0)}
    return Experiment("five aggregation curves", text, bounds, conditions, times, ["signal"], observed)


def pinene() -> Experiment:
    """Measured by Fuguitt and Hawkins, J. Am. Chem. Soc. 69 (1947) 319, in minutes and per cent."""
    rows = np.array(
        [
            [1230, 88.35, 7.3, 2.3, 0.4, 1.75],
            [3060, 76.4, 15.6, 4.5, 0.7, 2.8],
            [4920, 65.1, 23.1, 5.3, 1.1, 5.8],
            [7800, 50.4, 32.9, 6.0, 1.5, 9.3],
            [10680, 37.5, 42.7, 6.0, 1.9, 12.0],
            [15030, 25.9, 49.1, 5.9, 2.2, 17.0],
            [22620, 14.0, 57.4, 5.1, 2.6, 21.0],
            [36420, 4.5, 63.1, 3.8, 2.9, 25.7],
        ]
    )
    quantities = ["pinene", "dipentene", "ocimene", "pyronene", "dimer"]
    bounds = {f"k{i}": (1e-7, 1e-2) for i in range(1, 6)}
    text = (MODELS / "pinene.txt").read_text()
    return Experiment("alpha-pinene", text, bounds, [{}], rows[:, 0], quantities, rows[None, :, 1:])
