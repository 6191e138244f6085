"""A client generated from openapi.yaml works, so the description is true."""

import importlib
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ode_models import CHAIN, chain_at
from rig import ROOT, TOKEN, TRIANGLE, saddle


@pytest.fixture
def generated(server, monkeypatch):
    command = ["openapi-python-client", "generate", "--path", ROOT / "openapi.yaml", "--fail-on-warning"]
    subprocess.run([*command, "--meta", "none", "--output-path", "made"], check=True)
    monkeypatch.syspath_prepend(Path.cwd())
    made, models, types = (importlib.import_module(f"made{name}") for name in ("", ".models", ".types"))

    def call(name, *words, **settings):
        client = made.AuthenticatedClient(server.url, TOKEN)
        return importlib.import_module(f"made.api.{name}").sync(*words, client=client, **settings)

    yield call, models, types
    for name in [name for name in sys.modules if name.partition(".")[0] == "made"]:
        del sys.modules[name]


def test_a_generated_client_submits_polls_and_reads(generated):
    call, models, types = generated
    job = call("run.run_tsp", body=models.TspInput(distances=TRIANGLE), wait=0)
    assert call("jobs.get_job", job.id, wait=30).status == "succeeded"
    assert models.TspOutput.from_dict(call("jobs.get_result", job.id).to_dict()).length == 17
    assert [each.id for each in call("jobs.list_jobs").jobs] == [job.id]

    kinetics = models.AggregationInput(concentrations=[1, 0.5, 0, 0], times=[0, 2])
    assert call("run.run_aggregation", body=kinetics, wait=30).result["mass"] == [[1, 1]]
    with Path("charge.npy").open("rb") as file:
        job = call("run.run_poisson", body=models.PoissonForm(source=types.File(file, "charge.npy")), wait=30)
    assert np.load(call("jobs.get_array", job.id, "grid", models.GetArrayFormat.NPY).payload).shape == (96, 128)
    assert call("run.run_tsp", body=models.TspInput()).field == "distances"


def test_a_generated_client_sends_a_model_and_reads_its_columns(generated):
    call, models, types = generated
    job = call("run.run_ode", body=models.OdeInput(model=CHAIN, t_end=2, samples=3), wait=30)
    series = models.OdeOutput.from_dict(call("jobs.get_result", job.id).to_dict()).series
    assert series.time == [0, 1, 2] and series["PX"] == pytest.approx(chain_at([0, 1, 2])[:, 0], abs=1e-4)
    form = models.OdeForm(model=types.File(io.BytesIO(CHAIN.encode()), "chain.txt"), t_end=2)
    assert call("run.run_ode", body=form, wait=30).result["names"] == ["PX", "PY"]


def test_a_generated_client_stores_chains_and_cleans_up(generated):
    call, models, types = generated
    start, exact = saddle(12, 17)
    np.save("start.npy", start)
    with Path("start.npy").open("rb") as file:
        data = call("data.upload_data", body=types.File(file))
    assert call("data.list_data").data == [call("data.get_data", data.id)] == [data]

    job = call("run.run_poisson", grid=data.href, tolerance=1e-13, label="a b", wait=0)
    doubling = models.ConvolveInput(grid=f"/v1/jobs/{job.id}/result", kernel=[[2]])
    job = call("run.run_convolve", body=doubling, label="a b", wait=30)
    np.testing.assert_allclose(job.result["grid"], 2 * exact, atol=1e-8)
    job = call("run.run_poisson", body=models.PoissonForm(grid=job.arrays["grid"].href), label="a b", wait=30)
    np.testing.assert_allclose(job.result["grid"], 2 * exact, atol=1e-8)

    assert job.label == "a b"
    assert call("jobs.cancel_labelled_jobs", label="a b").count == 0
    assert call("jobs.delete_labelled_jobs", label="a b").count == 3
    assert call("data.delete_data", data.id) is None
    assert call("data.get_data", data.id).code == "not_found"
