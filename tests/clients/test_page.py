import json
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browsing import assert_picture, choose, download, drop, figure, fill, run, sign_in
from playwright.sync_api import expect
from rig import (
    AWKWARD_NAMES,
    AWKWARD_PLACES,
    CUT_SHORT,
    ENDLESS,
    MESSY_ORDER,
    MESSY_PLACES,
    MESSY_RENAME,
    ODD_OWNER,
    SECRETS,
    SEEDS_HALF_TIME,
    TOKEN,
    TRIANGLE,
    saddle,
    slow_problem,
    until,
)


def test_a_token_is_asked_for_kept_and_forgotten(blank, server):
    blank.goto(f"{server.url}/#problem=tsp")
    blank.get_by_label("Token").fill("wrong")
    blank.keyboard.press("Enter")
    expect(blank.get_by_role("alert")).to_contain_text("not one of this server's")
    sign_in(blank, server.url).reload()
    expect(blank.locator("#devices")).to_contain_text("cpu")
    assert TOKEN not in blank.url + blank.content()
    blank.get_by_role("button", name="Forget token").click()
    expect(blank.get_by_label("Token")).to_be_focused()


def test_every_example_runs_and_is_drawn(page, server):
    for name in [problem["name"] for problem in server.ask("/v1/problems")["problems"]]:
        choose(page, name)
        job = server.ask(f"/v1/jobs/{run(page)}")
        expected = server.ask(f"/v1/run/{name}?wait=60", server.ask(f"/v1/problems/{name}")["example"])
        assert job["result"] == expected["result"]
        outputs = (job["arrays"] | job["tables"]).items()
        assert_picture(page, next(name for mark in ("animation", "main") for name, about in outputs if mark in about))


def test_a_dropped_grid_is_solved_drawn_and_downloaded(page):
    start, exact = saddle(12, 17)
    np.save("start.npy", start)
    choose(page, "poisson", tolerance=1e-13)
    drop(page, "start.npy")
    run(page)
    page.reload()
    assert_picture(page, "grid")
    np.testing.assert_allclose(np.load(download(page, "grid.npy")), exact, atol=1e-8)
    assert b'WholeExtent="0 17 0 12 0 0"' in download(page, "grid.vti").read_bytes()


def test_the_examples_values_are_not_applied_to_a_users_file(page):
    choose(page, "aggregation")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose file for concentrations").click()
    chooser.value.set_files("seeds.csv")
    expect(page.locator("#field-monomer")).to_have_value("")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#request-error")).to_contain_text("t_end: is required")
    expect(page.locator("#field-t_end")).to_be_focused()
    fill(page, t_end=3600, k_plus="5e4, 5e4")
    run(page)
    assert json.loads(f"[{figure(page, 'half_time (s)')}]") == pytest.approx([SEEDS_HALF_TIME] * 2, rel=1e-3)
    page.get_by_role("button", name="Draw final").click()
    assert_picture(page, "final")


def test_a_file_of_fields_fills_the_form(page):
    Path("request.json").write_text(json.dumps({"distances": TRIANGLE, "start": 2}))
    choose(page, "tsp")
    drop(page, "request.json")
    run(page)
    assert figure(page, "length") == "17" and figure(page, "tour").startswith("2")


def test_names_stay_text(page):
    Path("<img src=x onerror=alert(2)>.csv").write_text(AWKWARD_PLACES)
    choose(page, "tsp")
    drop(page, "<img src=x onerror=alert(2)>.csv")
    run(page)
    assert all(name in figure(page, "names") for name in AWKWARD_NAMES if name.isprintable())
    expect(page.get_by_label("First rows of stops")).to_contain_text(AWKWARD_NAMES[0])
    fill(page, seed="<b>bold</b>")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#request-error")).to_contain_text("seed:")
    expect(page.locator("main b, main img:not(figure img)")).to_have_count(0)


def test_warnings_are_above_the_picture(page, server):
    choose(page, "poisson", **CUT_SHORT)
    job = server.ask(f"/v1/jobs/{run(page)}")
    assert_picture(page, "grid")
    shown = page.get_by_label("Warnings")
    expect(shown).to_have_text(f"Warning: {job['warnings'][0]['detail']}")
    assert shown.bounding_box()["y"] < page.get_by_alt_text("Picture of grid").bounding_box()["y"]
    fill(page, max_iterations="")
    run(page)
    expect(shown).to_have_count(0)


