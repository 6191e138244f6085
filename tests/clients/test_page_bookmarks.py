"""A job that is opened again: its input, changing it, and deleting it."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest
from browsing import choose, drop, figure, fill, run, sign_in
from playwright.sync_api import expect
from rig import MESSY_ORDER, MESSY_PLACES, MESSY_RENAME, SECRETS, TRIANGLE, saddle


def reopen(page):
    page.reload()
    expect(page.locator("#form-note")).to_contain_text("the job's input")


def test_a_model_and_its_table_come_back_to_be_changed(page, server):
    model = "// Zerfall: <b>ä</b>\nA' = -k*A\nA = 1; k = 1"
    choose(page, "ode", model=model, t_end=2, parameters="k\n1\n2")
    first = run(page)
    reopen(page)
    for name, text in {"model": model, "t_end": "2", "parameters": "k\n1\n2", "tolerance": ""}.items():
        expect(page.locator(f"#field-{name}")).to_have_value(text)
    expect(page.locator("#field-parameters")).to_be_visible()
    fill(page, t_end=3)
    np.testing.assert_allclose(server.ask(f"/v1/jobs/{run(page)}")["result"]["final"], np.exp([[-3], [-6]]), rtol=1e-2)
    page.go_back()
    expect(page.locator("#job-about")).to_contain_text(first)
    expect(page.locator("#field-t_end")).to_have_value("2")


def test_a_small_file_comes_back_with_the_options_that_read_it(page):
    Path("round.csv").write_text(MESSY_PLACES)
    choose(page, "tsp")
    drop(page, "round.csv")
    page.get_by_text("Job options").click()
    fill(page, rename=MESSY_RENAME, decimal="comma", start='"11"', end="Nord")
    run(page)
    reopen(page)
    expect(page.locator("#fields pre")).to_contain_text("Lieferrunde März")
    expect(page.locator("#field-start")).to_have_value('"11"')
    fill(page, start="Süd")
    run(page)
    expect(page.get_by_label("First rows of stops").locator("td.text")).to_have_text(MESSY_ORDER)


@pytest.mark.parametrize("pasted", [False, True])
def test_a_large_input_is_used_again_without_passing_through_the_browser(page, server, pasted):
    start, exact = saddle(150, 170)
    np.save("start.npy", start)
    choose(page, "poisson", grid=start.tolist())
    if not pasted:
        page.locator("#file-grid").set_input_files("start.npy")
        expect(page.locator("#fields")).to_contain_text("start.npy")
    run(page)
    requests = []
    page.on("request", lambda request: requests.append(request))
    reopen(page)
    expect(page.locator("#fields .chosen:visible")).to_contain_text("stored data")
    fill(page, tolerance=1e-13)
    np.testing.assert_allclose(server.ask(f"/v1/jobs/{run(page)}")["result"]["grid"], exact, atol=1e-6)
    assert [len(request.post_data) < 100 for request in requests if request.method == "POST"] == [True]


@pytest.mark.parametrize(
    ("problem", "fields"),
    [
        ("scan", {"values": [2**60 + 1, 2], "mode": "inclusive"}),
        ("tsp", {"coordinates": {"name": ["1", "0", "x"], "x": [0, 3, 3], "y": [0, 0, 4]}, "start": "0"}),
        ("stencil", {"rule": "dot := sum(a*b)", "grids": {"a": [1, 2, 3]}, "grids.b": [4, 5, 6]}),
    ],
)
def test_a_programs_kept_request_runs_again_unchanged(page, server, problem, fields):
    job = server.ask(f"/v1/run/{problem}?keep_request=true&wait=60", fields)
    page.goto(f"{server.url}/#job={job['id']}")
    expect(page.locator("#form-note")).to_contain_text("the job's input")
    assert server.ask(f"/v1/jobs/{run(page)}")["result"] == job["result"]


def test_what_python_sent_as_files_opens_in_the_editor_and_runs_again(page, client, server):
    Path("decay.txt").write_text("A' = -A\nA = 1\n")
    job = client.submit("ode", Path("decay.txt"), times=np.array([0.1, 0.9]), keep_request=True)
    page.goto(f"{server.url}/#job={job.id}")
    reopen(page)
    expect(page.locator("#field-model")).to_have_value("A' = -A\nA = 1\n")
    assert server.ask(f"/v1/jobs/{run(page)}")["result"]["times"] == [0.1, 0.9]


def test_a_job_without_its_request_shows_its_scalars_and_names_what_is_gone(page, server):
    server.ask("/v1/run/poisson", {"grid": TRIANGLE, "fixed": TRIANGLE, "method": "jacobi"})
    page.get_by_role("button", name="Show poisson job").click()
    expect(page.locator("#form-note")).to_contain_text("not kept its grid, fixed.")
    expect(page.locator("#fields [aria-invalid=true]:visible")).to_have_count(2)
    assert json.loads(page.locator("#curl").text_content().split("'")[-2]) == {"method": "jacobi"}


def test_opening_a_job_leaves_unsent_edits_until_asked(page):
    choose(page, "tsp", distances=TRIANGLE)
    run(page)
    fill(page, distances="[[0, 1], [1, 0]]")
    page.get_by_role("button", name="Show tsp job").click()
    assert figure(page, "length") == "17"
    expect(page.locator("#field-distances")).to_have_value("[[0, 1], [1, 0]]")
    page.get_by_role("button", name="Change and run again").press("Enter")
    expect(page.locator("#field-distances")).to_be_focused()
    assert json.loads(page.locator("#field-distances").input_value()) == TRIANGLE


def test_a_failed_job_has_its_input_and_is_deleted_once_that_is_confirmed(page, server):
    choose(page, "ode", model="x' = x^2; x = 1", t_end=2)
    job = run(page, "failed")
    reopen(page)
    expect(page.locator("#field-model")).to_have_value("x' = x^2; x = 1")
    for answer, left in ("Keep it", 1), ("Delete it", 0):
        page.get_by_role("button", name="Delete this job").press("Enter")
        page.get_by_role("button", name=answer).press("Enter")
        expect(page.locator("#job-rows tr")).to_have_count(left)
        expect(page.locator("#job")).to_be_focused()
    assert server.jobs() == [] and job not in page.url


def test_the_next_person_to_sign_in_sees_nothing_of_the_last_ones_input(blank, server):
    server.share()
    fields = {"model": "private' = 1; private = 0", "t_end": 1}
    job = server.ask("/v1/run/ode?keep_request=true&label=private", fields, SECRETS["bob"])
    page = sign_in(blank, server.url, SECRETS["bob"])
    page.goto(f"{server.url}/#job={job['id']}")
    expect(page.locator("#curl")).to_contain_text("private")
    (server.folder / "tokens").write_text(f"ada:{SECRETS['ada']}")
    server.process.send_signal(signal.SIGHUP)
    page.get_by_label("Token").fill(SECRETS["ada"])
    page.keyboard.press("Enter")
    expect(page.locator("#job-error")).to_contain_text("no job")
    assert "private" not in page.content()
