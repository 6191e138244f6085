"""What the command and the Python package give an administrator, and the manual's recipe for stopping an owner."""

import signal
import subprocess

import pytest
from manual import blocks
from rig import ODD_OWNER, SECRETS, TRIANGLE, until
from test_command import as_json
from test_command import warpmill as command

import warpmill


@pytest.fixture(autouse=True)
def shared(server, monkeypatch):
    server.share()
    monkeypatch.setenv("WARPMILL_TOKEN", SECRETS["ops"])


def test_the_command_lists_and_adds_up_each_owners_jobs(server):
    ownerless = server.ask("/v1/run/tsp?wait=60", {"distances": TRIANGLE})["id"]
    adas, odd = server.submit_as("ada", 3), server.submit_as(ODD_OWNER)
    assert command("jobs -q").stdout == ""
    assert command("jobs -q --owner ada").stdout.split() == adas
    assert command(f"jobs -q --owner '{ODD_OWNER}'").stdout.split() == odd
    assert command("jobs -q --owner :").stdout.split() == [ownerless]

    shown = ODD_OWNER.replace("\x1b", "?")
    heading, *rows = command("jobs --owner '*'").stdout.splitlines()
    assert [row[heading.index("OWNER") :] for row in rows] == [shown, "ada", "ada", "ada", "(none)"]
    assert f"(owner: {shown})" in command(f"status {odd[0]}").stdout

    heading, *rows = command("usage").stdout.splitlines()
    end = heading.index("JOBS") + len("JOBS")
    assert {row[: len(shown)].strip(): row[:end].split()[-1] for row in rows} == {
        "(none)": "1",
        shown: "1",
        "ada": "3",
        "ops": "0",
    }
    assert [row["owner"] for row in as_json(f"usage --token {SECRETS['bob']}")["owners"]] == ["bob"]

    assert "administrator" in command(f"jobs --owner ada --token {SECRETS['bob']}", 4).stderr
    for name in ("''", "x" * 64):
        assert "1 to 63 bytes" in command(f"jobs --owner {name}", 2).stderr


def test_python_lists_and_adds_up_each_owners_jobs(server, client):
    ids = server.submit_as(ODD_OWNER, 2)
    server.submit_as("ada")
    assert [(job.id, job.owner) for job in client.jobs(owner=ODD_OWNER)] == [(each, ODD_OWNER) for each in ids]
    assert (list(client.jobs()), len(list(client.jobs(owner="*")))) == ([], 3)
    assert {row["owner"]: row["jobs"] for row in client.usage()} == {ODD_OWNER: 2, "ada": 1, "ops": 0}
    with pytest.raises(warpmill.InvalidInput):
        next(client.jobs(owner=""))
    with warpmill.Client(token=SECRETS["bob"]) as bob, pytest.raises(warpmill.Denied, match="administrator"):
        next(bob.jobs(owner="ada"))


def test_the_manuals_recipe_stops_one_owners_hundreds_of_jobs(server, client):
    recipes = [block.text for block in blocks("docs/server/operations.md", "sh")]
    revoke, cancel, delete = (text for text in recipes if "^bob" in text or "--owner bob" in text)
    server.submit_as("bob", 300)
    server.submit_as("ada", 2)

    def follow(recipe):
        subprocess.run(["bash", "-eo", "pipefail", "-c", recipe], check=True, timeout=100)
        return {row["owner"]: (row["queued"] + row["running"], row["jobs"]) for row in client.usage()}

    follow(revoke.splitlines()[0].removeprefix("sudo ").replace("/etc/warpmill", str(server.folder)))
    server.process.send_signal(signal.SIGHUP)
    until(lambda: server.ask("/v1/jobs", token=SECRETS["bob"]).get("code") == "unauthorized")
    assert follow(cancel) == {"ada": (2, 2), "bob": (0, 300), "ops": (0, 0)}
    assert follow(delete) == {"ada": (2, 2), "ops": (0, 0)}
