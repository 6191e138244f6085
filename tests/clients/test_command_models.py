"""The command with a model of the user's own."""

import csv
from pathlib import Path

import numpy as np
import pytest
from ode_models import BLOWS_UP, CHAIN, CHAIN_SBML, DRAWN_CHAIN, ENCODINGS, chain_at, saved_on_windows
from rig import PNG
from test_command import as_json, warpmill


@pytest.fixture(autouse=True)
def model_file(server):
    Path("chain.txt").write_text(CHAIN)


def assert_chain(line, stdin=""):
    final = as_json(f"run ode {line} --t-end 2", stdin=stdin)["result"]["final"]
    np.testing.assert_allclose(final, chain_at([2]), atol=1e-4)


def read_table(path):
    header, *rows = csv.reader(Path(path).read_text("utf-8-sig").splitlines())
    return header, np.array(rows, float)


def test_a_model_becomes_a_picture():
    Path("sir.txt").write_text("S + I -> 2 I; b*S*I\nI -> R; g*I\nS = 990; I = 10; R = 0; b = 3e-4; g = 0.1\n")
    done = warpmill("run ode sir.txt --t-end 160 -o curves.png")
    assert Path("curves.png").read_bytes().startswith(PNG)
    assert "Saved values as curves.png" in done.stderr and "S, I, R" in done.stdout


def test_sbml_and_a_table_of_sets_become_a_table():
    Path("model.xml").write_text(CHAIN_SBML)
    Path("sets.csv").write_text("name,k\nslow,0.001\nfast,0.004\n")
    warpmill("run ode model.xml --parameters sets.csv --t-end 1000 --outputs PX,PY -o series.csv")
    header, rows = read_table("series.csv")
    times = np.linspace(0, 1000, 101)
    assert header == ["set", "time", "PX", "PY"]
    assert rows[:, :2].tolist() == [[index, time] for index in (0, 1) for time in times]
    np.testing.assert_allclose(rows[:, 2:], chain_at(times, [0.001, 0.004]).reshape(-1, 2), atol=1e-4)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_model_may_be_saved_in_any_usual_encoding(encoding):
    Path("saved.txt").write_bytes(saved_on_windows(CHAIN, encoding))
    Path("saved.xml").write_bytes(saved_on_windows(CHAIN_SBML, encoding))
    for line in "saved.txt", "--model saved.txt", "--model saved.xml --outputs PX,PY":
        assert_chain(line)
    Path("saved.txt").write_bytes(saved_on_windows(CHAIN + "/* é */ PZ' = ?\n", encoding))
    assert "line 4, column 15" in warpmill("run ode --model saved.txt --t-end 2", 2).stderr


def test_a_model_may_be_piped_stored_or_one_line():
    assert_chain("--model -", stdin=CHAIN)
    assert_chain(f"--model {warpmill('upload chain.txt').stdout}")
    Path("line.txt").write_text("k=0.5; PX -> PY; k*PX; PX = 1; PY = 0")
    assert_chain("line.txt")


@pytest.mark.parametrize("flag", ["", "--model ", "--model=", "chain.txt --parameters "])
def test_a_missing_file_is_named_and_nothing_is_sent(proxy, flag):
    assert "chian.txt: No such file" in warpmill(f"run ode {flag}chian.txt --t-end 2", 2).stderr
    assert proxy.times_of("POST") == []


def test_a_folder_gets_the_drawn_values_and_may_be_saved_again():
    Path("drawn.txt").write_text(DRAWN_CHAIN)
    for _ in range(2):
        warpmill("run ode drawn.txt --sets 5 --t-end 2 -o out/ --format csv,png")
    header, drawn = read_table("out/drawn.csv")
    assert header == ["k"] and len(set(drawn[:, 0])) == 5
    np.testing.assert_allclose(np.loadtxt("out/final.csv", delimiter=","), chain_at(2, drawn[:, 0]), atol=1e-4)


def test_the_drawn_values_do_not_replace_a_file_of_the_users():
    Path("chain.txt").write_text(DRAWN_CHAIN)
    warpmill("run ode --example -o . --format csv")
    Path("drawn.csv").write_text("blood,drawn\n5,09:00\n")
    assert "not an earlier result" in warpmill("run ode chain.txt --t-end 2 -o . --format csv", 2).stderr
    Path("job.json").unlink()
    assert "not an earlier result" in warpmill("run ode chain.txt --t-end 2 -o . --format csv", 2).stderr
    assert Path("drawn.csv").read_text() == "blood,drawn\n5,09:00\n"


def test_sets_that_are_left_out_are_warned_of():
    Path("model.txt").write_text(BLOWS_UP)
    line = "run ode model.txt --parameters - --t-end 2"
    assert "set 1 cannot go on at time 1" in warpmill(line, 1, stdin="k\n0.1\n1\n").stderr
    assert "[sets_failed]" in warpmill(f"{line} --on-failure skip", stdin="k\n0.1\n1\n").stderr


def test_help_says_what_is_a_file_and_which_columns_the_model_names():
    shown = warpmill("help ode").stdout
    assert "--model FILE" in shown and "--parameters FILE" in shown and shown.count("NAME...") == 2
