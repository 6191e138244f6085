"""The manual and the API description, as the server gives them."""

import html
import re
from urllib.parse import urldefrag, urljoin

import urllib3
import yaml
from playwright.sync_api import expect
from rig import ROOT


def test_every_page_is_served_without_a_token_with_all_that_it_links_to(server):
    linked = set()
    for file in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        url = f"{server.url}/manual/{file.relative_to(ROOT)}"
        reply = urllib3.request("GET", url)
        assert (reply.status, reply.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
        links = re.findall(r'(?:href|src)="(?!\w+:)([^"]+)', reply.data.decode())
        linked |= {urldefrag(urljoin(url, html.unescape(link))).url for link in links}
    assert [url for url in linked if urllib3.request("GET", url).status != 200] == []
    for path in "docs/pictures/identity.png", "examples/data/charge.npy":
        assert urllib3.request("GET", f"{server.url}/manual/{path}").data == (ROOT / path).read_bytes()
    for path in "CMakeLists.txt", "docs", "docs/..%2F..%2Fserver/main.c":
        assert urllib3.request("GET", f"{server.url}/manual/{path}").status == 404


def test_the_manual_is_read_on_a_narrow_screen_under_a_prefix(blank, server):
    url = f"{server.url}/gpu/mill"
    server.restart(f"--public-url={url}")
    blank.set_viewport_size({"width": 320, "height": 600})
    blank.goto(url)
    blank.get_by_role("link", name="Manual").click()
    expect(blank.get_by_role("heading", level=1)).to_contain_text("manual")
    blank.goto(f"{url}/manual/docs/clients/page.md#for-administrators")
    expect(blank.get_by_role("heading", name="For administrators")).to_be_in_viewport()
    assert blank.evaluate("document.documentElement.scrollWidth") == 320
    blank.get_by_role("link", name="Examples", exact=True).click()
    expect(blank.get_by_role("link", name="A heat sink")).to_be_visible()
    assert blank.url == f"{url}/"


def test_the_api_page_has_every_operation_and_schema_of_the_description(blank, server):
    description = yaml.safe_load(urllib3.request("GET", f"{server.url}/openapi.yaml").data)
    assert urllib3.request("GET", f"{server.url}/openapi.json").json() == description
    operations = [each for item in description["paths"].values() for each in item.values() if "operationId" in each]
    names = [each["operationId"] for each in operations] + list(description["components"]["schemas"])

    blank.set_viewport_size({"width": 320, "height": 600})
    blank.goto(server.url)
    blank.get_by_role("link", name="API", exact=True).click()
    blank.get_by_text("/v1/run/poisson").click()
    expect(blank.locator("#runPoisson")).to_contain_text("multigrid | jacobi default multigrid")
    blank.get_by_role("link", name="PoissonOutput").press("Enter")
    expect(blank.locator("#PoissonOutput").get_by_text("converged", exact=True)).to_be_in_viewport()

    items = blank.locator(".item")
    assert sorted(items.evaluate_all("items => items.map(item => ((item.open = true), item.id))")) == sorted(names)
    expect(blank.locator(".item:not(:has(> p))")).to_have_count(0)
    assert not re.search("undefined|object Object", blank.locator("main").text_content())
    assert blank.evaluate("document.documentElement.scrollWidth") == 320
