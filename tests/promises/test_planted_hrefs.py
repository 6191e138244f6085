"""Once a release has described hrefs, the comparison holds each field to them."""

import pytest
from http_api import describe_api, load
from test_planted import assert_verdict, changed
from tree import output

HREF = '{"$ref": "#/components/schemas/Href"}'
FILE = '{"type": "string", "format": "binary"}'


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (f"            - {HREF}\n", "", "application/json > as object > field grid > as href: is gone"),
        (f"[{FILE}, {HREF}]", f"[{FILE}]", "multipart/form-data > as object > field grid > as href: is gone"),
        (f"[{FILE}, {HREF}]", f"[{HREF}]", "multipart/form-data > as object > field grid > as string: is gone"),
        ("          x-href: true\n", "", "field grid > marked x-href: is gone"),
        ("^(/[!-.0-~]+)*/v1/", "^/v1/", "query grid > as href > pattern"),
    ],
)
def test_a_change_to_hrefs(old, new, expected):
    text = output("warpmilld", "--openapi")
    assert_verdict(describe_api(load(text)), describe_api(load(changed(text, old, new))), expected)
