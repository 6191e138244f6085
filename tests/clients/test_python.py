import io
import pickle
import signal
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rig import ENDLESS, PNG, SEEDS_HALF_TIME, TRIANGLE, free_port, saddle, slow_problem, until

import warpmill

# Several tests stop a solver at once, to see their input come back.
pytestmark = pytest.mark.filterwarnings("ignore::warpmill.Warning")


def test_arrays_go_in_and_come_out(client):
    result = client.run("aggregation", concentrations=np.loadtxt("seeds.csv", skiprows=1), k_plus=5e4, t_end=3600)
    assert result.half_time == pytest.approx([SEEDS_HALF_TIME], rel=1e-3)
    np.testing.assert_allclose(result["monomer"][0], 2e-6 * np.exp(-1e-3 * result.times), atol=1e-9)
    assert result.truncated is False and result.final.flags.writeable and "half_time" in repr(result)
    assert np.array_equal(result.job.array(), result.mass)
    assert pickle.loads(pickle.dumps(result)).job.refresh().status == "succeeded"
    with pytest.raises(AttributeError, match="it has"):
        _ = result.masses


@pytest.mark.parametrize(
    "dress",
    [
        np.asfortranarray,
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.int16),
        lambda a: a.astype(object),
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: a[::-1].copy()[::-1],
        np.ndarray.tolist,
        np.ma.array,
        pd.DataFrame,
        lambda a: pd.DataFrame(a).rename(columns=str),
        lambda a: pd.DataFrame(a).add_prefix("column "),
        lambda a: np.save("a.npy", a) or "a.npy",
        lambda a: np.savetxt("a.txt", a) or Path("a.txt"),
        lambda a: str(a.tolist()).encode(),
        lambda a: io.StringIO(str(a.tolist())),
    ],
)
def test_each_form_of_an_array_arrives_unchanged(client, dress):
    start, _ = saddle(4, 7)
    assert np.array_equal(client.run("poisson", grid=dress(start), max_iterations=np.int8(0)).grid, start)
    assert np.array_equal(client.run("poisson", dress(start), max_iterations=0, source=None).grid, start)


def test_large_arrays_and_scalars_keep_every_bit(client):
    grid = np.random.default_rng(1).normal(size=(700, 900))
    result = client.run("poisson", grid, fixed=grid > 0, max_iterations=0, spacing=np.float64(0.1) + 0.2)
    assert np.array_equal(result.grid, grid) and result.job.document["input"]["spacing"] == 0.1 + 0.2


def test_whole_numbers_and_float32_keep_their_types(client):
    pile = client.run("sandpile", np.array([[2**35 + 1]]), odometer=True)
    assert (pile.grid.dtype, pile.grid.tolist(), pile.odometer.tolist()) == (np.uint8, [[1]], [[2**33]])
    assert pile.topplings == 2**33 and isinstance(pile.topplings, int)
    doubled = client.run("convolve", np.float32([[1, 3]]), kernel=[[2]]).grid
    mean = client.run("resample", doubled, columns=1, method="area").grid
    assert (mean.dtype, mean.tolist()) == (np.float32, [[4]])


def test_a_table_keeps_its_names(client):
    places = pd.DataFrame({"lat": [0, 0, 90], "lon": [0, 90, 0]}, index=["Null Island", "East", "Pole"])
    result = client.run("tsp", places)
    assert result.metric == "haversine" and result.names == list(places.index) and result.tour.dtype == np.int32


def test_every_problem_describes_itself_and_runs(client):
    for name in client.problems():
        problem = client.problem(name)
        assert all(field in str(problem) for field in problem.input["properties"])
        result = client.run(name, problem.example)
        assert set(result) <= set(problem.output["properties"])
        assert [output for output in result if getattr(result, output) is not result[output]] == []
    assert client.devices()[-1]["id"] == "cpu"


def test_values_is_an_output_if_there_is_one_so_named(client):
    sums = client.run("scan", [1, 2, 3], mode="inclusive")
    assert sums.values.tolist() == dict(sums)["values"].tolist() == [1, 3, 6]
    route = client.run("tsp", TRIANGLE)
    assert len(route.values()) == len(route)


