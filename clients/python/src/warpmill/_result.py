"""A job's outputs, as one mapping."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._href import OnServer
from ._rows import lines_of
from ._warnings import Warning

if TYPE_CHECKING:
    from ._job import Job

_MOST_CELLS_UNASKED = 10_000  # a larger table is slow to fetch, and often only repeats the arrays


class Result(Mapping[str, Any], OnServer):
    """Every output of a job, as `result["grid"]` or `result.grid`.

    Arrays are NumPy's, and a table is a dict of columns. A table of over 10,000 cells is fetched when it is first read.
    A group such as `result.grids` is a dict of its arrays, each of which is also an output: `result["grids.u"]`.
    As the value of another job's field it stands for its job's main output, as the server has it.
    """

    def __init__(self, job: "Job") -> None:
        self.job = job
        arrays, self._tables = job.document["arrays"], job.document["tables"]
        fetched = {name: job._fetch_array(name) for name, about in arrays.items() if "same_as" not in about}
        self._outputs = job.document["result"] | {name: fetched[arrays[name].get("same_as", name)] for name in arrays}
        self._names = list(self._outputs | self._tables)
        for name, about in self._tables.items():
            if about["rows"] * len(about["columns"]) <= _MOST_CELLS_UNASKED:
                self._outputs[name] = job._fetch_table(name)

    def _href(self) -> str:
        return self.job._href()

    def __getitem__(self, name: str) -> Any:
        if name in self._tables and name not in self._outputs:
            self._outputs[name] = self.job._fetch_table(name)
        return self._outputs[name] if name in self._outputs else self._group(name)

    def _group(self, name: str) -> dict[str, Any]:
        members = {each.partition(".")[2]: self._outputs[each] for each in self if each.startswith(f"{name}.")}
        if not members:
            raise KeyError(name)
        return members

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the result has no {name}; it has {', '.join(self)}") from None

    @property
    def values(self) -> Any:
        """The output of that name, where there is one, as for scan. Otherwise it is the mapping's method."""
        return self._outputs.get("values", super().values)

    @property
    def warnings(self) -> list[Warning]:
        """The job's warnings, which have also been raised through Python's `warnings`."""
        return self.job.warnings

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *{name.partition(".")[0] for name in self}]

    def __repr__(self) -> str:
        """One line, and then the rows of any table that holds the answer, such as a fit's estimates."""

        def brief(name: str) -> str:
            if about := self._tables.get(name):
                return f"<table of {about['rows']} rows: {', '.join(about['columns'])}>"
            value = self[name]
            is_long = isinstance(value, np.ndarray) and (value.size > 12 or value.ndim > 1)
            return f"<{value.dtype} {value.shape}>" if is_long else repr(value)

        lines = [f"Result({', '.join(f'{name}={brief(name)}' for name in self)})"]
        for name, about in self._tables.items():
            if about.get("summary") and about["rows"] and name in self._outputs:
                lines += [f"{name}:", *(f"  {line}" for line in lines_of(self[name]))]
        return "\n".join(lines)

    def save(self, path: str | os.PathLike[str], array: str | None = None) -> None:
        """Has the server write an array or a table, as `Job.save` does."""
        self.job.save(path, array)
