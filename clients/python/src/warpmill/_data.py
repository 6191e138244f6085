"""Data that is stored on the server under its SHA-256, and the originals from which it can be sent again."""

import contextlib
import hashlib
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from numpy.lib import format as npy

from . import _frames
from ._body import Body, Piece
from ._errors import InvalidInput, NotFound, invalid
from ._href import OnServer, href_of
from ._pieces import frame_pieces, value_pieces
from ._transport import Transport, read_bytes, read_json

_BLAMED = "data"  # in the errors of an upload, which has no field yet


def data_path(id_or_href: str) -> str:
    data_id = id_or_href.rpartition("/v1/data/")[2]
    if not data_id.strip("."):
        raise NotFound(f"{id_or_href!r} is not the id of stored data", "not_found")
    return f"/v1/data/{quote(data_id, safe='')}"


def _href_for(pieces: Sequence[Piece]) -> str:
    digest = hashlib.sha256()
    for chunk in Body(pieces, None).chunks():
        digest.update(chunk)
    return data_path(digest.hexdigest())


class Original:
    """The bytes that an href names. They are not copied, so the caller may since have changed them."""

    def __init__(self, pieces: Sequence[Piece], href: str | None = None) -> None:
        self.href = href or _href_for(pieces)
        self._pieces = pieces
        self._lock = threading.Lock()
        self._sent_s: dict[Transport, float] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A path goes to another process, but an array does not: the point of uploading is that it travels once."""
        return Original, (self._pieces if all(isinstance(piece, Path) for piece in self._pieces) else [], self.href)

    def send(self, transport: Transport, pause: Callable[[float], object] = time.sleep) -> dict[str, Any]:
        return dict(transport.call("POST", "/v1/data", read_json, body=Body(self._pieces, None), pause=pause))

    def restore(self, transport: Transport, missed_s: float, pause: Callable[[float], object]) -> bool:
        """Sends it again, unless another thread has since `missed_s`. False if the bytes are gone or have changed."""
        with self._lock:
            if self._sent_s.get(transport, float("-inf")) < missed_s:
                if not self._is_unchanged():
                    return False
                self.send(transport, pause)
                self._sent_s[transport] = time.monotonic()
        return True

    def _is_unchanged(self) -> bool:
        try:
            return _href_for(self._pieces) == self.href
        except (OSError, InvalidInput):
            return False


class Data(OnServer):
    """An array, table or file on the server, as a value for any field that takes one.

    One from `Client.upload` holds on to what it was made from, and a job that finds it gone sends that again.
    """

    def __init__(self, transport: Transport, document: dict[str, Any]) -> None:
        self._transport = transport
        self._original: Original | None = None
        self._is_array = False
        self._frame: Any = None
        self._frame_forms: dict[str, Original] = {}
        self.document = document  #: the server's own, as it was when this was uploaded or found

    def __repr__(self) -> str:
        return f"<warpmill.Data {self.id}: {self.size} bytes>"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_frame_forms": {}}  # they are made again from the frame

    @property
    def id(self) -> str:
        """The SHA-256 of the file, in hexadecimal."""
        return str(self.document["id"])

    @property
    def href(self) -> str:
        """A text that stands for it in any field, in any client."""
        return str(self.document["href"])

    @property
    def size(self) -> int:
        """In bytes."""
        return int(self.document["bytes"])

    @property
    def expires_at(self) -> str:
        """A time in ISO 8601, as last seen. Each job that uses the data puts it off."""
        return str(self.document["expires_at"])

    def delete(self) -> None:
        """Removes it, though unfinished jobs keep what they need. It is harmless on data that is already gone."""
        for path in {data_path(self.id), *(form.href for form in self._frame_forms.values())}:
            with contextlib.suppress(NotFound):
                self._transport.call("DELETE", path, read_bytes)
        self._original, self._frame, self._frame_forms = None, None, {}

    def _href(self) -> str:
        return self.href

    def _original_for(self, field: str, setting: _frames.Setting, header: object) -> Original | None:
        """How a frame's labels are written depends on its field, which `upload` did not know.

        Where this field needs other bytes, the server will not find them at first, and they are then sent as lost data
        is.
        """
        if self._frame is None:
            return self._original
        key = repr((setting.summary(), header))
        if key not in self._frame_forms:
            self._frame_forms.setdefault(key, Original(frame_pieces(field, self._frame, setting, header)))
        return self._frame_forms[key]


def upload(transport: Transport, value: Any) -> Data:
    if value is None or href_of(value):
        raise invalid(_BLAMED, "is None" if value is None else "is on the server already; give it to a field as it is")
    frame = value.copy() if _frames.is_frame(value) else None
    if frame is None:
        pieces = value_pieces(_BLAMED, value, may_be_table=True)
    else:  # as if beside a file, so that it keeps its labels
        pieces = frame_pieces(_BLAMED, frame, _frames.Setting([], "", False, [b""]), None)
    original = Original(pieces)
    try:
        document = transport.call("GET", original.href, read_json)
    except NotFound:
        document = original.send(transport)
    if data_path(document["id"]) != original.href:
        raise invalid(_BLAMED, "changed while it was being sent")
    data = Data(transport, document)
    data._frame, data._original = frame, original if frame is None else None
    data._is_array = isinstance(pieces[0], bytes) and pieces[0].startswith(npy.MAGIC_PREFIX)
    return data
