"""What the server wants known about a result, raised through Python's `warnings`."""

import inspect
import warnings
from collections.abc import Iterable


class Warning(UserWarning):
    """The job succeeded, but its result may not be what was wanted, as when a limit that the request set cut it short.

    `code` is the server's stable name for it, such as "truncated". `field` is the limit or input concerned, and `job`
    the job's id.
    """

    def __init__(self, detail: str, code: str = "", field: str | None = None, job: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.field = field
        self.job = job


def warn_caller(found: Iterable[Warning]) -> None:
    """Blames the line that called into this package, however deep in it we are."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for warning in found:
        warnings.warn(warning, stacklevel=level)
