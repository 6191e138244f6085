"""A job on the server."""

import os
import secrets
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from urllib3 import BaseHTTPResponse

from ._errors import Cancelled, InvalidInput, NotFound, NotReady, Unavailable, from_document
from ._href import OnServer, Output
from ._problem import Catalog
from ._progress import Progress, watcher
from ._result import Result
from ._transport import FIRST_CONTACT_S, Transport, read_bytes, read_json
from ._warnings import Warning, warn_caller

_WATCHED_WAIT_S = 0.2
_LONGEST_WAIT_S = 25.0  # under the idle limits of common proxies
_FORMATS = ("npy", "csv", "json", "png", "vti", "geojson")


def _read_array(response: BaseHTTPResponse) -> NDArray[Any]:
    try:
        return npy.read_array(response, allow_pickle=False)
    except ValueError as cause:
        raise Unavailable(f"the server's answer is not an array: {cause}", "unreachable") from cause


def _column(cells: list[Any], schema: dict[str, Any]) -> NDArray[Any] | list[str | None]:
    """The schema gives the type, since JSON writes a float that is whole as an integer."""
    types = schema["items"]["type"]
    if "string" in types:
        return cells
    return np.array(cells, np.int64 if "integer" in types and None not in cells else np.float64)


def job_path(job_id: str) -> str:
    if not job_id.strip("."):
        raise NotFound(f"{job_id!r} is not a job's id", "not_found")
    return f"/v1/jobs/{quote(job_id, safe='')}"


