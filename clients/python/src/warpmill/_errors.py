"""What can go wrong, by what the caller would do about it."""

from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """Any fault of a request or a job.

    `code` is the server's stable name for it, such as "invalid_input". `field` is the one to blame, `status` the HTTP
    status, and `job` the job's id; each of those three is None where it does not apply.
    """

    def __init__(
        self, detail: str, code: str = "", field: str | None = None, status: int | None = None, job: str | None = None
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.field = field
        self.status = status
        self.job = job


class InvalidInput(Error, ValueError):
    """The request was refused, and no job was made."""


class NotFound(Error, LookupError):
    """There is no such problem, job, stored data, array or table."""


class Denied(Error):
    """The token is missing or wrong."""


class JobFailed(Error):
    """The job ended without a result. Its `code` says why, as "not_converged", "diverged" and "timeout" do."""


class Cancelled(JobFailed):
    """The job was cancelled."""


class DependencyFailed(JobFailed):
    """The job whose output `field` names failed, was cancelled, or was deleted before it ended.

    If that had happened when this job was submitted, no job was made, and `job` is None.
    """


class NotReady(Error, TimeoutError):
    """The job had not ended when the wait ran out. It goes on."""


class Unavailable(Error, ConnectionError):
    """No server answered, or it stayed too busy, for as long as the client would retry."""


_BY_STATUS: dict[int, type[Error]] = {
    401: Denied,
    403: Denied,
    404: NotFound,
    409: NotReady,
    410: Cancelled,
    429: Unavailable,
    503: Unavailable,
}


def invalid(name: str, why: str) -> InvalidInput:
    """The refusal of one field, found before the server is asked."""
    return InvalidInput(f"{name}: {why}", "invalid_input", name)


def from_document(problem: Mapping[str, Any], failed_job: str | None = None) -> Error:
    """The exception for one of the server's problem documents."""
    status, job = problem.get("status", 500), failed_job or problem.get("job")
    other = JobFailed if job else InvalidInput if status < 500 else Error
    kind = JobFailed if failed_job else _BY_STATUS.get(status, other)
    if problem["code"] == "dependency_failed":
        kind = DependencyFailed
    return kind(problem["detail"], problem["code"], problem.get("field"), status, job)
