"""What docs/problems/stencil.md says of its wave, and of the grids that are sent."""

from pathlib import Path

import numpy as np
import pytest
from rig import ROOT

import warpmill

RULES = ROOT / "examples/rules"


def test_the_wave_is_dark_where_its_two_paths_differ_by_half_a_wavelength(server):
    result = warpmill.Client().run("stencil", rule=RULES / "slits.txt", shape=[201, 300], steps=900)
    u, old, turn = result.grids["u"], result.grids["old"], 2 * np.pi / 32
    amplitude = np.hypot(u, (old - u * np.cos(turn)) / np.sin(turn))[100:150, 230]
    rows = np.arange(100, 150)
    difference = np.hypot(230 - 70, rows - 76) - np.hypot(230 - 70, rows - 124)
    assert difference[amplitude.argmin()] == pytest.approx(16 / 2, abs=1)
    assert amplitude.min() < amplitude[0] / 5


def test_labels_decide_the_order_of_grids(server):
    Path("a.csv").write_text(",west,mid,east\nnorth,1,2,3\nsouth,4,5,6\n")
    Path("b.csv").write_text(",east,west,mid\nsouth,60,40,50\nnorth,30,10,20\n")
    Path("other.csv").write_text(",east,west,mid\nup,60,40,50\ndown,30,10,20\n")
    client = warpmill.Client()
    result = client.run("stencil", "a.csv", rule="both := grid + b", grids={"b": "b.csv"})
    assert result.grid.tolist() == [[11, 22, 33], [44, 55, 66]]
    with pytest.raises(warpmill.Error, match="same labels"):
        client.run("stencil", rule="both := a + b", grids={"a": "a.csv", "b": "other.csv"})


def test_a_lone_number_is_a_grid_of_one_cell(server):
    assert warpmill.Client().run("stencil", rule="next u = u + 1; u = 0", grid=7, shape=1).grid.tolist() == [8]
