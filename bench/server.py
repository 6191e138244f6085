"""Servers in processes of their own, and the plainest client for them."""

import contextlib
import http.client
import io
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

BOUNDARY = "between-the-parts-of-a-form"


def to_npy(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def join_form(**files: bytes) -> bytes:
    heads = (f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'.encode() for name in files)
    parts = (head + file + b"\r\n" for head, file in zip(heads, files.values(), strict=True))
    return b"".join(parts) + f"--{BOUNDARY}--\r\n".encode()


def to_form(**arrays: NDArray[Any]) -> bytes:
    return join_form(**{name: to_npy(array) for name, array in arrays.items()})


@dataclass
class Server:
    port: int
    pid: int
    token: str = ""
    log_file: IO[bytes] | None = None

    def log(self) -> str:
        """What it has printed so far."""
        assert self.log_file
        return os.pread(self.log_file.fileno(), 2**24, 0).decode()

    @contextlib.contextmanager
    def exchange(self, path: str, body: bytes | None, headers: dict[str, str]) -> Iterator[http.client.HTTPResponse]:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            if body and body.startswith(f"--{BOUNDARY}".encode()):
                headers = headers | {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
            if self.token:
                headers = headers | {"Authorization": f"Bearer {self.token}"}
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            if reply.status not in ((202,) if "&wait=0" in path else (200, 201)):
                raise RuntimeError(f"{path} answered {reply.status}: {reply.read(500)!r}")
            yield reply

    def send(self, path: str, body: bytes | None = None) -> bytes:
        with self.exchange(path, body, {"Content-Type": "application/json"}) as reply:
            return reply.read()

    def document(self, path: str, body: bytes | None = None) -> Any:
        return json.loads(self.send(path, body))

    def array(self, path: str, body: bytes | None) -> Array:
        """A job's main array, read from the socket straight into its place."""
        with self.exchange(path, body, {"Accept": "application/x-npy"}) as reply:
            np.lib.format.read_magic(reply)
            shape, _, dtype = np.lib.format.read_array_header_1_0(reply)
            array: Array = np.empty(shape, dtype)
            reply.readinto(array.data.cast("B"))
            return array

    def delete(self, path: str) -> None:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("DELETE", path)
            connection.getresponse()

    @contextlib.contextmanager
    def job(self, path: str, body: bytes, wait_s: int = 300) -> Iterator[Any]:
        """A job's document. The job is deleted when the block ends, since some are large and some endless."""
        job = self.document(f"{path}&wait={wait_s}&inline=0", body)
        try:
            yield job
        finally:
            self.delete(f"/v1/jobs/{job['id']}")

    def run_s(self, path: str, body: bytes) -> float:
        """The solver's own time."""
        with self.job(path, body) as job:
            return float(job["timing"]["run_s"])

    def pace_s(self, path: str, body: bytes, counter: str, span_s: float = 1) -> float:
        """The seconds for each count of an endless job that is under way, so with no copy or set-up."""
        with self.job(path, body, wait_s=0) as job:

            def count() -> int:
                now = self.document(f"/v1/jobs/{job['id']}")
                if now["status"] not in ("queued", "running"):
                    raise RuntimeError(f"{path} has ended: {now.get('error')}")
                return int(now.get("live", {}).get(counter, 0))

            def next_report(after_s: float) -> tuple[float, int]:
                time.sleep(after_s)
                before = count()
                while (after := count()) == before:
                    time.sleep(0.0005)
                return time.perf_counter(), after

            (began, first), (ended, last) = [next_report(pause_s) for pause_s in (0, span_s / 4, span_s)][1:]
            return (ended - began) / (last - first)


@contextlib.contextmanager
def serving(command: Sequence[str], folder: Path | None = None) -> Iterator[Server]:
    """Runs a command that takes --port, until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log, cwd=folder) as process,
    ):
        try:
            server = Server(port, process.pid, log_file=log)
            while process.poll() is None:
                with contextlib.suppress(ConnectionError):
                    server.send("/healthz")
                    break
                time.sleep(0.05)
            else:
                raise RuntimeError(f"{command[0]} did not start: {server.log()}")
            yield server
        finally:
            process.terminate()


@contextlib.contextmanager
def warpmill(program: str, *flags: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, serving([program, "--data-dir", folder, *flags]) as server:
        yield server
