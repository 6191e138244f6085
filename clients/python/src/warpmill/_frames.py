"""A pandas DataFrame or Series, in a form that the server reads with the same labels and numbers.

pandas is not imported, since the package does not depend on it.
"""

import csv
import dataclasses
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._durations import column_in_seconds

_NUMBER_KINDS = "biufc"


@dataclasses.dataclass(frozen=True)
class Setting:
    """What else in a request bears on how a frame is sent."""

    declared: Sequence[Mapping[str, Any]]  # the field's `x-columns`; empty unless it may be a table
    rename: str
    decimal_comma: bool
    others: Sequence[Any]  # the request's other frames and files, whose labels the server compares with this one's
    other_columns: bool = False  # the field takes columns of any name

    @property
    def time_column(self) -> str | None:
        """The name of the declared column that takes clock times, if the field is a table of measurements."""
        return next((str(column["name"]) for column in self.declared if column.get("clock")), None)

    def summary(self) -> tuple[object, ...]:
        """A frame is written alike in two settings that have the same summary."""
        of_field = self.declared, self.other_columns
        return *of_field, self.rename, self.decimal_comma, bool(self.others), _has_reordered_other(self)


def is_frame(value: object) -> bool:
    return all(hasattr(value, name) for name in ("to_csv", "index", "iloc"))


def _is_default(labels: Any) -> bool:
    """Whether they are the 0, 1, 2... that pandas gives an axis with no labels."""
    return labels.name is None and labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))


def _has_default_columns(frame: Any) -> bool:
    return bool(frame.ndim == 1 or list(map(str, frame.columns)) == [str(i) for i in range(frame.shape[1])])


def _is_reordered_default(labels: Any) -> bool:
    return labels.dtype.kind in "iu" and not _is_default(labels) and _is_default(labels.sort_values().rename(None))


def _has_reordered_other(setting: Setting) -> bool:
    return any(_is_reordered_default(other.index) for other in setting.others if is_frame(other))


def _needs_index(frame: Any, setting: Setting) -> bool:
    """Even 0, 1, 2... are labels beside a frame that has them in another order, as after sorting."""
    return not _is_default(frame.index) or _has_reordered_other(setting)


def _words(text: str) -> str:
    """With a space at each end, so that `in` finds only whole words."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _label(value: object) -> str:
    """The levels of a MultiIndex make one label."""
    return " / ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _texts(labels: Any) -> list[str]:
    """A missing one is blank."""
    return ["" if missing else _label(label) for label, missing in zip(labels, labels.isna(), strict=True)]


def _cells(column: Any, decimal_comma: bool) -> Iterable[object]:
    """A missing number is NaN and not a blank, since the server may pass over a row of blanks."""
    cells = column.tolist()
    if column.hasnans:
        gap = "" if _holds_text(column) else math.nan
        cells = [gap if missing else cell for cell, missing in zip(cells, column.isna(), strict=True)]
    if column.dtype.kind == "O":  # NumPy's own scalars print fewer digits than their value as a double has
        cells = [float(cell) if isinstance(cell, np.floating) else cell for cell in cells]
    if decimal_comma:
        return (repr(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in cells)
    return list(cells)


def _holds_text(column: Any) -> bool:
    return column.dtype.kind not in _NUMBER_KINDS and any(isinstance(cell, str) for cell in column)


def _named_levels(frame: Any, setting: Setting) -> list[int]:
    """The levels of the index whose names mean something to the server, and which so go as columns of those names.

    That is so of a declared column, of a header in `rename`, and of "length", whose numbers the server checks.
    Where the user names the columns, it is so of any name.
    """
    known = ["length", *(name for each in setting.declared for name in (each["name"], *each.get("spellings", ())))]
    renamed = [_words(header) for header in re.findall(r"(.*?):[^,:]*(?:,|$)", setting.rename)]
    return [
        level
        for level, name in enumerate(frame.index.names)
        if isinstance(name, str)
        and (frame.ndim == 1 or name not in list(frame.columns))
        and (setting.other_columns or _words(name) in renamed or any(_words(word) in _words(name) for word in known))
    ]


def as_array(frame: Any, setting: Setting) -> NDArray[Any] | None:
    """The frame's numbers alone, or None if it must go as CSV."""
    dtypes = list(frame.dtypes) if frame.ndim == 2 else [frame.dtype]
    if any(dtype.kind not in _NUMBER_KINDS for dtype in dtypes):
        return None
    if setting.rename and setting.declared and frame.ndim == 2:  # it may name even a default column
        return None
    if _needs_index(frame, setting) or not _has_default_columns(frame):
        # CSV is read as float64. So other types go without their labels, where those could not change the answer.
        has_headers = frame.ndim == 2 and any(isinstance(name, str) for name in frame.columns)
        labels_matter = has_headers or setting.declared or setting.others or _named_levels(frame, setting)
        if labels_matter or np.float64 in dtypes:
            return None
    array = np.asarray(frame)
    return np.asarray(frame.to_numpy(float, na_value=np.nan)) if array.dtype == object else array


