"""Posting a job. Uploaded data may expire, be deleted or be damaged before that, and is then sent again."""

import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from ._encode import Request
from ._errors import Error, JobFailed, NotFound
from ._transport import Transport, read_json


def post(transport: Transport, problem: str, request: Request, wait_s: float, **options: Any) -> dict[str, Any]:
    """Gives the job's document."""
    path, query = f"/v1/run/{quote(problem, safe='')}", request.query | {"wait": wait_s, "inline": 0}
    try:
        return dict(transport.call("POST", path, read_json, query, body=request.body, **options))
    except NotFound as error:
        if error.job and error.field:  # the job was made, and the one that it awaited turned out to lack that output
            raise JobFailed(error.detail, error.code, error.field, error.status, error.job) from None
        raise


def _is_lost(error: Error) -> bool:
    return error.job is None and (error.status == 404 or (error.status == 500 and "damaged" in error.detail))


def post_restoring(
    transport: Transport, problem: str, request: Request, wait_s: float, pause: Callable[[float], object]
) -> dict[str, Any]:
    """As `post`, but each field's data is sent again, at most once, if the server has lost it."""
    originals = dict(request.originals)
    while True:
        posted_s = time.monotonic()
        try:
            return post(transport, problem, request, wait_s, pause=pause)
        except Error as error:
            original = originals.pop(error.field or "", None) if _is_lost(error) else None
            if original is None:
                raise
            if not original.restore(transport, posted_s, pause):
                detail = f"{error.detail}. It was not sent again, since its original has changed or is not here"
                raise type(error)(detail, error.code, error.field, error.status) from None
