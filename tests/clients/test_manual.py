"""The README and the manual: their examples, quotations, pictures and links. manual.py says how examples are marked."""

import re
import shutil
from pathlib import Path

import manual
import pytest
from manual import PAGES, PICTURES, USERS_PAGES
from manual_results import RESULT_CHECKS
from rig import PNG, ROOT

NUMBER = r"(?<![\w#.])[-+]?\d+\.\d+(?:e[-+]\d+)?"
PNG_HEADER_BYTES = 24  # which end with the width and the height
PAGES_WITH_EXAMPLES = [
    page
    for page in USERS_PAGES
    if any(block.kind in ("sh", "python") and block.action != "not-run" for block in manual.blocks(page))
]


def is_printed(line, printed):
    """Spacing may differ, and so may the last of a number's six digits, which is within the solvers' tolerances."""
    texts = (re.escape(text).replace("…", ".*?") for text in re.split(NUMBER, " ".join(line.split())))
    pattern = r"(?<!\w)" + f"({NUMBER})".join(texts) + r"(?!\w)"
    shown = pytest.approx([float(number) for number in re.findall(NUMBER, line)], rel=2e-5, abs=0)
    found = re.finditer(pattern, " ".join(printed.split()))
    return any([float(number) for number in match.groups()] == shown for match in found)


def bare_lines(text):
    lines = (re.sub(r"(^|\s)//.*", "", line).strip() for line in text.splitlines())
    return "".join(f"\n{line}" for line in lines if line) + "\n"


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", manual.prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES)
def test_the_examples_do_what_the_page_shows(server, tmp_path_factory, monkeypatch, page):
    monkeypatch.chdir(tmp_path_factory.mktemp("page"))
    blocks = manual.run(page, server, shutil.which("warpmill"))

    shown = [block for block in blocks if block.kind == "text"]
    for block in shown:
        for line in block.text.splitlines():
            assert is_printed(line, block.printed), f"{line}\nis not in\n{block.printed}"
    explained = [block.printed for block in shown if "warning: " in block.text]
    assert [block.printed for block in blocks if "warning: " in block.printed and block.printed not in explained] == []

    assert all(path.read_bytes().startswith(PNG) for path in Path().glob("*.png"))
    for name in manual.pictures(page):
        drawn, kept = (path.read_bytes()[:PNG_HEADER_BYTES] for path in (Path(name), PICTURES / name))
        assert drawn == kept, f"{name} has another size now; run scripts/draw-manual"
    if page in RESULT_CHECKS:
        RESULT_CHECKS[page]("".join(block.printed for block in blocks if block.kind != "text"), server)


def test_a_wrong_line_of_output_is_noticed():
    printed = "job 06a succeeded\n  steps  92\n  final  14.8345 6.5425e-09\n"
    assert all(is_printed(line, printed) for line in ("job … succeeded", "steps 92", "final 14.8346 6.5425e-09"))
    assert not any(is_printed(line, printed) for line in ("job … failed", "steps 9", "final 14.84", "… 6.6425e-09"))


def test_each_check_of_results_has_a_page_that_runs():
    assert set(RESULT_CHECKS) <= set(PAGES_WITH_EXAMPLES)


def test_quotations_match_their_files():
    quoted = [block for page in PAGES for block in manual.blocks(page) if block.action == "from"]
    assert quoted
    for block in quoted:
        pieces = (re.escape(bare_lines(piece)[:-1]) for piece in re.split(r"(?m)^ *…$", block.text))
        source = bare_lines((ROOT / block.argument).read_text())
        assert re.search(r"(\n.*)*?".join(pieces) + "\n", source), f"{block.argument} does not have\n{block.text}"


def test_every_link_leads_somewhere():
    broken = []
    for page in [*PAGES, "CHANGELOG.md"]:
        for link in (link for link in manual.links(page) if "://" not in link):
            path, _, anchor = link.partition("#")
            target = (ROOT / page).parent / path if path else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {link}")
    assert not broken, "\n".join(broken)


def test_the_index_lists_every_page_and_every_picture_is_shown():
    listed = {f"docs/{link}" for link in manual.links("docs/README.md")}
    assert set(PAGES) - listed == {"README.md", "docs/README.md"}
    shown = {name for page in PAGES_WITH_EXAMPLES for name in manual.pictures(page)}
    assert shown == {path.name for path in PICTURES.iterdir()}


def test_every_problem_has_a_page_that_opens_with_an_example_and_its_picture(server):
    for problem in server.ask("/v1/problems")["problems"]:
        page = f"docs/problems/{problem['name'].removesuffix('-rates')}.md"
        assert page in manual.links("README.md")
        first_section = (ROOT / page).read_text().split("\n## ")[1]
        assert "```text" in first_section and "](../pictures/" in first_section, page