def named_columns(frame: Any, setting: Setting) -> list[tuple[str, Any]]:
    """The columns, after those levels of the index that go as columns. The rest of the index is left out."""
    levels = [
        (frame.index.names[level], frame.index.get_level_values(level)) for level in _named_levels(frame, setting)
    ]
    columns = [
        (_label(name), column)
        for name, column in [*levels, *(frame.items() if frame.ndim == 2 else [(frame.name, frame)])]
    ]
    time = setting.time_column
    if time is None:
        return columns
    # An index of durations needs no name to be known for the times.
    if (
        frame.index.name is None
        and frame.index.dtype.kind == "m"
        and all(_words(name) != _words(time) for name, _ in columns)
    ):
        columns.insert(0, (time, frame.index))
    return [(name, column_in_seconds(column)) for name, column in columns]


def has_long_integers(frame: Any) -> bool:
    """Whether reading it as float64 could round a cell."""
    columns = [column for _, column in frame.items()] if frame.ndim == 2 else [frame]
    return any(column.dtype.kind in "iu" and ((column > 2**53) | (column < -(2**53))).any() for column in columns)


def _label_both_edges(frame: Any) -> Any:
    """A square matrix with ids on only one edge gets them on both, since the server compares ids with 0, 1, 2..."""
    rows, columns = frame.index, frame.columns
    if len(rows) != len(columns) or _is_default(rows) == _is_default(columns):
        return frame
    labels = columns if _is_default(rows) else rows
    if any(text[:1].isalpha() for text in _texts(labels)):
        return frame
    # If one edge was only sorted, the zeros have left the diagonal, and the server should put them back.
    if _is_reordered_default(labels) and any(frame.iloc[i, i : i + 1].any() for i in range(len(labels))):
        return frame
    return frame.set_axis(labels, axis=0).set_axis(labels, axis=1)


def _corner(labels: Any, frame: Any, setting: Setting) -> str:
    """The header above the labels. A blank tells the server that the first row and column are labels, not data."""
    if setting.other_columns:
        return ""
    if not setting.declared:
        # Beside a blank, numbers that repeat or are out of order could be data that lacks its first cell.
        has_numbers = any(re.fullmatch(r"[-+.\d][-+.\de]*", text) for text in _texts(labels) + _texts(frame.columns))
        return "name" if has_numbers or not labels.is_unique else ""
    # Under a blank, 1, 2, 3... beside a table's columns are dropped as row numbers, which suits it if it has names.
    has_names = "id" in list(frame.columns) or any(_holds_text(column) for _, column in frame.items())
    return "id" if labels.dtype.kind in "iu" and _needs_index(frame, setting) and not has_names else ""


def as_csv(frame: Any, setting: Setting) -> bytes:
    """Each float is written with the digits that read back to the same bits."""
    levels = _named_levels(frame, setting)
    if frame.ndim == 1:
        frame = frame.to_frame(frame.name if isinstance(frame.name, str) else "value")
    elif {"from", "to"} <= {column["name"] for column in setting.declared} and not setting.rename:  # a matrix's field
        frame = _label_both_edges(frame)
    headers = [frame.index.names[level] for level in levels] + [_label(name) for name in frame.columns]
    columns = [*map(frame.index.get_level_values, levels), *(column for _, column in frame.items())]
    cells = [_cells(column, setting.decimal_comma) for column in columns]

    # A header of numbers needs the corner to be known for one, and so needs even a default index.
    header_is_words = all(header[:1].isalpha() for header in headers)
    if len(levels) < frame.index.nlevels and (_needs_index(frame, setting) or not header_is_words):
        labels = frame.index.droplevel(levels).to_flat_index()
        headers.insert(0, _corner(labels, frame, setting))
        cells.insert(0, _texts(labels))

    text = io.StringIO()
    delimiter = ";" if setting.decimal_comma else ","
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(headers)
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue().encode()
