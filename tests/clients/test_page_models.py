"""The page's editor for a model, its table of sets, and their results."""

import gzip
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browsing import assert_picture, choose, download, drop, figure, fill, run
from ode_models import BLOWS_UP, CHAIN, CHAIN_SBML, DRAWN_CHAIN, ENCODINGS, chain_at, saved_on_windows
from playwright.sync_api import expect
from rig import TOKEN


@pytest.fixture
def editor(page):
    choose(page, "ode")
    return page.locator("#field-model")


def refuse(page):
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#field-model-error")).to_contain_text("model: ")
    return page.locator("#field-model-error")


def after_caret(editor):
    return editor.evaluate("area => area.value.slice(area.selectionStart).split('\\n')[0]")


def assert_marked(page, editor, line):
    """The line's number and its band are in view, and level with the line's own text."""
    number, band = page.locator(".gutter mark"), page.locator(".marked-line")
    expect(number).to_have_text(str(line))
    expect(number).to_be_in_viewport(ratio=0.9)
    expect(editor).to_be_focused()
    top = editor.evaluate(
        """(area, line) => {
            const { paddingTop, lineHeight } = getComputedStyle(area);
            return area.getBoundingClientRect().y + parseFloat(paddingTop) + (line - 1) * parseFloat(lineHeight)
                - area.scrollTop;
        }""",
        line,
    )
    assert [number.bounding_box()["y"], band.bounding_box()["y"]] == pytest.approx([top, top], abs=1)


def assert_final(page, expected):
    np.testing.assert_allclose(np.load(download(page, "final.npy")), expected, atol=1e-4)


def test_the_editor_starts_with_the_example_and_lets_the_keyboard_go(page, editor, server):
    example = server.ask("/v1/problems/ode")["example"]["model"]
    expect(editor).to_have_value(example)
    expect(page.locator(".gutter > div > *")).to_have_text([str(i + 1) for i in range(example.count("\n") + 1)])
    editor.press("Tab")
    expect(page.locator("#field-t_end")).to_be_focused()
    editor.press("Control+Enter")
    assert_picture(page, "values")
    assert figure(page, "names") == "S, I, R"
    page.get_by_text("Input, as the server read it").click()
    expect(page.locator("#job-body details div:has(> dt:text-is('model')) dd")).to_have_text("4 lines")


@pytest.mark.parametrize("parameters", ["", "k\n1\n2"], ids=["as JSON", "as a form"])
@pytest.mark.parametrize("width", [1280, 320])
def test_a_refusal_is_pointed_at_until_the_text_changes(page, editor, parameters, width):
    page.set_viewport_size({"width": width, "height": 700})
    wrong = f"/* 🧬 é {'wide ' * 40}*/\tPZ' = kk*PX; PZ = 0"
    fill(page, model="\n\n" + CHAIN + "// more\n" * 120 + wrong + "\n// more" * 50, parameters=parameters)
    message = refuse(page)
    expect(message).to_contain_text("line 126, column")
    expect(message).to_be_in_viewport(ratio=0.9)
    assert_marked(page, editor, 126)
    assert after_caret(editor) == "kk*PX; PZ = 0"
    assert editor.evaluate("area => area.scrollLeft") > 0
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.keyboard.press("Delete")
    expect(message).to_be_empty()
    expect(page.locator(".marked-line")).to_be_hidden()
    run(page)


def test_a_refusal_of_sbml_is_pointed_at(page, editor):
    Path("chain.xml").write_bytes(saved_on_windows(CHAIN_SBML.replace('species="PY"', 'species="PQ"'), "utf-8-sig"))
    drop(page, "chain.xml")
    fill(page, t_end=2)
    expect(refuse(page)).to_contain_text("PQ")
    assert_marked(page, editor, 13)


def test_a_file_opens_in_the_editor_in_any_usual_encoding(page, editor):
    for encoding in ENCODINGS:
        Path(f"{encoding}.ant").write_bytes(saved_on_windows(CHAIN, encoding))
        editor.fill("")
        drop(page, f"{encoding}.ant")
        expect(editor).to_have_value(CHAIN)
    expect(page.locator("#field-t_end")).to_have_value("")
    Path("chain.xml").write_text(CHAIN_SBML)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose file for model").click()
    chooser.value.set_files("chain.xml")
    expect(editor).to_have_value(CHAIN_SBML)
    fill(page, t_end=2, outputs="PX, PY")
    run(page)
    assert_final(page, chain_at([2]))


def test_a_file_that_cannot_be_edited_is_sent_as_it_is(page, editor):
    Path("chain.txt.gz").write_bytes(gzip.compress(CHAIN.encode()))
    drop(page, "chain.txt.gz")
    expect(editor).to_be_hidden()
    fill(page, t_end=2)
    run(page)
    assert_final(page, chain_at([2]))
    Path("large.txt").write_text("// a comment\n" * 100_000 + "x' = ?")
    page.locator("#file-model").set_input_files("large.txt")
    expect(page.locator("#request")).to_contain_text("large.txt")
    expect(refuse(page)).to_contain_text("line 100001, column 6")
    page.get_by_role("button", name="Remove the file of model").click()
    expect(editor).to_be_focused()


def test_sets_are_pasted_or_dropped_and_leave_the_model_alone(page, editor):
    expect(page.locator("#rare-fields .columns summary")).to_have_text("It is a table whose columns you name")
    fill(page, model=CHAIN, parameters="name\tk\nslow\t0.001\nfast\t0.01\n")
    run(page)
    assert_final(page, chain_at(160, [0.001, 0.01]))
    Path("sets.csv").write_text("k\n0.002\n0.02\n0.2\n")
    drop(page, "sets.csv")
    expect(editor).to_have_value(CHAIN)
    run(page)
    assert_final(page, chain_at(160, [0.002, 0.02, 0.2]))
    expect(page.get_by_label("First rows of series").locator("th")).to_have_text(["set", "time", "PX", "PY"])
    line = page.locator("#curl").text_content()
    ran = subprocess.run(f"WARPMILL_TOKEN={TOKEN}; {line}", shell=True, capture_output=True, text=True, check=True)
    assert '"succeeded"' in ran.stdout


def test_draws_and_their_summary_are_shown(page, editor):
    fill(page, model=DRAWN_CHAIN, t_end=8, sets=300, keep="summary")
    run(page)
    assert_picture(page, "final")
    page.get_by_role("button", name="Draw quantiles").click()
    assert_picture(page, "quantiles")
    drawn = page.get_by_label("First rows of drawn")
    expect(drawn.locator("th")).to_have_text("k")
    assert [0.2 < float(cell) < 0.8 for cell in drawn.locator("td").all_text_contents()] == [True] * 10


def test_a_warning_and_a_refusal_keep_users_text_as_text(page, editor):
    name = "<img src=x onerror=alert(1)>"
    fill(page, model=f"// <b>x</b>\n{BLOWS_UP}", t_end=2, on_failure="skip", parameters=f"name,k\ncalm,0.1\n{name},1")
    run(page)
    expect(page.get_by_label("Warnings")).to_contain_text(name)
    assert figure(page, "kept") == "0"
    fill(page, model=CHAIN_SBML.replace('species="PY"', 'species="&lt;b&gt;PY"'), parameters="")
    expect(refuse(page)).to_contain_text("<b>PY")
    expect(page.locator("main b, main img:not(figure img)")).to_have_count(0)
