import os
import shutil
import signal
import subprocess

import pytest
from browsing import sign_in
from playwright.sync_api import sync_playwright
from rig import DATA, ROOT, Proxy, Server

import warpmill

pytest.register_assert_rewrite("manual", "manual_results")

# A shell starts a background job with Ctrl-C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Also makes a folder with the example inputs the working one, and points clients at the server."""
    server = Server(tmp_path)
    server.start()
    monkeypatch.chdir(shutil.copytree(DATA, tmp_path / "work"))
    server.point_clients_here(monkeypatch)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "clients/python/src"))
    monkeypatch.setenv("PATH", str(ROOT / "build-test/bin"), prepend=os.pathsep)  # the command, under the sanitizers
    yield server
    server.kill()


@pytest.fixture
def client(server):
    with warpmill.Client() as client:
        yield client


@pytest.fixture
def proxy(server, monkeypatch):
    proxy = Proxy(server)
    monkeypatch.setenv("WARPMILL_URL", proxy.url)
    yield proxy
    proxy.release.set()
    proxy.shutdown()
    proxy.server_close()


@pytest.fixture
def spawn():
    """Starts a program in a process group of its own, and ends it with the test."""
    started = []

    def start(*words, **settings):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(list(map(str, words)), **pipes | settings))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, 9)
            process.wait()


@pytest.fixture
def secure_url(server):
    """Restarts the server with TLS, under the self-signed cert.pem."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    server.restart("--tls-cert=cert.pem", "--tls-key=key.pem")
    return server.url.replace("http", "https")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])


@pytest.fixture
def blank(browser, server):
    """Fails the test on any script error, dialog, breach of the page's policy, or request to another site."""
    faults = []
    page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: server.url in request.url or faults.append(request.url))
    yield page
    page.context.close()
    assert faults == []


@pytest.fixture
def page(blank, server):
    return sign_in(blank, server.url)
