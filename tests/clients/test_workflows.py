"""The examples and the Nextflow recipe."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rig import CUT_SHORT, PNG, ROOT, TRIANGLE, slow_problem

EXAMPLES = ROOT / "examples"

SCRIPTS = {
    "shell": lambda problem: [EXAMPLES / "poll.sh", problem, "fields.json"],
    "javascript": lambda problem: [
        *("node", "--input-type=module", "-e"),
        f"""import {{ run }} from "{EXAMPLES}/poll.mjs"; import fs from "node:fs";
            console.log(JSON.stringify(await run("{problem}", JSON.parse(fs.readFileSync("fields.json")))));""",
    ],
    "r": lambda problem: [
        *("Rscript", "-e"),
        f'source("{EXAMPLES}/poll.R"); fields <- jsonlite::fromJSON("fields.json");'
        f'result <- do.call(warpmill_run, c("{problem}", fields));'
        "cat(jsonlite::toJSON(result, digits = NA, auto_unbox = TRUE))",
    ],
}


@pytest.mark.parametrize("language", SCRIPTS)
def test_a_script_polls_through_a_crash(server, spawn, language):
    start, fields, exact = slow_problem()
    Path("fields.json").write_text(json.dumps({"grid": start.tolist(), **fields}))
    process = spawn(*SCRIPTS[language]("poisson"))
    server.crash_under_a_running_job()
    printed, notes = process.communicate(timeout=120)
    assert process.returncode == 0, notes
    np.testing.assert_allclose(json.loads(printed)["grid"], exact, atol=1e-9)
    assert [job["attempts"] for job in server.jobs()] == [2]


@pytest.mark.parametrize("language", SCRIPTS)
def test_a_script_retries_once_for_one_job_and_keeps_small_numbers(server, proxy, language):
    Path("fields.json").write_text(json.dumps({"distances": (np.array(TRIANGLE) * 1e-5).tolist()}))
    proxy.faults = [("POST", "busy"), ("POST", "lose")]
    done = subprocess.run(SCRIPTS[language]("tsp"), capture_output=True, text=True, check=True, timeout=60)
    assert json.loads(done.stdout)["length"] == pytest.approx(17e-5, rel=1e-12)
    posts = proxy.times_of("POST")
    assert len(posts) == 3 and posts[1] - posts[0] >= 2 and len(server.jobs()) == 1


@pytest.mark.parametrize("language", SCRIPTS)
def test_a_script_fails_with_the_servers_reason(server, language):
    Path("fields.json").write_text(json.dumps({"distances": TRIANGLE, "start": 9}))
    done = subprocess.run(SCRIPTS[language]("tsp"), capture_output=True, text=True, timeout=60)
    assert done.returncode != 0 and "start:" in done.stderr


@pytest.mark.parametrize("language", SCRIPTS)
def test_a_script_passes_on_warnings(server, language):
    for fields, warns in (CUT_SHORT, True), ({"grid": CUT_SHORT["grid"]}, False):
        Path("fields.json").write_text(json.dumps(fields))
        done = subprocess.run(SCRIPTS[language]("poisson"), capture_output=True, text=True, check=True, timeout=60)
        assert json.loads(done.stdout)["converged"] != warns
        assert "not_converged" in done.stderr if warns else done.stderr == ""


def test_r_sends_a_data_frame_with_its_names(server):
    Path("fields.json").write_text(json.dumps({"coordinates": [{"lon": 0, "lat": 0}, {"lon": 90, "lat": 0}]}))
    assert json.loads(subprocess.check_output(SCRIPTS["r"]("tsp")))["metric"] == "haversine"


def test_an_edited_nextflow_task_makes_a_new_job_and_a_repeated_one_does_not(server):
    recipe = (ROOT / "docs/clients/workflows.md").read_text().partition("```groovy")[2].split('"""')[1]
    script = recipe.replace("${k_plus}", "50000").replace("${seeds}", "seeds.csv").replace("\\$", "$")
    for text, jobs in (script, 1), (script, 1), (script.replace("--t-end 3600", "--t-end 1800"), 2):
        subprocess.run(["bash", "-euc", text], check=True, timeout=60)
        assert len(server.jobs()) == jobs


def test_the_python_example(server):
    lines = subprocess.check_output([sys.executable, EXAMPLES / "wires.py"], text=True).splitlines()
    # The potential between two points of an endless lattice is (ln r + gamma + 1.5 ln 2) / pi.
    assert float(lines[0].split()[3]) == pytest.approx((math.log(4) + 0.5772 + 1.5 * math.log(2)) / math.pi, rel=0.01)
    assert Path("wires.png").read_bytes().startswith(PNG)
