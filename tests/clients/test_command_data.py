"""The command's uploads, and hrefs in place of files."""

import gzip
import hashlib
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from rig import MESSY_ORDER, MESSY_PLACES, MESSY_RENAME, TRIANGLE, saddle
from test_command import as_json, warpmill

pytestmark = pytest.mark.usefixtures("server")
ABSENT = "/v1/data/" + "0" * 64


def href_of(path):
    return f"/v1/data/{hashlib.sha256(Path(path).read_bytes()).hexdigest()}"


def upload(words, stdin=""):
    return warpmill(f"upload {words}", stdin=stdin).stdout.strip()


def test_a_file_is_sent_once_and_only_its_href_is_printed(proxy):
    href = href_of("plate.csv")
    for words, stdin in ("plate.csv", ""), ("plate.csv -q", ""), ("-", Path("plate.csv").read_text()):
        done = warpmill(f"upload {words}", stdin=stdin)
        assert (done.stdout, done.stderr) == (f"{href}\n", "")
    assert as_json("upload plate.csv")["bytes"] == Path("plate.csv").stat().st_size
    assert len(proxy.times_of("POST")) == 1
    assert upload("plate.csv --resend") == href and len(proxy.times_of("POST")) == 2


def test_data_that_is_about_to_expire_is_renewed(server, proxy):
    server.restart("--keep=30")
    assert upload("plate.csv") == upload("plate.csv") and len(proxy.times_of("POST")) == 2


def test_several_files_stop_at_the_first_that_fails():
    done = warpmill("upload plate.csv cities.tsp absent.csv seeds.csv", 2)
    assert done.stdout.split() == [href_of("plate.csv"), href_of("cities.tsp")] and "absent.csv: No such" in done.stderr


def test_standard_input_is_sent_from_where_it_stands():
    Path("titled.csv").write_text("title\n1,2\n")
    with Path("titled.csv").open("rb", buffering=0) as file:
        file.read(len("title\n"))
        printed = subprocess.check_output(["warpmill", "upload", "-"], stdin=file, text=True, timeout=60)
    assert printed.strip() == upload("-", "1,2\n")


@pytest.mark.parametrize("piped", [False, True])
def test_a_large_file_is_not_held_in_memory(proxy, spawn, monkeypatch, piped):
    np.save("large.npy", np.arange(16 << 20, dtype=float))
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", "scratch")
    proxy.faults = [("POST", "hold")]
    pipe = spawn("cat", "large.npy").stdout if piped else None
    process = spawn("warpmill", "upload", "-" if piped else "large.npy", stdin=pipe)
    assert proxy.holding.wait(60)
    peak_kib = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])
    proxy.release.set()
    assert process.communicate(timeout=30)[0].strip() == href_of("large.npy")
    assert peak_kib * 1024 < Path("large.npy").stat().st_size / 2 and not list(Path("scratch").iterdir())


def test_a_pipe_is_sent_again_after_spoilt_replies(proxy):
    proxy.faults = [("GET", "gateway"), ("POST", "gateway"), ("POST", "lose"), ("POST", "cut")]
    assert upload("-", Path("plate.csv").read_text()) == href_of("plate.csv") and proxy.faults == []
    proxy.faults = [("GET", "stranger")]
    assert "not with stored data" in warpmill("upload plate.csv", 3).stderr


def test_a_file_that_changes_between_its_digest_and_its_transfer_is_an_error(proxy, spawn):
    Path("grid.csv").write_text("1,2\n")
    proxy.faults = [("GET", "hold")]
    process = spawn("warpmill", "upload", "grid.csv")
    assert proxy.holding.wait(30)
    Path("grid.csv").write_text("3,4\n")
    proxy.release.set()
    printed, notes = process.communicate(timeout=30)
    assert (process.returncode, printed) == (2, "") and "grid.csv changed" in notes


def test_limits_on_either_side_are_named(server, monkeypatch):
    server.restart("--max-body=1M")
    np.save("large.npy", np.zeros(1 << 20))
    assert "--max-body" in warpmill("upload large.npy", 2).stderr
    monkeypatch.setenv("TMPDIR", "absent")
    assert "TMPDIR" in warpmill("upload -", 6, "1,2\n").stderr


