import contextlib
import csv
import json
import os
import pty
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from rig import AWKWARD_PLACES, ENDLESS, PNG, SEEDS_HALF_TIME, TRIANGLE, free_port, saddle, slow_problem, until

pytestmark = pytest.mark.usefixtures("server")


def flags(fields):
    return [f"--{name}={value}" for name, value in fields.items()]


ENDLESS_WORDS = ["cavity", *flags(ENDLESS)]
ENDLESS_LINE = " ".join(ENDLESS_WORDS)


def warpmill(line, code=0, stdin=""):
    done = subprocess.run(["warpmill", *shlex.split(line)], input=stdin, capture_output=True, text=True, timeout=60)
    assert done.returncode == code, done.stderr
    return done


def as_json(line, code=0, stdin=""):
    return json.loads(warpmill(f"{line} --json", code, stdin).stdout)


def test_a_grid_goes_from_a_file_to_arrays_and_a_picture():
    start, exact = saddle(12, 17)
    np.savetxt("start.csv", start, delimiter=";")
    warpmill("run poisson start.csv --tolerance 1e-13 -o a.npy -o deep/er/b.CSV -o c.png -o all.json -o grid=d.json")
    np.testing.assert_allclose(np.load("a.npy"), exact, atol=1e-8)
    for other in (
        np.loadtxt("deep/er/b.CSV", delimiter=","),
        json.loads(Path("all.json").read_text())["grid"],
        json.loads(Path("d.json").read_text()),
    ):
        assert np.array_equal(other, np.load("a.npy"))
    assert Path("c.png").read_bytes().startswith(PNG)


def test_whole_numbers_and_float32_keep_their_types():
    Path("heights.csv").write_text("4,0\n0,0\n")
    warpmill("run sandpile heights.csv --odometer -o pile/")
    assert np.load("pile/grid.npy").dtype == np.uint8 and np.load("pile/odometer.npy").tolist() == [[1, 0], [0, 0]]
    assert as_json("run sandpile --identity --rows 3")["result"]["grid"] == [[2, 1, 2], [1, 0, 1], [2, 1, 2]]
    np.save("single.npy", np.float32([[1, 3]]))
    warpmill("run convolve single.npy --kernel [[2]] --steps 3 -o times.npy")
    warpmill("run resample times.npy --method area --columns 1 -o mean.npy")
    assert np.load("mean.npy").dtype == np.float32 and np.load("mean.npy").tolist() == [[16]]


def test_a_main_file_can_have_others_beside_it():
    y, x = np.mgrid[:9, :11].astype(float)
    np.save("bowl.npy", np.pad(np.zeros((7, 9)), 1, constant_values=1) * (x * x + y * y))
    np.save("source.npy", np.full((9, 11), -4))
    job = as_json("run poisson bowl.npy --source source.npy --tolerance=1e-13")
    np.testing.assert_allclose(job["result"]["grid"], x * x + y * y, atol=1e-8)


def test_a_folder_gets_every_array_and_the_job():
    warpmill("run aggregation seeds.csv --k-plus 5e+4 --t_end 3600 -o out/ --format npy,png -o times.csv")
    job = json.loads(Path("out/job.json").read_text())
    expected = {f"{name}.{ending}" for name in job["arrays"] for ending in ("npy", "png")}
    assert {path.name for path in Path("out").iterdir()} == expected | {"series.csv", "job.json"}
    assert np.load("out/half_time.npy") == pytest.approx([SEEDS_HALF_TIME], rel=1e-3)
    assert np.loadtxt("times.csv", delimiter=",")[-1] == 3600


def test_a_grid_is_saved_for_paraview_and_a_list_is_not():
    warpmill("run poisson plate.csv -o field.vti -o field.npy")
    assert np.load("field.npy").tobytes() in Path("field.vti").read_bytes()
    warpmill("run nbody --example -o out/ --format vti")
    arrays = json.loads(Path("out/job.json").read_text())["arrays"]
    expected = {f"{name}.{'vti' if len(about['shape']) > 1 else 'npy'}" for name, about in arrays.items()}
    assert {path.name for path in Path("out").iterdir() if path.stem in arrays} == expected


