"""What Python sends for a table whose columns the user names."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import warpmill
from warpmill._encode import _content
from warpmill._problem import Problem

SETS = {
    "anyOf": [{"type": "array"}, {"type": "object"}],
    "x-columns": [{"name": "name", "description": "a label", "required": False}],
    "x-other-columns": True,
}
PROBLEM = Problem("sets", "", {"properties": {"sets": SETS}}, {"properties": {}}, {})
PLAIN = {"K": [1.5, 0.1], "k": [2, 4]}


def sent(value):
    pieces, _ = _content(PROBLEM, "sets", value, {}, [value])
    return b"".join(pieces)


@pytest.mark.parametrize(
    "value",
    [
        PLAIN,
        {name: np.array(column) for name, column in PLAIN.items()},
        np.array([(1.5, 2), (0.1, 4)], [("K", float), ("k", int)]),
        pd.DataFrame(PLAIN),
        pd.DataFrame(PLAIN, index=[0.5, 7]),
        pd.DataFrame(PLAIN).set_index("K"),
        pd.DataFrame(PLAIN).set_index("K")["k"],
    ],
)
def test_numbers_go_as_npz(value):
    assert [(name, column.tolist()) for name, column in np.load(io.BytesIO(sent(value))).items()] == list(PLAIN.items())


def test_text_and_lone_values_go_as_json():
    named = {"name": ["a", "b"], **PLAIN}
    assert json.loads(sent(pd.DataFrame(named).set_index("name"))) == named
    assert json.loads(sent({"K": np.ones(2), "k": 3})) == {"K": [1, 1], "k": 3}
    assert json.loads(sent({"k": np.ma.masked_equal([1, 2], 2)})) == {"k": [1, None]}


@pytest.mark.parametrize(
    ("value", "cause"), [(pd.DataFrame([[1, 2]], columns=["k", "k"]), "two columns"), (pd.Series([1]), "no name")]
)
def test_a_frame_whose_names_would_be_lost_is_refused(value, cause):
    with pytest.raises(warpmill.InvalidInput, match=cause):
        sent(value)