class Job(OnServer):
    """A job as it was last seen. `refresh`, `wait`, `result` and `cancel` bring it up to date.

    As the value of another job's field it stands for its main output, even before it has ended.
    """

    def __init__(self, transport: Transport, catalog: Catalog, document: dict[str, Any]) -> None:
        self._transport = transport
        self._catalog = catalog
        self._has_warned = False
        self.document = document  #: the server's own, with `input`, `timing`, `arrays` and the rest

    def __repr__(self) -> str:
        return f"<warpmill.Job {self.id}: {self.problem}, {self.status}>"

    @property
    def id(self) -> str:
        return str(self.document["id"])

    @property
    def owner(self) -> str | None:
        """The name that the server's token file gives to whoever submitted it, if any."""
        return self.document.get("owner")

    @property
    def label(self) -> str | None:
        return self.document.get("label")

    @property
    def problem(self) -> str:
        return str(self.document["problem"])

    @property
    def status(self) -> str:
        """One of queued, running, succeeded, failed and cancelled."""
        return str(self.document["status"])

    @property
    def done(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return float(self.document["progress"])

    @property
    def live(self) -> dict[str, float | None]:
        """A running job's figures, such as its residual."""
        return dict(self.document.get("live", {}))

    @property
    def waiting_for(self) -> str | None:
        """What keeps a queued job from starting, if that is more than the jobs before it."""
        return self.document.get("waiting_for")

    @property
    def warnings(self) -> list[Warning]:
        """Those of a job that has succeeded. The first call that waits for it raises them through `warnings` too."""
        if self.status == "succeeded":
            self._follow(None)  # a job from a list comes without them
        listed = self.document.get("warnings", [])
        return [Warning(each["detail"], each["code"], each.get("field"), self.id) for each in listed]

    def output(self, name: str | None = None) -> Output:
        """One array or table, by default the main one, as a value for another job. It neither waits nor fetches."""
        if name == "":  # the server would take the main one
            raise NotFound("'' is not an output's name", "not_found")
        return Output(f"{job_path(self.id)}/result" + (f"/{quote(name, safe='')}" if name else ""))

    def refresh(self) -> "Job":
        self._poll(0)
        return self

    def wait(self, timeout: float | None = None, *, progress: Progress = False) -> "Job":
        """Returns once the job has succeeded, and raises JobFailed if it does not.

        After `timeout` seconds it raises NotReady. Neither that nor Ctrl-C stops the job. `progress` is True for a bar,
        or a function to call with the job a few times a second.
        """
        with watcher(progress) as watch:
            self._follow(watch, timeout)
        self._warn_once()
        return self

    def result(self, timeout: float | None = None, *, progress: Progress = False) -> "Result":
        """Waits, and then fetches every output."""
        return Result(self.wait(timeout, progress=progress))

    def array(self, name: str | None = None) -> NDArray[Any]:
        """Waits, and then fetches one array; by default the main one."""
        return self.wait()._fetch_array(name)

    def table(self, name: str) -> dict[str, Any]:
        """Waits, and then fetches one table, as a dict of columns that `pandas.DataFrame` takes.

        A column of numbers is a NumPy array, with NaN where a cell is missing. One of texts is a list, with None.
        """
        tables = self.wait().document["tables"]
        if name not in tables:
            raise NotFound(f"the result has no table {name}; it has {', '.join(tables) or 'none'}", "not_found")
        return self._fetch_table(name)

    def picture(self, name: str | None = None) -> bytes:
        """Waits, and then gives the server's drawing of an array, or of a table that has one, as a PNG file."""
        return self._transport.call("GET", self.wait()._output_path(name, "png"), read_bytes)

    def save(self, path: str | os.PathLike[str], array: str | None = None) -> None:
        """Waits, and then saves the array or table that `array` names. The file appears whole or not at all.

        An array may be .npy, .csv, .json or .png, and a table .csv, .json, .geojson or, if it has a picture, .png.
        A grid in 2-D or 3-D may also be .vti, for ParaView.
        With no name it is the main output, or for .geojson the table of places.
        """
        extension = Path(path).suffix[1:].lower()
        if extension not in _FORMATS:
            raise InvalidInput(f"{path} must end in .npy, .csv, .json, .png, .vti or .geojson", "invalid_input")
        target = Path(path).expanduser().resolve()
        partial = target.with_name(f"{target.name}.{secrets.token_hex(4)}.part")
        address = self.wait()._output_path(array, extension)

        def write(response: BaseHTTPResponse) -> None:
            with partial.open("wb") as file:
                shutil.copyfileobj(response, file, 1 << 20)

        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._transport.call("GET", address, write)
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def cancel(self) -> "Job":
        """Returns once the job has stopped. It is harmless on one that has ended."""
        self._cancel(float("inf"))
        return self

    def delete(self) -> None:
        """Cancels the job, and removes it with its data. It is harmless on one that is already gone."""
        try:
            self._transport.call("DELETE", job_path(self.id), read_bytes)
        except NotFound:
            return

    def _href(self) -> str:
        return self.output().href

    def _cancel(self, retry_cap_s: float = FIRST_CONTACT_S) -> None:
        path = f"{job_path(self.id)}/cancel"
        self.document = self._transport.call("POST", path, read_json, {"inline": 0}, retry_cap_s=retry_cap_s)

    def _poll(self, wait_s: float, pause: Callable[[float], object] = time.sleep) -> None:
        query = {"wait": f"{wait_s:.3f}", "inline": 0}
        self.document = self._transport.call("GET", job_path(self.id), read_json, query, pause=pause)

    def _follow(
        self,
        watch: Callable[["Job"], object] | None,
        timeout_s: float | None = None,
        pause: Callable[[float], object] = time.sleep,
    ) -> None:
        deadline_s = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        while not self.done:
            asked_s = time.monotonic()
            self._poll(max(0, min(deadline_s - asked_s, _WATCHED_WAIT_S if watch else _LONGEST_WAIT_S)), pause)
            if self.done:
                break
            if time.monotonic() >= deadline_s:
                raise NotReady(f"job {self.id} is still {self.status}", "not_ready", job=self.id)
            if watch:
                watch(self)
            pause(max(0, asked_s + _WATCHED_WAIT_S - time.monotonic()))  # a server that is stopping answers at once
        if watch:
            watch(self)
        if self.status == "cancelled":
            raise Cancelled(f"job {self.id} was cancelled", "cancelled", job=self.id)
        if self.status == "failed":
            raise from_document(self.document["error"], self.id)
        if "arrays" not in self.document:  # a job from a list has no result
            self._poll(0, pause)

    def _warn_once(self) -> None:
        """Where a filter makes a warning an error, it is raised again each time."""
        if not self._has_warned:
            warn_caller(self.warnings)
        self._has_warned = True

    def _fetch_array(self, name: str | None) -> NDArray[Any]:
        return self._transport.call("GET", self._output_path(name, "npy"), _read_array)

    def _fetch_table(self, name: str) -> dict[str, Any]:
        table = self._catalog[self.problem].output["properties"][name]
        declared, other = table["properties"], table.get("additionalProperties")
        columns = self._transport.call("GET", self._output_path(name, "json"), read_json)
        return {column: _column(cells, declared.get(column, other)) for column, cells in columns.items()}

    def _default_output(self, extension: str) -> str:
        arrays, tables = self.document["arrays"], self.document["tables"]
        if extension == "geojson":
            found = [name for name, about in tables.items() if {"lat", "lon"} <= set(about["columns"])]
            lack = "table with lat and lon, which GeoJSON needs"
        else:
            found = [name for name, about in (arrays | tables).items() if about.get("main")]
            lack = "main output; name one"
        if not found:
            raise NotFound(f"the result has no {lack}", "not_found")
        return str(found[0])

    def _output_path(self, name: str | None, extension: str) -> str:
        """It is built here and not taken from `href`, so that the token goes only where the client was pointed."""
        return f"{job_path(self.id)}/result/{quote(name or self._default_output(extension), safe='')}.{extension}"