def test_a_spreadsheet_of_places_gives_an_ordered_list_and_a_map():
    places = Path(__file__).parents[2] / "examples/data/capitals.csv"
    rows = list(csv.DictReader(places.read_text().splitlines()))
    result = as_json(f"run tsp {places} --start 14 --end 12 -o route.png")["result"]
    assert result["names"] == [rows[city]["name"] for city in result["tour"]]
    assert (result["names"][0], result["names"][-1], result["optimal"]) == ("Lisbon", "Helsinki", True)
    assert Path("route.png").read_bytes().startswith(b"\x89PNG")


def test_the_summary_is_readable_and_names_stay_text():
    Path("places.csv").write_text(AWKWARD_PLACES)
    shown = warpmill("run tsp places.csv").stdout
    rows = dict(line.split(None, 1) for line in shown.splitlines()[1:] if line[2] != " ")
    assert (rows["length"], rows["optimal"], rows["tour"]) == ("6", "true", "0 1 2 5 4 3")
    assert "Zürich" in shown and "[31mred" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("words", "stdin"),
    [
        (f"'{TRIANGLE}'", ""),
        (f"--distances '{TRIANGLE}' --closed", ""),
        ("-", "0 2 9\n2 0 6\n9 6 0\n"),
        ("--closed true /dev/stdin", json.dumps({"distances": TRIANGLE})),
        ("--no-header --distances=- --device cpu --priority -3", "0,2,9\n2,0,6\n9,6,0\n"),
    ],
)
def test_each_way_to_give_an_array(words, stdin):
    assert as_json(f"run tsp {words}", stdin=stdin)["result"]["length"] == 17


def test_lists_of_any_length_and_standard_output():
    times = [0.5, *range(1, 3000)]
    line = f"run aggregation seeds.csv --times .5,{','.join(map(str, times[1:]))} -o times=- --format json"
    assert json.loads(warpmill(line).stdout) == times


def test_a_list_of_constants_is_a_sweep():
    np.savetxt("k.csv", [5e4, 1e5])
    for values in "5e4,1e5", "k.csv":
        job = as_json(f"run aggregation seeds.csv --k-plus {values} --t-end 1000")
        assert job["result"]["half_time"] == pytest.approx([SEEDS_HALF_TIME, SEEDS_HALF_TIME / 2], rel=1e-3)


def test_every_problem_has_help_and_an_example_that_runs(server):
    for name in [problem["name"] for problem in as_json("problems")["problems"]]:
        assert name in warpmill("problems").stdout
        shown = warpmill(f"run {name} --help").stdout
        assert shown == warpmill(f"help {name}").stdout
        about = server.ask(f"/v1/problems/{name}")
        assert all(f"--{field.replace('_', '-')}" in shown for field in about["input"]["properties"])
        expected = server.ask(f"/v1/run/{name}?wait=60", about["example"])["result"]
        assert as_json(f"run {name} --example")["result"] == expected
    assert as_json("run aggregation --example --samples 3")["input"]["samples"] == 3


def test_a_job_from_submission_to_deletion():
    job = warpmill(f"submit {ENDLESS_LINE} --key once").stdout.strip()
    assert warpmill(f"submit {ENDLESS_LINE} --key once").stdout.strip() == job
    until(lambda: "running" in warpmill(f"status {job}").stdout)
    assert job in warpmill("jobs --status running").stdout
    assert as_json("devices")["devices"][-1]["busy"] == 1 and "cpu" in warpmill("devices").stdout
    assert "still running" in warpmill(f"result {job}", 5).stderr
    assert as_json(f"wait {job} --max-wait 0.3", 5)["status"] == "running"
    assert warpmill(f"cancel nonesuch {job}", 2).stdout == f"{job} cancelled\n"
    assert "cancelled" in warpmill(f"wait {job}", 1).stderr
    warpmill(f"delete {job}")
    assert as_json(f"status {job}", 2)["code"] == "not_found"


