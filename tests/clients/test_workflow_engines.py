"""The Snakemake workflow and the Airflow recipe, which both upload once, chain jobs and clean up."""

import csv
import inspect
import json
import os
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest
from manual import blocks
from rig import ENDLESS, ROOT, slow_problem, until
from scipy import ndimage

import warpmill

WORKFLOW = ROOT / "clients/workflows/snakemake"
SNAKEMAKE = ["snakemake", "--snakefile", WORKFLOW / "Snakefile", "--cores", "8", "--rerun-incomplete", "--nolock"]


def snakemake(*words, succeeds=True):
    done = subprocess.run([*SNAKEMAKE, *words], capture_output=True, text=True, timeout=180)
    assert (done.returncode == 0) == succeeds, done.stderr
    return done.stdout + done.stderr


def configure(**settings):
    defaults = {"input": "charge.npy", "label": "test", "samples": {"only": None}}
    Path("config.yaml").write_text(json.dumps(defaults | settings))


def summary():
    return list(csv.DictReader(Path("results/summary.csv").read_text().splitlines()))


def smoothed(grid, steps, mode):
    for _ in range(steps):
        grid = ndimage.uniform_filter(grid, 3, mode=mode)
    return grid


def test_snakemake_uploads_once_saves_what_is_wanted_and_cleans_up(server, proxy):
    direct = warpmill.Client(server.url)
    other = direct.run("poisson", source="charge.npy", label="charge")
    shipped = (WORKFLOW / "config.yaml").read_text().replace("../../../examples/data/", "")
    Path("config.yaml").write_text(shipped)
    snakemake()
    for sample, steps, scale, block in ("plain", 1, 1, 4), ("smooth", 20, 1, 4), ("fine", 1, 0.25, 2):
        means = smoothed(other.grid * scale, steps, "nearest").reshape(96 // block, block, -1, block).mean((1, 3))
        np.testing.assert_allclose(np.load(f"results/{sample}/resample.grid.npy"), means, atol=1e-5 * np.ptp(means))
    assert [(row["sample"], row["warnings"]) for row in summary()] == [("plain", ""), ("smooth", ""), ("fine", "")]
    assert int(summary()[0]["poisson.iterations"]) == other.iterations
    assert [len(proxy.times_of(text)) for text in ("POST /v1/data", "POST /v1/run", "/result")] == [1, 9, 3]
    assert max(path.stat().st_size for path in Path("results").rglob("*.json")) < 10_000
    assert [job.id for job in direct.jobs()] == [other.job.id] and list(direct.uploads()) == []

    proxy.seen.clear()
    snakemake()
    assert proxy.seen == []
    Path("config.yaml").write_text(shipped.replace("steps: 20", "steps: 30"))
    snakemake()
    assert [len(proxy.times_of(text)) for text in ("POST /v1/data", "POST /v1/run")] == [1, 3]


def test_snakemake_killed_in_flight_finds_its_jobs_again(server, client, spawn):
    start, fields, exact = slow_problem()
    np.save("a start.npy", start)
    chain = [{"problem": "poisson", "fields": fields}, {"problem": "scan", "fields": {"op": "max"}, "save": ["values"]}]
    samples = {"a": None, "same as a": None, 3: {"poisson": {"spacing": 2}}}
    configure(input="a start.npy", chain=chain, samples=samples, label='$(touch x) "é" {a}')
    server.restart("--threads=1")
    blocker = server.ask("/v1/run/cavity?wait=0&priority=100", ENDLESS)["id"]
    process = spawn(*SNAKEMAKE)
    until(lambda: len(server.jobs()) == 7, 90)
    os.killpg(process.pid, 9)
    client.job(blocker).delete()
    ids = {job["id"] for job in server.jobs()}
    assert len(ids) == 6 and not Path("results/summary.csv").exists()
    snakemake()
    records = [json.loads(Path(f"results/{sample}/jobs.json").read_text()) for sample in samples]
    assert {job["id"] for record in records for job in record.values()} == ids
    np.testing.assert_allclose(np.load("results/same as a/scan.values.npy"), exact.max(axis=1), atol=1e-9)
    # spacing only scales a source, and there is none
    assert [row["warnings"] for row in summary()] == ["", "", "poisson:no_effect"]
    assert server.jobs() == [] and list(client.uploads()) == []


def test_snakemake_names_the_cause_of_a_failure_and_clean_gives_up(server, client):
    Path("kernel.csv").write_text("1e300,1e300\n1e300,1e300\n")
    blur = {"problem": "convolve", "fields": {"kernel": "kernel.csv", "steps": 3}}
    configure(chain=[blur, {"problem": "convolve", "name": "again", "save": ["grid"]}])
    assert "overflow" in snakemake(succeeds=False)
    assert server.jobs() and list(client.uploads())
    snakemake("clean")
    assert server.jobs() == [] and list(client.uploads()) == []
    for weight in 1, 2:
        Path("kernel.csv").write_text(f"{weight}\n")
        snakemake()
        expected = smoothed(np.load("charge.npy") * weight**3, 1, "reflect")
        np.testing.assert_allclose(np.load("results/only/again.grid.npy"), expected, atol=1e-5 * np.ptp(expected))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"samples": {"../up": None}}, "cannot name a file"),
        ({"samples": {"a": {"poison": {}}}}, "'poison', which is not a step"),
        ({"chain": [{"problem": "scan"}] * 2}, "two steps have one name"),
        ({"chain": [{"problem": "scan", "saves": []}]}, "unknown setting 'saves'"),
    ],
)
def test_snakemake_refuses_a_bad_configuration_before_it_sends_anything(proxy, settings, cause):
    configure(**{"chain": [{"problem": "poisson"}]} | settings)
    assert cause in snakemake(succeeds=False) and proxy.seen == []


