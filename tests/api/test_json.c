#include "tests/support/decode.h"

#include <math.h>

TestSuite(json, .timeout = 60);

Test(json, an_object_of_every_kind_of_field)
{
    const sample got = decode(BODY(
        "\xEF\xBB\xBF { \"table\": [[1, -2.5e1],\r\n[0.30000000000000004, 1e-999]], \"count\": 1e+05,"
        "\"mask\": [[true, 0, 7]], \"flag\": false, \"colour\": \"gr\\u00fcn\", \"names\": [\"a\", \"\\\"\"] }\n"));
    assert_cells(&got.table, 2, 2, CELLS(1, -25, 0.1 + 0.2, 0));
    assert_cells(&got.mask, 1, 3, CELLS(1, 0, 1));
    cr_assert(got.count.integer == 100000 && got.count.given && got.flag.given && !got.flag.boolean &&
              got.colour.choice == 1);
    cr_assert_eq(got.names.texts.count, 2);
    cr_assert_str_eq(got.names.texts.items[1], "\"");
}

Test(json, what_r_and_matlab_write)
{
    const sample got =
        decode(BODY("{\"table\": 3, \"count\": [3.0], \"rate\": {}, \"flag\": [true], \"colour\": [\"red\"],"
                    "\"holes\": [1, \"NA\", null, \"Inf\"], \"mask\": null}"));
    assert_cells(&got.table, 1, 0, CELLS(3));
    assert_cells(&got.holes, 4, 0, CELLS(1, NAN, NAN, INFINITY));
    cr_assert(got.count.integer == 3 && got.flag.boolean && got.colour.given);
    cr_assert(got.rate.kind == WM_ABSENT && got.mask.kind == WM_ABSENT);
}

Test(json, defaults_lists_and_ragged_rows)
{
    const sample got = decode(BODY("{\"rate\": [1, 2], \"rows\": [[1], [], [2, 3]]}"));
    cr_assert(got.count.integer == 5 && !got.count.given);
    assert_cells(&got.rate, 2, 0, CELLS(1, 2));
    assert_cells(&got.rows, 3, 0, CELLS(1, 2, 3));
    cr_assert_eq(decode(BODY("{\"rate\": [2]}")).rate.real, 2);
    cr_assert_eq(decode(BODY("[[[1, 2]], [[3, 4]]]")).table.array.rank, 3);
}

Test(json, broken_text_is_refused_with_its_place)
{
    static const char *const cases[][2] = {
        {"{\"count\": 1,\n \"rate\": 01}", "line 2, column 10"},
        {"{\"rate\": 1.}", "column 10"},
        {"{\"rate\": .5}", "column 10"},
        {"{\"rate\": NaN}", "column 10"},
        {"{\"count\": 1} x", "column 14"},
        {"{\"count\": 1,}", "column 13"},
        {"{'count': 1}", "double quotes"},
        {"{\"table\": [[1, 2], ]}", "a list"},
        {"{\"colour\": \"a\\u0000\"}", "column 14"},
        {"{\"colour\": \"\t\"}", "UTF-8"},
        {"{\"colour\": \"\\ud800\"}", "surrogate"},
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++)
        assert_refused((request){wm_span_of(cases[c][0])}, WM_MALFORMED, "", cases[c][1]);

    const wm_span whole = wm_span_of("{\"table\": [[1.5e3, -2]], \"colour\": \"gr\\u00fcn\", \"flag\": true}");
    wm_error err;
    for (size_t size = 1; size < whole.size; size++)
        cr_assert_eq(try_decode((request){{whole.data, size}}, &(sample){0}, &err), WM_MALFORMED, "cut at %zu: %s",
                     size, err.detail);
}

Test(json, wrong_values_are_refused_by_field)
{
    static const char *const cases[][3] = {
        {"{\"table\": [[1, 2], [3, 4], [5]]}", "table", "row 3 has 1 values, row 1 has 2"},
        {"{\"table\": [[1, 2], [3, 1e999]]}", "table", "row 2, column 2 is infinite"},
        {"{\"table\": [1, null]}", "table", "missing"},
        {"{\"table\": [[1, \"2\"]]}", "table", "row 1, column 2 is text"},
        {"{\"table\": [[1], 2]}", "table", "is not a list"},
        {"{\"table\": [true]}", "table", "not true or false"},
        {"{\"table\": [[[[[1]]]]]}", "table", "nested more than 4"},
        {"{\"table\": [[[[1]]]]}", "table", "must be a 1-D to 3-D array of numbers, not 1 by 1 by 1 by 1"},
        {"{\"mask\": [1]}", "mask", "2-D"},
        {"{\"count\": 1.5}", "count", "whole"},
        {"{\"count\": 9007199254740993}", "count", "9007199254740991"},
        {"{\"rate\": 0}", "rate", "above 0 and at most 1000000000"},
        {"{\"rate\": [1, -1]}", "rate", "above 0"},
        {"{\"colour\": \"blue\"}", "colour", "red or grün"},
        {"{\"count\": 1, \"count\": 2}", "count", "twice"},
        {"{\"cuont\": 1}", "cuont", "did you mean \"count\""},
        {"{\"a\\nb\": 1}", "a?b", "not a known field"},
        {"{\"wait\": 1}", "wait", "query string"},
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++)
        assert_refused((request){wm_span_of(cases[c][0])}, WM_INVALID_INPUT, cases[c][1], cases[c][2]);
}