def test_a_messy_spreadsheet_becomes_a_list_of_stops(page):
    Path("round.csv").write_text(MESSY_PLACES)
    choose(page, "tsp")
    drop(page, "round.csv")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#request-error")).to_contain_text("option rename")
    fill(page, rename=MESSY_RENAME, decimal="comma", start="Süd", end="Nord")
    run(page)
    for text in "lat from “Breite”", "Lieferrunde März", "<b>Pakete</b>":
        expect(page.get_by_label("How coordinates was read")).to_contain_text(text)
    expect(page.get_by_label("First rows of stops").locator("td.text")).to_have_text(MESSY_ORDER)
    expect(page.locator("main b, #job-body > dl dt:text-is('stops')")).to_have_count(0)
    assert [line.split(",")[2] for line in download(page, "stops.csv").read_text().splitlines()[1:]] == MESSY_ORDER
    assert json.loads(download(page, "stops.geojson").read_text())["features"][0]["properties"]["name"] == "Süd"
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("as_file", [False, True])
def test_a_start_is_a_name_or_an_index(page, as_file):
    table = json.dumps({"name": ["[a]", "11", "b  c"], "x": [0, 3, 3], "y": [0, 0, 4]})
    choose(page, "tsp", distances=table)
    if as_file:
        Path("table.json").write_text(table)
        drop(page, "table.json")
    for start, city in ("[a]", "0"), ('"11"', "1"), ("2", "2"), ("b  c", "2"):
        fill(page, start=start)
        run(page)
        assert figure(page, "tour")[0] == city
    expect(page.get_by_role("link", name="Download stops.geojson")).to_have_count(0)


def test_a_file_of_fields_may_hold_a_table_a_name_and_a_list(page, server):
    places = {"name": ["1", "0", "x"], "x": [0, 3, 3], "y": [0, 0, 4]}
    requests = {
        "tsp": {"coordinates": places, "start": "0"},
        "nbody": {"positions": [{"x": 0, "y": 0, "mass": 2}, {"x": 1, "y": 0, "mass": 3}]},
        "poisson": {"grid": CUT_SHORT["grid"], "insulated": ["left", "right"]},
    }
    for problem, body in requests.items():
        Path(f"{problem}.json").write_text(json.dumps(body))
        choose(page, problem)
        drop(page, f"{problem}.json")
        assert server.ask(f"/v1/jobs/{run(page)}")["result"] == server.ask(f"/v1/run/{problem}?wait=60", body)["result"]


def test_a_long_table_shows_its_first_rows_and_a_huge_one_waits_to_be_asked(page):
    fetched = []
    page.on("request", lambda request: "series.json" in request.url and fetched.append(request.url))
    rows = page.get_by_label("First rows of series").locator("tbody tr")
    choose(page, "aggregation", samples=1000)
    run(page)
    expect(rows).to_have_count(10)
    fill(page, samples=30000)
    run(page)
    assert_picture(page, "mass")
    assert len(fetched) == 1
    page.get_by_role("button", name="show the first rows").click()
    expect(rows).to_have_count(10)


def test_the_form_lists_columns(page):
    choose(page, "tsp")
    page.get_by_text("As a table it needs lat, lon; or x, y; or from, to, distance").click()
    expect(page.get_by_text("north of the equator (in degrees); also headed latitude").first).to_be_visible()
    page.get_by_text("The result's tables").click()
    page.get_by_text("The result has the table stops").click()
    expect(page.get_by_text("the way from the row before")).to_be_visible()


@pytest.mark.parametrize("field", [None, "grid", "source"])
def test_the_copied_curl_is_the_same_request(page, server, field):
    awkward = '-it\'s $(touch oops); "a",b.csv'
    shutil.copy("plate.csv", awkward)
    choose(page, "poisson", spacing=0.5)
    if field:
        drop(page, awkward, on=f"#field-{field}")
    job = server.ask(f"/v1/jobs/{run(page)}")
    page.get_by_role("button", name="Copy as curl").click()
    expect(page.locator("#copied")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    again = json.loads(subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout)
    assert (again["input"], again["result"]) == (job["input"], job["result"])
    assert TOKEN not in command and not Path("oops").exists()


def test_progress_is_shown_and_jobs_are_cancelled(page, server):
    choose(page, "cavity", reynolds="", **ENDLESS)
    run(page, "running")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator("#job-body dt")).to_have_text(list(until(lambda: server.jobs()[0].get("live"))))
    expect(page.locator("#devices .busy")).to_have_count(1)
    page.locator("#job").get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-status")).to_have_text("cancelled")
    other = server.ask("/v1/run/cavity?wait=0", ENDLESS)["id"]
    page.locator(f"[data-id='{other}']").get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-rows .status")).to_have_text(["cancelled"] * 2)


