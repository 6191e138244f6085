"""Python values as a request. Scalars go in the query string; arrays, tables and hrefs go in the body."""

import dataclasses
import json
import numbers
import re
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from . import _frames
from ._body import Body, Piece
from ._data import Data, Original
from ._durations import table_in_seconds
from ._errors import InvalidInput, invalid
from ._href import href_of
from ._pieces import columns_pieces, frame_pieces, is_file, text_pieces, value_pieces
from ._problem import Problem

# Those that mark a dict as fields. `label` and `keep_for` do not, since a table may well have a column "label".
_JOB_OPTIONS = ("device", "priority", "timeout", "header", "decimal", "rename", "key")


@dataclasses.dataclass(frozen=True)
class Request:
    query: dict[str, object]
    body: Body
    originals: dict[str, Original]  # by field: what to send if the server lacks the data that the field names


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
            raise invalid("rename", f"{header!r}: {column!r} would be read as other pairs; leave out its punctuation")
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
    return None if isinstance(value, str) and (problem.takes_array(name) or problem.takes_long_text(name)) else text


def _labelled_part(value: object) -> object:
    """What the server may find labels in, to compare with a frame's; or None."""
    if isinstance(value, Data):
        return value._frame if value._frame is not None else None if value._is_array else value
    return value if _frames.is_frame(value) or is_file(value) or href_of(value) else None


def _columns_of(problem: Problem, name: str | None) -> list[dict[str, Any]]:
    """Empty unless the field may be a table."""
    return list(problem.input["properties"].get(name, {}).get("x-columns", []))


def _content(
    problem: Problem, name: str, value: Any, query: Mapping[str, object], inputs: list[object]
) -> tuple[list[Piece], Original | None]:
    """What is sent for one field, and the original if that names uploaded data. `inputs` is all that is in the body."""
    columns, header = _columns_of(problem, name), query.get("header")
    others = [part for other in inputs if other is not value and (part := _labelled_part(other)) is not None]
    other_columns = bool(problem.input["properties"].get(name, {}).get("x-other-columns"))
    setting = _frames.Setting(
        columns, str(query.get("rename", "")), query.get("decimal") == "comma", others, other_columns
    )
    if isinstance(value, Data) and (original := value._original_for(name, setting, header)):
        return [original.href.encode()], original
    if href := href_of(value):
        return [href.encode()], None
    if isinstance(value, str) and problem.takes_long_text(name):
        return text_pieces(name, value), None
    if _frames.is_frame(value):
        return frame_pieces(name, value, setting, header), None
    if other_columns and isinstance(value, np.ndarray) and value.dtype.names:
        value = {header: value[header] for header in value.dtype.names}
    if setting.time_column:
        value = table_in_seconds(value)
    if other_columns and isinstance(value, Mapping):
        return columns_pieces(name, value), None
    return value_pieces(name, value, bool(columns)), None


def _with_members_apart(problem: Problem, fields: Mapping[str, object]) -> dict[str, object]:
    """A group given as a dict becomes a field for each member, which may then be anything that an array may."""
    apart: dict[str, object] = {}
    for name, value in fields.items():
        members = {name: value}
        if problem.is_group(name) and isinstance(value, Mapping):
            members = {f"{name}.{member}": array for member, array in value.items()}
            if odd := [member for member in value if not re.fullmatch(r"\w+", str(member), re.ASCII)]:
                raise invalid(name, f"{odd[0]!r} cannot name an array; use ASCII letters, digits and underscores")
        if twice := members.keys() & apart.keys():
            raise invalid(min(twice), "is given twice")
        apart |= members
    return apart


def split_fields(problem: Problem, data: object) -> tuple[object, Mapping[str, object]]:
    """A value without a name, as the main input or else as fields. A dict that names no field may be the main table."""
    if not isinstance(data, Mapping) or href_of(data):
        return data, {}
    names_a_field = any(name in problem.input["properties"] or name in _JOB_OPTIONS for name in data)
    has_a_list = any(value is not None and _scalar_text(value) is None for value in data.values())
    is_table = has_a_list and not names_a_field and _columns_of(problem, problem.main_input)
    return (data, {}) if is_table else (None, data)


def encode(problem: Problem, data: object, fields: Mapping[str, object], key: str | None) -> Request:
    """The main input goes bare where it can, so that the server tells points from distances."""
    data, in_data = split_fields(problem, data)
    fields = _with_members_apart(problem, {**in_data, **fields})
    texts = {name: _query_text(problem, name, value) for name, value in fields.items() if value is not None}
    query: dict[str, object] = {name: text for name, text in texts.items() if text is not None}
    in_body = {name: fields[name] for name in texts if name not in query}
    inputs = [data, *in_body.values()]
    contents = {name: _content(problem, name, value, query, inputs) for name, value in in_body.items()}

    main = problem.main_input or "the request"
    # The server would try a bare object as the request's fields, and a bare text that begins with seed=1 as a form.
    needs_name = isinstance(data, Mapping) or (isinstance(data, str) and problem.takes_long_text(main))
    is_bare = data is not None and not contents and (href_of(data) or not needs_name)
    if data is not None:
        if problem.main_input is None and (href_of(data) or not is_bare):
            raise InvalidInput(f"{problem.name} has no main input; name each field", "invalid_input")
        if main in contents:
            raise invalid(main, "is given twice")
        contents[main] = _content(problem, main, data, query, inputs)
    parts = {name: pieces for name, (pieces, _) in contents.items()}
    body = Body.form(parts, key) if parts and not is_bare else Body(parts.get(main, []), key)
    return Request(query, body, {name: original for name, (_, original) in contents.items() if original})
