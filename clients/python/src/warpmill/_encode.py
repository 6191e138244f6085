"""Python values as a request. Scalars go in the query string; arrays go in the body, as NPY."""

import io
import json
import numbers
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from ._body import Body, Piece
from ._errors import InvalidInput
from ._problem import Problem


def _invalid(name: str, why: str) -> InvalidInput:
    return InvalidInput(f"{name}: {why}", "invalid_input", name)


def _scalar_text(value: object) -> str | None:
    """None if the value is not a scalar."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    return value if isinstance(value, str) else None


def _file_pieces(name: str, path: Path) -> list[Piece]:
    try:
        with path.open("rb") as file:
            pieces: list[Piece] = [path] if path.is_file() else [file.read()]  # a pipe cannot be read again for a retry
            is_empty = not (file.read(1) if pieces == [path] else pieces[0])
    except OSError as cause:
        raise _invalid(name, f"{path}: {cause.strerror}") from cause
    if is_empty:
        raise _invalid(name, f"{path} is empty")
    return pieces


def _json_pieces(name: str, value: object) -> list[Piece]:
    def plain(item: Any) -> Any:
        if not hasattr(item, "tolist") or np.iscomplexobj(item):
            raise TypeError(f"{type(item).__name__} is not a real number")
        return item.tolist()

    try:
        return [json.dumps(value, default=plain, allow_nan=False).encode()]
    except (TypeError, ValueError) as cause:
        raise _invalid(name, str(cause)) from None


def _array_pieces(name: str, value: Any) -> list[Piece]:
    if isinstance(value, np.ma.MaskedArray) and np.ma.getmaskarray(value).any():
        value = np.ma.filled(value.astype(float), np.nan)  # missing, and not whatever lies under the mask
    try:
        array = np.asarray(value)
    except ValueError:
        return _json_pieces(name, value)  # ragged rows, which the field may take, or the server will point out
    if array.dtype.kind not in "biufc":
        return _json_pieces(name, value)
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        array = np.ascontiguousarray(array)
    head = io.BytesIO()
    npy.write_array_header_1_0(head, npy.header_data_from_array_1_0(array))
    return [head.getvalue(), array.reshape(-1, order="A").view(np.uint8).data]


def _table_pieces(frame: Any) -> list[Piece] | None:
    """A pandas table with named columns goes as CSV, so that the server sees names such as lat and lon."""
    if not hasattr(frame, "to_csv") or not any(isinstance(column, str) for column in getattr(frame, "columns", ())):
        return None
    if all(str(column).isdigit() for column in frame.columns):
        return None
    has_labels = any(isinstance(label, str) for label in getattr(frame, "index", ()))
    return [frame.to_csv(index=has_labels).encode()]


def _pieces(name: str, value: Any) -> list[Piece]:
    if isinstance(value, str | os.PathLike):
        return _file_pieces(name, Path(value).expanduser())
    if hasattr(value, "read"):
        content = value.read()
        value = content.encode() if isinstance(content, str) else content
    if isinstance(value, bytes | bytearray):
        if not value:
            raise _invalid(name, "is empty")
        return [bytes(value)]
    return _table_pieces(value) or _array_pieces(name, value)


def encode(
    problem: Problem, data: object, fields: Mapping[str, object], key: str | None
) -> tuple[dict[str, object], Body]:
    """The query and the body. The main input goes bare where it can, so the server tells points from distances."""
    if isinstance(data, Mapping):
        fields = {**data, **fields}
        data = None
    query: dict[str, object] = {}
    parts: dict[str, list[Piece]] = {}
    for name, value in fields.items():
        text = None if isinstance(value, str) and problem.takes_array(name) else _scalar_text(value)
        if text is not None:
            query[name] = text
        elif value is not None:
            parts[name] = _pieces(name, value)

    main = problem.main_input
    if data is not None and not parts:
        return query, Body(_pieces(main or "the request", data), key)
    if data is not None:
        if main is None:
            raise InvalidInput(f"{problem.name} has no main input; name each field", "invalid_input")
        if main in parts:
            raise _invalid(main, "is given twice")
        parts[main] = _pieces(main, data)
    return query, Body.form(parts, key) if parts else Body([], key)
