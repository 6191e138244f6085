"""The estimates by which docs/problems/conduction.md checks its examples, and what it says of accuracy."""

import numpy as np
import pytest
from rig import PARTS
from scipy import ndimage, sparse
from scipy.sparse.linalg import cg

# In W/m for each kelvin: seven fins by the fin equation, the rest of the surface, and the board.
FIN_M = np.sqrt(2 * 40 / (200 * 1.6e-3))
SINK_CONDUCTANCE = 7 * 200 * 1.6e-3 * FIN_M * np.tanh(FIN_M * 20.8e-3) + 40 * 70.8e-3 + 100 * 10e-3
SINK = {"sides": PARTS / "sides.csv", "spacing": 1e-4}


def test_the_sink_matches_the_fin_equation(client):
    result = client.run("conduction", PARTS / "sink.png", materials=PARTS / "materials.csv", **SINK)
    assert round(SINK_CONDUCTANCE, 1) == 15.1
    assert result.flows["flow"].sum() == pytest.approx(-500, rel=1e-5)
    base = result.field[220:260, 20:420]
    assert base.mean() - 25 == pytest.approx(500 / SINK_CONDUCTANCE, rel=0.01)


def test_the_pulse_matches_one_lump_that_heats_and_cools(client):
    times = np.array([60, 120, 180, 300])
    result = client.run(
        "conduction", PARTS / "sink.png", materials=PARTS / "pulse.csv", initial=25, times=times, **SINK
    )
    capacity = 1.6e6 * 20e-6 + 2.4e6 * 384e-6
    assert (round(capacity), round(capacity / SINK_CONDUCTANCE)) == (954, 63)
    rate = SINK_CONDUCTANCE / capacity
    expected = 500 / SINK_CONDUCTANCE * (np.exp(-rate * (times - 120).clip(min=0)) - np.exp(-rate * times))
    np.testing.assert_allclose(result.history[:, result.solved].mean(1) - 25, expected, atol=0.6)


def test_the_tortuosity_matches_scipy(client):
    # The field of a job in which both materials are held is the image.
    levels = [{"label": 0, "held": 1}, {"label": 255, "held": 0}]
    scan = PARTS / "electrode.tiff"
    pores = client.run("conduction", scan, materials=levels, initial=0, times=[0, 1]).field == 1
    assert pores.shape == (80, 80, 80)
    assert round(pores.mean(), 3) == 0.403

    pieces, _ = ndimage.label(pores)
    crossing = np.isin(pieces, np.intersect1d(pieces[0], pieces[-1])) & pores
    path = sparse.diags([1.0, 1.0], [-1, 1], (80, 80))
    links = sparse.kronsum(sparse.kronsum(path, path), path).tocsr()[crossing.ravel()][:, crossing.ravel()]
    z = np.nonzero(crossing)[0]
    front, back = 2.0 * (z == 0), 2.0 * (z == 79)
    values, failed = cg(sparse.diags(links @ np.ones(len(z)) + front + back) - links, front, rtol=1e-9)
    assert not failed

    effective = client.run("conduction", scan, materials=PARTS / "pores.csv", effective="z").effective
    assert effective["tortuosity"][0] == pytest.approx(pores.mean() / (back @ values / 80), rel=1e-5)


def test_a_round_wire_is_cooled_over_its_staircase(client):
    centres = np.arange(200) - 99.5
    image = np.hypot(*np.meshgrid(centres, centres)) < 90
    materials = [{"label": 1, "k": 1e5, "source": 1}, {"label": 0, "h": np.pi / 4, "ambient": 0}]
    rise = client.run("conduction", image, materials=materials).regions["mean"][0]
    assert rise == pytest.approx(90 / 2, rel=0.01)  # that of a smooth wire with h = 1
