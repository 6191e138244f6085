"""The client: problems, stored data, and starting and finding jobs."""

import collections
import contextlib
import copy
import itertools
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, overload

from ._data import Data, data_path, upload
from ._encode import encode, split_fields
from ._errors import Error, InvalidInput, JobFailed, NotFound, invalid
from ._href import OnServer
from ._job import Job, job_path
from ._problem import Catalog, Problem
from ._progress import Progress, open_bar, watcher
from ._result import Result
from ._submit import post, post_restoring
from ._transport import Transport, read_json

_FIRST_WAIT_S = 0.2  # short, since a job cannot be cancelled until its id is known
_RESULTS_AHEAD = 4  # for each of map's threads, so that one slow job does not idle the rest


class _Abandoned(BaseException):
    """Ends one of map's threads, whose result is no longer wanted."""


class Client:
    """A connection to one server. Threads may share it.

    `url`, `token`, `retry_for` and `ca_file` default to WARPMILL_URL (or http://localhost:8080), WARPMILL_TOKEN,
    WARPMILL_RETRY_FOR and WARPMILL_CA_FILE. A call goes on trying an absent or busy server for `retry_for` seconds: by
    default 300 once the server has answered this client, and 3 before, so that a wrong address is soon reported.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retry_for: float | None = None,
        ca_file: str | os.PathLike[str] | None = None,
    ) -> None:
        self._transport = Transport(url, token, retry_for, os.fspath(ca_file) if ca_file else None)
        self._catalog = Catalog(self._transport)

    def __repr__(self) -> str:
        return f"warpmill.Client({self.url!r})"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        return self._transport.url

    def close(self) -> None:
        """Closes the connections that are kept for reuse."""
        self._transport.close()

    def problems(self) -> dict[str, str]:
        """Each problem's summary, by its name."""
        listed = self._transport.call("GET", "/v1/problems", read_json)["problems"]
        return {problem["name"]: problem["summary"] for problem in listed}

    def problem(self, name: str) -> Problem:
        """A problem's fields and an example. Print it."""
        return copy.deepcopy(self._catalog[name])

    def devices(self) -> list[dict[str, Any]]:
        """The GPUs and the CPU, with their load."""
        return list(self._transport.call("GET", "/v1/devices", read_json)["devices"])

    def job(self, job_id: str) -> Job:
        """The job with this id, whoever in this or another process submitted it."""
        return self._job_from(self._transport.call("GET", job_path(job_id), read_json, {"inline": 0}))

    def usage(self) -> list[dict[str, Any]]:
        """Your jobs, added up; for an administrator, a row for each owner.

        A row has `owner`, `queued`, `running`, `jobs`, `run_s` and `stored_bytes`.
        """
        return list(self._transport.call("GET", "/v1/usage", read_json)["owners"])

    def jobs(
        self,
        *,
        status: str | None = None,
        problem: str | None = None,
        owner: str | None = None,
        label: str | None = None,
        key: str | None = None,
    ) -> Iterator[Job]:
        """Your jobs, newest first. A `label` or `key` must match exactly.

        An administrator may give an `owner`: a name, "*" for all jobs, or ":" for those that have no owner.
        """
        filters = {"owner": owner, "label": label, "key": key and key.strip(" ")}  # as a header's value is stripped
        query = {name: text for name, text in filters.items() if text is not None}
        for name, text in query.items():
            if text == "":  # the server would list all the caller's jobs, which the caller may be about to cancel
                raise invalid(name, "must not be empty")
        for document in self._list("jobs", query | {"status": status or "", "problem": problem or ""}):
            yield self._job_from(document)

    def cancel_jobs(self, *, label: str) -> int:
        """Cancels your unfinished jobs that have this label, and gives their number once they have stopped."""
        return self._act_on_label("POST", "/v1/jobs/cancel", label)

    def delete_jobs(self, *, label: str) -> int:
        """Cancels and removes all your jobs that have this label, and gives their number. Uploaded data stays."""
        return self._act_on_label("DELETE", "/v1/jobs", label)

    def upload(self, value: object, /) -> Data:
        """Stores an array, a table or a file on the server, and gives a value for any field that takes one.

        Nothing is sent if the server has the same bytes already.
        """
        return upload(self._transport, value)

    def data(self, id_or_href: str) -> Data:
        """The stored data with this id or href, whichever process uploaded it."""
        return Data(self._transport, self._transport.call("GET", data_path(id_or_href), read_json))

    def uploads(self) -> Iterator[Data]:
        """Your stored data, in the order of its ids."""
        return (Data(self._transport, document) for document in self._list("data", {}))

    def submit(self, problem: str, data: object = None, /, *, key: str | None = None, **fields: object) -> Job:
        """Queues a job, and returns once the server has it on disk.

        `fields` are the problem's, and the job options device, priority, timeout, label, keep_for, keep_request,
        header, decimal and rename. An array is anything that NumPy can make one of, a file's path, or a file's bytes. A
        table is a DataFrame, a list of dicts or a dict of lists. Either may also be on the server: uploaded `Data`, a
        `Job`, one of its outputs, or an href. A model is its text as a str, or a file as a Path or bytes. `data` is the
        problem's main input, or a dict of fields. Submitting the same fields under the same `key`, even from another
        process, gives the same job.
        """
        return self._start(problem, data, fields, key, 0)

    def run(
        self,
        problem: str,
        data: object = None,
        /,
        *,
        key: str | None = None,
        progress: Progress = False,
        **fields: object,
    ) -> Result:
        """Submits a job as `submit` does, waits, and gives its result. Ctrl-C cancels the job.

        `progress` is True for a bar, or a function to call with the job a few times a second.
        """
        with watcher(progress) as watch:
            job = self._run(problem, data, fields, key, watch)
        return job.result()

    @overload
    def map(
        self,
        problem: str,
        inputs: Iterable[object],
        /,
        *,
        concurrency: int = ...,
        return_exceptions: Literal[False] = ...,
        progress: bool = ...,
        **shared: object,
    ) -> Generator[Result, None, None]: ...

    @overload
    def map(
        self,
        problem: str,
        inputs: Iterable[object],
        /,
        *,
        concurrency: int = ...,
        return_exceptions: bool,
        progress: bool = ...,
        **shared: object,
    ) -> Generator[Result | Error, None, None]: ...

    def map(
        self,
        problem: str,
        inputs: Iterable[object],
        /,
        *,
        concurrency: int = 8,
        return_exceptions: bool = False,
        progress: bool = False,
        **shared: object,
    ) -> Generator[Result | Error, None, None]:
        """Yields the result of each input, in order, with at most `concurrency` jobs on the server at once.

        An input is a dict of fields, which override those in `shared`, or the problem's main input. With
        `return_exceptions`, an input that is refused or whose job fails yields its exception. Otherwise that is raised.
        Raising, Ctrl-C, and closing the generator each cancel the jobs that have not ended.
        """
        about, abandoned = self._catalog[problem], threading.Event()

        def pause(seconds: float) -> None:
            if abandoned.wait(seconds):
                raise _Abandoned

        def solve(item: object) -> Result | Error:
            data, own = split_fields(about, item)
            fields = {**shared, **own}
            key = fields.pop("key", None)
            try:
                return Result(
                    self._run(problem, data, fields, None if key is None else str(key), lambda _: None, pause)
                )
            except (InvalidInput, JobFailed, NotFound) as error:
                if return_exceptions and (error.field or not isinstance(error, NotFound)):  # as for an href to nothing
                    return error
                raise

        waiting = iter(inputs) if isinstance(inputs, Sized) else (_detached(item) for item in inputs)
        started: collections.deque[Future[Result | Error]] = collections.deque()
        total = len(inputs) if isinstance(inputs, Sized) else None
        with open_bar(progress, total=total, desc=problem, unit="job") as bar, ThreadPoolExecutor(concurrency) as pool:
            try:
                while True:
                    room = _RESULTS_AHEAD * concurrency - len(started)
                    started.extend(pool.submit(solve, item) for item in itertools.islice(waiting, room))
                    if not started:
                        return
                    outcome = started.popleft().result()
                    if progress:
                        bar.update()
                    if isinstance(outcome, Result):
                        outcome.job._warn_once()  # here, since the threads have no line of the caller's to blame
                    yield outcome
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                abandoned.set()

    def _list(self, kind: str, query: Mapping[str, object]) -> Iterator[dict[str, Any]]:
        cursor = ""
        while cursor is not None:
            page = self._transport.call("GET", f"/v1/{kind}", read_json, {**query, "cursor": cursor})
            yield from page[kind]
            cursor = page["next"]

    def _act_on_label(self, method: str, path: str, label: str) -> int:
        if label is None:  # it would be sent as the label "None"
            raise invalid("label", "is required")
        return int(self._transport.call(method, path, read_json, {"label": label})["count"])

    def _job_from(self, document: dict[str, Any]) -> Job:
        return Job(self._transport, self._catalog, document)

    def _start(
        self,
        problem: str,
        data: object,
        fields: Mapping[str, object],
        key: str | None,
        wait_s: float,
        pause: Callable[[float], object] = time.sleep,
    ) -> Job:
        request = encode(self._catalog[problem], data, fields, key)
        if taken := request.query.keys() & {"wait", "inline"}:
            raise invalid(taken.pop(), "is the client's to set; see Job.wait and Job.array")
        try:
            return self._job_from(post_restoring(self._transport, problem, request, wait_s, pause))
        except (KeyboardInterrupt, _Abandoned):
            if request.body.was_sent:  # the same key finds the job, if one was made
                with contextlib.suppress(Error):
                    self._job_from(post(self._transport, problem, request, 0, retry_cap_s=0))._cancel()
            raise

    def _run(
        self,
        problem: str,
        data: object,
        fields: Mapping[str, object],
        key: str | None,
        watch: Callable[[Job], object] | None,
        pause: Callable[[float], object] = time.sleep,
    ) -> Job:
        job = self._start(problem, data, fields, key, _FIRST_WAIT_S, pause)
        try:
            job._follow(watch, pause=pause)
        except Error as error:
            error.job = job.id
            raise
        except BaseException:
            with contextlib.suppress(Error):
                job._cancel()
            raise
        return job


def _detached(item: object) -> object:
    """A copy, since map reads ahead and a generator may fill one dict or array again and again."""
    if isinstance(item, OnServer):
        return item
    if isinstance(item, Mapping):
        return {name: _detached(value) for name, value in item.items()}
    return copy.deepcopy(item) if isinstance(item, list) or hasattr(item, "__array__") else item
