"""One array, table or file as the bytes that the server reads. Large ones are not copied in memory."""

import contextlib
import datetime
import io
import json
import mmap
import os
import re
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from . import _frames
from ._body import CHUNK_BYTES, Piece, Strided
from ._errors import invalid


def _path_behind(file: Any) -> Path | None:
    """The path that has the same bytes as an open file, if there is one. A gzip file has a name, but other bytes."""
    if type(getattr(file, "raw", file)) is io.FileIO and isinstance(file.name, str) and not file.writable():
        with contextlib.suppress(OSError):
            path = Path(file.name).absolute()
            if path.is_file() and file.tell() == 0 and os.path.samestat(path.stat(), os.fstat(file.fileno())):
                return path
    return None


def _stream_pieces(name: str, stream: Any) -> list[Piece]:
    """A stream cannot be read again for a retry, so it is kept: in a temporary file, if it is large."""
    with tempfile.SpooledTemporaryFile(CHUNK_BYTES) as kept:
        while chunk := stream.read(CHUNK_BYTES):
            kept.write(chunk.encode() if isinstance(chunk, str) else chunk)
        size = kept.tell()
        if size == 0:
            raise invalid(name, "is empty")
        kept.seek(0)
        if size <= CHUNK_BYTES:
            return [kept.read()]
        return [memoryview(mmap.mmap(kept.fileno(), size, access=mmap.ACCESS_READ))]


def _file_pieces(name: str, path: Path) -> list[Piece]:
    try:
        with path.open("rb") as file:
            if not file.peek(1):
                raise invalid(name, f"{path} is empty")
            return [path.absolute()] if path.is_file() else _stream_pieces(name, file)
    except OSError as cause:
        raise invalid(name, f"{path}: {cause.strerror}") from cause


def _json_pieces(name: str, value: object, allow_nan: bool = False) -> list[Piece]:
    def plain(item: Any) -> Any:
        if isinstance(item, Mapping | range):
            return dict(item) if isinstance(item, Mapping) else list(item)
        if type(item).__name__ in ("NAType", "NaTType"):  # pandas's missing values
            return None
        if isinstance(item, datetime.time | datetime.timedelta):  # a clock time, which only some columns take
            return str(item)
        if isinstance(item, np.ndarray | np.timedelta64) and item.dtype.kind == "m":  # or it would be nanoseconds
            return item.astype("timedelta64[us]").tolist()
        if not hasattr(item, "tolist") or np.iscomplexobj(item):
            raise TypeError(f"{type(item).__name__} is not a real number")
        return item.tolist()

    try:
        return [json.dumps(value, default=plain, allow_nan=allow_nan).encode()]
    except (TypeError, ValueError) as cause:
        raise invalid(name, str(cause)) from None


def _array_pieces(name: str, value: Any) -> list[Piece]:
    if isinstance(value, np.ma.MaskedArray) and np.ma.getmaskarray(value).any():
        value = np.ma.filled(value.astype(float), np.nan)  # missing, and not whatever lies under the mask
    try:
        array = np.asarray(value)
    except ValueError:
        return _json_pieces(name, value)  # ragged rows, which the field may take, or the server will point out
    if array.dtype.kind not in "biufc":
        return _json_pieces(name, value)
    head = io.BytesIO()
    npy.write_array_header_1_0(head, npy.header_data_from_array_1_0(array))
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        return [head.getvalue(), Strided(array)]
    return [head.getvalue(), array.reshape(-1, order="A").view(np.uint8).data]


def columns_pieces(name: str, columns: Mapping[Any, Any]) -> list[Piece]:
    """For a field that takes columns of any name. Vectors of numbers go as NPZ, which needs no text; others as JSON."""
    try:
        # A masked array's list has None for what is masked, which the server then points out.
        vectors = {
            str(header): np.asarray(column.tolist() if np.ma.is_masked(column) else column)
            for header, column in columns.items()
        }
    except ValueError:  # ragged
        vectors = {}
    if not vectors or any(vector.ndim != 1 or vector.dtype.kind not in "iuf" for vector in vectors.values()):
        return _json_pieces(name, columns, allow_nan=True)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for header, vector in vectors.items():
            # With no date in it, the same table gives the same bytes.
            with archive.open(zipfile.ZipInfo(f"{header}.npy"), "w") as member:
                npy.write_array(member, vector)
    return [file.getbuffer()]


def _user_named_frame_pieces(name: str, frame: Any, setting: _frames.Setting) -> list[Piece]:
    if frame.ndim == 1 and frame.name is None:
        raise invalid(name, "is a Series with no name; name it after its column")
    columns: dict[str, Any] = {}
    for header, column in _frames.named_columns(frame, setting):
        if header in columns:
            raise invalid(name, f'has two columns named "{header}"; remove or rename one')
        columns[header] = column if isinstance(column, list) or column.dtype.kind in "iufbO" else column.astype(str)
    if not columns:
        raise invalid(name, "is empty")
    return columns_pieces(name, columns)


def frame_pieces(name: str, frame: Any, setting: _frames.Setting, header: object) -> list[Piece]:
    if setting.other_columns:
        return _user_named_frame_pieces(name, frame, setting)
    array = _frames.as_array(frame, setting)
    if array is not None:
        return _array_pieces(name, array)
    cure = "use .to_numpy() to send it without labels"
    if header in ("false", "0"):
        raise invalid("header", f"cannot be false, since {name} has one; {cure}")
    if not setting.declared and _frames.has_long_integers(frame):
        raise invalid(name, f"has integers beyond 2**53, which would be rounded in a table; {cure}")
    return [_frames.as_csv(frame, setting)]


def text_pieces(name: str, text: str) -> list[Piece]:
    """For a field that takes a long text. A str is never opened as a path, since it may come from a stranger."""
    if not text.strip():
        raise invalid(name, "is empty")
    if re.fullmatch(r"[^\n=;<>]+\.[A-Za-z]\w*", text):
        raise invalid(name, f"a str is the text itself; for the file, give pathlib.Path({text!r})")
    try:
        return [text.encode()]
    except UnicodeEncodeError as cause:
        raise invalid(name, f"is not Unicode text: {cause}") from None


def value_pieces(name: str, value: Any, may_be_table: bool) -> list[Piece]:
    """Anything but a frame or an href. `name` is what an error blames."""
    if isinstance(value, str) and re.match(r"\w+://", value):
        raise invalid(name, "is a URL, and nothing is fetched; give a file, or an href that begins with /v1/")
    if isinstance(value, str | os.PathLike):
        return _file_pieces(name, Path(value).expanduser())
    if path := _path_behind(value):
        value.seek(0, os.SEEK_END)  # as if it had been read
        return _file_pieces(name, path)
    if hasattr(value, "read"):
        return _stream_pieces(name, value)
    if isinstance(value, bytes | bytearray):
        if not value:
            raise invalid(name, "is empty")
        return [bytes(value)]
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = [dict(zip(value.dtype.names, row, strict=True)) for row in value.tolist()]
    is_rows = isinstance(value, list | tuple) and (not value or isinstance(value[0], Mapping))
    if may_be_table and (is_rows or isinstance(value, Mapping)):
        return _json_pieces(name, value, allow_nan=True)  # in a table the server reads NaN as a missing cell
    return _array_pieces(name, value)


def is_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike | bytes | bytearray) or hasattr(value, "read")
