"""The command's warnings, its tables in both directions, and its account of how files were read."""

import contextlib
import csv
import json
import os
import pty
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from rig import AWKWARD_PLACES, CUT_SHORT, DEGREE_KM, MESSY_ORDER, MESSY_PLACES, MESSY_RENAME, PNG
from test_command import ENDLESS_LINE, as_json, warpmill

ROUTE = f"run tsp round.csv --rename {MESSY_RENAME} --start Süd --end Nord"


@pytest.fixture(autouse=True)
def messy_file(server):
    Path("round.csv").write_text(MESSY_PLACES)


def column(path, name):
    return [row[name] for row in csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())]


def files_in(folder):
    return {path.name for path in Path(folder).iterdir()}


@pytest.mark.parametrize("options", ["", "-q", "--json"])
def test_each_command_that_gives_a_result_prints_its_warning_once(server, options):
    Path("fields.json").write_text(json.dumps(CUT_SHORT))
    ran = warpmill(f"run poisson fields.json {options}")
    job = server.ask(f"/v1/jobs/{server.jobs()[0]['id']}")
    expected = f"warpmill: warning: {job['warnings'][0]['detail']} [not_converged]\n"
    assert ran.stderr == expected
    for name in "wait", "result", "status":
        assert warpmill(f"{name} {job['id']} {options}").stderr == expected
    piped = warpmill(f"result {job['id']} {options} -o -")
    assert piped.stderr == expected and np.loadtxt(piped.stdout.splitlines(), delimiter=",").shape == (5, 5)
    assert warpmill(f"run poisson plate.csv {options}").stderr == ""


def test_the_summary_says_how_a_file_was_read_and_does_not_dump_a_table():
    shown = warpmill(ROUTE).stdout
    assert re.search(r'lat +from "Breite"\n +lon +from "Länge"', shown)
    assert re.search(r"set aside .*Lieferrunde März", shown) and re.search(r"set aside .*<b>Pakete</b>", shown)
    assert re.search(r"stops +a table of 5 rows: order, city, name, leg, distance, lat, lon\n", shown)
    assert "48.5" not in shown and "\x1b" not in shown
    assert "Read" not in warpmill("run poisson --source charge.npy").stdout


def test_a_table_is_saved_in_each_format():
    warpmill(f"{ROUTE} -o stops=a.csv -o stops=a.json -o stops=a.geojson -o map.geojson -o stops.csv -o stops.png")
    assert column("a.csv", "name") == column("stops.csv", "name") == MESSY_ORDER
    assert json.loads(Path("a.json").read_text())["leg"] == pytest.approx([0, *[DEGREE_KM] * 4], rel=1e-4)
    first = json.loads(Path("a.geojson").read_text())["features"][0]
    assert (first["geometry"]["coordinates"], first["properties"]["name"]) == ([7.25, 48.5], "Süd")
    assert (
        Path("map.geojson").read_text() == Path("a.geojson").read_text() and Path("stops.png").read_bytes()[:8] == PNG
    )
    assert json.loads(warpmill(f"{ROUTE} -o stops=- --format json").stdout)["name"] == MESSY_ORDER


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (f"{ROUTE} -o out/", {"tour.npy", "stops.csv"}),
        (f"{ROUTE} -o out/ --format png,json,geojson", {"tour.png", "tour.json", "stops.json", "stops.geojson"}),
        (f"{ROUTE} -o stops=out/", {"stops.csv"}),
        ("run tsp cities.tsp -o out/ --format geojson", {"tour.npy", "stops.csv"}),
    ],
)
def test_a_folder_gets_tables_in_the_formats_that_they_can_have(words, expected):
    warpmill(words)
    assert files_in("out") == expected | {"job.json"}


def test_a_table_does_not_replace_an_input(server):
    shutil.copy("capitals.csv", "stops.csv")
    for options in "", "--format geojson":
        assert "would replace the input" in warpmill(f"run tsp stops.csv -o . {options}", 2).stderr
    assert server.jobs() == []


