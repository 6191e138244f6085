"""Lengths of time in a table of measurements, as the seconds that the server takes a clock time for."""

import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np


def _cell(cell: Any) -> Any:
    """A spreadsheet's 1:30:00 is read by pandas as a time of day. A date is text, which an unused column may hold."""
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    if isinstance(cell, datetime.time):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
    return str(cell) if isinstance(cell, datetime.date | np.datetime64) else cell


def column_in_seconds(column: Any) -> Any:
    """A column, or a lone value that serves every row. One of numbers is returned as it is."""
    kind = getattr(getattr(column, "dtype", None), "kind", "O")
    if kind == "m":
        return np.asarray(column) / np.timedelta64(1, "s")
    if kind in "OM" and (isinstance(column, list | tuple) or getattr(column, "ndim", 0) == 1):
        return [_cell(cell) for cell in column]
    return _cell(column)


def table_in_seconds(table: Any) -> Any:
    """For a dict of columns or a list of rows. Anything else is returned as it is."""
    if isinstance(table, Mapping):
        return {header: column_in_seconds(column) for header, column in table.items()}
    if isinstance(table, list | tuple):
        return [table_in_seconds(row) if isinstance(row, Mapping) else row for row in table]
    return table
