"""What the server makes of the tables that Python sends to fit."""

import datetime
import io

import numpy as np
import pandas as pd
import pytest

SECONDS = [0, 90.5, 3600, 93600]
CLOCK = ["0:00:00", "0:01:30.5", "1:00:00", "26:00:00"]
VALUES = [1 + 2 * time for time in SECONDS]
DURATIONS = pd.to_timedelta(SECONDS, unit="s")
MODEL = "y := offset + climb*time; offset = 1; climb = 1"
UNKNOWNS = {"name": ["climb"], "low": [0.1], "high": [10]}


def test_durations_arrive_as_seconds(client):
    for data in [
        pd.DataFrame({"Time": DURATIONS, "y": VALUES}),
        pd.DataFrame({"y": VALUES}, index=DURATIONS),
        pd.Series(VALUES, DURATIONS.rename("Elapsed time"), name="y"),
        pd.DataFrame({"time": CLOCK, "y": VALUES}),
        {"time": DURATIONS.to_numpy().astype("m8[ms]"), "y": VALUES},
        {"time": [datetime.time(0), datetime.time(0, 1, 30, 500000), *DURATIONS[2:].to_pytimedelta()], "y": VALUES},
        [{"time": time, "y": value} for time, value in zip(DURATIONS, VALUES, strict=True)],
        pd.DataFrame({"time": DURATIONS.append(pd.to_timedelta([None])), "y": [*VALUES, np.nan]}),
    ]:
        result = client.run("fit", MODEL, data=data, unknowns=UNKNOWNS, starts=1)
        assert list(result["fitted"]["time"]) == SECONDS, data
        assert result["estimates"]["value"][0] == pytest.approx(2)


def test_a_plate_and_its_layout_as_pandas_reads_them(client):
    rows = [f"{time},37 °C,{value},{value + 5}," for time, value in zip(CLOCK, VALUES, strict=True)]
    plate = pd.read_csv(io.StringIO("\n".join(["Time,T° 600,1,2,3", *rows, "27:00:00,37 °C,OVRFLW,,"])))
    plate["Date"] = pd.Timestamp(2025, 3, 4)
    curves = pd.DataFrame({"Well": [1.0, 2.0]}).set_index("Well")
    unknowns = pd.DataFrame({"low": [0.1, -9], "high": 9, "each": [None, True]}, index=["climb", "offset"])
    result = client.run("fit", MODEL, data=plate, observe="y", curves=curves, unknowns=unknowns, starts=1)
    assert result["points"] == 8
    assert list(result["estimates"]["curve"][1:]) == ["1", "2"]
    assert result["estimates"]["value"] == pytest.approx([2, 1, 6], rel=1e-4)
