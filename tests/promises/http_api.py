"""An OpenAPI document as a description, and the server's metrics as another."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from compare import AT_LEAST, AT_MOST, ONE_OF, REQUIRED, Description, present
from prometheus_client.parser import text_string_to_metric_families

# A keyword outside these is refused, since it may be a limit that nothing here would compare.
_KEYWORDS = {
    *("type", "anyOf", "items", "properties", "additionalProperties", "required", "enum", "format", "description"),
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "minLength", "maxLength", "contentMediaType"),
    *("default", "x-default", "x-unit", "x-main", "x-columns", "x-other-columns", "x-formats", "x-href"),
    *("x-picture", "patternProperties", "x-group", "propertyNames", "maxProperties"),
}


def load(text: str) -> Any:
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _resolved(node: Any, document: Any) -> Any:
    if isinstance(node, list):
        return [_resolved(item, document) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        return _resolved(document["components"][kind][name], document)
    return {key: _resolved(value, document) for key, value in node.items()}


def _forms(schema: Any) -> Iterator[tuple[str, Any]]:
    """Each type that the schema allows, such as "array of number", with the schema of its innermost value."""
    is_href = schema.get("format") == "uri-reference"
    if unknown := schema.keys() - _KEYWORDS - ({"pattern"} if is_href else set()):
        raise NotImplementedError(f"teach tests/promises/http_api.py to compare {unknown}")
    if is_href:  # a kind of its own, since a field may also take a file or a name as a string
        yield "href", schema
        return
    if "anyOf" in schema:
        for choice in schema["anyOf"]:
            yield from _forms(choice)
        return
    kinds = schema.get("type", "anything")
    for kind in [kinds] if isinstance(kinds, str) else kinds:
        if kind == "array":
            yield from ((f"array of {name}", inner) for name, inner in _forms(schema["items"]))
        else:
            yield kind, schema


def _meaning(schema: Any) -> Description:
    default = schema.get("default", schema.get("x-default"))
    about = {"default": default, "unit": schema.get("x-unit"), "is main": schema.get("x-main")}
    return present(about | {"media type": schema.get("contentMediaType")})  # clients read such a text from a file


def _limits(form: Any) -> Description:
    """A bound is paired with a flag that orders an open one inside a closed one."""
    lower = [(form[key], key.startswith("ex")) for key in ("minimum", "exclusiveMinimum", "minLength") if key in form]
    upper = [(form[key], key.startswith("ma")) for key in ("maximum", "exclusiveMaximum", "maxLength") if key in form]
    return present({AT_LEAST: max(lower, default=None), AT_MOST: min(upper, default=None), ONE_OF: form.get("enum")})


def _fields(form: Any) -> Any:
    """An object's fields by name, with those of a group under their pattern."""
    return form.get("properties", {}) | form.get("patternProperties", {})


def _group(form: Any) -> Description:
    """What a group that is sent as one object may hold."""
    if "propertyNames" not in form:
        return {}
    names = _limits(form["propertyNames"]) | _spelling(form["propertyNames"])
    return {
        "count": {AT_MOST: (form["maxProperties"], True)},
        "names": names,
        "each": _input(form["additionalProperties"]),
    }


def _spelling(form: Any) -> Description:
    return present({"format": form.get("format"), "pattern": form.get("pattern")})


def _column(column: Any) -> Description:
    """A new form of the table is no new demand, so only a column that every form needs counts as required."""
    about: Description = {f"spelt {spelling}": {} for spelling in column.get("spellings", ())}
    required = column["required"] and "forms" not in column
    return about | present({"type": column["type"], "unit": column.get("unit"), REQUIRED: required or None})


def _input(schema: Any, required: bool = False) -> Description:
    """It may come to take more forms."""
    about = _meaning(schema) | present({REQUIRED: required or None})
    if schema.get("x-href"):
        about["marked x-href"] = {}
    if "x-columns" in schema:
        about["as a table"] = {f"column {column['name']}": _column(column) for column in schema["x-columns"]}
    for kind, form in _forms(schema):
        required_names = form.get("required", ())
        fields = {f"field {name}": _input(field, name in required_names) for name, field in _fields(form).items()}
        for accepted in kind, kind.replace("number", "integer"):
            about[f"as {accepted}"] = _limits(form) | fields | _group(form) | _spelling(form)
    return about


def _output(schema: Any) -> Description:
    """It keeps its forms, since a reader knows no others."""
    forms = dict(_forms(schema))
    about = _meaning(schema) | {"type": sorted(forms)}
    if schema.get("x-picture"):
        about["has a picture"] = {}
    for form in forms.values():
        limits = _limits(form)
        about |= _spelling(form) | present({"least": limits.get(AT_LEAST), "most": limits.get(AT_MOST)})
        about |= {f"value {value}": {} for value in form.get("enum", ())}
        for name, field in _fields(form).items():
            about[f"field {name}"] = _output(field) | ({"always": True} if name in form.get("required", ()) else {})
        if isinstance(form.get("additionalProperties"), dict):
            about["other fields"] = _output(form["additionalProperties"])
    return about


def _operation(operation: Any, shared_parameters: list[Any], security: list[Any]) -> Description:
    about: Description = {"id": operation["operationId"]}
    for way in operation.get("security", security) or [{}]:
        about[f"access by {' and '.join(way) or 'anyone'}"] = {}
    for parameter in shared_parameters + operation.get("parameters", []):
        about[f"{parameter['in']} {parameter['name']}"] = _input(parameter["schema"], parameter.get("required", False))
    if body := operation.get("requestBody"):
        about["body"] = {media: _input(content["schema"]) for media, content in body["content"].items()}
        about["body"] |= present({REQUIRED: body.get("required") or None})
    for status, reply in operation["responses"].items():
        about[f"reply {status}"] = {
            **{media: _output(content["schema"]) for media, content in reply.get("content", {}).items()},
            **{f"header {name}": _output(header["schema"]) for name, header in reply.get("headers", {}).items()},
        }
    return about


def describe_api(document: Any) -> Description:
    document = _resolved(document, document)
    schemas = document["components"]["schemas"]
    about: Description = {
        f"{method.upper()} {path}": _operation(operation, item.get("parameters", []), document["security"])
        for path, item in document["paths"].items()
        for method, operation in item.items()
        if method != "parameters"
    }
    # Generated clients name their classes for the schemas. No route refers to those of the problems' outputs.
    about |= {f"schema {name}": _output(each) if name.endswith("Output") else {} for name, each in schemas.items()}
    about["a job's statuses"] = sorted(schemas["Job"]["properties"]["status"]["enum"])
    for codes, status in re.findall(r"([\w, ]+) \((\d+)\)", schemas["Error"]["properties"]["code"]["description"]):
        about |= {f"error {code}": {"status": int(status)} for code in re.findall(r"\w+", codes)}
    return about


def describe_metrics(text: str) -> Description:
    about: Description = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            about.setdefault(sample.name, {"type": family.type}).update({f"label {name}": {} for name in sample.labels})
    return about
