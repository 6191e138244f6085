"""A folder of TSPLIB files, read here so that the peers and the check of each length owe the server nothing."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.measure import MissingPeerError
from bench.server import Array

Cities = NDArray[np.int64]


@dataclass
class Instance:
    name: str
    text: str
    count: int
    kind: str
    values: Array  # coordinates, or the whole matrix

    def distances(self, origins: Cities, targets: Cities) -> Array:
        if self.kind == "EXPLICIT":
            return self.values[origins, targets]
        a, b = self.values[origins], self.values[targets]
        if self.kind == "GEO":
            a, b = (3.141592 * (np.trunc(p) + (p - np.trunc(p)) * 5 / 3) / 180 for p in (a, b))
            across = np.cos(a[..., 1] - b[..., 1])
            cosine = (1 + across) * np.cos(a[..., 0] - b[..., 0]) - (1 - across) * np.cos(a[..., 0] + b[..., 0])
            return np.asarray(np.floor(6378.388 * np.arccos(np.clip(cosine / 2, -1, 1)) + 1))
        square = ((a - b) ** 2).sum(-1)
        if self.kind == "EUC_2D":
            return np.asarray(np.floor(np.sqrt(square) + 0.5))
        return np.asarray(np.ceil(np.sqrt(square / 10 if self.kind == "ATT" else square)))

    def length(self, tour: Cities) -> float:
        if not np.array_equal(np.sort(tour), np.arange(self.count)):
            raise RuntimeError(f"that is no tour of {self.name}")
        return float(self.distances(tour, np.roll(tour, -1)).sum())


def whole_matrix(layout: str, count: int, numbers: Array) -> Array:
    if layout == "FULL_MATRIX":
        return numbers.reshape(count, count)
    matrix, off = np.zeros((count, count)), 0 if "DIAG" in layout else 1
    by_upper_rows = layout.startswith("UPPER") == layout.endswith("ROW")
    matrix[np.triu_indices(count, off) if by_upper_rows else np.tril_indices(count, -off)] = numbers
    return matrix + matrix.T


def read(path: Path) -> Instance | None:
    """None for a file of another problem, or with a rare kind of distance."""
    text = path.read_text(encoding="latin-1")
    settings = dict(re.findall(r"^(\w+)\s*:\s*(\S+)", text, re.MULTILINE))
    count, kind = int(settings["DIMENSION"]), settings["EDGE_WEIGHT_TYPE"]
    section = re.search(rf"{'EDGE_WEIGHT' if kind == 'EXPLICIT' else 'NODE_COORD'}_SECTION([-+.\deE\s]*\d)", text)
    if not section or "FIXED_EDGES" in text or kind not in {"EXPLICIT", "EUC_2D", "CEIL_2D", "ATT", "GEO"}:
        return None
    numbers = np.array(section[1].split(), float)
    if kind == "EXPLICIT":
        return Instance(path.stem, text, count, kind, whole_matrix(settings["EDGE_WEIGHT_FORMAT"], count, numbers))
    return Instance(path.stem, text, count, kind, numbers.reshape(count, 3)[:, 1:])


def instances(least: int, most: int) -> list[Instance]:
    """Those with so many cities in the folder that $TSPLIB names, smallest first."""
    folder = os.environ.get("TSPLIB")
    paths = sorted(Path(folder).glob("*.*tsp")) if folder else []
    found = [each for each in map(read, paths) if each and least <= each.count <= most]
    if not found:
        raise MissingPeerError(f"set TSPLIB to a folder that has TSPLIB files of {least} to {most} cities")
    return sorted(found, key=lambda each: each.count)
