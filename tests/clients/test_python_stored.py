"""Uploads, chains of jobs and labels in the Python package."""

import gzip
import hashlib
import io
import os
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rig import ENDLESS, MESSY_ORDER, MESSY_PLACES, MESSY_RENAME, SECRETS, TRIANGLE, until

import warpmill

GRID = np.random.default_rng(5).random((6, 9))
SHIFT = {"kernel": [[0, 0, 1]], "mode": "wrap"}  # rolls each row one to the right
CORNERS = {"x": [0.0, 3.0, 3.0], "y": [0.0, 0.0, 4.0]}  # 12 round


def unchanged(client, grid):
    return client.run("convolve", grid=grid, kernel=[[1]]).grid


def transfers(proxy):
    return len(proxy.times_of("POST /v1/data"))


def saved(array, path="a.npy"):
    np.save(path, array)
    return Path(path)


def zipped(array):
    Path("a.gz").write_bytes(gzip.compress(saved(array).read_bytes(), 1))
    return Path("a.gz")


def after_a_line(array):
    Path("a.bin").write_bytes(b"a line\n" + saved(array).read_bytes())
    file = Path("a.bin").open("rb")  # noqa: SIM115
    file.readline()
    return file


@pytest.mark.parametrize(
    "dress",
    [
        np.asarray,
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: np.repeat(a.astype(">f8"), 2, axis=0)[::2],
        np.ndarray.tolist,
        pd.DataFrame,
        lambda a: pd.DataFrame(a).add_prefix("column "),
        saved,
        zipped,
        after_a_line,
        lambda a: str(saved(a)),
        lambda a: saved(a).read_bytes(),
        lambda a: saved(a).open("rb"),
        lambda a: gzip.open(zipped(a)),  # noqa: SIM115
        lambda a: io.StringIO(str(a.tolist())),
    ],
)
def test_each_form_is_sent_once_and_arrives_unchanged(proxy, dress):
    client = warpmill.Client()
    data = client.upload(dress(GRID))
    assert client.upload(dress(GRID)).id == data.id
    assert np.array_equal(unchanged(client, data), GRID)
    assert np.array_equal(client.run("resample", data, rows=6, method="nearest").grid, GRID)
    assert transfers(proxy) == 1


@pytest.mark.parametrize(
    "dress", [np.asarray, lambda a: a[::-1, ::2], saved, lambda a: saved(a).open("rb"), after_a_line]
)
def test_a_large_value_is_not_copied_whole(client, dress):
    grid = np.arange(4e6).reshape(2000, 2000)
    value = dress(grid)
    tracemalloc.start()
    data = client.upload(value)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected = saved(value if isinstance(value, np.ndarray) else grid, "b.npy").read_bytes()
    assert (data.id, data.size) == (hashlib.sha256(expected).hexdigest(), len(expected))
    assert peak_bytes < 6e6


def test_a_pipe_is_read_once(proxy):
    os.mkfifo("pipe")
    proxy.faults = [("POST /v1/data", "gateway"), ("POST /v1/data", "lose")]
    client = warpmill.Client()
    with ThreadPoolExecutor() as pool:
        pool.submit(Path("pipe").write_text, "1,2\n3,4\n")
        assert unchanged(client, client.upload("pipe")).tolist() == [[1, 2], [3, 4]]
    assert proxy.faults == []


def test_tables_and_a_messy_file(client):
    for table in CORNERS, pd.DataFrame(CORNERS), pd.DataFrame(CORNERS).to_dict("records"):
        data = client.upload(table)
        assert client.run("tsp", data).length == client.run("tsp", coordinates=data).length == 12
    assert len(list(client.uploads())) == 3
    route = client.run("tsp", client.upload(MESSY_PLACES.encode()), rename=MESSY_RENAME, start="Süd", end="Nord")
    assert route.stops["name"] == MESSY_ORDER


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (pd.DataFrame({"name": list("abc"), **CORNERS}, index=[7, 2, 9]), {}),
        (pd.DataFrame(CORNERS, index=[101, 7, 55]), {}),
        (pd.DataFrame(CORNERS).set_index("x"), {}),
        (pd.DataFrame({"x": [0, 1.125], "y": [0, 0]}), {"decimal": "comma"}),
        (pd.DataFrame(TRIANGLE, index=[101, 7, 55]), {}),
    ],
)
def test_an_uploaded_frame_reads_as_it_would_if_sent(proxy, frame, options):
    client, frame = warpmill.Client(), frame.copy()
    sent, data = client.run("tsp", frame, **options), client.upload(frame)
    frame.iloc[0, -1] = 99
    for value in data, data, pickle.loads(pickle.dumps(data)):
        stored = client.run("tsp", value, **options)
        assert (stored.length, stored.get("names")) == (sent.length, sent.get("names"))
    assert transfers(proxy) <= 2
    data.delete()
    assert list(client.uploads()) == []