def test_a_folder_replaces_an_earlier_table_and_never_a_file_of_the_users():
    places = "name,lat,lon\nKöln,50.9,7\nBonn,50.7,7.1\nEssen,51.5,7\n"
    Path("stops.csv").write_text(places)
    job = warpmill("submit tsp stops.csv").stdout.strip()
    for command in "wait", "result":
        assert "not an earlier result" in warpmill(f"{command} {job} -o .", 2).stderr
    assert Path("stops.csv").read_text() == places
    for _ in range(2):
        warpmill(f"wait {job} -o out/ --format csv,json,geojson")
    for ending in "json", "geojson":
        Path(f"out/stops.{ending}").write_text('{"name": ["mine"]}')
        assert "not an earlier result" in warpmill(f"result {job} -o out/ --format {ending}", 2).stderr


def test_a_path_with_a_slash_may_have_an_equals_sign():
    warpmill("run tsp cities.tsp -o ./k=2.npy -o out/k=3.npy -o tour=k=4.npy")
    assert np.load("k=2.npy").tolist() == np.load("out/k=3.npy").tolist() == np.load("k=4.npy").tolist()


def test_a_wrong_name_is_refused_without_waiting_for_the_job():
    job = warpmill(f"submit {ENDLESS_LINE}").stdout.strip()
    assert "no array or table stops" in warpmill(f"wait {job} -o stops=a.csv", 2).stderr


def test_what_only_this_result_lacks_is_an_error_after_the_job():
    assert "without latitudes" in warpmill("run tsp cities.tsp -o a.geojson", 2).stderr
    assert "no array or table history" in warpmill("run aggregation --example -o history=out/", 2).stderr
    assert not Path("a.geojson").exists() and not Path("out").exists()


def test_a_table_on_a_terminal_stays_text(spawn):
    Path("places.csv").write_text(AWKWARD_PLACES)
    ours, theirs = pty.openpty()
    process = spawn("warpmill", "run", "tsp", "places.csv", "-o", "stops=-", stdout=theirs)
    os.close(theirs)
    screen = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    assert process.wait(10) == 0 and "Zürich" in screen.decode() and b"[31mred" in screen and b"\x1b" not in screen


@pytest.mark.parametrize(("word", "name"), [("[Lager]", "[Lager]"), ('"11"', "11"), ("11", "11"), ("1", "Nord")])
def test_a_start_is_a_name_or_an_index(word, name):
    assert as_json(f"run tsp round.csv --rename {MESSY_RENAME} --start '{word}'")["result"]["names"][0] == name


def test_a_long_rename_and_a_decimal_mark():
    header = "how far to the east & then some " * 8
    Path("wide.csv").write_text(f"{header};y\n0;0\n1.500;0\n")
    line = f"run tsp wide.csv --rename '{header}:x' --decimal"
    assert [as_json(f"{line} {mark}")["result"]["length"] for mark in ("point", "comma")] == [3, 3000]


def test_a_table_or_a_list_of_words_may_be_json():
    assert as_json("""run tsp --coordinates '{"x": [0, 3], "y": [0, 4]}'""")["result"]["length"] == 10
    assert as_json("""run tsp '[{"x": 0, "y": 0}, {"x": 3, "y": 4}]'""")["result"]["length"] == 10
    plain, listed = (
        as_json(f"run poisson plate.csv --insulated '{sides}'") for sides in ("top,left", '["top","left"]')
    )
    assert plain["result"] == listed["result"] != as_json("run poisson plate.csv")["result"]


def test_help_lists_columns_and_options():
    shown = " ".join(warpmill("help tsp").stdout.split())
    assert "needs lat, lon; or x, y; or from, to, distance." in shown and "--start NAME|N" in shown
    assert "lat north of the equator (in degrees); also headed latitude" in shown
    assert "leg the way from the row before" in shown.partition("Result:")[2]
    assert "needs x, y." in warpmill("help nbody").stdout
    assert all(option in warpmill("run --help").stdout for option in ("--rename", "--decimal"))