class Task:
    """Stands in for Airflow's decorators: it records the DAG, and runs the recipe's own functions."""

    def __init__(self, function, is_sensor=False):
        self.function, self.is_sensor = function, is_sensor
        self.shared, self.mapped, self.before = {}, {}, []

    def __call__(self):
        return self

    def partial(self, **shared):
        self.shared = shared
        return self

    def expand(self, **mapped):
        self.mapped = mapped
        return self

    def __rshift__(self, later):
        later.before.append(self)
        return later

    def run(self):
        """Each call is made twice, as a retry would, and its value goes through JSON, as an XCom does."""
        if not hasattr(self, "value"):
            for task in self.before:
                task.run()
            given = {n: v.run() if isinstance(v, Task) else v for n, v in (self.shared | self.mapped).items()}
            given |= {"run_id": "manual__2026-01-01T00:00:00+00:00"} if "run_id" in self.parameters() else {}
            calls = [given | {name: each} for name in self.mapped for each in given[name]] or [given]
            values = json.loads(json.dumps([self.call(words) for words in calls]))
            assert [self.call(words) for words in calls] == values
            self.value = values if self.mapped else values[0]
        return self.value

    def parameters(self):
        return inspect.signature(self.function).parameters

    def call(self, words):
        return until(lambda: self.function(**words)) if self.is_sensor else self.function(**words)


def test_the_airflow_recipes_tasks(server, proxy, monkeypatch):
    tasks = []

    def task(function, is_sensor=False):
        tasks.append(Task(function, is_sensor))
        return tasks[-1]

    task.sensor = lambda **settings: lambda function: task(function, is_sensor=True)
    sdk = types.SimpleNamespace(task=task, dag=lambda **settings: lambda function: function)
    monkeypatch.setitem(sys.modules, "airflow.sdk", sdk)
    (recipe,) = blocks("docs/clients/workflows.md", "python")
    exec(recipe.text.replace("/data/", ""), {})

    other = warpmill.Client(server.url).run("poisson", source="charge.npy")
    tasks[-1].run()
    assert all(hasattr(each, "value") for each in tasks)
    for steps in 1, 10, 100:
        expected = warpmill.Client(server.url).run(
            "resample", smoothed(other.grid, steps, "reflect"), rows=20, method="area", label="check"
        )
        np.testing.assert_allclose(np.load(f"small-{steps}.npy"), expected.grid, atol=1e-5 * np.ptp(other.grid))
    assert len(proxy.times_of("POST /v1/data")) == 1
    assert [job["label"] for job in server.jobs()] == ["check"] * 3 + [None]
