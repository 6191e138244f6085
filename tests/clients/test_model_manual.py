"""The examples of docs/problems/ode.md, docs/problems/models.md and docs/problems/fit.md, as they are written there."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rig import ROOT, blocks
from scipy.integrate import solve_ivp

import warpmill

pytestmark = pytest.mark.usefixtures("server")
MODELS = ROOT / "examples/models"


def test_the_commands_run_and_the_inhibitor_matches_scipy():
    Path("examples").symlink_to(ROOT / "examples")
    script = "".join(blocks("problems/ode.md", "sh")).replace("--sets 100000", "--sets 200")
    subprocess.run(["bash", "-ec", script], check=True, timeout=100)
    assert all(Path(name).read_bytes().startswith(b"\x89PNG") for name in ("epidemic.png", "dosing.png"))

    def slopes(_, y):
        fibrils, mass = y
        return [(3 - mass) ** 2 * (1e-8 + 4e-5 * mass / (1 + 8 / 0.5)), 2e4 * (3 - mass) * fibrils]

    sets, times, converted = np.loadtxt("series.csv", delimiter=",", skiprows=1).T
    expected = solve_ivp(slopes, (0, 12), [0, 0], t_eval=times[sets == 3], rtol=1e-10, atol=1e-20).y[1] / 3
    np.testing.assert_allclose(converted[sets == 3], expected, atol=1e-4)


def test_the_python_example_runs():
    (program,) = blocks("problems/ode.md", "python")
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(1000, 2, 1)\n"


def test_the_models_that_are_shown_run():
    client = warpmill.Client()
    (shown,) = blocks("problems/ode.md", "")
    in_the_file = client.run("ode", MODELS / "epidemic.txt", t_end=200)["values"]
    np.testing.assert_array_equal(client.run("ode", shown, t_end=200)["values"], in_the_file)
    tour, compartments = blocks("problems/models.md", "")
    assert client.run("ode", tour, t_end=50, outputs="total")["final"][0, 0] == pytest.approx(1000)
    assert client.run("ode", compartments, t_end=2)["final"][0, 0] == pytest.approx(4)


def test_dosing_matches_the_sum_of_single_doses():
    result = warpmill.Client().run("ode", MODELS / "dosing.txt", sets=5, times=[30, 90], outputs="plasma")
    ka, clearance, volume = (np.c_[result["drawn"][name]] for name in ("absorption", "clearance", "volume"))
    ke, since = clearance / volume, np.subtract.outer(np.arange(0, 72, 8), [30, 90])[:, None].clip(max=0)
    expected = (250 / volume * ka / (ka - ke) * (np.exp(ke * since) - np.exp(ka * since))).sum(0)
    np.testing.assert_allclose(result["values"][..., 0], expected, rtol=1e-4)


def test_the_plate_example_prints_what_the_manual_shows():
    Path("examples").symlink_to(ROOT / "examples")
    script, (program,) = "".join(blocks("problems/fit.md", "sh")), blocks("problems/fit.md", "python")
    printed = subprocess.check_output(["bash", "-ec", script], stderr=subprocess.STDOUT, text=True, timeout=100)
    printed += subprocess.check_output([sys.executable, "-c", program], text=True)
    assert all(Path(name).read_bytes().startswith(b"\x89PNG") for name in ("primary.png", "secondary.png"))
    for line in "".join(blocks("problems/fit.md", "text")).splitlines():
        assert " ".join(line.split()) in " ".join(printed.split())

    files = [path.read_text() for path in (ROOT / "examples/plate").iterdir()]
    for shown in blocks("problems/fit.md", "csv") + blocks("problems/fit.md", "model"):
        assert any(shown in text for text in files), shown

    # The readings were simulated with SciPy from these constants.
    for name, truth in (("k_n", 3e-4), ("k_2", 1e4)):
        low, high = re.findall(rf"{name} +- +\S+ +\S+ +(\d\S*) +(\S+)", printed)[-1]
        assert float(low) < truth < float(high)
