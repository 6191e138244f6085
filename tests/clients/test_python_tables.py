"""Tables in Python's results and requests, and the labels of pandas."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rig import DEGREE_KM, MESSY_ORDER, MESSY_PLACES, MESSY_RENAME, TRIANGLE

import warpmill
from warpmill._rows import lines_of

CORNERS = {"x": [0.0, 3.0, 3.0], "y": [0.0, 0.0, 4.0]}  # 12 round
RECTANGLE = [[0, 3, 5, 4], [3, 0, 4, 5], [5, 4, 0, 3], [4, 5, 3, 0]]  # the distances between its corners; 14 round
LABELS = [
    [101, 7, 55, 8],
    [1, 2, 3, 4],
    [2, 0, 3, 1],
    [0.5, 1.5, 2.5, 3.5],
    ["a;b", "#c", 'd,"e"', "NA"],
    pd.Index([2020, 2021, 2022, 2023], name="year"),
    pd.date_range("2020-01-01", periods=4),
]


def unchanged(client, grid, **options):
    return client.run("convolve", grid, kernel=[[1]], **options)


def test_a_result_has_its_table_as_columns(client):
    result = client.run("tsp", MESSY_PLACES.encode(), rename=MESSY_RENAME, start="Süd", end="Nord")
    result.save("map.geojson")
    result.save("list.csv", "stops")
    assert json.loads(Path("map.geojson").read_text())["features"][0]["properties"]["name"] == "Süd"
    assert pd.read_csv("list.csv")["name"].tolist() == result.job.table("stops")["name"] == MESSY_ORDER
    with pytest.raises(warpmill.NotFound, match="no table tour; it has stops"):
        result.job.table("tour")
    result.job.delete()
    stops = pd.DataFrame(result.stops)
    assert stops["city"].tolist() == result.tour.tolist() and "<table of 5 rows" in repr(result)
    assert stops["distance"].tolist() == pytest.approx(DEGREE_KM * np.arange(5), rel=1e-4)


def test_a_columns_type_does_not_depend_on_its_values(client):
    result = client.run("tsp", {"name": ["a", None, "c"], **CORNERS})
    assert (result.stops["leg"].dtype, result.stops["city"].dtype) == (np.float64, np.int64)
    assert result.stops["name"] == ["a", None, "c", "a"]
    with pytest.raises(warpmill.NotFound, match="lat and lon"):
        result.save("map.geojson")


def test_a_large_table_is_fetched_only_when_it_is_read(proxy):
    result = warpmill.Client().run("aggregation", "seeds.csv", k_plus=[2e4, 5e4], t_end=3600, samples=2000)
    assert "series" in result and "series" in list(result) and "<table of 4000 rows" in repr(result)
    result = pickle.loads(pickle.dumps(result))
    assert proxy.times_of("series") == []
    assert np.array_equal(result.series["mass"], result.mass.ravel()) and result["series"]["k_plus"][-1] == 5e4
    assert len(proxy.times_of("series")) == 1


@pytest.mark.parametrize(
    "table",
    [
        CORNERS,
        {"x": np.float32(CORNERS["x"]), "y": pd.Series(CORNERS["y"]), "id": range(3), "kind": "shop"},
        [{"x": np.int8(x), "y": np.float32(y), "note": np.nan, "more": pd.NA} for x, y in [(0, 0), (3, 0), (3, 4)]],
        np.rec.fromarrays([CORNERS["y"], CORNERS["x"]], names="y,x"),
        pd.DataFrame(CORNERS),
    ],
)
def test_each_form_of_a_table(client, table):
    results = [client.run("tsp", table), client.run("tsp", coordinates=table), *client.map("tsp", [table], seed=1)]
    assert [result.stops["x"].tolist() for result in results] == [[0, 3, 3, 0]] * 3


def test_a_dict_that_names_a_field_is_fields(client):
    assert client.run("tsp", {"coordinates": CORNERS, "start": 2}).tour[0] == 2
    with pytest.raises(warpmill.InvalidInput) as caught:
        client.run("tsp", {**CORNERS, "start": 2})
    assert caught.value.field == "x"


def test_rename_may_be_a_mapping(client):
    table = {"Ost, in m": CORNERS["x"], "a:b&c": CORNERS["y"], "z": [9, 0, 5]}
    assert client.run("tsp", table, rename={"Ost, in m": "x", "a:b&c": "y", "z": None}).length == 12
    assert (
        client.run("tsp", pd.DataFrame([[0, 0], [90, 0], [0, 90]]), rename={0: "lon", 1: "lat"}).metric == "haversine"
    )
    indexed = pd.DataFrame({"Ost": CORNERS["x"], "y": CORNERS["y"]}).set_index("Ost")
    assert client.run("tsp", indexed, rename={"Ost": "x"}).length == 12
    with pytest.raises(warpmill.InvalidInput, match="other pairs"):
        client.run("tsp", table, rename={"z:x,b": "y"})


def test_decimal_is_for_files_and_leaves_a_frame_as_it_is(client):
    assert client.run("tsp", b"x;y\n0;0\n1.500;0\n", decimal="comma").length == 3000
    assert client.run("tsp", pd.DataFrame({"x": [0, 1.125], "y": [0, 0]}), decimal="comma").length == 2.25


def test_a_str_is_a_name_and_an_int_an_index(client):
    places = pd.DataFrame(CORNERS, index=["2", "null", "0"])
    starts = ["2", 2, "0", np.int64(0), "null"]
    assert [client.run("tsp", places, start=start).tour[0] for start in starts] == [0, 2, 2, 0, 1]
    with pytest.raises(warpmill.InvalidInput, match='no place is named "1"'):
        client.run("tsp", places, end="1")


@pytest.mark.parametrize("sides", [["top", "left"], {"top", "left"}, np.array(["top", "left"])])
def test_a_list_of_words(client, sides):
    expected = client.run("poisson", "plate.csv", insulated="top,left").grid
    assert np.array_equal(client.run("poisson", "plate.csv", insulated=sides).grid, expected)


@pytest.mark.parametrize("labels", LABELS)
def test_an_index_of_any_type_is_labels(client, labels):
    names = [str(label) for label in labels]
    places = pd.DataFrame({"x": [0, 3, 3, 0], "y": [0, 0, 4, 4]}, index=labels)
    matrix = pd.DataFrame(RECTANGLE, index=labels, columns=labels, dtype=float)
    on_one_edge = matrix.reset_index(drop=True), matrix.set_axis(range(4), axis=1)
    for each in places, matrix, matrix.iloc[:, [2, 0, 3, 1]], *on_one_edge:
        route = client.run("tsp", each)
        assert (route.length, route.names) == (14, names)
    assert unchanged(client, matrix).grid.tolist() == RECTANGLE
    assert client.run("scan", matrix.iloc[0], mode="inclusive").values.tolist() == [0, 3, 8, 12]


def test_a_matrix_whose_rows_were_sorted_keeps_its_distances(client):
    assert client.run("tsp", pd.DataFrame(RECTANGLE).loc[[2, 0, 3, 1]]).length == 14


def test_an_index_that_is_a_column_keeps_its_name(client):
    frame = pd.DataFrame({"name": list("abc"), "zone": [1, 1, 2], "stop_lat": [0, 0, 90], "lon": [0, 90, 0]})
    for levels in "name", ["stop_lat", "lon"], ["zone", "stop_lat", "lon", "name"]:
        result = client.run("tsp", frame.set_index(levels))
        assert result.names == ["a", "b", "c"] and result.length == pytest.approx(270 * DEGREE_KM, rel=1e-4)
    with pytest.raises(warpmill.InvalidInput, match="does not count the rows"):
        client.run("aggregation-rates", pd.Series([1.0, 2.0], index=pd.Index([1, 5], name="length")))


def test_labels_may_have_levels_or_repeat(client):
    levels = pd.MultiIndex.from_tuples([(1, 1), (1, 2), (2, 1)])
    assert client.run("tsp", pd.DataFrame(TRIANGLE, index=levels, columns=levels)).names == ["1 / 1", "1 / 2", "2 / 1"]
    assert unchanged(client, pd.DataFrame(TRIANGLE, index=[4, 4, 5], dtype=float)).grid.tolist() == TRIANGLE


@pytest.mark.parametrize("index", [None, [7, 8, 9], list("abc")])
def test_a_series_is_paired_with_a_frame_by_its_index(client, index):
    positions = pd.DataFrame([[0, 0, 0], [3, 0, 0], [3, 4, 0]], index=index)
    masses = pd.Series([1, 2, 3], index=positions.index).sort_values(ascending=False)
    potential = client.run("nbody", positions, masses=masses).potential
    assert potential == pytest.approx([-2 / 3 - 3 / 5, -1 / 3 - 3 / 4, -1 / 5 - 2 / 4])


@pytest.mark.parametrize("dtype", [float, "Float64", object])
def test_a_missing_number_is_never_passed_over(client, dtype):
    with pytest.raises(warpmill.InvalidInput, match="row 4"):
        client.run("tsp", pd.DataFrame({"x": [0, 1, None, 2], "y": [0, 1, None, 5]}, dtype=dtype))
    with pytest.raises(warpmill.InvalidInput, match="row 4"):
        client.run("scan", pd.DataFrame({"amount": [1, 2, None]}, dtype=dtype))
    one_way = pd.DataFrame([[0, None, 1], [2, 0, 9], [9, 4, 0]], index=[5, 6, 7], columns=[5, 6, 7], dtype=dtype)
    assert client.run("tsp", one_way).names == ["5", "7", "6"]


def test_a_labelled_frame_keeps_every_bit(client):
    rng = np.random.default_rng(2)
    grid = rng.normal(size=(40, 6)) * 10.0 ** rng.integers(-30, 30, (40, 6))
    for cells in grid, grid.astype(np.float32):
        result = unchanged(client, pd.DataFrame(cells, index=range(5, 45), columns=list("abcdef")))
        assert np.array_equal(result.grid, cells) and result.job.document["input"]["grid"]["set_aside"]


def test_long_integers_stay_exact_or_are_refused(client):
    values = pd.Series([2**53 + 1, 2], index=["a", "b"])
    assert client.run("scan", values, mode="inclusive").values.tolist() == [2**53 + 1, 2**53 + 3]
    with pytest.raises(warpmill.InvalidInput, match="rounded"):
        client.run("scan", values.to_frame("amount"))


@pytest.mark.parametrize("dtype", [float, "Int64"])
def test_default_labels_go_as_npy(client, dtype):
    result = unchanged(client, pd.DataFrame(TRIANGLE, dtype=dtype))
    assert result.grid.tolist() == TRIANGLE and result.job.document["input"]["grid"] == {"shape": [3, 3]}


def test_a_frames_header_cannot_be_denied(client):
    with pytest.raises(warpmill.InvalidInput, match="to_numpy"):
        client.run("tsp", pd.DataFrame(TRIANGLE, index=[5, 6, 7], columns=[5, 6, 7]), header=False)


def test_a_printed_problem_lists_columns(client):
    fields, _, outputs = " ".join(str(client.problem("tsp")).split()).partition("Result:")
    assert "needs lat, lon; or x, y; or from, to, distance." in fields
    assert "lat north of the equator (in degrees); also headed latitude" in fields
    assert "leg the way from the row before" in outputs


def test_a_long_summary_shows_only_its_start():
    lines = lines_of({"vehicle": [f"van-{k + 1}" for k in range(400)]})
    assert [line.strip() for line in lines[-2:]] == ["van-50", "... and 350 more"]
    assert lines_of({"stop": [], "reason": []}) == ["stop  reason"]
