"""What a server answers about the jobs that it holds, as a description."""

import contextlib
import hashlib
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import urllib3
from compare import Description
from stores import Store
from tree import serving

# The three kinds of owner, and a token of each: none, a secret with a name, and a secret that is its own owner.
TOKENS = {"nobody": None, "named": "a-recorded-secret", "unnamed": "another-recorded-secret"}


@dataclass(frozen=True)
class Caller:
    url: str
    token: str | None

    def send(self, method: str, path: str, body: str | None = None, key: str | None = None) -> urllib3.BaseHTTPResponse:
        headers = {"Authorization": self.token and f"Bearer {self.token}", "Idempotency-Key": key}
        given = {name: value for name, value in headers.items() if value}
        return urllib3.request(method, self.url + path, body=body, headers=given, timeout=60, retries=False)

    def get(self, path: str) -> Any:
        return self.send("GET", path).json()

    def jobs(self) -> list[Any]:
        return list(self.get("/v1/jobs?limit=1000")["jobs"])


@contextlib.contextmanager
def calling(store: Store, owner: str, *flags: str, crash: bool = False) -> Iterator[Caller]:
    """Starts a server on the store, for one owner."""
    tokens = store.data.with_name("tokens")
    tokens.write_text(f"ada:{TOKENS['named']}\n{TOKENS['unnamed']}\n")
    access = f"--token-file={tokens}" if TOKENS[owner] else "--no-auth"
    with serving(store.data, access, *store.flags(), *flags, crash=crash) as url:
        yield Caller(url, TOKENS[owner])


def digest(cells: Any) -> str:
    """Of the values in their order, whatever the type or the format that they came in."""
    return hashlib.sha256((np.asarray(cells, "<f8") + 0.0).tobytes()).hexdigest()[:32]


def _array(caller: Caller, address: str, in_result: Any) -> Description:
    files = {kind: caller.send("GET", f"{address}.{kind}") for kind in ("npy", "csv", "json", "png")}
    if failed := [kind for kind, reply in files.items() if reply.status != 200]:
        return {"failed": failed}
    array = np.load(io.BytesIO(files["npy"].data))

    def of_text(values: Any) -> str:
        return digest(np.asarray(values, float).astype(array.dtype))

    return {
        "dtype": array.dtype.name,
        "shape": list(array.shape),
        "npy": digest(array),
        "csv": of_text(files["csv"].data.replace(b",", b" ").split()),
        "json": of_text(json.loads(files["json"].data)),
        "in the result": of_text(in_result),
        "has a picture": files["png"].data.startswith(b"\x89PNG"),
    }


def describe_job(caller: Caller, job_id: str) -> Description:
    """Once it has ended."""
    path = f"/v1/jobs/{job_id}"
    document = caller.get(f"{path}?inline=0&wait=30")
    reply = caller.send("GET", f"{path}/result")
    result = reply.json()
    if reply.status != 200:
        return {"document": document, "refusal": {"status": reply.status, "code": result["code"]}}
    arrays = {name: _array(caller, f"{path}/result/{name}", result.pop(name)) for name in document["arrays"]}
    kept = {"request": caller.get(f"{path}/request")} if document.get("request_kept") else {}
    return {"document": document, "scalars": result, "arrays": arrays} | kept