def test_the_labels_of_uploaded_frames_pair_their_rows(client):
    bodies = pd.DataFrame({**CORNERS, "z": 0.0})
    masses = pd.Series([1.0, 2.0, 3.0], name="mass")
    expected = client.run("nbody", bodies, masses=masses).accelerations
    for positions in bodies, client.upload(bodies):
        found = client.run("nbody", positions, masses=client.upload(masses[::-1])).accelerations
        assert np.array_equal(found, expected)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "None"),
        (b"", "empty"),
        (io.BytesIO(), "empty"),
        ("absent.npy", "No such file"),
        ("/mnt/v1/data/absent.npy", "No such file"),
        ("https://example.invalid/a.npy", "URL"),
        ("/v1/data/" + "0" * 64, "already"),
        ({1, 2}, "not a real number"),
    ],
)
def test_a_bad_upload_names_its_cause(client, value, cause):
    with pytest.raises(warpmill.InvalidInput, match=cause):
        client.upload(value)


def test_an_upload_that_is_too_large_is_refused(server, client):
    server.restart("--max-body=1M")
    with pytest.raises(warpmill.InvalidInput, match="--max-body"):
        client.upload(np.zeros((4000, 4000)))


def test_a_str_is_an_href_or_a_path(client):
    data, job = client.upload(GRID), client.submit("convolve", GRID, kernel=[[1]])
    Path("v1/data").mkdir(parents=True)
    path = str(saved(GRID, "v1/data/a.npy").absolute())
    for text in data.href, f"/behind/a-proxy{data.href}", job.output().href, f"{job.output('grid').href}.npy", path:
        assert np.array_equal(unchanged(client, text), GRID)
        assert np.array_equal(client.run("convolve", text, kernel=[[1]]).grid, GRID)
        assert np.array_equal(client.run("scan", text, op="max").values, GRID.max(axis=1))
    with pytest.raises(warpmill.InvalidInput, match="no main input"):
        client.submit("cavity", data)
    for text in data.href[:-1], "/v1/data/" + "0" * 64, job.output("nonesuch"):
        with pytest.raises(warpmill.NotFound) as caught:
            unchanged(client, text)
        assert caught.value.field == "grid"


def test_data_is_listed_found_and_deleted(client):
    sent = [client.upload([k]) for k in range(103)]
    assert [data.id for data in client.uploads()] == sorted(data.id for data in sent)
    first = sent[0]
    assert client.data(first.id).href == client.data(first.href).href == first.href
    assert datetime.fromisoformat(first.expires_at).year > 2000 and first.id in repr(first)
    first.delete()
    first.delete()
    for use in lambda: client.data(first.id), lambda: client.run("scan", first), lambda: client.data(""):
        with pytest.raises(warpmill.NotFound):
            use()


def test_lost_data_is_sent_again_once(proxy, monkeypatch):
    client = warpmill.Client()
    grid, kernel = client.upload(saved(GRID)), client.upload(np.array(SHIFT["kernel"]))
    monkeypatch.chdir("..")
    for data in client.uploads():
        data.delete()
    results = client.map("convolve", [{"steps": k} for k in range(1, 9)], grid=grid, kernel=kernel, mode="wrap")
    assert [np.array_equal(result.grid, np.roll(GRID, k, 1)) for k, result in enumerate(results, 1)] == [True] * 8
    assert transfers(proxy) == 4


def test_expired_data_is_sent_again(server, client):
    server.restart("--keep=2s")
    data = client.upload(TRIANGLE)
    until(lambda: not list(client.uploads()))
    assert client.run("tsp", data).length == 17


def test_damaged_data_is_sent_again(server, client):
    grid = np.random.default_rng(1).random((300, 300))
    data, cells = client.upload(grid), grid[150].tobytes()
    server.kill()
    files = [path for path in (server.folder / "server-data").rglob("*") if path.is_file()]
    (stored,) = [path for path in files if cells in path.read_bytes()]
    stored.write_bytes(stored.read_bytes().replace(cells, bytes(len(cells))))
    server.start()
    with pytest.raises(warpmill.Error, match="damaged"):
        unchanged(client, data.href)
    assert np.array_equal(unchanged(client, data), grid)


