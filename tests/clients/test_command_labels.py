"""The command on many jobs at once: labels, and waiting for several."""

import http.server
import json
import shlex
import signal
import threading
import time
from datetime import datetime

import pytest
from rig import CUT_SHORT, SECRETS, TRIANGLE, until
from test_command import ENDLESS_LINE, as_json, warpmill

pytestmark = pytest.mark.usefixtures("server")
QUICK = f"tsp '{TRIANGLE}'"
ODD_LABEL = ' --März & 100% "a+b" #?label=x] '
ODD = f"--label {shlex.quote(ODD_LABEL)}"


def submit(words):
    return warpmill(f"submit {words}").stdout.strip()


def ids(words=""):
    return warpmill(f"jobs -q {words}").stdout.split()


def outcomes(done):
    return dict(line.split() for line in done.stdout.splitlines())


def test_a_label_lists_cancels_and_deletes_only_its_jobs(server):
    done = as_json(f"run {QUICK} {ODD} --key 'a&b c'")["id"]
    endless, other = submit(f"{ENDLESS_LINE} {ODD}"), submit(f"{ENDLESS_LINE} --label {'x' * 200}")
    assert ids(ODD) == [endless, done] and ids("--key 'a&b c'") == [done] and ids("--label nonesuch") == []
    assert [job["label"] for job in as_json(f"jobs {ODD} --status succeeded")["jobs"]] == [ODD_LABEL]
    heading, *rows = warpmill("jobs").stdout.splitlines()
    assert [row[heading.index("LABEL") :] for row in rows] == ["x" * 200, ODD_LABEL, ODD_LABEL]
    assert f"(label: {ODD_LABEL})" in warpmill(f"status {done}").stdout
    assert warpmill(f"cancel {ODD}").stdout == "1 job cancelled\n" and ids("--status cancelled") == [endless]
    assert as_json(f"delete {ODD}") == {"count": 2} and ids() == [other]
    assert warpmill(f"delete {ODD}").stdout == "0 jobs deleted\n"


def test_labels_line_up_beside_owners(server):
    server.share()
    for owner in "ada", "ops":
        submit(f"{QUICK} --label {owner}s --token {SECRETS[owner]}")
    submit(QUICK)
    heading, *rows = warpmill(f"jobs --owner '*' --token {SECRETS['ops']}").stdout.splitlines()
    owner, label = heading.index("OWNER"), heading.index("LABEL")
    assert [(row[owner:label].strip(), row[label:]) for row in rows] == [
        ("(none)", ""),
        ("ops", "opss"),
        ("ada", "adas"),
    ]


def test_a_label_means_all_its_jobs_and_not_the_newest_twenty(server):
    made = [server.ask("/v1/run/tsp?label=many", {"distances": TRIANGLE})["id"] for _ in range(25)]
    assert ids("--label many") == made[::-1] and len(ids()) == 20 and len(ids("--label many --limit 3")) == 3
    assert outcomes(warpmill("wait --label many")) == dict.fromkeys(made, "succeeded")


def test_keep_for_sets_when_a_job_expires():
    job = as_json(f"run {QUICK} --keep-for 90")
    assert (
        datetime.fromisoformat(job["expires_at"]) - datetime.fromisoformat(job["finished_at"])
    ).total_seconds() == 90


def test_waiting_for_several_outlasts_a_failure_and_reports_it():
    good, soon = as_json(f"run {QUICK}")["id"], submit(f"{ENDLESS_LINE} --timeout 0.1")
    late = submit(f"{ENDLESS_LINE} --timeout 1.5")
    heir = submit(f"convolve /v1/jobs/{late}/result --kernel [[1]]")
    assert f"It waits for the result of job {late}" in " ".join(warpmill(f"status {heir}").stdout.split())
    done = warpmill(f"wait {soon} {heir} {late} {good}", 1)
    assert outcomes(done) == {good: "succeeded"} | dict.fromkeys([soon, late, heir], "failed")
    assert f"job {soon}: " in done.stderr and good not in done.stderr
    jobs = [json.loads(line) for line in warpmill(f"wait {heir} {good} --json", 1).stdout.splitlines()]
    assert (jobs[0]["error"]["code"], jobs[1]["result"]["length"]) == ("dependency_failed", 17)


def test_warnings_name_their_job_even_when_quiet():
    good, short = submit(QUICK), submit(f"poisson '{json.dumps(CUT_SHORT)}'")
    done = warpmill(f"wait -q {good} {short}")
    assert done.stdout == "" and f"warning: job {short}: max_iterations" in done.stderr


def test_max_wait_is_for_all_the_jobs_together():
    good, endless = as_json(f"run {QUICK}")["id"], [submit(ENDLESS_LINE) for _ in range(10)]
    began = time.monotonic()
    done = warpmill(f"wait {' '.join(endless)} {good} --max-wait 1", 5)
    assert 1 <= time.monotonic() - began < 8 and set(outcomes(done)) == {good, *endless}
    warpmill(f"cancel {endless[1]}")
    assert outcomes(warpmill(f"wait {endless[0]} {endless[1]} --max-wait 0", 1))[endless[1]] == "cancelled"


def test_a_wrong_id_is_reported_without_waiting():
    assert "nonesuch" in warpmill(f"wait {submit(ENDLESS_LINE)} nonesuch", 2).stderr


def test_ctrl_c_leaves_all_the_jobs(server, proxy, spawn):
    process = spawn("warpmill", "wait", submit(ENDLESS_LINE), submit(ENDLESS_LINE))
    until(lambda: len(proxy.times_of("GET /v1/jobs/")) > 3)
    process.send_signal(signal.SIGINT)
    assert "go on" in process.communicate(timeout=10)[1] and process.returncode == -signal.SIGINT
    assert {job["status"] for job in server.jobs()} <= {"queued", "running"}


def test_control_characters_from_a_server_do_not_reach_the_terminal():
    """A real server refuses them in a label, so this one is a stand-in."""
    job = {"id": "abc", "problem": "tsp", "status": "queued", "label": "a\x1b[2J\x9bb", "waiting_for": "c\x1b[2J\nd"}

    class Replies(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(job if "/abc" in self.path else {"jobs": [job]}).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Replies) as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=(0.02,), daemon=True).start()
        url = f"--url 127.0.0.1:{stand_in.server_port}"
        listed, shown = warpmill(f"jobs {url}").stdout, warpmill(f"status abc {url}").stdout
        stand_in.shutdown()
    assert listed.endswith("  a?[2J?b\n") and shown.endswith("(label: a?[2J?b)\nIt waits for c?[2J?d\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((f"{name} --label ''", "must not be empty") for name in ("jobs", "wait", "cancel", "delete", f"run {QUICK}")),
        *((name, "ID..., or --label") for name in ("wait", "cancel")),
        ("delete abc --label mine", "not both"),
        ("delete --label mine --status failed", "does not take --status"),
        ("jobs --key ''", "must not be empty"),
        ("wait --label nonesuch", 'no job with the label "nonesuch"'),
        ("wait abc def -o out/", "for one job"),
        (f"run {QUICK} --label {'x' * 201}", "up to 200 bytes"),
        (f"run {QUICK} --label 'a\x1bb'", "no control characters"),
        (f"run {QUICK} --keep-for", "keep_for: needs a value"),
        (f"run {QUICK} --keep-for 1e9", "keep_for: "),
    ],
)
def test_a_mistake_is_named_and_touches_no_job(server, line, cause):
    job = as_json(f"run {QUICK} --label mine")["id"]
    assert cause in warpmill(line, 2).stderr
    assert [each["id"] for each in server.jobs()] == [job]
