"""The examples of docs/problems/vrp.md, as they are written there. The search may find another plan that is as good."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rig import DEGREE_KM, ROOT, blocks

PAGE = "problems/vrp.md"
FLEET = ROOT / "examples/fleet"
SPEED = 35


def minutes(clock):
    hours, rest = clock.split(":")
    return 60 * int(hours) + int(rest)


def shown_distances():
    return {row[0]: float(row[2]) for row in map(str.split, blocks(PAGE, "text")[0].splitlines()[2:])}


def test_the_examples_run_and_find_a_plan_as_good_as_the_one_shown(server):
    Path("examples").symlink_to(ROOT / "examples")
    first, short = (
        subprocess.check_output(["bash", "-ec", script], stderr=subprocess.STDOUT, text=True, timeout=200)
        for script in blocks(PAGE, "sh")
    )
    assert "warning" not in first
    for name, shown in zip(("deliveries.csv", "vans.csv"), blocks(PAGE, "csv"), strict=True):
        assert Path(name).read_text().startswith(shown)

    stops, plan = pd.read_csv("deliveries.csv"), pd.read_csv("plan.csv")
    assert sorted(plan.name[plan.kind == "stop"]) == sorted(stops.Name[1:])
    assert set(plan.vehicle) == set(shown_distances())
    assert plan.distance[plan.kind == "end"].sum() == pytest.approx(sum(shown_distances().values()), rel=0.02)
    header_bytes = 24  # which end with the width and the height
    assert Path("plan.png").read_bytes()[:header_bytes] == (ROOT / "docs/pictures/fleet.png").read_bytes()[:header_bytes]

    assert blocks(PAGE, "text")[1].strip() in short
    weights = stops["Weight (kg)"]
    assert f"total load is {weights.sum():.0f}," in short
    assert weights.sum() - weights.nlargest(3).sum() > 800 + 700, "so no fewer than four can be left out"
    assert list(pd.read_csv("left-out.csv").reason) == ["fleet"] * 4

    subprocess.run([sys.executable, "-c", *blocks(PAGE, "python")], check=True)
    for vehicle, visits in plan.groupby("vehicle"):
        listed = pd.read_csv(f"{vehicle}.csv")
        assert (list(listed.Name), list(listed.clock)) == (list(visits.name), list(visits.clock))


def test_the_drivers_list_can_be_driven():
    rows = re.findall(r"^\| (\d+:\d\d) \| (\w+) \| (.+) \| (\d+) \|$", (ROOT / "docs" / PAGE).read_text(), re.MULTILINE)
    clocks, kinds, names, loads = zip(*rows, strict=True)
    begins, kinds = np.array([minutes(clock) for clock in clocks]), np.array(kinds)
    visits = pd.read_csv(FLEET / "deliveries.csv", index_col="Name").loc[list(names)]
    assert all(visits.From.fillna("0:00").map(minutes) <= begins)
    assert all(visits.Until.fillna("24:00").map(minutes) >= begins)

    lat, lon = visits.Latitude.to_numpy(), visits.Longitude.to_numpy()
    legs = DEGREE_KM * np.hypot(np.diff(lat), np.diff(lon) * np.cos(np.radians(lat[1:] + lat[:-1]) / 2))
    assert legs.sum() == pytest.approx(shown_distances()["fridge"], rel=1e-4)
    spent = np.where(kinds == "break", 30, visits["Service (min)"].fillna(0))
    np.testing.assert_allclose(np.diff(begins), spent[:-1] + legs * 60 / SPEED, atol=1)
    delivered = np.where(kinds == "stop", visits["Weight (kg)"], 0)
    assert list(map(int, loads)) == list(delivered.sum() - delivered.cumsum())
