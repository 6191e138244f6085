"""Python values as a request. Scalars go in the query string; arrays and tables go in the body."""

import io
import json
import numbers
import os
import re
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from . import _frames
from ._body import Body, Piece
from ._errors import InvalidInput
from ._problem import Problem

_JOB_OPTIONS = ("device", "priority", "timeout", "header", "decimal", "rename", "key")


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


def _rename_text(pairs: Mapping[object, object]) -> str:
    """None for a column sets that header aside. The text has no way to escape a comma that follows a colon."""
    texts = [(str(header), "" if column is None else str(column)) for header, column in pairs.items()]
    for header, column in texts:
        if re.search(":.*,", header, re.DOTALL) or re.search("[:,]", column):
            raise _invalid("rename", f"{header!r}: {column!r} would be read as other pairs; leave out its punctuation")
    return ",".join(f"{header}:{column}" for header, column in texts)


def _query_text(problem: Problem, name: str, value: object) -> str | None:
    """None if the value belongs in the body."""
    schema = problem.input["properties"].get(name, {})
    text = _scalar_text(value)
    if name == "rename" and isinstance(value, Mapping):
        return _rename_text(value)
    if text is not None and {form["type"] for form in schema.get("anyOf", [])} == {"integer", "string"}:
        # A row, by its name or its index. The server may take a bare 11 for either, but "11" only for a name, and [11]
        # only for an index.
        return json.dumps(value) if isinstance(value, str) else f"[{text}]"
    if schema.get("type") == ["string", "array"] and isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return text or json.dumps([str(word) for word in (sorted(value) if isinstance(value, Set) else value)])
    return None if isinstance(value, str) and problem.takes_array(name) else text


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


def _json_pieces(name: str, value: object, allow_nan: bool = False) -> list[Piece]:
    def plain(item: Any) -> Any:
        if isinstance(item, Mapping | range):
            return dict(item) if isinstance(item, Mapping) else list(item)
        if type(item).__name__ == "NAType":  # pandas's missing value
            return None
        if not hasattr(item, "tolist") or np.iscomplexobj(item):
            raise TypeError(f"{type(item).__name__} is not a real number")
        return item.tolist()

    try:
        return [json.dumps(value, default=plain, allow_nan=allow_nan).encode()]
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


def _frame_pieces(name: str, frame: Any, setting: _frames.Setting, header: object) -> list[Piece]:
    array = _frames.as_array(frame, setting)
    if array is not None:
        return _array_pieces(name, array)
    cure = "use .to_numpy() to send it without labels"
    if header in ("false", "0"):
        raise _invalid("header", f"cannot be false, since {name} has one; {cure}")
    if not setting.declared and _frames.has_long_integers(frame):
        raise _invalid(name, f"has integers beyond 2**53, which would be rounded in a table; {cure}")
    return [_frames.as_csv(frame, setting)]


def _may_have_labels(value: object) -> bool:
    return _frames.is_frame(value) or isinstance(value, str | os.PathLike | bytes | bytearray) or hasattr(value, "read")


def _columns_of(problem: Problem, name: str | None) -> list[dict[str, Any]]:
    """Empty unless the field may be a table."""
    return list(problem.input["properties"].get(name, {}).get("x-columns", []))


def _pieces(problem: Problem, name: str, value: Any, query: Mapping[str, object], inputs: list[object]) -> list[Piece]:
    """`inputs` is everything that goes in the body."""
    if isinstance(value, str | os.PathLike):
        return _file_pieces(name, Path(value).expanduser())
    if hasattr(value, "read"):
        content = value.read()
        value = content.encode() if isinstance(content, str) else content
    if isinstance(value, bytes | bytearray):
        if not value:
            raise _invalid(name, "is empty")
        return [bytes(value)]
    columns = _columns_of(problem, name)
    if _frames.is_frame(value):
        others = [other for other in inputs if other is not value and _may_have_labels(other)]
        setting = _frames.Setting(columns, str(query.get("rename", "")), query.get("decimal") == "comma", others)
        return _frame_pieces(name, value, setting, query.get("header"))
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = [dict(zip(value.dtype.names, row, strict=True)) for row in value.tolist()]
    is_rows = isinstance(value, list | tuple) and bool(value) and isinstance(value[0], Mapping)
    if columns and (is_rows or isinstance(value, Mapping)):
        return _json_pieces(name, value, allow_nan=True)  # in a table the server reads NaN as a missing cell
    return _array_pieces(name, value)


def split_fields(problem: Problem, data: object) -> tuple[object, Mapping[str, object]]:
    """A value without a name, as the main input or else as fields. A dict that names no field may be the main table."""
    if not isinstance(data, Mapping):
        return data, {}
    names_a_field = any(name in problem.input["properties"] or name in _JOB_OPTIONS for name in data)
    has_a_list = any(value is not None and _scalar_text(value) is None for value in data.values())
    is_table = has_a_list and not names_a_field and _columns_of(problem, problem.main_input)
    return (data, {}) if is_table else (None, data)


def encode(
    problem: Problem, data: object, fields: Mapping[str, object], key: str | None
) -> tuple[dict[str, object], Body]:
    """The query and the body. The main input goes bare where it can, so the server tells points from distances."""
    data, in_data = split_fields(problem, data)
    fields = {**in_data, **fields}
    texts = {name: _query_text(problem, name, value) for name, value in fields.items() if value is not None}
    query: dict[str, object] = {name: text for name, text in texts.items() if text is not None}
    in_body = {name: fields[name] for name in texts if name not in query}
    inputs = [data, *in_body.values()]
    parts = {name: _pieces(problem, name, value, query, inputs) for name, value in in_body.items()}

    main = problem.main_input
    if data is not None:
        pieces = _pieces(problem, main or "the request", data, query, inputs)
        if not parts and not isinstance(data, Mapping):  # the server would try a bare object as the request's fields
            return query, Body(pieces, key)
        if main is None:
            raise InvalidInput(f"{problem.name} has no main input; name each field", "invalid_input")
        if main in parts:
            raise _invalid(main, "is given twice")
        parts[main] = pieces
    return query, Body.form(parts, key) if parts else Body([], key)
