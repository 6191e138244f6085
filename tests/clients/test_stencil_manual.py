"""The examples of docs/problems/stencil.md as they are written there, and what it says of the grids that are sent."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rig import ROOT, blocks

import warpmill

PAGE = "problems/stencil.md"
RULES = ROOT / "examples/rules"
HEADER_BYTES = 24  # of a PNG file, which end with the width and the height


def test_the_rules_shown_are_the_examples():
    for name, shown in zip(("spots", "life", "slits"), blocks(PAGE, ""), strict=True):
        lines = (re.sub(r"\s*//.*", "", line) for line in (RULES / f"{name}.txt").read_text().splitlines())
        assert list(filter(None, lines)) == shown.splitlines()


def test_the_examples_run(server):
    Path("examples").symlink_to(ROOT / "examples")
    script = "".join(blocks(PAGE, "sh"))
    assert "warning" not in subprocess.check_output(["bash", "-ec", script], stderr=subprocess.STDOUT, text=True)
    for name in "spots.png", "slits.png":
        assert Path(name).read_bytes()[:HEADER_BYTES] == (ROOT / "docs/pictures" / name).read_bytes()[:HEADER_BYTES]
    assert all(b"acTL" in Path(name).read_bytes() for name in ("life.png", "slits.png")), "they are animated"

    # A glider moves one cell down and across in four steps, so it has gone once round the 8 by 8 torus.
    np.testing.assert_array_equal(*(np.loadtxt(path, delimiter=",") for path in ("last.csv", RULES / "glider.csv")))
    assert list(pd.read_csv("totals.csv").alive) == [5] * 33

    (program,) = blocks(PAGE, "python")
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed == program.split("# ")[-1]


def test_the_wave_is_dark_where_its_two_paths_differ_by_half_a_wavelength(server):
    result = warpmill.Client().run("stencil", rule=RULES / "slits.txt", shape=[201, 300], steps=900)
    u, old, turn = result.grids["u"], result.grids["old"], 2 * np.pi / 32
    amplitude = np.hypot(u, (old - u * np.cos(turn)) / np.sin(turn))[100:150, 230]
    rows = np.arange(100, 150)
    difference = np.hypot(230 - 70, rows - 76) - np.hypot(230 - 70, rows - 124)
    assert difference[amplitude.argmin()] == pytest.approx(16 / 2, abs=1)
    assert amplitude.min() < amplitude[0] / 5


def test_the_error_shown(server):
    with pytest.raises(warpmill.Error) as refusal:
        warpmill.Client().run("stencil", rule="u' = laplacian(u) * diffusivity; u = x", shape=[4], t_end=1)
    assert blocks(PAGE, "text") == [f"warpmill: {refusal.value}\n"]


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
