"""The comparisons fail on each kind of break, planted in the source of a description, and pass on additions."""

import contextlib
import ctypes
import functools
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest
import stored_jobs
from c_library import describe_header
from compare import breaks
from http_api import describe_api, describe_metrics, load
from interfaces import HEADER, PACKAGE, read
from programs import describe_options
from python_package import describe_package
from tree import RECORDS, ROOT, output, version


def changed(text, old, new):
    assert old in text
    return text.replace(old, new)


def assert_verdict(then, now, expected):
    """`expected` is part of a complaint, or None if the change must pass."""
    found = breaks(then, now)
    if expected:
        assert any(expected in complaint for complaint in found), found
    else:
        assert now != then, "the change was not even seen"
        assert found == []


API = """
security: [{token: []}, {}]
paths:
  /jobs:
    post:
      operationId: run
      parameters: [{name: wait, in: query, schema: {type: number, minimum: 0, default: 2}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Input"}}}}
      responses: {"200": {content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}}}
components:
  schemas:
    Input:
      type: object
      required: [grid]
      properties:
        grid: {anyOf: [{type: number}, {type: array, items: {type: number, maximum: 9}}]}
        steps: {type: integer, x-default: 0, x-unit: s}
        mode: {type: string, enum: [wrap, mirror]}
        name: {type: string, maxLength: 8}
        model: {type: string, contentMediaType: text/plain}
    Job:
      type: object
      required: [id]
      properties: {id: {type: string}, status: {type: string, enum: [queued, failed]}}
    GridOutput: {type: object, properties: {residual: {type: number}}}
    Error: {type: object, properties: {code: {type: string, description: "malformed (400); diverged, timeout (422)"}}}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("/jobs:", "/tasks:", "POST /jobs: is gone"),
        ("{token: []}, {}", "{token: []}", "access by anyone: is gone"),
        ("name: wait", "name: delay", "query wait: is gone"),
        ("in: query", "in: query, required: true", "query wait > is required"),
        ("default: 2", "default: 3", "default: was 2, is 3"),
        ("minimum: 0", "exclusiveMinimum: 0", "at least"),
        ("maximum: 9", "maximum: 8", "field grid > as array of number > at most"),
        ("maximum: 9", "exclusiveMaximum: 9", "at most"),
        ("maxLength: 8", "maxLength: 7", "field name > as string > at most"),
        (", contentMediaType: text/plain", "", "media type"),
        ("{type: integer,", "{type: integer, minimum: 0,", "at least: is a new demand"),
        ("[{type: number}, ", "[", "field grid > as number: is gone"),
        ("type: number, minimum", "type: integer, minimum", "as number: is gone"),
        ("steps:", "rounds:", "field steps: is gone"),
        ("x-default: 0", "x-default: false", "default: was 0, is false"),
        ("x-unit: s", "x-unit: ms", "unit"),
        ("[wrap, mirror]", "[wrap]", "field mode > as string > one of"),
        ("[grid]", "[grid, steps]", "field steps > is required"),
        ("[grid]\n      properties:", "[grid, n]\n      properties:\n        n: {}", "field n: is a new demand"),
        ('"200"', '"201"', "reply 200: is gone"),
        ("required: [id]", "required: []", "field id > always: is gone"),
        ("id: {type: string}", 'id: {type: [string, "null"]}', "field id > type"),
        ("[queued, failed]", "[queued, failed, paused]", "a job's statuses"),
        ("residual: {type: number}", "residual: {type: string}", "schema GridOutput > field residual > type"),
        ("diverged, timeout", "diverged", "error timeout: is gone"),
        ("paths:", "paths:\n  /new: {get: {operationId: new, responses: {}}}", None),
        ("        mode:", "        extra: {type: boolean}\n        mode:", None),
        ("[wrap, mirror]", "[wrap, mirror, nearest]", None),
        ("minimum: 0", "minimum: -1", None),
        (", maximum: 9", "", None),
        ("{type: integer,", "{type: number,", None),
        ("required: [grid]", "required: []", None),
        ("[id]\n      properties: {", "[id, age]\n      properties: {age: {type: number}, ", None),
    ],
)
def test_a_change_to_an_api(old, new, expected):
    assert_verdict(describe_api(load(API)), describe_api(load(changed(API, old, new))), expected)


def test_a_limit_of_an_unknown_kind_is_not_passed_over():
    with pytest.raises(NotImplementedError, match="pattern"):
        describe_api(load(changed(API, "maxLength: 8", "pattern: x")))


def test_a_narrower_range_deep_in_the_real_api():
    text = output("warpmilld", "--openapi")
    now = describe_api(load(changed(text, '"maximum": 65536', '"maximum": 65535')))
    assert_verdict(
        describe_api(load(text)), now, "/v1/run/mandelbrot > body > application/json > as object > field rows"
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("jobs_total", "runs_total", "jobs_total: is gone"),
        ("problem=", "kind=", "label problem: is gone"),
        ("counter", "gauge", "type"),
        ("{", '{node="a",', None),
    ],
)
def test_a_change_to_a_metric(old, new, expected):
    text = '# TYPE jobs_total counter\njobs_total{problem="tsp"} 0\n'
    assert_verdict(describe_metrics(text), describe_metrics(changed(text, old, new)), expected)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("--example", "--sample", "--example: is gone"),
        ("-o, --output", "--output", "-o: is gone"),
        ("--json ", "--json STYLE", "--json > takes a value"),
        ("(100000)", "(1000)", "--inline > default"),
        ("-100 to 100", "0 to 100", "--priority > at least"),
        ("npy, csv,", "npy,", "--format > one of"),
        ("$WARPMILL_URL", "$WARPMILL_SERVER", "--url > variable"),
        ("Options:", "Options:\n  --new N  a new one", None),
    ],
)
def test_a_change_to_the_commands_options(old, new, expected):
    text = output("warpmill", "run", "--help")
    assert_verdict(describe_options(text), describe_options(changed(text, old, new)), expected)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("warpmill_find(", "warpmill_look_up(", "warpmill_find: is gone"),
        ("double seconds);", "float seconds);", "warpmill_set_retry_for > type"),
        ("warpmill_error *error, int attempt", "warpmill_error *error", "warpmill_retry_hook > type"),
        ("WARPMILL_DENIED = 4", "WARPMILL_DENIED = 8", "WARPMILL_DENIED > value"),
        ("size_t count;", "size_t cells;", "member count: is gone"),
        ("} warpmill_array;", "int more; } warpmill_array;", "warpmill_array > members"),
        ("long http_status;", "int first; long http_status;", "member http_status > place"),
        ("} warpmill_error;", "int more; } warpmill_error;", None),
        ("void warpmill_close(", "int warpmill_new(void); void warpmill_close(", None),
    ],
)
def test_a_change_to_the_c_header(old, new, expected):
    text = HEADER.read_text()
    assert_verdict(describe_header(text), describe_header(changed(text, old, new)), expected)


todays_package = functools.cache(lambda: describe_package(PACKAGE))


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("__init__", '    "Denied",\n', "", "Denied: is gone"),
        ("_job", "def picture(", "def draw(", "Job > picture: is gone"),
        ("_client", "job_id: str", "name: str", "keyword job_id: is gone"),
        ("_client", "def problems(self)", "def problems(self, kind: str)", "keyword kind: is a new demand"),
        ("_client", "concurrency: int = 8", "concurrency: int = 4", "default"),
        ("_job", "timeout: float | None = None, *", "*, timeout: float | None = None", "wait > argument 1: is gone"),
        ("_progress", "Progress = bool | ", "Progress = ", "keyword progress > one of"),
        ("_errors", "(Error, ValueError)", "(Error)", "base ValueError: is gone"),
        ("_client", "job_id: str", "job_id: str | bytes, fresh: bool = False", None),
    ],
)
def test_a_change_to_the_python_package(tmp_path, file, old, new, expected):
    path = shutil.copytree(PACKAGE / "warpmill", tmp_path / "warpmill") / f"{file}.py"
    path.write_text(changed(path.read_text(), old, new))
    assert_verdict(todays_package(), describe_package(tmp_path), expected)


def test_a_data_folder_that_has_lost_something_is_noticed(tmp_path):
    """As after a migration that drops a key, an owner or a priority, or misreads one cell of a file."""
    first = RECORDS / "0.1.0"
    data, jobs = shutil.copytree(first / "data", tmp_path / "data"), read(first, "sqlite-jobs")
    with contextlib.closing(sqlite3.connect(data / "jobs.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE jobs SET idempotency_key = NULL WHERE problem = 'scan'")
        database.execute("UPDATE jobs SET owner = 'ada', idempotency_key = 'x' WHERE problem = 'resample'")
        database.execute("UPDATE jobs SET priority = 0 WHERE status = 'cancelled'")
        xxh3 = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_size_t)(
            ("XXH3_64bits", ctypes.CDLL("libxxhash.so.0"))
        )
        for path in (data / "payloads").iterdir():
            content = bytearray(path.read_bytes())
            content[len(content) // 2] ^= 1
            path.write_bytes(content)
            checksum = xxh3(bytes(content), len(content))  # or the server would find the damage itself
            database.execute("UPDATE jobs SET payload_checksum = ? WHERE id = ?", (checksum, path.stem))

    found = "\n".join(breaks(read(first, "sqlite-answers"), stored_jobs.ask(data, jobs)))
    assert "nobody > scan > a retry gives" in found
    assert "nobody > resample > arrays: is gone" in found
    assert "named > listed" in found
    assert "nobody > cancelled > document > priority: was -3, is 0" in found
    assert "nobody > mandelbrot > arrays > " in found
    assert "unfinished > queued > " in found


def test_a_record_is_not_replaced_unasked():
    before = read(RECORDS / version(), "sqlite-jobs")
    command = [sys.executable, "-B", ROOT / "tests/promises/record.py"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    assert "on record already" in done.stderr
    assert (done.returncode, read(RECORDS / version(), "sqlite-jobs")) == (1, before)
    assert "--replace" in done.stderr
