"""Stored data, chains and labels on the web page."""

import hashlib
import json
import re
import subprocess
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import numpy as np
from browsing import choose, drop, fill, run, sign_in
from playwright.sync_api import expect
from rig import (
    ENDLESS,
    MESSY_ORDER,
    MESSY_PLACES,
    MESSY_RENAME,
    SECRETS,
    TRIANGLE,
    saddle,
)


def store(page, *files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Store a file").click()
    chooser.value.set_files(files)


def take(page, field, source):
    page.get_by_role("button", name=f"From the server, for {field}").click()
    page.get_by_label(f"Choices for {field}").get_by_role("button", name=source).click()


def bodies_posted(page):
    """Gets the Content-Length of each POST from now on."""
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    return lambda: [int(request.all_headers()["content-length"]) for request in posts]


def test_a_file_is_stored_once_and_a_chain_runs_on_the_server(page, server):
    start, exact = saddle(12, 17)
    np.save("start.npy", start)
    Path("twice.csv").write_text("0,0,0\n0,2,0\n0,0,0\n")
    store(page, "start.npy", "twice.csv")
    expect(page.locator("#data-rows tr")).to_have_count(2)
    page.reload()
    sizes, fetched = bodies_posted(page), []
    page.on("request", lambda request: "/result" in request.url and fetched.append(request.url))

    choose(page, "poisson", tolerance=1e-13)
    take(page, "grid", "start.npy")
    solved = run(page)
    choose(page, "convolve")
    take(page, "grid", f"grid of poisson job {solved}")
    expect(page.locator("#field-steps")).to_have_value("")
    take(page, "kernel", "twice.csv")
    job = server.ask(f"/v1/jobs/{run(page)}")
    np.testing.assert_allclose(job["result"]["grid"], 2 * exact, atol=1e-8)
    assert len(sizes()) == 2 and max(sizes()) < 200
    assert all(address.endswith(".png") for address in fetched)

    again = subprocess.run(["sh", "-c", page.locator("#curl").text_content()], capture_output=True, check=True)
    assert json.loads(again.stdout)["result"] == job["result"]

    Path("thrice.csv").write_text("0,0,0\n0,3,0\n0,0,0\n")
    drop(page, "thrice.csv", on="#field-kernel")
    np.testing.assert_allclose(server.ask(f"/v1/jobs/{run(page)}")["result"]["grid"], 3 * exact, atol=1e-8)


def test_a_stored_table_is_read_with_the_jobs_options_and_an_output_table_is_an_input(blank, server):
    server.restart(f"--public-url={server.url}/gpu/mill")
    page = sign_in(blank, f"{server.url}/gpu/mill")
    name = "<b>Runde & <img src=x onerror=alert(2)>.csv"
    Path(name).write_text(MESSY_PLACES)
    store(page, name)
    expect(page.locator("#data-rows")).to_contain_text(name)
    choose(page, "tsp")
    take(page, "distances", name)
    page.get_by_text("Job options").click()
    fill(page, rename=MESSY_RENAME, decimal="comma", start="Süd", end="Nord")
    first = run(page)
    stops = page.get_by_label("First rows of stops").locator("td.text")
    expect(stops).to_have_text(MESSY_ORDER)
    expect(page.locator("main b, main img:not(figure img)")).to_have_count(0)

    page.get_by_role("button", name="Remove the file of distances").click()
    take(page, "coordinates", f"stops of tsp job {first}")
    fill(page, rename="", decimal="", start="Nord", end="Süd")
    run(page)
    expect(stops).to_have_text(MESSY_ORDER[::-1])


def test_a_job_waits_for_the_output_of_one_that_runs(page):
    choose(page, "cavity", reynolds="", **ENDLESS)
    endless = run(page, "running")
    choose(page, "convolve")
    fill(page, kernel="[[1]]")
    take(page, "grid", f"main output of cavity job {endless}")
    waiting = run(page, "queued")
    for place in "#job-about", f"[data-id='{waiting}']":
        expect(page.locator(place)).to_contain_text(f"waiting for the result of job {endless}")
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator(f"[data-id='{endless}']").get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-status")).to_have_text("failed")
    expect(page.locator("#job-error")).to_contain_text(f"job {endless}, which was cancelled")
    expect(page.locator(f"[data-id='{waiting}']")).not_to_contain_text("waiting for")


def test_stored_data_is_deleted_once_that_is_confirmed(page, server):
    store(page, "plate.csv", "seeds.csv")
    choose(page, "poisson")
    expect(page.locator("#data-rows tr")).to_have_count(2)
    take(page, "grid", "plate.csv")
    for answer, left in ("Keep it", 2), ("Delete it", 1):
        page.get_by_role("button", name="Delete plate.csv").click()
        page.get_by_role("button", name=answer).click()
        expect(page.locator("#data-rows tr")).to_have_count(left)
        assert len(server.ask("/v1/data")["data"]) == left
    assert server.ask("/v1/data")["data"][0]["id"] == hashlib.sha256(Path("seeds.csv").read_bytes()).hexdigest()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#request-error")).to_contain_text("grid:")
    expect(page.get_by_role("button", name="Remove the file of grid")).to_be_focused()


def test_a_file_that_cannot_be_stored_is_named_with_the_reason(page, server):
    server.restart("--max-body=1M")
    Path("empty.csv").touch()
    np.save("large.npy", np.zeros(1 << 21))
    for name, reason in ("empty.csv", "the body is empty"), ("large.npy", "--max-body"):
        store(page, name)
        expect(page.locator("#data-error")).to_contain_text(re.compile(f"{name} was not stored: .*{reason}"))
    assert server.ask("/v1/data")["data"] == []


def test_a_labels_jobs_are_listed_cancelled_and_deleted_together(page, server):
    label = "<b>März</b> a+b&label=other#%20"
    other = server.ask("/v1/run/cavity?wait=0&label=other&priority=-1", ENDLESS)["id"]
    for _ in range(11):
        server.ask(f"/v1/run/cavity?wait=0&label={quote(label, safe='')}", ENDLESS)
    server.ask(f"/v1/jobs/{server.jobs()[0]['id']}/cancel", {})
    choose(page, "tsp")
    page.get_by_text("Job options").click()
    fill(page, label=label, keep_for=1e9, priority=9)
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#field-keep_for")).to_be_focused()
    fill(page, keep_for=600)
    job = server.ask(f"/v1/jobs/{run(page)}")
    kept = datetime.fromisoformat(job["expires_at"]) - datetime.fromisoformat(job["finished_at"])
    assert (job["label"], kept.total_seconds()) == (label, 600)
    expect(page.locator("#job-about")).to_contain_text(f"label {label}")

    page.get_by_label("With label").fill("other")
    expect(page.locator("#job-rows .label")).to_have_text(["other"])
    page.get_by_role("button", name="Delete these").click()
    page.get_by_role("button", name="Any label").click()
    expect(page.get_by_role("button", name=re.compile("Delete the"))).to_have_count(0)
    page.get_by_role("button", name=f"List the jobs labelled {label}").first.click()
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#job-rows .label")).to_have_text([label] * 2)
    expect(page.locator("main b")).to_have_count(0)

    for verb, outcome in ("Cancel", "Cancelled 10"), ("Delete", "Deleted 12"):
        for answer in "Keep them", f"{verb} them":
            page.get_by_role("button", name=f"{verb} these").click()
            page.get_by_role("button", name=answer).click()
        expect(page.locator("#label-note")).to_have_text(f"{outcome} jobs labelled “{label}”.")
    expect(page.locator("#jobs-empty")).to_have_text("No jobs have this label.")
    expect(page.locator("#job-empty")).to_be_visible()
    assert [(job["id"], job["finished_at"]) for job in server.jobs()] == [(other, None)]


def test_an_administrator_filters_the_jobs_of_all_but_acts_by_label_only_on_their_own(blank, server):
    server.share()
    for owner, label in ("ada", "night"), ("bob", "night"), ("bob", "day"):
        server.ask(f"/v1/run/tsp?label={label}", {"distances": TRIANGLE}, SECRETS[owner])
    page = sign_in(blank, server.url, SECRETS["ops"])
    page.get_by_label("With label").fill("night")
    page.get_by_role("button", name="Delete these").click()
    page.get_by_role("button", name="All jobs").click()
    expect(page.locator("#job-rows .owner")).to_have_text(["bob", "ada"])
    expect(page.get_by_role("button", name=re.compile("(Delete|Cancel) the"))).to_have_count(0)
