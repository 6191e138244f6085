"""The page's form for a rule and its named grids, and its player of frames."""

import json
from pathlib import Path

import numpy as np
from browsing import assert_picture, choose, download, drop, fill, run
from numpy.testing import assert_array_equal
from playwright.sync_api import expect
from stencil_rules import DRIFT, MASK, START, drifted, frame_count

# The grid is even, so the middle of each picture has the colour of that frame's value.
RISING = {"rule": "next u = u + 1; u = 0", "shape": "30,30", "steps": 2, "frames": 3}
VIRIDIS = [[68, 1, 84], [33, 145, 140], [253, 231, 37]]
MIDDLE_COLOUR = """image => {
    const [width, height] = [image.naturalWidth ?? image.displayWidth, image.naturalHeight ?? image.displayHeight];
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return [...pen.getImageData(width / 2, height / 2, 1, 1).data.slice(0, 3)];
}"""


def start(page, **fields):
    choose(page, "stencil")
    page.get_by_role("button", name="Clear", exact=True).click()
    fill(page, **fields)


def assert_frame(page, number):
    expect(page.locator(".player .note")).to_have_text(f"{number} of 3")
    assert page.get_by_alt_text("Picture of frames.u").evaluate(MIDDLE_COLOUR) == VIRIDIS[number - 1]


def test_frames_play_pause_and_step_by_keyboard(page):
    start(page, **RISING)
    run(page)
    page.wait_for_function("() => document.querySelector('.player input')?.value > 1")
    page.get_by_role("button", name="Pause").press("Enter")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_focused()
    page.keyboard.press("Tab")
    for key, number in ("End", 3), ("ArrowLeft", 2), ("Home", 1):
        page.keyboard.press(key)
        assert_frame(page, number)

    arrays = page.get_by_role("table", name="Arrays").locator("td:first-child")
    expect(arrays).to_have_text(["grid = grids.u", "frames.u"])
    expect(page.get_by_role("button", name="Draw totals")).to_have_count(0)
    page.get_by_role("button", name="Draw grid").click()
    assert_picture(page, "grid")
    expect(page.get_by_role("slider")).to_have_count(0)

    # The browser's own decoder finds the same frames in the file, and no more.
    file = Path(download(page, "frames.u.png")).read_bytes()
    decode = f"""async (bytes) => {{
        const decoder = new ImageDecoder({{ type: "image/png", data: new Uint8Array(bytes) }});
        await decoder.tracks.ready;
        const colours = [];
        for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++)
            colours.push(({MIDDLE_COLOUR})((await decoder.decode({{ frameIndex }})).image));
        return colours;
    }}"""
    assert frame_count(file) == 3 and page.evaluate(decode, list(file)) == VIRIDIS


def test_frames_rest_at_the_end_for_a_user_who_wants_less_motion(page):
    page.emulate_media(reduced_motion="reduce")
    start(page, **RISING)
    run(page)
    assert_frame(page, 3)
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("() => document.querySelector('.player input').value == 2")


def test_a_rule_and_its_grids_are_dropped_named_and_deleted(page):
    Path("drift.txt").write_text(DRIFT)
    np.savetxt("start.txt", START)
    np.save("mask.npy", MASK)
    start(page, steps=2, mode="reflect,wrap")
    drop(page, "drift.txt")
    expect(page.locator("#field-rule")).to_have_value(DRIFT)
    drop(page, "start.txt")
    drop(page, "mask.npy", on="#field-grids")
    name = page.get_by_label("Name of a new array in grids")
    name.fill("v")
    name.press("Enter")
    page.keyboard.insert_text(json.dumps(np.ones((3, 4)).tolist()))
    expect(page.locator("#curl")).to_contain_text("-F 'grids.mask=@mask.npy'")
    run(page)
    assert_array_equal(np.load(download(page, "grids.v.npy")), drifted(2)[1] + 1)

    page.get_by_role("button", name="Delete grids.v").click()
    run(page)
    assert_array_equal(np.load(download(page, "grids.v.npy")), drifted(2)[1])


def test_a_file_of_fields_may_hold_a_group_and_a_result_may_be_totals_alone(page):
    fields = {"rule": "dot := sum(a*b)", "grids": {"a": [1, 2, 3]}, "grids.b": [4, 5, 6]}
    Path("dot.json").write_text(json.dumps(fields))
    choose(page, "stencil")
    drop(page, "dot.json")
    expect(page.locator("[id='field-grids.a']")).to_have_value("[1, 2, 3]")
    run(page)
    expect(page.get_by_role("table", name="First rows of totals").locator("td").last).to_have_text("32")
    expect(page.get_by_role("heading", name="Arrays")).to_have_count(0)
    expect(page.locator("#job-error")).to_be_empty()
