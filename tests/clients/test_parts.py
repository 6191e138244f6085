"""Drawings and their tables through Python and the page, with the slips that people make."""

import shutil

import numpy as np
import pandas as pd
import pytest
from browsing import assert_picture, choose, download, drop, fill, run
from playwright.sync_api import expect
from rig import PARTS

import warpmill

# A brick wall, 0.2 thick, behind 0.05 of foam, with 20 degrees across the two.
WALL = np.array([[0, 0, 0, 0, 1]] * 2)
LAYERS = [{"label": 0, "name": "brick", "conductivity": 0.8}, {"label": 1, "name": "foam", "conductivity": 0.04}]
FACES = [{"side": "left", "held": 20}, {"side": "right", "held": 0}]
WALL_FLOW = 0.1 * 20 / (0.2 / 0.8 + 0.05 / 0.04)


@pytest.mark.parametrize("form", [list, pd.DataFrame, lambda rows: pd.DataFrame(rows).set_index(next(iter(rows[0])))])
def test_tables_may_be_rows_or_frames(client, form):
    result = client.run("conduction", WALL, materials=form(LAYERS), sides=form(FACES), spacing=0.05)
    assert result.flows["boundary"] == ["left", "right"]
    assert result.flows["flow"] == pytest.approx([WALL_FLOW, -WALL_FLOW], rel=1e-5)


def test_the_page_puts_each_dropped_file_in_its_field(page):
    shutil.copytree(PARTS, ".", dirs_exist_ok=True)
    shutil.copy("materials.csv", "Werkstoffe.csv")
    choose(page, "conduction")
    assert page.locator("#field-materials").evaluate("area => area.scrollHeight <= area.clientHeight")
    for name in ("sides.csv", "sink.png", "Werkstoffe.csv"):
        drop(page, name)
    for part in ("image=@sink.png", "materials=@Werkstoffe.csv", "sides=@sides.csv"):
        expect(page.locator("#curl")).to_contain_text(part)
    fill(page, spacing="1e-4")
    run(page)
    assert_picture(page, "field")
    expect(page.get_by_label("First rows of regions")).to_contain_text("aluminium")
    assert pd.read_csv(download(page, "flows.csv"))["flow"].sum() == pytest.approx(-500, rel=1e-5)

    drop(page, "seeds.csv", ".field:has(#field-image)")
    expect(page.locator("#curl")).to_contain_text("image=@seeds.csv")


@pytest.mark.parametrize(
    ("image", "sides", "advice"),
    [
        (np.full((5, 6, 3), 160, np.uint8), FACES, "3 cells wide. If that axis holds a picture's colours"),
        (np.arange(10).reshape(2, 5), FACES, "At least 7 other labels have none. If this is a scan, segment it"),
        (np.arange(9).reshape(3, 3), FACES, "no row for the label 2, .* at row 1, column 3$"),
        (WALL, [FACES[0], {"side": "top", "held": "Insulated"}], "top has .* a side with no values is insulated"),
    ],
)
def test_a_refusal_names_the_likely_slip(client, image, sides, advice):
    with pytest.raises(warpmill.InvalidInput, match=advice):
        client.run("conduction", image, materials=LAYERS, sides=sides)


@pytest.mark.parametrize("margin", [{"conductivity": 0}, {"h": 5, "ambient": 0}])
@pytest.mark.parametrize("condition", [{"held": 9}, {"flux": 9}, {"h": 9, "ambient": 9}])
def test_a_side_beyond_a_margin_is_warned_of(client, margin, condition):
    fields = {"materials": [*LAYERS, {"label": 2, **margin}], "sides": [*FACES, {"side": "top", **condition}]}
    assert client.run("conduction", np.pad(WALL, [(0, 1), (0, 0)], constant_values=2), **fields).warnings == []
    with pytest.warns(warpmill.Warning, match="top made no difference") as caught:
        client.run("conduction", np.pad(WALL, [(1, 0), (0, 0)], constant_values=2), **fields)
    assert [(each.message.code, each.message.field) for each in caught] == [("no_effect", "sides")]