def test_an_href_goes_wherever_a_file_does():
    y, x = np.mgrid[:9, :11].astype(float)
    np.save("bowl.npy", np.pad(np.zeros((7, 9)), 1, constant_values=1) * (x * x + y * y))
    np.save("source.npy", np.full((9, 11), -4))
    bowl, source = upload("bowl.npy source.npy").split()
    for words in f"{bowl} --source {source}", f"{bowl} --source source.npy", f"--grid={bowl} --source={source}":
        job = as_json(f"run poisson {words} --tolerance 1e-13")
        np.testing.assert_allclose(job["result"]["grid"], x * x + y * y, atol=1e-8)
    np.savetxt("k.csv", [5e4, 1e5])
    sweeps = [as_json(f"run aggregation seeds.csv --k-plus {k} --t-end 1000") for k in ("k.csv", upload("k.csv"))]
    assert sweeps[0]["result"] == sweeps[1]["result"]


def test_a_stored_spreadsheet_is_read_with_the_jobs_options():
    Path("Runde März.csv.gz").write_bytes(gzip.compress(MESSY_PLACES.encode()))
    href = upload("'Runde März.csv.gz'")
    job = as_json(f"run tsp {href} --rename {MESSY_RENAME} --start Süd --end Nord")
    assert job["result"]["names"] == MESSY_ORDER


def test_a_chain_needs_no_download(proxy):
    start, exact = saddle(12, 17)
    np.save("start.npy", start)
    first = warpmill(f"submit poisson {upload('start.npy')} --tolerance 1e-13").stdout.strip()
    second = warpmill(f"submit convolve /v1/jobs/{first}/result --kernel [[2]]").stdout.strip()
    warpmill(f"run convolve /v1/jobs/{second}/result/grid.npy --kernel [[3]] -o end.npy")
    np.testing.assert_allclose(np.load("end.npy"), 6 * exact, atol=1e-7)
    assert len(proxy.times_of("GET /v1/jobs/" + first)) == len(proxy.times_of("GET /v1/jobs/" + second)) == 0


def test_hrefs_may_have_the_prefix_of_a_proxy(server):
    server.restart("--public-url=https://example.org/mill")
    href = upload("-", json.dumps(TRIANGLE))
    assert href.startswith("/mill/v1/data/") and as_json(f"run tsp {href}")["result"]["length"] == 17
    assert as_json("upload -", stdin=json.dumps(TRIANGLE))["href"] == href
    assert warpmill("data -q").stdout == f"{href}\n" and warpmill(f"delete {href}").stdout == f"{href} deleted\n"


def test_a_file_whose_path_looks_like_an_href_is_the_file():
    path = Path.cwd() / upload("-", json.dumps(TRIANGLE)).lstrip("/")
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps((2 * np.array(TRIANGLE)).tolist()))
    for words in path, f"--distances {path}":
        assert as_json(f"run tsp {words}")["result"]["length"] == 34


def test_data_is_listed_and_deleted(server, proxy):
    assert warpmill("data -q").stdout == "" and as_json("data") == {"data": [], "next": None}
    for number in range(1002):
        server.ask("/v1/data", [number])
    hrefs = warpmill("data -q").stdout.split()
    assert len(set(hrefs)) == 1002 and [item["href"] for item in as_json("data")["data"]] == hrefs
    plate = upload("plate.csv")
    rows = {row.split()[0]: row.split()[1] for row in warpmill("data").stdout.splitlines()}
    assert (rows["HREF"], rows[plate]) == ("BYTES", str(Path("plate.csv").stat().st_size))
    job = as_json(f"run poisson {plate}")["id"]
    proxy.faults = [("DELETE /v1/data", "lose")]
    assert warpmill(f"delete {plate} {ABSENT} {job}", 2).stdout == f"{plate} deleted\n{job} deleted\n"
    assert warpmill("data -q").stdout.split() == hrefs and server.jobs() == []
    assert as_json(f"run poisson --source {plate}", 2)["field"] == "source"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("upload", "usage: warpmill upload FILE"),
        ("upload .", "Is a directory"),
        ("upload -", "standard input: is empty"),
        ("upload plate.csv --label x", "does not take --label"),
        (f"run poisson {ABSENT}", "grid: "),
        ("run poisson /v1/data/abc", "not a file, nor an href"),
        ("run poisson /v1/jobs//result", "not a file, nor an href"),
        ("run poisson --source /v1/jobs/abc", "not a file, nor an href"),
        (f"run poisson http://example.org{ABSENT}", "not a file, nor an href"),
        (f"run cavity {ABSENT}", "not a whole request"),
        ("delete /v1/data/", "not an href of stored data"),
        ("delete /v1/data/../jobs/abc", "not an href of stored data"),
        ("delete /v1/jobs/abc/result", "not a job's id"),
        (f"cancel {ABSENT}", "not a job's id"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(server, line, cause):
    assert cause in warpmill(line, 2).stderr
    assert server.jobs() == [] and server.ask("/v1/data")["data"] == []
