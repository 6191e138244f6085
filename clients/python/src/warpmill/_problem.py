"""A problem as the server describes it."""

import dataclasses
import textwrap
from typing import Any
from urllib.parse import quote

from ._errors import NotFound
from ._transport import Transport, read_json

_INDENT = " " * 19


def _needed_columns(columns: list[dict[str, Any]]) -> str:
    """As in "lat, lon; or x, y". A column that lists no forms is in all of them."""
    forms = sorted({form for column in columns for form in column.get("forms", [1])})
    required = [column for column in columns if column["required"]]
    needs = (", ".join(column["name"] for column in required if form in column.get("forms", forms)) for form in forms)
    return "; or ".join(filter(None, needs))


def _describe_column(name: str, column: dict[str, Any]) -> str:
    unit = column.get("unit") or column.get("x-unit")
    text = column["description"] + (f" (in {unit})" if unit else "")
    if "spellings" in column:
        text += "; also headed " + ", ".join(column["spellings"])
    return textwrap.fill(text, 100, initial_indent=f"{_INDENT}  {name:<16} ", subsequent_indent=_INDENT * 2)


def _describe_table(field: dict[str, Any]) -> list[str]:
    """No lines, unless the field is or may be a table."""
    if "x-columns" in field:
        needed = _needed_columns(field["x-columns"])
        needs = f" that needs {needed}" if needed else ""
        heading = f"It may be a table{needs}. Its columns:"
        if field.get("x-other-columns"):
            heading = f"It is a table{needs}. Beside columns of numbers that you name, it may have:"
        columns = {column["name"]: column for column in field["x-columns"]}
    else:
        heading, columns = "It is a table. Its columns:", field.get("properties", {})
        if "properties" in field and "additionalProperties" in field:
            columns = columns | {"NAME...": field["additionalProperties"]}
    lines = [_describe_column(name, column) for name, column in columns.items()]
    return [_INDENT + heading, *lines] if lines else []


def _describe(name: str, field: dict[str, Any]) -> str:
    notes = [f"in {field['x-unit']}"] if "x-unit" in field else []
    if "enum" in field:
        notes.append("one of " + ", ".join(field["enum"]))
    if "default" in field:
        notes.append(f"default {field['default']!r}")
    text = field.get("description", "") + (f" ({'; '.join(notes)})" if notes else "")
    first = textwrap.fill(text, 100, initial_indent=f"  {name:<16} ", subsequent_indent=_INDENT)
    return "\n".join([first, *_describe_table(field)])


@dataclasses.dataclass(frozen=True)
class Problem:
    """`input` and `output` are JSON Schemas, and `example` is a set of fields that runs. Print it to see the fields."""

    name: str
    summary: str
    input: dict[str, Any] = dataclasses.field(repr=False)
    output: dict[str, Any] = dataclasses.field(repr=False)
    example: dict[str, Any] = dataclasses.field(repr=False)

    @property
    def main_input(self) -> str | None:
        """The field that a value given without a name fills."""
        return next((name for name, field in self.input["properties"].items() if field.get("x-main")), None)

    def is_group(self, name: str) -> bool:
        """Whether the field holds arrays under names that the user chooses, as stencil's `grids` does."""
        return "propertyNames" in self.input["properties"].get(name, {})

    def takes_array(self, name: str) -> bool:
        """It is true too of a group, and of a member such as `grids.u`."""
        field = self.input["properties"].get(name, {})
        is_array = any(form.get("type") == "array" for form in field.get("anyOf", [field]))
        return is_array or self.is_group(name.partition(".")[0])

    def takes_long_text(self, name: str) -> bool:
        """Whether the field is a text that may be a whole file, as ode's `model` is."""
        return bool(self.input["properties"].get(name, {}).get("contentMediaType") == "text/plain")

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.summary}"]
        described = self.output["properties"] | self.output.get("patternProperties", {})
        outputs = {f"{each['x-group']}.NAME" if "x-group" in each else name: each for name, each in described.items()}
        for heading, fields in ("Fields:", self.input["properties"]), ("Result:", outputs):
            lines += ["", heading, *(_describe(name, field) for name, field in fields.items())]
        return "\n".join(lines)


class Catalog:
    """A server's problems, each fetched once."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._known: dict[str, Problem] = {}

    def __getitem__(self, name: str) -> Problem:
        if not name.strip("."):
            raise NotFound(f"{name!r} is not a problem's name", "not_found")
        if name not in self._known:
            about = self._transport.call("GET", f"/v1/problems/{quote(name, safe='')}", read_json)
            self._known[name] = Problem(name, about["summary"], about["input"], about["output"], about["example"])
        return self._known[name]
