"""Rules for `stencil` whose results are known, and a reader for the count of an animation's frames."""

import numpy as np
from rig import PNG

LIFE = """n := c[-1,-1] + c[-1,0] + c[-1,1] + c[0,-1] + c[0,1] + c[1,-1] + c[1,0] + c[1,1]
next c = n == 3 || (c == 1 && n == 2)
"""

# u moves one column to the right at each step, and v gathers it where there is a mask.
DRIFT = "next u = u[0, -1]\nnext v = v + mask*u\nv = 0\nheld := sum(v)\n"
START = np.arange(12.0).reshape(3, 4)
MASK = np.array([[1.0, 0, 0, 1], [0, 1, 0, 0], [0, 0, 2, 0]])


def glider(steps=0):
    """Every four steps it has moved one cell down and one to the right, on a grid that wraps."""
    grid = np.zeros((8, 10))
    grid[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = 1
    return np.roll(grid, steps // 4, (0, 1))


def drifted(steps):
    """The frames of u, and the last v."""
    frames = np.array([np.roll(START, step, 1) for step in range(steps + 1)])
    return frames, MASK * frames[:-1].sum(0)


def frame_count(picture):
    assert picture.startswith(PNG)
    return int.from_bytes(picture.partition(b"acTL")[2][:4], "big")
