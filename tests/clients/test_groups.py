"""Named grids in, and grids, frames and totals out, by the command, Python and R."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from rig import PNG, ROOT
from stencil_rules import DRIFT, LIFE, MASK, START, drifted, frame_count, glider
from test_command import as_json, warpmill

import warpmill as package

RUN = "run stencil --rule drift.txt --mode wrap --steps 2"


@pytest.fixture(autouse=True)
def files(server):
    Path("drift.txt").write_text(DRIFT)
    np.save("u.npy", START)
    np.savetxt("mask.csv", MASK, delimiter=",")


def test_the_command_takes_a_rule_beside_a_grid_or_a_shape():
    Path("life.txt").write_text(LIFE)
    np.savetxt("glider.csv", glider(), "%d", ",")
    done = warpmill("run stencil glider.csv --rule life.txt --steps 100 --mode wrap,wrap -o end.npy")
    assert_array_equal(np.load("end.npy"), glider(100))
    assert "the same as grid" in done.stdout and "To save its picture" not in done.stdout

    Path("still.txt").write_text("u' = 0; u = 1000*y + x")
    warpmill("run stencil --rule still.txt --shape 2,512 --t-end 1 -o end.npy -o end.png")
    assert_array_equal(np.load("end.npy"), np.add.outer([0, 1000], np.arange(512)))
    assert frame_count(Path("end.png").read_bytes()) == 0


def test_the_command_sends_and_saves_members():
    frames, v = drifted(2)
    saves = "-o frames.u.npy -o frames.v=v.png -o frames.png -o grids.v=- -o grids=out/ -o totals.png"
    done = warpmill(f"{RUN} --grids.u u.npy --grids.mask=mask.csv --frames 3 {saves}")
    assert_array_equal(np.load("frames.u.npy"), frames)
    assert_array_equal(np.loadtxt(done.stdout.splitlines(), delimiter=","), v)
    assert [frame_count(Path(name).read_bytes()) for name in ("v.png", "frames.png", "totals.png")] == [3, 3, 0]
    assert "Saved frames.u as frames.png" in done.stderr
    assert sorted(path.name for path in Path("out").iterdir()) == ["grids.u.npy", "grids.v.npy", "job.json"]

    np.savez("both.npz", u=START, mask=MASK)
    assert as_json(f"{RUN} --grids both.npz")["result"]["grids.v"] == v.tolist()
    assert "--grids.NAME FILE" in (text := warpmill("help stencil").stdout) and "frames.NAME" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--grids.u absent.npy", "absent.npy"),
        ("--grids.u", "needs a value"),
        ("--grids.u u.npy -o movie.u=u.png", "grids.NAME, frames.NAME"),
        ("--grids.u grids.u.npy -o ./", "would replace the input grids.u.npy"),
    ],
)
def test_the_command_refuses_before_a_job_is_made(server, words, cause):
    np.save("grids.u.npy", START)
    assert cause in warpmill(f"{RUN} {words}", code=2).stderr
    assert server.jobs() == []


def test_totals_alone_are_printed_with_their_digits_and_have_no_picture():
    Path("sums.txt").write_text("".join(f"t{i} := sum(grid + {i}e6)\n" for i in range(20)))
    lines = [line.split() for line in warpmill("run stencil u.npy --rule sums.txt").stdout.splitlines()]
    assert ["t0", "66"] in lines and ["t19", "228000066"] in lines
    warpmill("run stencil u.npy --rule sums.txt -o out/ --format csv,png")
    assert sorted(path.name for path in Path("out").iterdir()) == ["job.json", "totals.csv"]


def test_python_takes_and_gives_a_group_as_a_dict(client):
    frames, v = drifted(2)
    options = {"rule": DRIFT, "mode": ["reflect", "wrap"], "steps": 2}
    result = client.run("stencil", grids={"u": START, "mask": "mask.csv"}, frames=3, **options)
    assert list(result.grids) == ["u", "v"] and result.grids["u"] is result.grid
    assert_array_equal(result["grids.v"], v)
    assert_array_equal(result.frames["u"], frames)
    assert result.totals["held"][-1] == v.sum()
    assert frame_count(result.job.picture("frames.u")) == 3 and result.job.picture("totals").startswith(PNG)

    on_server = {"u": result.job.output("grids.u"), "mask": client.upload(MASK)}
    assert_array_equal(client.run("stencil", grids=on_server, **options).grid, START)
    assert_array_equal(client.run("stencil", START, **{"grids.mask": "mask.csv"}, **options).grids["v"], v)
    with pytest.raises(package.InvalidInput, match="cannot name an array"):
        client.run("stencil", grids={'u"': START}, **options)
    with pytest.raises(AttributeError, match=r"no frame; it has .*frames\.u"):
        _ = result.frame


def test_an_href_to_a_whole_group_is_refused_with_its_members(client):
    options = {"rule": DRIFT, "mode": "wrap", "grids": {"u": START, "mask": MASK}}
    ended = client.submit("stencil", steps=2, **options).wait()
    with pytest.raises(package.NotFound, match=r"is a group.*: grids\.u, grids\.v$") as refusal:
        client.run("stencil", rule=DRIFT, steps=1, grids=ended.output("grids"))
    assert refusal.value.field == "grids"
    with pytest.raises(package.NotFound, match=r"no array or table grids\.w; it has .*grids\.u"):
        client.run("scan", ended.output("grids.w"))

    unended = client.submit("stencil", rule="next u = 1 - u; u = 0", shape=[512, 512], steps=10**9)
    with pytest.raises(package.NotFound, match=r"values: grids .* is a group.*grids\.NAME"):
        client.run("scan", unended.output("grids"))


def test_a_mask_may_be_true_and_false():
    Path("wall.csv").write_text("TRUE,FALSE\nFALSE,TRUE\nTRUE,TRUE\n")
    Path("count.txt").write_text("walls := sum(wall)")
    assert as_json("run stencil --rule count.txt --grids.wall wall.csv")["result"]["totals"]["walls"] == [4]


def test_a_stored_grid_is_judged_the_same_each_time(client):
    whole, holed = client.upload(np.arange(4.0)), client.upload(np.array([0, 1, np.nan, 3]))
    for _ in range(2):
        assert client.run("stencil", rule="s := sum(a)", grids={"a": whole}).totals["s"] == [6]
        with pytest.raises(package.InvalidInput, match=r"grids\.b"):
            client.run("stencil", rule="s := sum(a + b)", grids={"a": whole, "b": holed})


def test_r_takes_a_list_of_matrices():
    program = f"""source("{ROOT}/examples/poll.R")
        grids <- list(u = matrix(0:11, 3, byrow = TRUE), mask = unname(as.matrix(read.csv("mask.csv", FALSE))))
        result <- warpmill_run("stencil", rule = readLines("drift.txt"), grids = grids, mode = c("reflect", "wrap"),
                               steps = 2, frames = 3)
        cat(jsonlite::toJSON(list(result$frames.u[2, , ], result$grids.v)))"""
    done = subprocess.run(["Rscript", "-e", program], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    frames, v = drifted(2)
    assert_array_equal(json.loads(done.stdout), [frames[1], v])