@pytest.mark.parametrize("text", ["soon", "nan", "-1"])
def test_a_time_to_retry_for_must_be_a_time(monkeypatch, text):
    monkeypatch.setenv("WARPMILL_RETRY_FOR", text)
    with pytest.raises(warpmill.InvalidInput, match="WARPMILL_RETRY_FOR"):
        warpmill.Client()


def test_saving(client):
    result = client.run("poisson", source="charge.npy")
    result.save("deep/field.png")
    result.save("field.csv", "grid")
    result.save("field.vti")
    assert b"<ImageData" in Path("field.vti").read_bytes() and result.grid.tobytes() in Path("field.vti").read_bytes()
    assert Path("deep/field.png").read_bytes() == result.job.picture() and result.job.picture().startswith(PNG)
    with pytest.raises(warpmill.NotFound, match="no array or table nonesuch"):
        result.save("field.csv", "nonesuch")
    assert np.array_equal(np.loadtxt("field.csv", delimiter=","), result.grid) and not list(Path().glob("*.part"))


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"tolerence": 1}, "tolerence", "did you mean"),
        ({"grid": [[1, 2, 3], [4, 5]]}, "grid", "row 2"),
        ({"grid": np.full((3, 3), np.nan)}, "grid", "row 1"),
        ({"grid": np.ma.masked_equal(np.eye(3), 0)}, "grid", "column 2"),
        ({"grid": np.eye(3, dtype=complex)}, "grid", "must be real"),
        ({"grid": {1, 2}}, "grid", "not a real number"),
        ({"grid": "absent.npy"}, "grid", "No such file"),
        ({"grid": b""}, "grid", "empty"),
        ({"grid": np.eye(3), "tolerance": float("nan")}, "tolerance", ""),
        ({"grid": np.eye(3), "method": "jacobi&spacing=2"}, "method", "jacobi"),
        ({"grid": np.eye(3), "wait": 3}, "wait", "Job.wait"),
    ],
)
def test_bad_input_names_its_field(server, client, fields, field, cause):
    with pytest.raises(warpmill.InvalidInput) as caught:
        client.run("poisson", **fields)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.field == field and error.code in ("invalid_input", "malformed") and cause in str(error)
    assert server.jobs() == []


def test_other_faults_have_their_own_exceptions(client):
    for seconds in 0.01, 0.5:
        with pytest.raises(warpmill.JobFailed) as caught:
            client.run("cavity", timeout=seconds, **ENDLESS)
        assert caught.value.code == "timeout" and client.job(caught.value.job).status == "failed"
    with pytest.raises(warpmill.NotFound, match="did you mean tsp"):
        client.run("tps")
    with pytest.raises(warpmill.Denied, match="WARPMILL_TOKEN"):
        warpmill.Client(token="").devices()
    with pytest.raises(warpmill.Unavailable, match="refused") as caught:
        warpmill.Client(f"127.0.0.1:{free_port()}").devices()
    assert pickle.loads(pickle.dumps(caught.value)).code == "unreachable"


def test_a_job_from_submission_to_deletion(client):
    job = client.submit("cavity", ENDLESS, key="clé")
    assert client.submit("cavity", key="clé", **ENDLESS).id == job.id
    seen = []
    with pytest.raises(warpmill.NotReady):
        job.result(1, progress=lambda job: seen.append(job.live))
    assert seen[-1] and [each.id for each in client.jobs(status="running")] == [job.id]
    assert job.cancel().done
    with pytest.raises(warpmill.Cancelled):
        job.wait()
    job.delete()
    with pytest.raises(warpmill.NotFound):
        job.refresh()


def test_progress_bars(client, capsys, monkeypatch):
    client.run("tsp", TRIANGLE, progress=True)
    list(client.map("tsp", [TRIANGLE] * 3, progress=True))
    shown = capsys.readouterr().err
    assert "tsp succeeded: 100%" in shown and "3/3" in shown
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    with pytest.raises(ImportError, match="pip install tqdm"):
        client.run("tsp", TRIANGLE, progress=True)


