"""The models that `ode` is timed on, each with the constants that are swept."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.server import Array, Server, join_form

EXACT = 1e-12  # the tolerance of the answer that both sides are held to


@dataclass
class Sweep:
    name: str
    t_end: float
    ranges: dict[str, tuple[float, float]]
    samples: int = 1  # one is the end alone

    @property
    def text(self) -> str:
        return (Path(__file__).parent / "model_texts" / f"{self.name}.txt").read_text()

    def columns(self, sets: int) -> dict[str, Array]:
        """Fewer sets are the first of more."""
        shares = np.random.default_rng(1).random((sets, len(self.ranges))).T
        return {
            name: low + (high - low) * s for (name, (low, high)), s in zip(self.ranges.items(), shares, strict=True)
        }

    def body(self, sets: int) -> bytes:
        table = io.BytesIO()
        np.savez(table, allow_pickle=False, **self.columns(sets))
        return join_form(model=self.text.encode(), parameters=table.getvalue())

    def path(self, tolerance: float = 1e-6, device: str = "cpu") -> str:
        kept = "keep=final" if self.samples == 1 else f"samples={self.samples}"
        return f"/v1/run/ode?t_end={self.t_end}&{kept}&tolerance={tolerance}&device={device}"

    def solve(self, server: Server, sets: int, tolerance: float = 1e-6, device: str = "cpu") -> Array:
        """Sets by times by states."""
        return server.array(f"{self.path(tolerance, device)}&wait=300", self.body(sets)).reshape(sets, self.samples, -1)


POLLU = Sweep("pollu", 60, {"k1": (0.2, 0.5), "k3": (8000, 16000), "NO": (0.1, 0.3)})
REPRESSILATOR = Sweep("repressilator", 1000, {"a": (20, 40), "KM": (30, 50), "kd_prot": (0.05, 0.09)}, 101)
LORENZ = Sweep("lorenz", 10, {"rho": (0, 21)})
ROBERTSON = Sweep("robertson", 1e5, {"k": (0.02, 0.06)})


def error_of(found: Array, exact: Array) -> float:
    """Each set's worst error, as a share of each state's largest size among its samples; the mean over the sets.

    A state that ends at 0 is measured against a thousandth of its largest size in any set.
    """
    sizes = np.abs(exact).max(1, keepdims=True)
    return float((np.abs(found - exact) / np.maximum(sizes, 1e-3 * sizes.max(0))).max((1, 2)).mean())