def test_an_original_that_has_changed_does_not_stand_in_for_lost_data(server, client):
    grid = GRID.copy()
    values = [client.upload(grid), client.upload(saved(GRID + 1)), client.upload(saved(GRID + 2, "b.npy"))]
    grid[0, 0] = -1
    saved(GRID)
    Path("b.npy").unlink()
    assert np.array_equal(unchanged(client, values[0]), GRID)
    for data in values:
        client.data(data.id).delete()
        with pytest.raises(warpmill.NotFound, match="original has changed") as caught:
            unchanged(client, data)
        assert caught.value.field == "grid"
    assert list(client.uploads()) == [] and len(server.jobs()) == 1


def test_a_pickle_has_the_path_but_not_the_array(client):
    grid = np.ones((300, 300))
    of_array, of_path = (pickle.dumps(client.upload(value)) for value in (grid, saved(GRID)))
    assert len(of_array) < 5000 and np.array_equal(unchanged(client, pickle.loads(of_array)), grid)
    for data in client.uploads():
        data.delete()
    assert np.array_equal(unchanged(client, pickle.loads(of_path)), GRID)
    with pytest.raises(warpmill.NotFound, match="is not here"):
        unchanged(client, pickle.loads(of_array))


def test_a_chain_fetches_only_its_end(proxy):
    client = warpmill.Client()
    first = client.submit("convolve", client.upload(GRID), **SHIFT)
    second = client.submit("convolve", grid=first, **SHIFT)
    third = client.run("convolve", {"grid": second.output("grid"), **SHIFT})
    assert np.array_equal(third.grid, np.roll(GRID, 3, 1)) and len(proxy.times_of(".npy")) == 1


def test_a_result_stands_for_its_main_output(client):
    result = client.run("poisson", source="charge.npy")
    sums = [client.run("scan", result), client.run("scan", values=result), *client.map("scan", iter([result]))]
    assert [np.allclose(each.values, result.grid.sum(axis=1)) for each in sums] == [True] * 3
    assert client.run("tsp", client.run("tsp", CORNERS).job.output("stops"), rename={"city": None}).length == 12


def test_a_failure_passes_down_the_chain(client):
    first = client.submit("cavity", ENDLESS)
    second = client.submit("convolve", first.output("u"))
    assert second.status == "queued" and first.id in second.waiting_for
    for name in "nonesuch", "":
        with pytest.raises(warpmill.NotFound):
            client.submit("convolve", first.output(name))
    first.cancel()
    with pytest.raises(warpmill.DependencyFailed, match=first.id) as late:
        second.wait()
    with pytest.raises(warpmill.DependencyFailed) as early:
        client.submit("convolve", first)
    errors = pickle.loads(pickle.dumps([late.value, early.value]))
    assert [(error.field, error.job) for error in errors] == [("grid", second.id), ("grid", None)]
    failed, missing, good = client.map("scan", [first, "/v1/data/" + "0" * 64, [1, 2]], return_exceptions=True)
    assert (failed.code, missing.code, good.values.tolist()) == ("dependency_failed", "not_found", [3])


def test_jobs_are_found_cancelled_and_deleted_by_label(server):
    server.share()
    ada, bob = (warpmill.Client(token=SECRETS[name]) for name in ("ada", "bob"))
    label = 'été "%" &label=x #1+'
    done = ada.run("tsp", TRIANGLE, label=label, key="clé &1").job
    endless = [
        client.submit("cavity", ENDLESS, label=text) for client, text in [(ada, label), (ada, "é"), (bob, label)]
    ]
    assert [job.id for job in ada.jobs(label=label)] == [endless[0].id, done.id] and done.label == label
    assert [job.id for job in ada.jobs(key="clé &1")] == [done.id]
    for wrong in "", None:
        for act in ada.cancel_jobs, ada.delete_jobs:
            with pytest.raises(warpmill.InvalidInput, match="label"):
                act(label=wrong)
    for name in "label", "key":
        with pytest.raises(warpmill.InvalidInput, match=name):
            list(ada.jobs(**{name: ""}))
    assert ada.cancel_jobs(label=label) == 1
    assert [job.refresh().done for job in endless] == [True, False, False]
    assert ada.delete_jobs(label=label) == 2 and [job.id for job in ada.jobs()] == [endless[1].id]


def test_keep_for(client):
    job = client.run("tsp", {"distances": TRIANGLE, "keep_for": 90}).job
    finished, expires = (datetime.fromisoformat(job.document[name]) for name in ("finished_at", "expires_at"))
    assert round((expires - finished).total_seconds()) == 90 and job.label is None
    with pytest.raises(warpmill.InvalidInput, match="--keep"):
        client.submit("tsp", TRIANGLE, keep_for=1e9)


def test_a_table_may_have_a_column_named_label(client):
    result = client.run("tsp", {"label": ["a", "b", "c"], **CORNERS})
    assert result.length == 12 and result.job.label is None
