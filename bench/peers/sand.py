"""Plain sandpile programs in Numba, on one thread. Grids are bytes, with a ring of cells that swallows grains."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Heights = NDArray[np.uint8]


@njit
def pull_sweep(old: Heights, new: Heights) -> bool:
    """Whether a cell is still unstable. LLVM keeps this in bytes; a function for each row was half as fast."""
    bits = np.uint8(0)
    for y in range(old.shape[0] - 2):
        for x in range(old.shape[1] - 2):
            pulled = (old[y, x + 1] >> 2) + (old[y + 2, x + 1] >> 2) + (old[y + 1, x] >> 2) + (old[y + 1, x + 2] >> 2)
            height = np.uint8((old[y + 1, x + 1] & 3) + pulled)
            new[y + 1, x + 1] = height
            bits = np.uint8(bits | height)
    return bool(bits > 3)


@njit
def pull_sweeps(old: Heights, new: Heights) -> Heights:
    while pull_sweep(old, new):
        old, new = new, old
    return new


@njit
def push_sweeps(grid: Heights) -> Heights:
    """Every unstable cell in turn adds to its neighbours, in place."""
    toppled = True
    while toppled:
        toppled = False
        for y in range(len(grid) - 2):
            up, row, down = grid[y], grid[y + 1], grid[y + 2]
            for x in range(len(row) - 2):
                spill = row[x + 1] >> 2
                if spill:
                    toppled = True
                    row[x + 1] &= 3
                    up[x + 1] += spill
                    down[x + 1] += spill
                    row[x] += spill
                    row[x + 2] += spill
    return grid


def pull(grid: Heights) -> Heights:
    ringed = np.pad(grid, 1)
    return np.asarray(pull_sweeps(ringed, np.zeros_like(ringed))[1:-1, 1:-1])


def push(grid: Heights) -> Heights:
    return np.asarray(push_sweeps(np.pad(grid, 1))[1:-1, 1:-1])


def identity(side: int) -> Heights:
    return pull(np.uint8(6) - pull(np.full((side, side), 6, np.uint8)))


def heap(grains: int) -> Heights:
    """By doubling, a bit of the count at a time, each on a grid only as large as it needs."""
    pile = np.zeros((1, 1), np.uint8)
    for shift in reversed(range(grains.bit_length())):
        radius = int(0.37 * (grains >> shift) ** 0.5) + 3
        pile = np.pad(pile * np.uint8(2), radius - len(pile) // 2)
        pile[radius, radius] += grains >> shift & 1
        pile = pull(pile)
    border = np.flatnonzero(pile.any(axis=0))[0]
    return pile[border : len(pile) - border, border : len(pile) - border]
