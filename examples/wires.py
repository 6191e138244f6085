"""Finds the potential of two charged wires as they move apart, many jobs at once, and saves a picture of the last."""

import numpy as np
from numpy.typing import NDArray

import warpmill

SIDE = 65
MIDDLE = SIDE // 2


def charges(offset: int) -> NDArray[np.float64]:
    source = np.zeros((SIDE, SIDE))
    source[MIDDLE, [MIDDLE - offset, MIDDLE + offset]] = 1, -1
    return source


def main() -> None:
    offsets = range(2, 20, 2)
    results = warpmill.Client().map("poisson", [{"source": charges(offset)} for offset in offsets], tolerance=1e-10)
    for offset, result in zip(offsets, results, strict=True):
        print(f"{2 * offset:2} cells apart: {2 * result.grid[MIDDLE, MIDDLE - offset]:.6f} between the wires")
    result.save("wires.png")


if __name__ == "__main__":
    main()
