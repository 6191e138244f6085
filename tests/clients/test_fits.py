"""`fit` as its user sees it, from the command, Python and the page."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import assert_picture, choose, download, drop, fill, run
from playwright.sync_api import expect
from rig import PNG
from test_command import warpmill as command

import warpmill

# The model is linear in `climb` and in each `offset`, and only the product of `gain` and `dye` shows in the data.
MODEL = "glow := offset + climb*time + gain*dye*(time/1e9)^2; offset = 0; climb = 1e-9; gain = 1; dye = 1"
UNKNOWNS = "name,low,high,each\nclimb,1e-12,1e-6,0\ngain,0.1,10,0\ndye,0.1,10,0\noffset,-50,50,1\n"
WELLS = ["<b>A1</b>", "5 µM", *(f"B{i}" for i in range(1, 13))]
TIMES = np.linspace(0, 2e9, 9)

# A fourth difference is orthogonal to every cubic, so as noise it leaves the optimum at the true values.
NOISE = 0.01 * np.array([1, -4, 6, -4, 1, 0, 0, 0, 0])
PLATE = pd.DataFrame(
    {"time": TIMES} | {well: 1 + i + 3e-9 * TIMES + 2 * (TIMES / 1e9) ** 2 + NOISE for i, well in enumerate(WELLS)}
)
HEADER = ["name", "curve", "value", "std_error", "low", "high"]
FIT = "run fit model.txt --data wells.csv --observe glow --unknowns unknowns.csv --starts 4"


@pytest.fixture(autouse=True)
def files(server):
    Path("model.txt").write_text(MODEL)
    Path("unknowns.csv").write_text(UNKNOWNS)
    PLATE.to_csv("wells.csv", index=False)


def assert_printed(text):
    lines = text.partition("estimates:\n")[2].splitlines()[:11]
    header, climb, gain, dye, *offsets = (re.split(" {2,}", line.strip()) for line in lines)
    assert header == HEADER
    assert climb[:2] == ["climb", "-"] and float(climb[2]) == pytest.approx(3e-9, rel=1e-3, abs=0)
    assert gain[3:] == dye[3:] == ["-"] * 3
    assert offsets.pop(3) == ["... and 8 more"]
    assert [row[1] for row in offsets] == WELLS[:3] + WELLS[-3:]
    assert [float(row[2]) for row in offsets] == pytest.approx([1, 2, 3, 12, 13, 14], abs=1e-3)
    assert len({len(line) for line in lines if "more" not in line}) == 1


def test_the_command_prints_the_estimates_and_saves_the_picture():
    done = command(f"{FIT} -o fit.png -o out/ --format csv,png")
    assert_printed(done.stdout)
    assert re.search(r"as headed .*<b>A1</b>, 5 µM, B1, B2,", done.stdout)
    assert "[not_identifiable]" in done.stderr
    assert Path("fit.png").read_bytes().startswith(PNG)
    assert Path("fit.png").read_bytes() == Path("out/fitted.png").read_bytes()
    assert sorted(path.name for path in Path("out").glob("*.png")) == ["correlation.png", "fitted.png"]
    command(f"{FIT} -o out/ --format csv,png")


def test_the_command_refuses_what_a_table_cannot_be_before_the_job(server):
    assert "fitted is a table, which is saved as csv, json or png" in command(f"{FIT} -o fit.npy", 2).stderr
    assert "estimates is a table, which is saved as csv or json" in command(f"{FIT} -o estimates=a.png", 2).stderr
    assert server.jobs() == []


def test_python_takes_and_gives_frames(client):
    unknowns = pd.read_csv(io.StringIO(UNKNOWNS))
    with pytest.warns(warpmill.Warning, match="gain"):
        result = client.run("fit", MODEL, data=PLATE, observe="glow", unknowns=unknowns, starts=4)
    assert_printed(repr(result))
    estimates = pd.DataFrame(result.estimates)
    assert estimates.name[estimates.std_error.isna()].tolist() == ["gain", "dye"]
    fitted = pd.DataFrame(result.fitted).pivot(index="time", columns="curve", values="fitted")
    np.testing.assert_allclose(fitted[WELLS], PLATE[WELLS].sub(NOISE, axis=0), atol=1e-3)
    assert result.job.picture().startswith(PNG)
    with pytest.raises(warpmill.NotFound, match=r"estimates is a table that comes as \.json or \.csv"):
        result.job.picture("estimates")


def test_the_page_shows_the_curves_and_every_estimate(page):
    choose(page, "fit")
    drop(page, "wells.csv")
    expect(page.locator("#field-unknowns")).to_have_value("")
    fill(page, model=MODEL, observe="glow", unknowns=UNKNOWNS, starts=4)
    run(page)
    assert_picture(page, "fitted")
    expect(page.get_by_label("Warnings")).to_contain_text("gain")
    expect(page.get_by_label("How data was read")).to_contain_text("<b>A1</b>, 5 µM, B1, B2,")
    table = page.get_by_label("First rows of estimates")
    expect(table.locator("th")).to_have_text(HEADER)
    climb, gain, _, *offsets = (row.locator("td").all_text_contents() for row in table.locator("tbody tr").all())
    assert float(climb[2]) == pytest.approx(3e-9, rel=1e-3, abs=0)
    assert gain[3:] == ["\N{EN DASH}"] * 3
    assert [row[1] for row in offsets] == WELLS
    expect(page.locator("main b")).to_have_count(0)
    for name in "correlation", "fitted":
        page.get_by_role("button", name=f"Draw {name}").click()
        assert_picture(page, name)
    assert download(page, "fitted.png").read_bytes().startswith(PNG)
    expect(page.get_by_role("link", name="Download estimates.png")).to_have_count(0)
