"""A table of a result, as text in aligned columns."""

import itertools
import math
from typing import Any

_LONGEST_RUN = 12
_EDGE_ROWS = 3
_MOST_RUNS = 50


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return "".join(character if character.isprintable() else "?" for character in value)
    return "-" if value is None or math.isnan(value) else f"{value:.6g}"


def _column(name: str, values: Any) -> list[str]:
    """Texts, which come as a list, lie to the left of their column, and numbers to the right."""
    cells = [_cell(value) for value in [name, *values]]
    width = max(map(len, cells))
    return [cell.ljust(width) if isinstance(values, list) else cell.rjust(width) for cell in cells]


def lines_of(table: dict[str, Any]) -> list[str]:
    """A missing cell shows as a dash. A long run of rows with the same first cell shows only its ends, and a
    long table only its start."""
    header, *rows = zip(*itertools.starmap(_column, table.items()), strict=True)
    lines = ["  ".join(header)]
    rest = len(rows)
    for _, group in itertools.islice(itertools.groupby(rows, lambda row: row[0]), _MOST_RUNS):
        run = ["  ".join(row) for row in group]
        rest -= len(run)
        if len(run) > _LONGEST_RUN:
            run[_EDGE_ROWS:-_EDGE_ROWS] = [f"... and {len(run) - 2 * _EDGE_ROWS} more"]
        lines += run
    return [*lines, f"... and {rest} more"] if rest else lines
