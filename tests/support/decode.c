#include "tests/support/decode.h"

#include <math.h>
#include <string.h>

#define ANY_RANK (WM_RANK(1) | WM_RANK(2) | WM_RANK(3))

const wm_field sample_fields[] = {
    {WM_FIELD(sample, table, WM_ARRAY), .flags = WM_MAIN, .ranks = ANY_RANK},
    {WM_FIELD(sample, mask, WM_ARRAY), .ranks = WM_RANK(2), .dtype = WM_BOOL},
    {WM_FIELD(sample, holes, WM_ARRAY), .flags = WM_MISSING, .ranks = ANY_RANK},
    {WM_FIELD(sample, raw, WM_ARRAY), .flags = WM_KEEP_INTEGERS | WM_KEEP_FLOAT32, .ranks = ANY_RANK},
    {WM_FIELD(sample, rows, WM_ARRAY), .flags = WM_RAGGED, .ranks = ANY_RANK},
    {WM_FIELD(sample, count, WM_INTEGER), WM_PRESET(5), WM_AT_LEAST(0)},
    {WM_FIELD(sample, rate, WM_REAL), .flags = WM_LIST, WM_ABOVE(0), WM_AT_MOST(1e9)},
    {WM_FIELD(sample, flag, WM_BOOLEAN)},
    {WM_FIELD(sample, colour, WM_TEXT), .choices = WM_CHOICES("red", "grün")},
    {WM_FIELD(sample, names, WM_TEXTS)},
    {0},
};

wm_status try_decode(request sent, sample *got, wm_error *err)
{
    wm_query query = {sent.query, 0};
    while (query.count < WM_COUNT(sent.query) && sent.query[query.count].name)
        query.count++;

    /* A copy with nothing after it, so that the sanitizer sees a read past its end. */
    char *body = memcpy(wm_arena_alloc(test_arena(), sent.body.size, 1, err), sent.body.data, sent.body.size);
    wm_readings readings = {0};
    WM_TRY(wm_decode_query(query, sample_fields, NULL, &readings, test_arena(), err));
    WM_TRY(wm_decode_body(
        (wm_input_body){{body, sent.body.size}, sent.content_type, .most_bytes = 1 << 20, .header = sent.header},
        sample_fields, &readings, test_arena(), err));
    return wm_fields_bind(sample_fields, &readings, got, test_arena(), err);
}

sample decode(request sent)
{
    wm_error err;
    sample got;
    cr_assert_eq(try_decode(sent, &got, &err), WM_OK, "%.*s: %s", WM_QUOTE(sent.body), err.detail);
    return got;
}

void assert_refused(request sent, wm_status status, const char *field, const char *words)
{
    wm_error err = {0};
    sample got;
    cr_assert_eq(try_decode(sent, &got, &err), status, "%.*s: expected \"%s\", got \"%s\"", WM_QUOTE(sent.body), words,
                 err.detail);
    cr_assert_str_eq(err.field, field, "%s", err.detail);
    cr_assert_not_null(strstr(err.detail, words), "\"%s\" lacks \"%s\"", err.detail, words);
}

void assert_cells(const wm_value *value, size_t rows, size_t columns, const double *cells)
{
    const wm_array *got = &value->array, shape = {.rank = columns ? 2 : 1, .shape = {rows, columns}};
    cr_assert_eq(value->kind, WM_ARRAY);
    cr_assert(wm_array_same_shape(got, &shape), "%s, not %zu by %zu", wm_array_shape_phrase(got).text, rows, columns);
    for (size_t i = 0; i < wm_array_count(got); i++)
        cr_assert(wm_array_get(got, i) == cells[i] || (isnan(wm_array_get(got, i)) && isnan(cells[i])),
                  "cell %zu is %.17g, not %.17g", i, wm_array_get(got, i), cells[i]);
}
