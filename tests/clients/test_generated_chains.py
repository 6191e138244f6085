"""A client generated from openapi.yaml can store data and chain jobs, so the description of those is true."""

import importlib
import subprocess
from pathlib import Path

import numpy as np
from rig import ROOT, TOKEN, saddle


def test_a_generated_client_stores_chains_and_cleans_up(server, monkeypatch):
    command = ["openapi-python-client", "generate", "--path", ROOT / "openapi.yaml", "--fail-on-warning"]
    subprocess.run([*command, "--meta", "none", "--output-path", "chained"], check=True)
    monkeypatch.syspath_prepend(Path.cwd())
    made, models, types = (importlib.import_module(f"chained{name}") for name in ("", ".models", ".types"))

    def call(name, *words, **settings):
        client = made.AuthenticatedClient(server.url, TOKEN)
        return importlib.import_module(f"chained.api.{name}").sync(*words, client=client, **settings)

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
