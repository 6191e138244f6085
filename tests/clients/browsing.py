"""What a user does on the web page."""

from pathlib import Path

from playwright.sync_api import expect
from rig import (
    TOKEN,
)

expect.set_options(timeout=30_000)


def sign_in(page, url, token=TOKEN):
    page.goto(url)
    page.get_by_role("link", name="Jobs").click()
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()
    return page


def choose(page, problem, **fields):
    """Starts from the problem's smallest example."""
    page.get_by_label("Problem", exact=True).select_option(problem)
    expect(page.locator("#curl")).to_contain_text(f"/v1/run/{problem}?")
    page.get_by_role("button", name="Smallest example").click()
    fill(page, **fields)


def fill(page, **fields):
    for name, value in fields.items():
        control = page.locator(f"#field-{name}")
        if page.locator(f"#more:not([open]) #field-{name}").count():
            page.get_by_text("More fields").click()
        (control.select_option if control.evaluate("c => c.tagName") == "SELECT" else control.fill)(str(value))


def drop(page, path, on="body"):
    make = """([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
    }"""
    transfer = page.evaluate_handle(make, [path, list(Path(path).read_bytes())])
    page.dispatch_event(on, "drop", {"dataTransfer": transfer})
    expect(page.locator("#request")).to_contain_text(path)


def run(page, ending="succeeded"):
    with page.expect_response("**/v1/run/*") as posted:
        page.get_by_role("button", name="Run", exact=True).click()
    job = posted.value.headers["location"].rpartition("/")[2]
    expect(page.locator("#job-about")).to_contain_text(job)
    expect(page.locator("#job-status")).to_have_text(ending)
    return job


def figure(page, name):
    return page.locator(f"#job-body > dl div:has(dt:text-is('{name}')) dd").text_content()


def download(page, file):
    with page.expect_download() as started:
        page.get_by_role("link", name=f"Download {file}").click()
    assert started.value.suggested_filename == file
    return started.value.path()


def assert_picture(page, array):
    picture = page.get_by_alt_text(f"Picture of {array}")
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.naturalWidth") > 0
