"""The option keep_request, in both kinds of store."""

import base64
import gzip
import io
import json
from urllib.parse import parse_qsl

import numpy as np
import pytest
import urllib3
from rig import ENDLESS, SECRETS, TOKEN, TRIANGLE

from bench.postgres import postgres


def send(server, method, path, body=None, token=TOKEN, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return urllib3.request(method, server.url + path, body=body, headers=headers | {"Authorization": f"Bearer {token}"})


def stored_bytes(server):
    return server.ask("/v1/usage")["owners"][0]["stored_bytes"]


@pytest.fixture(params=["sqlite", "postgresql"])
def either_store(request, server):
    if request.param == "sqlite":
        yield server
        return
    with postgres() as database:
        server.restart(f"--store={database.url}")
        yield server
        server.kill()


def test_a_request_is_kept_as_it_came_and_counts_as_stored_until_its_job_goes(either_store):
    server = either_store
    file = io.BytesIO()
    np.save(file, np.arange(6000.0).reshape(2, -1))
    body = gzip.compress(file.getvalue(), 0)
    path = "/v1/run/scan?keep_request&wait=60&label=a%26b%3D%C3%A4+%25"
    job = send(server, "POST", path, body, Content_Encoding="gzip", Content_Type="application/x-npy").json()
    assert job["request_kept"] and job["input"]["values"]["shape"] == [2, 3000]
    server.restart()

    kept = server.ask(f"/v1/jobs/{job['id']}/request")
    assert parse_qsl(kept["query"]) == [("keep_request", "true"), ("wait", "60"), ("label", "a&b=ä %")]
    assert (kept["content_type"], kept["content_encoding"]) == ("application/x-npy", "gzip")
    assert base64.b64decode(kept["body"]) == body
    assert server.jobs()[0]["input"] == job["input"]
    assert len(kept["body"]) < stored_bytes(server) < len(kept["body"]) + 2000

    send(server, "DELETE", f"/v1/jobs/{job['id']}")
    assert server.ask(f"/v1/jobs/{job['id']}/request")["code"] == "not_found"
    assert stored_bytes(server) == 0


def test_a_job_that_waited_for_another_or_was_cancelled_still_has_its_request(either_store):
    server = either_store
    server.restart(*server.flags, "--threads=1")
    endless = server.ask("/v1/run/cavity?wait=0&keep_request=true", ENDLESS)["id"]
    first = server.ask("/v1/run/cavity?wait=0&priority=-1", {"geometry": "lid", "scale": 4})["id"]
    fields = {"values": f"/v1/jobs/{first}/result"}
    second = server.ask("/v1/run/scan?wait=0&keep_request=true", fields)
    assert first in second["waiting_for"]
    server.ask(f"/v1/jobs/{endless}/cancel", {})
    assert server.ask(f"/v1/jobs/{second['id']}?wait=60")["input"]["values"]["shape"] == [129, 129]
    for job, sent in (endless, ENDLESS), (second["id"], fields):
        assert json.loads(base64.b64decode(server.ask(f"/v1/jobs/{job}/request")["body"])) == sent


def test_only_the_owner_and_an_administrator_may_read_it(server):
    server.share()
    job = server.ask("/v1/run/tsp?keep_request=true", {"distances": TRIANGLE}, SECRETS["ada"])["id"]
    tokens = [SECRETS["ada"], SECRETS["ops"], SECRETS["bob"], "wrong"]
    assert [send(server, "GET", f"/v1/jobs/{job}/request", token=each).status for each in tokens] == [
        200,
        200,
        404,
        401,
    ]


def test_it_is_kept_only_when_asked_for_and_small(server):
    for query in "", "?keep_request=false":
        job = server.ask(f"/v1/run/tsp{query}", {"distances": TRIANGLE})
        assert "request_kept" not in job
        assert "keep_request" in server.ask(f"/v1/jobs/{job['id']}/request")["detail"]
    refusal = server.ask("/v1/run/scan?keep_request=true", {"values": [1] * 30000})
    assert (refusal["status"], refusal["field"]) == (422, "keep_request") and "/v1/data" in refusal["detail"]
    assert len(server.jobs()) == 2


def test_a_body_may_be_empty_or_come_in_chunks(server):
    file = io.BytesIO()
    np.save(file, np.arange(5.0))
    for path, body, expected in (
        ("mandelbrot?columns=8&", None, b""),
        ("scan?", iter([file.getvalue()]), file.getvalue()),
    ):
        job = send(server, "POST", f"/v1/run/{path}keep_request=true", body).json()
        assert base64.b64decode(server.ask(f"/v1/jobs/{job['id']}/request")["body"]) == expected