def test_the_list_of_jobs_crosses_pages(server):
    ids = [server.ask("/v1/run/tsp", {"distances": TRIANGLE})["id"] for _ in range(1003)][::-1]
    assert [job["id"] for job in as_json("jobs --limit 0")["jobs"]] == ids
    assert [line.split()[0] for line in warpmill("jobs --limit 1001").stdout.splitlines()[1:]] == ids[:1001]
    assert as_json("jobs --problem poisson") == {"jobs": [], "next": None}


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("solve tsp", 2, "no command solve"),
        ("run", 2, "usage: warpmill run PROBLEM"),
        ("run cities.tsp", 2, "not a problem's name"),
        ("run tps cities.tsp", 2, "did you mean tsp"),
        ("run tsp absent.tsp", 2, "absent.tsp: No such file"),
        ("run tsp .", 2, "Is a directory"),
        ("run tsp /dev/null", 2, "is empty"),
        ("run tsp cities.tsp plate.csv", 2, "only one file"),
        ("run tsp cities.tsp --seed", 2, "seed: needs a value"),
        ("run tsp cities.tsp -x", 2, "no option -x"),
        ("run poisson --sorce charge.npy", 2, 'did you mean "source"'),
        ("run poisson plate.csv --tolerance -1", 2, "tolerance:"),
        ("run poisson plate.csv --tolerance '1&device=cpu'", 2, "tolerance:"),
        ("run poisson - --source -", 2, "only one field"),
        ("run aggregation --example --k-n 0,5", 2, "one number or two"),
        ("run aggregation --example --k-n '1 000'", 2, "k_n:"),
        ("run poisson plate.csv -o field.jpg", 2, "end it in .npy"),
        ("run poisson plate.csv -o out/ --format gif", 2, "not gif"),
        ("run tsp cities.tsp -o route=a.csv", 2, "no array or table route; it can have tour, stops"),
        ("run tsp cities.tsp -o names=a.csv", 2, "no array or table names"),
        ("run tsp cities.tsp -o k=2/", 2, "write ./k=2/"),
        ("run tsp cities.tsp -o stops=a.npy", 2, "stops is a table"),
        ("run tsp cities.tsp -o stops=out/ --format png", 2, "stops is a table"),
        ("run tsp cities.tsp -o a.vti", 2, "tour is an array, which is saved as npy, csv, json or png"),
        ("run tsp cities.tsp -o tour=a.geojson", 2, "tour is an array"),
        ("run aggregation --example -o series=a.geojson", 2, "saved as csv or json"),
        ("run poisson plate.csv -o a.geojson", 2, "a table of places"),
        ("run tsp cities.tsp --device", 2, "device: needs a value"),
        ("run tsp cities.tsp --rename", 2, "rename: needs a value"),
        ("run tsp capitals.csv --decimal dot", 2, "decimal:"),
        ("run tsp capitals.csv --start 'Lisbon&closed=false'", 2, 'no place is named "Lisbon&closed=false"'),
        ("run poisson plate.csv -o plate.csv/out.npy", 6, "Not a directory"),
        ("run tsp cities.tsp --key 'a\nb'", 2, "one line"),
        ("submit tsp cities.tsp -o a.npy", 2, "does not take --output"),
        ("status ../problems", 2, "not a job's id"),
        ("jobs --limit many", 2, "must be a number"),
        ("jobs --url ftp://127.0.0.1", 2, "must be like http"),
        ("jobs --token wrong", 4, "not one of this server's"),
        ("jobs --token=", 4, "WARPMILL_TOKEN"),
    ],
)
def test_a_mistake_is_named_and_makes_no_job(server, line, code, cause):
    assert cause in warpmill(line, code).stderr
    assert server.jobs() == []


@pytest.mark.parametrize("seconds", [0.01, 0.5])
def test_a_failed_job_is_not_bad_input(seconds):
    assert as_json(f"run {ENDLESS_LINE} --timeout {seconds}", 1)["error"]["code"] == "timeout"


def test_an_absent_server_has_its_own_exit_code():
    assert as_json(f"jobs --url 127.0.0.1:{free_port()}", 3)["code"] == "unreachable"