def test_map_keeps_order_though_a_generator_reuses_its_array(client):
    def scaled():
        distances = np.zeros((3, 3))
        for _ in range(120):
            distances += TRIANGLE
            yield {"distances": distances}

    assert [result.length for result in client.map("tsp", scaled(), seed=1)] == [17 * k for k in range(1, 121)]
    listed = list(client.jobs(problem="tsp"))
    assert len({job.id for job in listed}) == 120 and listed[0].result().optimal


def test_map_bounds_its_jobs_and_cancels_them_when_one_fails(server, client):
    inputs = [{"timeout": 1.5}, *[{}] * 20]
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(list, client.map("cavity", inputs, concurrency=2, **ENDLESS))
        most = 0
        while not outcome.done():
            most = max(most, sum(job["status"] in ("queued", "running") for job in server.jobs()))
    assert most == 2 and outcome.exception().code == "timeout"
    assert {job["status"] for job in server.jobs()} == {"failed", "cancelled"} and len(server.jobs()) <= 3


def test_map_can_yield_exceptions(client):
    good, bad = client.map("tsp", [TRIANGLE, [[0, -1], [1, 0]]], return_exceptions=True)
    assert good.length == 17 and bad.field == "distances"


def length_by(client):
    return client.run("tsp", TRIANGLE).length


def test_a_client_can_go_to_other_processes(client):
    assert length_by(client) == 17
    with ProcessPoolExecutor(2) as pool:
        assert list(pool.map(length_by, [client] * 4)) == [17] * 4


@pytest.mark.parametrize("moment", ["POST", "GET /v1/jobs/"])
def test_ctrl_c_cancels_even_before_the_id_is_known(server, proxy, spawn, moment):
    proxy.faults = [("POST", "hold")] if moment == "POST" else []
    process = spawn(sys.executable, "-c", f"import warpmill; warpmill.Client().run('cavity', {ENDLESS})")
    until(lambda: proxy.holding.is_set() or proxy.times_of("GET /v1/jobs/"))
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=20)[1]
    assert [job["status"] for job in server.jobs()] == ["cancelled"]


def test_spoilt_replies_are_retried_and_make_one_job(server, proxy):
    start, exact = saddle(40, 50)
    proxy.faults = [("POST", "busy"), ("POST", "gateway"), ("POST", "lose"), ("POST", "cut"), ("grid.npy", "cut")]
    result = warpmill.Client().run("poisson", grid=start, tolerance=1e-13)
    np.testing.assert_allclose(result.grid, exact, atol=1e-6)
    posts = proxy.times_of("POST")
    assert proxy.faults == [] and posts[1] - posts[0] >= 2 and len(server.jobs()) == 1
    proxy.faults = [("grid.npy", "cut")]
    result.save("end.npy", "grid")
    assert np.array_equal(np.load("end.npy"), result.grid) and proxy.faults == []
    proxy.faults = [("GET", "stranger")]
    with pytest.raises(warpmill.Unavailable, match="not as warpmill does"):
        warpmill.Client().devices()


def test_run_outlasts_a_crash(server, client):
    start, fields, exact = slow_problem()
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(client.run, "poisson", grid=start, **fields)
        until(lambda: server.jobs() and server.jobs()[0].get("timing", {}).get("run_s", 0) > 0.4)
        server.crash_under_a_running_job(down_s=4)
    np.testing.assert_allclose(outcome.result().grid, exact, atol=1e-9)
    assert [job["attempts"] for job in server.jobs()] == [2]


def test_a_body_that_is_too_large_is_not_retried(server, client):
    server.restart("--max-body=1M")
    with pytest.raises(warpmill.InvalidInput, match="--max-body"):
        client.run("poisson", np.zeros((4000, 4000)))


def test_a_certificate_must_be_trusted(secure_url):
    with pytest.raises(warpmill.Unavailable, match="certificate"):
        warpmill.Client(secure_url, retry_for=600).devices()
    assert length_by(warpmill.Client(secure_url, ca_file=Path("cert.pem"))) == 17
