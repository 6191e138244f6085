"""HTTP, with the retries that let a call outlast a restart of the server."""

import contextlib
import itertools
import json
import os
import random
import ssl
import time
import urllib.request
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import unquote, urlencode

import urllib3
from urllib3 import BaseHTTPResponse, exceptions

from ._body import Body
from ._errors import Denied, Error, InvalidInput, Unavailable, from_document
from ._version import __version__

T = TypeVar("T")

FIRST_CONTACT_S = 3.0
_RETRY_FOR_S = 300.0
_LONGEST_PAUSE_S = 2.0
_TIMEOUT = urllib3.Timeout(connect=10, read=120)
_RETRYABLE_STATUSES = (429, 502, 503, 504)
_KEPT_CONNECTIONS = 64


class _Retryable(Exception):
    """A failure that is worth another attempt."""

    def __init__(self, error: Error, retry_after_s: float = 0) -> None:
        self.error = error
        self.retry_after_s = retry_after_s


def _parse_url(text: str) -> urllib3.util.Url:
    try:
        url = urllib3.util.parse_url(text if "://" in text else f"http://{text}")
    except exceptions.LocationParseError:
        url = urllib3.util.Url()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        raise InvalidInput(f"the server's address must be like http://localhost:8080, not {text}", "invalid_input")
    return url


def _open_pools(url: urllib3.util.Url, ca_file: str | None) -> urllib3.PoolManager:
    settings: dict[str, Any] = {"maxsize": _KEPT_CONNECTIONS, "ca_certs": ca_file}
    proxy = urllib.request.getproxies().get(str(url.scheme))
    if not proxy or url.host in ("localhost", "127.0.0.1", "[::1]") or urllib.request.proxy_bypass(str(url.netloc)):
        return urllib3.PoolManager(**settings)
    through = _parse_url(proxy)
    headers = urllib3.make_headers(proxy_basic_auth=unquote(through.auth)) if through.auth else None
    return urllib3.ProxyManager(through.url, proxy_headers=headers, **settings)


def _retry_for_setting() -> float | None:
    text = os.environ.get("WARPMILL_RETRY_FOR")
    if not text:
        return None
    with contextlib.suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise InvalidInput(f"WARPMILL_RETRY_FOR must be a number of seconds, not {text}", "invalid_input")


def _retry_after_s(response: BaseHTTPResponse) -> float:
    try:
        return urllib3.Retry().get_retry_after(response) or 0
    except exceptions.InvalidHeader:
        return 0


def read_json(response: BaseHTTPResponse) -> Any:
    return json.loads(response.read())


def read_bytes(response: BaseHTTPResponse) -> bytes:
    return response.read()


class Transport:
    """Safe to share between threads. A process that was forked, or given a pickled copy, opens its own connections."""

    def __init__(self, url: str | None, token: str | None, retry_for: float | None, ca_file: str | None) -> None:
        self._address = _parse_url((url or os.environ.get("WARPMILL_URL") or "http://localhost:8080").strip())
        self.url = self._address.url.rstrip("/")
        self._token = (os.environ.get("WARPMILL_TOKEN", "") if token is None else token).strip()
        if not (self._token.isprintable() and self._token.isascii()):
            raise Denied("the token holds a line end, or another character that a header cannot", "unauthorized")
        self._retry_for_s = _retry_for_setting() if retry_for is None else retry_for
        self._ca_file = ca_file or os.environ.get("WARPMILL_CA_FILE") or None
        self._has_answered = False
        self._pools: dict[int, urllib3.PoolManager] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pools": {}}

    def close(self) -> None:
        if pools := self._pools.pop(os.getpid(), None):
            pools.clear()

    def call(
        self,
        method: str,
        path: str,
        read: Callable[[BaseHTTPResponse], T],
        query: Mapping[str, object] | None = None,
        *,
        body: Body | None = None,
        retry_cap_s: float = float("inf"),
        pause: Callable[[float], object] = time.sleep,
    ) -> T:
        """Gives what `read` makes of a successful reply. `read` runs again if the reply breaks off."""
        url = f"{self.url}{path}?{urlencode(query)}" if query else self.url + path
        first_failure_s = None
        for attempt in itertools.count(1):
            try:
                return self._attempt(method, url, read, body)
            except _Retryable as fault:
                now_s = time.monotonic()
                first_failure_s = first_failure_s or now_s
                left_s = first_failure_s + min(self._retry_limit_s(), retry_cap_s) - now_s
                if left_s <= 0 or fault.retry_after_s > left_s:
                    raise fault.error from fault.__cause__
                # The random part keeps clients that were turned away together from returning together.
                backoff_s = min(0.05 * 2 ** min(attempt, 10), _LONGEST_PAUSE_S) * random.SystemRandom().uniform(0.5, 1)
                pause_s = min(fault.retry_after_s + backoff_s, left_s)
            pause(pause_s)
        raise AssertionError

    def _retry_limit_s(self) -> float:
        if self._retry_for_s is not None:
            return self._retry_for_s
        return _RETRY_FOR_S if self._has_answered else FIRST_CONTACT_S

    def _attempt(self, method: str, url: str, read: Callable[[BaseHTTPResponse], T], body: Body | None) -> T:
        headers = {"User-Agent": f"warpmill-python/{__version__}"} | (body.headers if body else {})
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        if os.getpid() not in self._pools:
            self._pools[os.getpid()] = _open_pools(self._address, self._ca_file)
        response = None
        try:
            response = self._pools[os.getpid()].urlopen(
                method,
                url,
                body=body.chunks() if body else None,
                headers=headers,
                timeout=_TIMEOUT,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            if response.status // 100 != 2:
                raise self._refusal(response)
            value = read(response)
            response.drain_conn()
            self._has_answered = True
            return value
        except exceptions.HTTPError as cause:
            raise self._no_answer(cause) from cause
        except (json.JSONDecodeError, UnicodeDecodeError) as cause:
            raise Unavailable(f"{self.url} answered, but not as warpmill does", "unreachable") from cause
        finally:
            if response is not None and not response.closed:
                response.close()
                response.release_conn()

    def _no_answer(self, cause: exceptions.HTTPError) -> Exception:
        reason = cause.__cause__ or next((each for each in cause.args if isinstance(each, Exception)), cause)
        error = Unavailable(f"no answer from {self.url}: {reason}", "unreachable")
        is_permanent = isinstance(cause, exceptions.SSLError) and not isinstance(reason, ssl.SSLEOFError)
        return error if is_permanent else _Retryable(error)

    def _refusal(self, response: BaseHTTPResponse) -> Exception:
        status = response.status
        try:
            error = from_document(read_json(response))
            self._has_answered = True
        except (ValueError, KeyError, AttributeError, TypeError):
            detail = f"{self.url} answered with HTTP status {status}, and not as warpmill does"
            if status in (401, 403):
                error = Denied(detail, "unauthorized", status=status)
            elif status in (413, 414):
                error = InvalidInput(detail, "too_large", status=status)
            else:
                error = Unavailable(detail, "unreachable", status=status)
        if status == 401 and not self._token:
            error = Denied("this server needs a token: set WARPMILL_TOKEN, or pass token=", error.code, status=status)
        return _Retryable(error, _retry_after_s(response)) if status in _RETRYABLE_STATUSES else error
