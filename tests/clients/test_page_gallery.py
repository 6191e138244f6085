"""The gallery that the page opens on, and the fields that its form folds away."""

import json

from browsing import choose, drop, fill, run
from playwright.sync_api import expect
from rig import ROOT, TOKEN

SECTIONS = json.loads((ROOT / "server/web/gallery.json").read_text())
EXAMPLES = [example for section in SECTIONS for example in section["examples"]]


def fields_on_show(page):
    return page.locator("#fields label").evaluate_all("labels => labels.map(label => label.firstChild.data)")


def test_it_opens_on_pictures_of_every_problem_with_no_token_and_no_job(blank, server):
    asked = []
    blank.on("request", lambda request: asked.append(request.url))
    blank.set_viewport_size({"width": 320, "height": 600})
    blank.goto(server.url)
    problems = blank.locator(".cards code")
    expect(problems).to_have_count(len(EXAMPLES))
    assert problems.all_text_contents()[:3] == ["aggregation", "poisson", "tsp"]
    assert set(problems.all_text_contents()) == {problem["name"] for problem in server.ask("/v1/problems")["problems"]}
    decode = "images => Promise.all(images.map(image => ((image.loading = 'eager'), image.decode())))"
    blank.locator(".cards img").evaluate_all(decode)
    assert {file.stem for file in (ROOT / "server/web/thumbnails").iterdir()} == {each["name"] for each in EXAMPLES}
    assert blank.evaluate("document.documentElement.scrollWidth") == 320
    assert [url for url in asked if "/v1/" in url] == []


def test_each_card_is_one_click_from_a_picture(page, server):
    page.get_by_role("link", name="Examples").click()
    for count, example in enumerate(EXAMPLES, 1):
        page.get_by_role("link", name=example["title"]).click()
        expect(page.get_by_alt_text(f"Picture of {example.get('draw', '')}")).to_be_visible()
        jobs = server.jobs()
        job = server.ask(f"/v1/jobs/{jobs[0]['id']}?inline=0")
        assert (len(jobs), job["problem"], job["warnings"]) == (count, example["problem"], [])
        assert page.request.get(page.get_by_role("link", name="Manual page").get_attribute("href")).ok
        page.go_back()
    assert server.ask("/v1/data")["data"] == []


def test_a_card_runs_by_keyboard_once_a_token_is_given_and_back_returns_to_it(blank, server):
    blank.goto(server.url)
    card = blank.get_by_role("link", name="A tour of 36 capitals")
    expect(card).to_be_visible()
    for _ in range(5 + 3):  # the header's links, and the cards up to this one
        blank.keyboard.press("Tab")
    expect(card).to_be_focused()
    expect(card).to_have_css("outline-style", "solid")
    blank.keyboard.press("Enter")
    expect(blank.get_by_label("Token")).to_be_focused()
    blank.keyboard.type(f"{TOKEN}\n")
    expect(blank.locator("#job-status")).to_have_text("succeeded")
    expect(blank.locator("#job")).to_be_focused()
    blank.go_back()
    expect(card).to_be_focused()
    blank.go_forward()
    expect(blank.locator("#form-note")).to_contain_text("the job's input")
    assert [server.ask(f"/v1/jobs/{job['id']}")["result"]["optimal"] for job in server.jobs()] == [True]


def test_a_cards_address_fills_the_form_and_starts_nothing(page, server):
    page.goto(server.url + page.locator("#example-electrode").get_attribute("href"))
    page.reload()
    expect(page.locator("#fields")).to_contain_text("electrode.tiff")
    expect(page.locator("#run")).to_have_text("Run")
    assert server.jobs() == []


def test_an_examples_file_is_not_applied_to_a_users_own(page):
    page.get_by_label("Problem", exact=True).select_option("poisson")
    expect(page.locator("#fields")).to_contain_text("charge.npy")
    drop(page, "plate.csv")
    expect(page.locator("#curl")).not_to_contain_text("charge.npy")


def test_a_rare_field_is_folded_until_it_has_a_value_or_an_error(page):
    common = ["concentrations", "monomer", "k_2", "k_plus", "t_end"]
    assert fields_on_show(page) == common
    expect(page.locator("#field-tolerance")).to_be_hidden()
    fill(page, tolerance=1e-5)
    page.get_by_text("More fields").click()
    expect(page.locator("#fields #field-tolerance")).to_be_visible()
    assert fields_on_show(page) == [*common, "tolerance"]
    run(page)

    choose(page, "conduction")
    fill(page, t_end=1)
    page.get_by_text("More fields").click()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#request-error")).to_contain_text("initial: ")
    expect(page.locator("#field-initial")).to_be_focused()
