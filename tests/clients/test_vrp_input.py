"""The command, Python and the page each send vrp's tables, clock times and a router's reply."""

import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import choose, drop, figure, run
from test_command import as_json

STOPS = "Name,Weight (kg),From,Service\nhub,,,\nmill,300,8:30,0:20\n"
FLEET = "Vehicle,Capacity (t),Cost per hour\nvan,0.3,60\n"
REPLY = {"code": "Ok", "durations": [[0, 600], [900, 0]], "distances": [[0, 4000], [5000, 0]]}
COST = 4 + 5 + 10 + 20 + 15  # the kilometres, and the minutes at 1 each


@pytest.fixture
def files(server):
    for name, text in ("a.csv", STOPS), ("b.csv", FLEET), ("osrm.json", json.dumps(REPLY)):
        Path(name).write_text(text)


@pytest.mark.parametrize("form", [dict, pd.DataFrame, lambda columns: pd.DataFrame(columns).to_dict("records")])
def test_python_sends_times_of_day_and_lengths_of_time(client, form):
    columns = {
        "name": ["hub", "mill"],
        "earliest": [None, datetime.time(8, 30)],
        "service": np.array(["NaT", 20], "timedelta64[m]").astype("timedelta64[ns]"),
    }
    result = client.run("vrp", stops=form(columns), fleet=[{"time_cost": 1}], durations=REPLY)
    assert result["cost"] == pytest.approx(COST)
    assert result["plan"]["departure"][1] == 8 * 60 + 50


@pytest.mark.usefixtures("files")
def test_the_command_sends_three_files():
    job = as_json("run vrp --stops a.csv --fleet b.csv --durations osrm.json")
    assert job["result"]["cost"] == pytest.approx(COST)


@pytest.mark.usefixtures("files")
def test_the_page_takes_a_file_on_each_field(page):
    choose(page, "vrp")
    for file, field in ("a.csv", "stops"), ("b.csv", "fleet"), ("osrm.json", "durations"):
        drop(page, file, on=f"#field-{field}")
    run(page)
    assert float(figure(page, "cost")) == pytest.approx(COST)