def test_the_list_has_pages_and_opens_a_job(page, server):
    for scale in range(1, 13):
        server.ask("/v1/run/tsp", {"distances": (scale * np.array(TRIANGLE)).tolist()})
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#job-rows tr")).to_have_count(2)
    page.locator("#job-rows").get_by_role("button", name="Show").first.click()
    assert figure(page, "length") == "34"


def test_it_works_by_keyboard_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 320, "height": 600})
    expect(page.get_by_label("Problem", exact=True)).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Control+Enter")
    assert_picture(page, "mass")
    expect(page.locator("#job-status")).to_be_in_viewport()
    for _ in range(4):
        page.keyboard.press("Tab")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename == "times.npy"
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_it_outlasts_a_crash(page, server):
    start, fields, exact = slow_problem()
    choose(page, "poisson", grid=start.tolist(), **fields)
    run(page, "running")
    server.kill()
    expect(page.locator("#link-state")).to_contain_text("still trying")
    server.start()
    assert_picture(page, "grid")
    expect(page.locator("#link-state")).to_have_text("")
    np.testing.assert_allclose(np.loadtxt(download(page, "grid.csv"), delimiter=","), exact, atol=1e-9)


def test_it_works_under_a_prefix(blank, server):
    server.restart(f"--public-url={server.url}/gpu/mill")
    paths = []
    blank.on("request", lambda request: request.url.startswith("blob:") or paths.append(request.url))
    run(sign_in(blank, f"{server.url}/gpu/mill"))
    assert_picture(blank, "mass")
    assert all(path.startswith(f"{server.url}/gpu/mill") for path in paths)


def test_an_administrator_sees_each_owner_and_cancels_the_jobs_of_one(blank, server):
    server.share()
    server.submit_as(ODD_OWNER, 25)
    server.submit_as("ada", 2)
    page = sign_in(blank, server.url, SECRETS["ops"])
    expect(page.locator("#owner-rows td:first-child")).to_have_text([ODD_OWNER, "ada", "ops"])
    expect(page.locator("#owner-rows td:nth-child(4)")).to_have_text(["25", "2", "0"])
    expect(page.locator("#jobs-empty")).to_be_visible()
    page.get_by_role("button", name="All jobs").click()
    expect(page.locator("#job-rows .owner:visible")).to_have_text(["ada"] * 2 + [ODD_OWNER] * 8)
    expect(page.get_by_role("button", name="Cancel all")).to_be_hidden()

    page.locator("#owner-rows button").first.click()
    expect(page.locator("#jobs-title")).to_have_text(f"Jobs of {ODD_OWNER}")
    page.locator("#job-rows").get_by_role("button", name="Cancel").first.click()
    expect(page.locator("#job-rows .cancelled")).to_have_count(1)
    for answer in ("Keep them", "Cancel them"):
        page.get_by_role("button", name="Cancel all").click()
        page.get_by_role("button", name=answer).click()
    expect(page.locator("#cancelled-count")).to_have_text(f"Cancelled 24 jobs of {ODD_OWNER}.")
    rows = server.ask("/v1/usage", token=SECRETS["ops"])["owners"]
    assert [row["queued"] + row["running"] for row in rows] == [0, 2, 0]

    # The next person to sign in on this tab sees nothing of the administrator's view.
    (server.folder / "tokens").write_text(f"ada:{SECRETS['ada']}")
    server.process.send_signal(signal.SIGHUP)
    page.get_by_label("Token").fill(SECRETS["ada"])
    page.keyboard.press("Enter")
    expect(page.locator("#job-rows tr:visible")).to_have_count(2)
    expect(page.locator("#owners")).to_be_hidden()
    assert "Zoë" not in page.content()