def test_saving_spares_inputs_links_and_earlier_files():
    Path("grid.csv").write_text("1,1,1\n1,0,1\n1,1,1\n")
    assert "would replace the input" in warpmill("run poisson grid.csv -o . --format csv", 2).stderr
    Path("history.npy").write_text("earlier")
    assert "no array or table history" in warpmill("run aggregation --example -o history.npy", 2).stderr
    assert Path("history.npy").read_text() == "earlier" and not list(Path().glob("*.part"))
    Path("link.npy").symlink_to("history.npy")
    warpmill("run poisson grid.csv -o link.npy")
    assert Path("link.npy").is_symlink() and np.load("history.npy")[1, 1] == pytest.approx(1)
    assert "No space left" in warpmill("run poisson grid.csv -o /dev/full", 6).stderr


def test_a_terminal_gets_live_figures_and_ctrl_c_cancels(server, spawn, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    process = spawn("warpmill", "run", *ENDLESS_WORDS, stderr=theirs)
    os.close(theirs)
    live = until(lambda: [job["live"] for job in server.jobs() if "live" in job])[0]
    screen = ""
    while not all(name in screen for name in live):
        screen += os.read(ours, 4096).decode()
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == -signal.SIGINT
    with contextlib.suppress(OSError):
        screen += os.read(ours, 4096).decode()
    assert "\r[----" in screen and "cancelled" in screen
    assert [job["status"] for job in server.jobs()] == ["cancelled"]


def test_a_signal_before_the_id_is_known_still_cancels(server, proxy, spawn):
    proxy.faults = [("POST", "hold")]
    process = spawn("warpmill", "run", *ENDLESS_WORDS)
    assert proxy.holding.wait(30)
    process.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(1.5)
    proxy.release.set()
    assert process.wait(10) == -signal.SIGTERM
    assert [job["status"] for job in server.jobs()] == ["cancelled"]


def test_ctrl_c_in_a_wait_leaves_the_job(server, proxy, spawn):
    process = spawn("warpmill", "wait", warpmill(f"submit {ENDLESS_LINE}").stdout.strip())
    until(lambda: len(proxy.times_of("GET /v1/jobs/")) > 1)
    process.send_signal(signal.SIGINT)
    assert "goes on" in process.communicate(timeout=10)[1]
    assert [job["status"] for job in server.jobs()] == ["running"]


def test_spoilt_replies_are_retried_and_make_one_job(server, proxy):
    start, exact = saddle(40, 50)
    np.save("start.npy", start)
    proxy.faults = [("POST", "busy"), ("POST", "gateway"), ("POST", "lose"), ("POST", "cut"), ("grid.npy", "cut")]
    warpmill("run poisson --grid start.npy --tolerance 1e-13 -o end.npy")
    np.testing.assert_allclose(np.load("end.npy"), exact, atol=1e-6)
    posts = proxy.times_of("POST")
    assert proxy.faults == [] and posts[1] - posts[0] >= 2 and len(server.jobs()) == 1
    proxy.faults = [("DELETE", "lose")]
    warpmill(f"delete {server.jobs()[0]['id']}")
    proxy.faults = [("GET", "stranger")]
    assert "not JSON" in warpmill("devices", 3).stderr


def test_wait_outlasts_a_crash(server, spawn):
    start, fields, exact = slow_problem()
    np.save("start.npy", start)
    job = warpmill(f"submit poisson start.npy {' '.join(flags(fields))}").stdout.strip()
    process = spawn("warpmill", "wait", job, "--json", "-o", "end.npy")
    server.crash_under_a_running_job(down_s=4)
    printed, notes = process.communicate(timeout=120)
    assert process.returncode == 0 and json.loads(printed)["attempts"] == 2 and "still trying" in notes
    np.testing.assert_allclose(np.load("end.npy"), exact, atol=1e-9)


def test_a_certificate_must_be_trusted(secure_url):
    assert "certificate" in warpmill(f"devices --url {secure_url} --retry-for 600", 3).stderr
    assert as_json(f"run tsp '{TRIANGLE}' --url {secure_url} --ca-file cert.pem")["result"]["length"] == 17


def test_no_proxy_is_used_for_this_machine(monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    assert as_json("devices")["devices"]


def test_keep_request_is_a_switch_and_leaves_the_file_after_it_alone():
    assert as_json("run poisson --keep-request plate.csv")["request_kept"]
    assert not as_json("run poisson --no-keep-request plate.csv").get("request_kept")
    assert "--keep-request" in warpmill("run --help").stdout
