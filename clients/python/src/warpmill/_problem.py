"""A problem as the server describes it."""

import dataclasses
import textwrap
from typing import Any


def _describe(name: str, field: dict[str, Any]) -> str:
    notes = [f"in {field['x-unit']}"] if "x-unit" in field else []
    if "enum" in field:
        notes.append("one of " + ", ".join(field["enum"]))
    if "default" in field:
        notes.append(f"default {field['default']!r}")
    text = field.get("description", "") + (f" ({'; '.join(notes)})" if notes else "")
    return textwrap.fill(text, 100, initial_indent=f"  {name:<16} ", subsequent_indent=" " * 19)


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

    def takes_array(self, name: str) -> bool:
        field = self.input["properties"].get(name, {})
        return any(form.get("type") == "array" for form in field.get("anyOf", [field]))

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.summary}"]
        for heading, schema in ("Fields:", self.input), ("Result:", self.output):
            lines += ["", heading, *(_describe(name, field) for name, field in schema["properties"].items())]
        return "\n".join(lines)
