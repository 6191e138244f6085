"""Python with a model of the user's own."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ode_models import BLOWS_UP, CHAIN, CHAIN_SBML, DRAWN_CHAIN, chain_at, saved_on_windows

import warpmill


def test_a_model_is_text_a_path_bytes_or_stored(client):
    Path("chain.xml").write_text(CHAIN_SBML)
    stored = client.upload(CHAIN.encode())
    long_text = "// a comment\n" * 20_000 + CHAIN
    like_a_form = "seed=0.5; PX -> PY; seed*PX; PX = 1; PY = 0"
    texts = [CHAIN, CHAIN_SBML, long_text, like_a_form]
    for model in *texts, Path("chain.xml"), saved_on_windows(CHAIN, "utf-16"), stored, stored.href:
        fields = {"t_end": 2, "outputs": ["PX", "PY"]}
        for result in client.run("ode", model=model, **fields), client.run("ode", model, **fields):
            np.testing.assert_allclose(result["final"], chain_at([2]), atol=1e-4)
    assert client.run("ode", io.StringIO(CHAIN), t_end=2)["names"] == ["PX", "PY"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("chain.txt", r"pathlib\.Path\('chain.txt'\)"),
        (Path("chian.txt"), "chian.txt: No such file"),
        (" \n", "is empty"),
        ("x = 1 // \udc80", "not Unicode"),
        ("\n\n/* µ */ x' = ?", "line 3, column 14"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(client, model, cause):
    Path("chain.txt").write_text(CHAIN)
    with pytest.raises(warpmill.InvalidInput, match=cause) as refusal:
        client.run("ode", model=model, t_end=2)
    assert refusal.value.field == "model"


def test_parameters_are_a_frame_or_a_dict_and_the_series_a_table(client):
    rates, times = [0.1, 0.7, 2], [0, 1, 2]
    frame = pd.DataFrame({"k": rates})
    named = frame.assign(name=list("abc")).set_index("name")
    for parameters in frame, named, {"k": rates}, {"k": np.array(rates)}, client.upload(frame):
        result = client.run("ode", CHAIN, parameters=parameters, times=times, outputs=["PY", "k"])
        series = pd.DataFrame(result["series"])
        assert result["names"] == ["PY", "k"] and list(series) == ["set", "time", "PY", "k"]
        assert list(series.dtypes) == [np.int64, np.float64, np.float64, np.float64]
        assert series["k"].tolist() == np.repeat(rates, 3).tolist()
        np.testing.assert_allclose(series["PY"], chain_at(times, rates)[..., 1].ravel(), atol=1e-4)
        assert np.array_equal(result.values[..., 0].ravel(), series["PY"])


def test_drawn_values_explain_the_answers_and_can_be_given_back(client):
    result = client.run("ode", DRAWN_CHAIN, sets=200, t_end=2)
    assert list(result["drawn"]) == ["k"] and len(set(result["drawn"]["k"])) == 200
    np.testing.assert_allclose(result["final"], chain_at(2, result["drawn"]["k"]), atol=1e-4)
    assert np.array_equal(result["series"]["PX"], result.values[..., 0].ravel())  # large, so fetched only now
    for parameters in result["drawn"], result.job.output("drawn"):
        np.testing.assert_allclose(client.run("ode", CHAIN, parameters=parameters, t_end=2).final, result.final, 1e-4)


def test_sets_that_are_left_out_are_warned_of(client):
    with pytest.warns(warpmill.Warning) as caught:
        result = client.run("ode", BLOWS_UP, parameters={"k": [1, 0.25]}, t_end=2, on_failure="skip")
    assert [each.message.code for each in caught] == ["sets_failed"]
    assert result["kept"].tolist() == [1] and set(result["series"]["set"]) == {1}
    np.testing.assert_allclose(result["final"], [[2]], rtol=1e-4)
