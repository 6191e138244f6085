"""Checks of what a page's examples leave behind, against answers found in another way.

test_manual.py calls each in the folder where its page has just run, with all that the page printed."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from manual import blocks
from rig import DEGREE_KM, ROOT
from scipy.integrate import solve_ivp

import warpmill


def ode(printed, server):
    def slopes(_, y):
        fibrils, mass = y
        return [(3 - mass) ** 2 * (1e-8 + 4e-5 * mass / (1 + 8 / 0.5)), 2e4 * (3 - mass) * fibrils]

    sets, times, converted = np.loadtxt("series.csv", delimiter=",", skiprows=1).T
    expected = solve_ivp(slopes, (0, 12), [0, 0], t_eval=times[sets == 3], rtol=1e-10, atol=1e-20).y[1] / 3
    np.testing.assert_allclose(converted[sets == 3], expected, atol=1e-4)

    result = warpmill.Client().run("ode", Path("examples/models/dosing.txt"), sets=5, times=[30, 90], outputs="plasma")
    ka, clearance, volume = (np.c_[result["drawn"][name]] for name in ("absorption", "clearance", "volume"))
    ke, since = clearance / volume, np.subtract.outer(np.arange(0, 72, 8), [30, 90])[:, None].clip(max=0)
    sum_of_single_doses = (250 / volume * ka / (ka - ke) * (np.exp(ke * since) - np.exp(ka * since))).sum(0)
    np.testing.assert_allclose(result["values"][..., 0], sum_of_single_doses, rtol=1e-4)


def fit(printed, server):
    for line in "".join(block.text for block in blocks("docs/problems/fit.md", "text")).splitlines():
        assert " ".join(line.split()) in " ".join(printed.split()), "every digit is as shown"

    # The readings were simulated with SciPy from these constants.
    for name, truth in (("k_n", 3e-4), ("k_2", 1e4)):
        low, high = re.findall(rf"{name} +- +\S+ +\S+ +(\d\S*) +(\S+)", printed)[-1]
        assert float(low) < truth < float(high)


def stencil(printed, server):
    assert all(b"acTL" in Path(name).read_bytes() for name in ("life.png", "slits.png")), "they are animated"

    # A glider moves one cell down and across in four steps, so it has gone once round the 8 by 8 torus.
    last, first = (np.loadtxt(path, delimiter=",") for path in ("last.csv", "examples/rules/glider.csv"))
    np.testing.assert_array_equal(last, first)
    assert list(pd.read_csv("totals.csv").alive) == [5] * 33


def minutes(clock):
    hours, rest = clock.split(":")
    return 60 * int(hours) + int(rest)


def assert_the_shown_list_can_be_driven(stops, distance):
    page = (ROOT / "docs/problems/vrp.md").read_text()
    rows = re.findall(r"^\| (\d+:\d\d) \| (\w+) \| (.+) \| (\d+) \|$", page, re.MULTILINE)
    clocks, kinds, names, loads = zip(*rows, strict=True)
    begins, kinds = np.array([minutes(clock) for clock in clocks]), np.array(kinds)
    visits = stops.set_index("Name").loc[list(names)]
    assert all(visits.From.fillna("0:00").map(minutes) <= begins)
    assert all(visits.Until.fillna("24:00").map(minutes) >= begins)

    lat, lon = visits.Latitude.to_numpy(), visits.Longitude.to_numpy()
    legs = DEGREE_KM * np.hypot(np.diff(lat), np.diff(lon) * np.cos(np.radians(lat[1:] + lat[:-1]) / 2))
    assert legs.sum() == pytest.approx(distance, rel=1e-4)
    spent, km_per_hour = np.where(kinds == "break", 30, visits["Service (min)"].fillna(0)), 35
    np.testing.assert_allclose(np.diff(begins), spent[:-1] + legs * 60 / km_per_hour, atol=1)
    delivered = np.where(kinds == "stop", visits["Weight (kg)"], 0)
    assert list(map(int, loads)) == list(delivered.sum() - delivered.cumsum())


def vrp(printed, server):
    stops, plan = pd.read_csv("deliveries.csv"), pd.read_csv("plan.csv")
    assert sorted(plan.name[plan.kind == "stop"]) == sorted(stops.Name[1:])
    for vehicle, visits in plan.groupby("vehicle"):
        listed = pd.read_csv(f"{vehicle}.csv")
        assert (list(listed.Name), list(listed.clock)) == (list(visits.name), list(visits.clock))
    assert_the_shown_list_can_be_driven(stops, plan.distance[plan.vehicle == "fridge"].max())

    weights = stops["Weight (kg)"]
    assert f"total load is {weights.sum():.0f}," in printed
    assert weights.sum() - weights.nlargest(3).sum() > 800 + 700, "so no fewer than four can be left out"
    assert list(pd.read_csv("left-out.csv").reason) == ["fleet"] * 4


def chains(count, rows):
    def check(printed, server):
        assert [np.load(path).shape[0] for path in Path().glob("small*.npy")] == [rows] * count
        assert [job for job in server.jobs() if job["label"]] == [], "the chains have cleaned up"
        assert server.ask("/v1/data")["data"] == []

    return check


RESULT_CHECKS = {
    "docs/problems/ode.md": ode,
    "docs/problems/fit.md": fit,
    "docs/problems/stencil.md": stencil,
    "docs/problems/vrp.md": vrp,
    "docs/clients/command.md": chains(2, rows=8),
    "docs/clients/python.md": chains(3, rows=20),
    "docs/reference/chains.md": chains(1, rows=64),
}
