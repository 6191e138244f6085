#include "compute/problems/tsp/tsplib.h"
#include "tests/support/decode.h"
#include "tests/support/files.h"

#include <stdio.h>
#include <string.h>

TestSuite(tsplib, .timeout = 60);

static wm_reading read_file(const char *text)
{
    wm_error err;
    wm_reading file = {"distances"};
    cr_assert(wm_tsplib_reader.recognises(wm_span_of(text)));
    cr_assert_eq(wm_tsplib_reader.read(wm_span_of(text), &file, NULL, test_arena(), &err), WM_OK, "%s", err.detail);
    return file;
}

Test(tsplib, every_layout_gives_the_same_matrix)
{
    static const char *const layouts[][2] = {
        {"FULL_MATRIX", "0 12 13 14 12 0 23\n24 13 23 0 34 14 24 34 0"},
        {"UPPER_ROW", "12 13 14 23 24 34"},
        {"LOWER_ROW", "12 13 23 14 24 34"},
        {"UPPER_COL", "12 13 23 14 24 34"},
        {"LOWER_COL", "12 13 14 23 24 34"},
        {"UPPER_DIAG_ROW", "0 12 13 14 0 23 24 0 34 0"},
        {"LOWER_DIAG_ROW", "0 12 0 13 23 0 14 24 34 0"},
        {"UPPER_DIAG_COL", "0 12 0 13 23 0 14 24 34 0"},
        {"LOWER_DIAG_COL", "0 12 13 14 0 23 24 0 34 0"},
    };
    for (size_t i = 0; i < WM_COUNT(layouts); i++) {
        char text[400];
        sprintf(text,
                "NAME: four\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: %s \n"
                "EDGE_WEIGHT_SECTION\n%s\nDISPLAY_DATA_SECTION\n1 0 0\n2 0 1\n3 1 1\n4 1 0\nEOF\n",
                layouts[i][0], layouts[i][1]);
        const wm_reading file = read_file(text);
        const wm_value distances = file.value;
        cr_assert_str_eq(file.name, "distances");
        assert_cells(&distances, 4, 4, CELLS(0, 12, 13, 14, 12, 0, 23, 24, 13, 23, 0, 34, 14, 24, 34, 0));
    }
}

Test(tsplib, a_file_with_every_habit_of_real_ones)
{
    const wm_reading file =
        read_file("COMMENT : one\r\nEDGE_WEIGHT_TYPE:EUC_2D\r\nCOMMENT: 2 3\r\nTYPE : TSP (a remark)\r\n"
                  "EDGE_WEIGHT_FORMAT: FUNCTION\r\nNODE_COORD_TYPE : TWOD_COORDS\r\nDIMENSION\t:  2\r\n"
                  "NODE_COORD_SECTION\r\n0001 1.5e+02 -2\r\n 0002\t3 4");
    const wm_value points = file.value;
    cr_assert_str_eq(file.name, "coordinates");
    cr_assert_str_eq(wm_readings_find(&file.extras, "metric")->value.text, "euc_2d");
    assert_cells(&points, 2, 2, CELLS(150, -2, 3, 4));
}

Test(tsplib, display_data_is_kept_if_it_fits)
{
    const char *const head = "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
                             "EDGE_WEIGHT_SECTION\n5\nDISPLAY_DATA_SECTION\n1 10 20\n";
    char text[200];
    snprintf(text, sizeof text, "%s2 30 40\n", head);
    const wm_readings extras = read_file(text).extras;
    assert_cells(&wm_readings_find(&extras, "display")->value, 2, 2, CELLS(10, 20, 30, 40));
    cr_assert_null(read_file(head).extras.first);
}

Test(tsplib, refusals_name_the_cause)
{
    static const char *const cases[][2] = {
        {"TYPE: CVRP\n", "TYPE CVRP"},
        {"NAME: a\nFIXED_EDGES_SECTION\n1 2\n", "FIXED_EDGES_SECTION"},
        {"DIMENSION: 4000000000\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 2 3\n", "has 3 values"},
        {"DIMENSION: 2\nEDGE_WEIGHT_TYPE: XRAY1\n", "XRAY1"},
        {"NAME: a\nNODE_COORD_SECTION\n1 2 3\n", "no DIMENSION"},
        {"NAME: a\nNODE_COORD_SECTION\n1 2,5 3\n", "'2,5' at line 3"},
        {"NAME: aDIMENSION: 2", "--data-binary"},
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        wm_error err;
        cr_assert_neq(
            wm_tsplib_reader.read(wm_span_of(cases[c][0]), &(wm_reading){"distances"}, NULL, test_arena(), &err),
            WM_OK);
        cr_assert_not_null(strstr(err.detail, cases[c][1]), "\"%s\" lacks \"%s\"", err.detail, cases[c][1]);
    }
}

#define TWO_POINTS "\xEF\xBB\xBF\n DIMENSION: 2\nEDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n"

Test(tsplib, a_file_fills_the_metric_unless_the_request_gives_one)
{
    EXPECT_FILES(
        "tsp", {TWO_POINTS, "coordinates 0,0;3,4 metric att"},
        {TWO_POINTS, "coordinates 0,0;3,4 metric euclidean", "metric=euclidean"},
        {NULL, "coordinates 0,0;3,4 metric euclidean", .parts = {"distances", TWO_POINTS, "metric", "euclidean"}},
        {NULL, "refused: coordinates: is given twice", .parts = {"distances", TWO_POINTS, "coordinates", TWO_POINTS}});
}
