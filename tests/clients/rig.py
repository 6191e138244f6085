"""A real server, a proxy that spoils chosen replies, and problems whose answers are known."""

import contextlib
import http.client
import http.server
import json
import math
import os
import re
import socket
import subprocess
import threading
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "examples/data"
PARTS = ROOT / "examples/parts"
PNG = b"\x89PNG\r\n\x1a\n"
TOKEN = "open-sesame"
ODD_OWNER = "<img src=x onerror=alert(1)> Zoë&owner=*\x1b[31m"
SECRETS = {"ops": "ops-secret", "ada": "ada-secret", "bob": "bob-secret", ODD_OWNER: "odd-secret"}

TRIANGLE = [[0, 2, 9], [2, 0, 6], [9, 6, 0]]
ENDLESS = {"geometry": "box", "scale": 1, "tolerance": 0, "max_iterations": 10**9}

# seeds.csv has 1e-8 M of filaments. With elongation alone, free monomer falls as exp(-2 k_plus P t).
SEEDS_HALF_TIME = math.log(2) / (2 * 5e4 * 1e-8)

# Two rows of three places, a unit apart: the shortest tour is the rim.
AWKWARD_NAMES = ["<img src=x onerror=alert(1)>", "<b>Zürich</b>", "O'Hare", "\x1b[31mred", "&amp;", "x;y"]
AWKWARD_PLACES = "name,x,y\n" + "".join(f'"{name}",{i % 3},{i // 3}\n' for i, name in enumerate(AWKWARD_NAMES))

# A spreadsheet as saved in Germany, with a title, its own headers, decimal commas and a column of notes. The places lie
# along one meridian, so the way from Süd to Nord visits them in the order of their latitudes.
MESSY_PLACES = """Lieferrunde März

Ort;Breite;Länge;<b>Pakete</b>\x1b[2J
Mitte;50,5;7,25;3
Nord;52,5;7,25;n/a
Süd;48,5;7,25;1
[Lager];49,5;7,25;4
11;51,5;7,25;2
"""
MESSY_RENAME = "Breite:lat,Länge:lon,Ort:name"
MESSY_ORDER = ["Süd", "[Lager]", "Mitte", "11", "Nord"]
DEGREE_KM = 111.195

# One iteration is too few, and the request itself sets that limit.
CUT_SHORT = {"grid": [[9, 9, 9, 9, 9], *[[0, 0, 0, 0, 0]] * 4], "method": "jacobi", "max_iterations": 1}


def saddle(rows, columns):
    """A field that the five-point stencil leaves unchanged, and the same with its inside wiped."""
    y, x = np.mgrid[:rows, :columns].astype(float)
    exact = x * x - y * y + 3 * x
    start = exact.copy()
    start[1:-1, 1:-1] = 0
    return start, exact


def slow_problem():
    """A few seconds of Jacobi's method, which converges long before it stops."""
    start, exact = saddle(24, 31)
    return start, {"method": "jacobi", "tolerance": 0, "max_iterations": 6_000_000}, exact


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.flags = ()

    def start(self, *flags):
        self.flags = flags or self.flags
        log = self.folder / "server.log"
        program = [ROOT / "build-cpu/bin/warpmilld", f"--port={self.port}", "--data-dir", self.folder / "server-data"]
        with log.open("w") as file:
            self.process = subprocess.Popen([*program, f"--token={TOKEN}", *self.flags], stdout=file, stderr=file)
        until(lambda: re.search("listening on http", log.read_text()))

    def point_clients_here(self, monkeypatch):
        for name in [name for name in os.environ if name.startswith("WARPMILL_") or name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("WARPMILL_URL", self.url)
        monkeypatch.setenv("WARPMILL_TOKEN", TOKEN)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self, *flags, down_s=0):
        self.kill()
        time.sleep(down_s)
        self.start(*flags)

    def share(self):
        """Restarts with the owners in SECRETS, of whom ops is the administrator."""
        tokens = self.folder / "tokens"
        tokens.write_text("".join(f"{owner}:{secret}\n" for owner, secret in SECRETS.items()))
        self.restart(f"--token-file={tokens}", "--admin=ops", "--threads=1")

    def submit_as(self, owner, count=1):
        """Queues so many endless jobs, and returns their ids, newest first."""
        return [self.ask("/v1/run/cavity?wait=0", ENDLESS, SECRETS[owner])["id"] for _ in range(count)][::-1]

    def ask(self, path, body=None, token=TOKEN):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, path, text, {"Authorization": f"Bearer {token}"})
            return json.load(connection.getresponse())

    def jobs(self, status=""):
        return self.ask(f"/v1/jobs?limit=1000&status={status}")["jobs"]

    def crash_under_a_running_job(self, down_s=1.0):
        job = until(lambda: [job for job in self.jobs("running") if job["progress"] > 0.1])[0]
        self.restart(down_s=down_s)
        return job["id"]


class Proxy(http.server.ThreadingHTTPServer):
    """`faults` is a list of (text in the request line, fault), each used once and in order."""

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.behind = server
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults = []
        self.seen = []
        self.holding, self.release = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def times_of(self, text):
        return [when for when, line in self.seen if text in line]


class _Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *words):
        pass

    def answer(self, status, headers, body, length=None):
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": length or len(body), "Connection": "close"}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def relay(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.seen.append((time.monotonic(), self.requestline))
        fault = proxy.faults.pop(0)[1] if proxy.faults and proxy.faults[0][0] in self.requestline else None
        self.close_connection = True
        if fault == "busy":
            problem = {"title": "Queue full", "status": 429, "code": "queue_full", "detail": "the queue is full"}
            return self.answer(429, {"Retry-After": "2"}, json.dumps(problem).encode())
        if fault in ("gateway", "stranger"):
            return self.answer(502 if fault == "gateway" else 200, {}, b"<h1>Not warpmill</h1>")
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", proxy.behind.port)) as connection:
            sent = {name: value for name, value in self.headers.items() if name != "Expect"}
            connection.request(self.command, self.path, body, sent)
            reply = connection.getresponse()
            content, headers = reply.read(), dict(reply.headers)
        if fault == "hold":
            proxy.holding.set()
            proxy.release.wait(30)
        if fault != "lose":
            self.answer(reply.status, headers, content[: len(content) // 2 if fault == "cut" else None], len(content))

    do_GET = do_POST = do_DELETE = relay  # noqa: N815
