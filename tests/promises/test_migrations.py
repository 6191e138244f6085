"""The migration from format 1 survives being killed, and passes no damage off as sound."""

import contextlib
import os
import subprocess
import time

import stored_jobs
from answers import calling
from compare import breaks
from interfaces import read
from stores import COPIES, restored
from tree import BUILD, RECORDS

from bench.postgres import tool

FIRST = RECORDS / "0.1.0"


def kill_once(place, is_under_way):
    command = [BUILD / "bin/warpmilld", "--port=0", "--device=cpu", f"--data-dir={place.data}", *place.flags()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            deadline_s = time.monotonic() + 30
            while not is_under_way():
                assert server.poll() is None and time.monotonic() < deadline_s
                time.sleep(0.01)
        finally:
            server.kill()
        assert "listening" not in server.stderr.read()


def assert_whole(place, kind):
    assert breaks(read(FIRST, f"{kind}-answers"), stored_jobs.ask_store(place, read(FIRST, f"{kind}-jobs"))) == []


def sql(place, statement):
    return subprocess.check_output([tool("psql"), "-XAtc", statement, place.url], text=True).strip()


@contextlib.contextmanager
def locked(place, table):
    with subprocess.Popen([tool("psql"), "-XAtq", place.url], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as session:
        session.stdin.write(f"BEGIN; LOCK {table}; SELECT 1;\n".encode())
        session.stdin.flush()
        session.stdout.readline()
        yield


def test_a_data_folder_is_whole_after_a_kill_between_its_files():
    with restored(FIRST / COPIES["sqlite"]) as place:
        first, second = sorted((place.data / "payloads").iterdir())
        size, aside = first.stat().st_size, second.rename(place.data.with_name("aside"))
        os.mkfifo(second)  # opening it holds the server still
        kill_once(place, lambda: first.stat().st_size > size)
        aside.replace(second)
        assert_whole(place, "sqlite")


def test_a_database_is_whole_after_a_kill_between_its_tables():
    with restored(FIRST / COPIES["postgresql"]) as place:
        with locked(place, "warpmill.chunks"):
            kill_once(place, lambda: sql(place, "SELECT count(*) FROM pg_locks WHERE NOT granted") != "0")
        assert sql(place, "SELECT version FROM warpmill.format") == "1"
        assert_whole(place, "postgresql")
        counted = sql(place, "SELECT sum(bytes) FROM warpmill.usage")
        assert counted == sql(place, "SELECT sum(warpmill.charge(jobs)) FROM warpmill.jobs")


def test_a_file_that_was_damaged_before_the_migration_is_never_served():
    jobs = read(FIRST, "sqlite-jobs")["nobody"]
    with restored(FIRST / COPIES["sqlite"]) as place:
        path = place.data / "payloads" / f"{jobs['mandelbrot']['id']}.result"
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
        with calling(place, "nobody") as caller:
            refusal = caller.get(f"/v1/jobs/{jobs['mandelbrot']['id']}/result")
            assert refusal["status"] == 500 and "damaged" in refusal["detail"]
            assert caller.get(f"/v1/jobs/{jobs['scan']['id']}")["result"]
