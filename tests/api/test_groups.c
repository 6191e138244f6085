/* Groups of named arrays, and arrays of rank 4, from a request through the store and a solve to its documents. */
#include "api/documents.h"
#include "api/formats/array_text.h"
#include "api/formats/npy.h"
#include "api/schema.h"
#include "tests/server/rows.h"
#include "tests/support/doubler.h"

#include <stdio.h>
#include <string.h>

TestSuite(groups, .timeout = 60);

/* NumPy wrote these. Each has v, which counts from 0 in the shape (2, 3, 4, 5), as int16 in Fortran's order; and then
 * u = [[1, 2], [3, 4]]. */
static wm_span npz_file(const char *name)
{
    enum { ROOM = 4096 };
    FILE *file = fopen(text("%s/%s", WM_NPZ_FILES, name), "re");
    cr_assert_not_null(file);
    wm_buffer bytes = {0};
    bytes.size = fread(wm_buffer_reserve(&bytes, ROOM), 1, ROOM, file);
    fclose(file);
    return keep_bytes(&bytes);
}

static wm_array counting(wm_array array)
{
    double *cells = array.data = zeros(wm_array_count(&array));
    for (size_t i = 0; i < wm_array_count(&array); i++)
        cells[i] = (double)i;
    return array;
}

static wm_span npy_of(wm_array array)
{
    const wm_npy_header header = wm_npy_header_of(&array);
    wm_buffer file = {0};
    wm_buffer_append(&file, header.bytes, header.size);
    wm_buffer_append(&file, array.data, wm_array_bytes(&array));
    return keep_bytes(&file);
}

static const char *json_of(wm_array array)
{
    wm_buffer json = {0};
    wm_array_write_json(&json, &array, (wm_interrupt){0});
    return keep_bytes(&json).data;
}

static uint64_t fingerprint_of(wm_input_body body)
{
    const wm_record input = doubler_input(body);
    return wm_store_fingerprint(&doubler, &input).low;
}

/* An object of so many arrays, of which the last holds `last`. */
static wm_input_body many_grids(int count, int last)
{
    wm_buffer json = {0};
    for (int i = 0; i < count; i++)
        wm_buffer_text(&json, text("%s\"f%03d\": [[%d]]", i ? ", " : "{\"grids\": {", i, i + 1 < count ? i : last));
    wm_buffer_text(&json, "}}");
    return (wm_input_body){keep_bytes(&json)};
}

static wm_record result_of(const wm_record *input)
{
    static wm_run run; /* its memory lasts as long as the test */
    run = (wm_run){.arena = run.arena, .max_threads = 1};
    wm_record result;
    wm_error err;
    cr_assert_eq(wm_problem_solve(&doubler, &run, input, &result, &err), WM_OK, "%s", err.detail);
    return result;
}

Test(groups, every_form_of_a_request_gives_the_same_input)
{
    const wm_array v = counting((wm_array){WM_FLOAT64, 4, {2, 3, 4, 5}});
    const wm_input_body bodies[] = {
        {wm_span_of(text("{\"grids\": {\"u\": [[1, 2], [3, 4]], \"none\": null, \"v\": %s}}", json_of(v)))},
        {wm_span_of(text("{\"grids.v\": %s, \"grids\": {}, \"grids.u\": [[1, 2], [3, 4]]}", json_of(v)))},
        FORM({"grids.v", npy_of(v)}, {"grids.u", BYTES("1;2\r\n3;4\r\n")}),
        FORM({"grids", BYTES("{\"u\": [[1, 2], [3, 4]]}")}, {"grids.v", npy_of(v)}),
        FORM({"grids", npz_file("stored")}),
        FORM({"grids", npz_file("deflated")}),
    };
    for (size_t i = 0; i < WM_COUNT(bodies); i++) {
        const wm_record input = doubler_input(bodies[i]);
        cr_assert_eq(input.count, 2);
        cr_assert_str_eq(json_of(output(&input, "grids.u")->array), "[[1,2],[3,4]]");
        const wm_array *got = &output(&input, "grids.v")->array;
        cr_assert(wm_array_same_shape(got, &v) && worst_error(got, v.data) == 0, "body %zu", i);
        cr_assert_eq(fingerprint_of(bodies[i]), fingerprint_of(bodies[0]), "body %zu", i);
    }
    cr_assert(wm_decode_may_inflate(bodies[5]));

    wm_record input;
    const wm_query query = {&(wm_parameter){"grids.u", BYTES("[[7]]")}, 1};
    cr_assert_eq(try_doubler(query, BARE("{\"grids\": null}"), &input, &(wm_error){0}), WM_OK);
    cr_assert_eq(*reals(&input, "grids.u"), 7);
}

Test(groups, a_fingerprint_depends_on_every_name_cell_and_line)
{
    const uint64_t prints[] = {
        fingerprint_of(BARE("{\"grids\": {\"u\": [[1]]}}")),
        fingerprint_of(BARE("{\"grids\": {\"v\": [[1]]}}")),
        fingerprint_of(BARE("{\"grids\": {\"u\": [[[[1]]]]}}")),
        fingerprint_of(BARE("{\"grids\": {\"u\": [[1]]}, \"rule\": \"a\\nb\"}")),
        fingerprint_of(BARE("{\"grids\": {\"u\": [[1]]}, \"rule\": \"a\\nc\"}")),
        fingerprint_of(many_grids(32, 0)),
        fingerprint_of(many_grids(32, 1)),
        fingerprint_of(many_grids(33, 0)),
        fingerprint_of(many_grids(33, 1)),
    };
    for (size_t i = 0; i < WM_COUNT(prints); i++)
        for (size_t j = 0; j < i; j++)
            cr_expect_neq(prints[i], prints[j], "%zu and %zu", i, j);
}

Test(groups, labels_put_the_members_in_one_order)
{
    const wm_record input =
        doubler_input(FORM({"grids.v", BYTES(",b,a\nx,1,2\ny,3,4\n")}, {"grids.u", BYTES(",a,b\ny,5,6\nx,7,8\n")}));
    cr_expect_str_eq(json_of(output(&input, "grids.u")->array), "[[5,6],[7,8]]");
    cr_expect_str_eq(json_of(output(&input, "grids.v")->array), "[[4,3],[2,1]]");
}

Test(groups, refusals_name_the_member_and_the_cause)
{
    static const char *const cases[][2] = {
        {"{\"grids\": {\"u\": [[1]]}, \"grids.u\": [[1]]}", "grids.u: is given twice"},
        {"{\"grids\": {\"u\": [1]}}", "grids.u: must be a 2-D or 4-D array of numbers, not a list of 1"},
        {"{\"grids.u\": [[[[0, 0]]], [[[0, -1]]]]}", "grids.u: volume 2, plane 1, row 1, column 2 is -1"},
        {"{\"grids\": [[1]]}", "grids: must be a JSON object of arrays or an NPZ file"},
        {"{\"grids\": {\"a\\\"/b\": [[1]]}}", "grids: \"a\"/b\" cannot name an array"},
        {"{\"grids.\": [[1]]}", "grids: \"\" cannot name an array"},
        {"{\"grids.2u\": [[1]]}", "cannot name an array"},
        {"{\"grids.a2345678901234567890123456789012345678901\": [[1]]}", "up to 40"},
        {"{\"scan.u\": [1]}", "scan.u: is not a known field"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        assert_doubler_refuses((wm_input_body){wm_span_of(cases[i][0])}, WM_INVALID_INPUT, cases[i][1]);
    assert_doubler_refuses(FORM({"grids", BYTES("1,2\n3,4\n")}), WM_INVALID_INPUT, "send one array as grids.NAME");
    assert_doubler_refuses(many_grids(257, 0), WM_EXCEEDS_LIMIT, "grids: has more than 256 arrays");
}

Test(groups, a_damaged_npz_file_is_refused_or_gives_the_same_cells)
{
    for (const char *const *name = WM_CHOICES("stored", "deflated"); *name; name++) {
        const wm_span whole = npz_file(*name);
        const uint64_t expected = fingerprint_of(FORM({"grids", whole}));
        for (size_t at = 1; at < whole.size; at++) {
            wm_record input;
            wm_error err;
            cr_assert_neq(try_doubler((wm_query){0}, FORM({"grids", {whole.data, at}}), &input, &err), WM_OK);
            char *changed = wm_arena_text(test_arena(), whole, &err);
            changed[at] ^= (char)0x82;
            if (try_doubler((wm_query){0}, FORM({"grids", {changed, whole.size}}), &input, &err) == WM_OK)
                cr_assert_eq(wm_store_fingerprint(&doubler, &input).low, expected, "%s, changed at %zu", *name, at);
        }
    }
    wm_input_body limited = FORM({"grids", npz_file("deflated")});
    limited.most_bytes = 400; /* more than either member, and less than both */
    assert_doubler_refuses(limited, WM_TOO_LARGE, "--max-body");
}

Test(groups, a_binary_format_of_the_problems_own_reaches_its_reader_untouched)
{
    const wm_record input = doubler_input(FORM({"scan", BYTES("\0\xFF\xB5\r\n ")}));
    cr_expect_str_eq(json_of(output(&input, "scan")->array), "[181,13,10,32]");
}

/* Through a committed row, and back. */
static void store_and_load(const wm_record *record, wm_row *row, wm_loaded *loaded)
{
    char *contents = NULL;
    *row = new_row();
    MUST(
        wm_store_write(store, (wm_blob_source){row->info.id, "input", record}, &row->payload, &contents, &store_error));
    cr_assert(commit_row(*row, contents, true));
    free(contents);
    MUST(wm_store_load(store, row, NULL, loaded, &store_error));
    MUST(wm_store_fetch_up_to(store, loaded, SIZE_MAX, &store_error));
}

Test(groups, a_job_passes_through_the_store_and_a_shared_array_is_stored_once, .fini = close_store)
{
    open_store(60);
    const wm_array large = counting((wm_array){WM_FLOAT64, 4, {3, 10, 20, 30}});
    const char *rule = text("%20000s\n%20000s", "a", "b");
    const wm_input_body bodies[] = {FORM({"grids.f000", npy_of(large)}, {"rule", wm_span_of(rule)}),
                                    many_grids(256, 7)};
    wm_row rows[4];
    wm_loaded loaded[4] = {0};
    for (size_t i = 0; i < WM_COUNT(bodies); i++) {
        const wm_record input = doubler_input(bodies[i]);
        store_and_load(&input, &rows[2 * i], &loaded[2 * i]);
        const wm_record result = result_of(&loaded[2 * i].record);
        store_and_load(&result, &rows[2 * i + 1], &loaded[2 * i + 1]);
    }
    cr_assert_str_eq(output(&loaded[0].record, "rule")->text, rule);
    cr_assert(wm_blob_is_file(&rows[1].payload) && rows[1].payload.bytes < wm_array_bytes(&large) + 200);
    for (const char *const *name = WM_CHOICES("grid", "grids.f000"); *name; name++) {
        cr_assert(wm_array_same_shape(&output(&loaded[1].record, *name)->array, &large));
        cr_assert_eq(reals(&loaded[1].record, *name)[17999], 35998);
    }
    cr_assert_eq(loaded[3].record.count, 257);
    cr_assert(*reals(&loaded[3].record, "grids.f100") == 200 && *reals(&loaded[3].record, "grids.f255") == 14);
    for (size_t i = 0; i < WM_COUNT(loaded); i++)
        wm_loaded_release(&loaded[i]);
}

static void assert_has(wm_buffer *document, const char *const *pieces)
{
    const char *whole = keep_bytes(document).data;
    for (; *pieces; pieces++)
        cr_expect_not_null(strstr(whole, *pieces), "%s lacks %s", whole, *pieces);
}

Test(groups, each_member_of_a_result_is_listed_written_and_drawn_by_name)
{
    const wm_record input =
        doubler_input(BARE("{\"grids\": {\"v\": [[[[1, 2]]], [[[3, 4]]]], \"u\": [[1, 2], [3, 4]]}}"));
    const wm_record result = result_of(&input);
    wm_buffer out = {0};
    wm_document_input(&out, &input);
    assert_has(&out, WM_CHOICES("{\"grids.u\":{\"shape\":[2,2]},\"grids.v\":{\"shape\":[2,1,1,2]}}"));
    wm_document_job(&out, &(wm_job_info){.id = "7", .status = WM_JOB_SUCCEEDED, .input_json = "{}"}, &result, 100, "");
    assert_has(
        &out,
        WM_CHOICES("\"grids.v\":{\"shape\":[2,1,1,2],\"dtype\":\"float64\",\"href\":\"/v1/jobs/7/result/grids.v.npy\"}",
                   "\"result\":{\"grid\":[[2,4],[6,8]],\"grids.u\":[[2,4],[6,8]],\"grids.v\":[[[[2,4]]],[[[6,8]]]]}"));
    wm_array_write_csv(&out, &output(&result, "grids.v")->array, (wm_interrupt){0});
    cr_expect_str_eq(keep_bytes(&out).data, "2,4\n6,8\n");

    wm_picture picture;
    wm_error err;
    cr_assert_eq(wm_problem_picture(&doubler, &result, "grids.u", &picture, test_arena(), &err), WM_OK);
    cr_expect_str_eq(picture.colour_label, "grids.u (m)");
    cr_expect_eq(wm_array_get(&picture.values, 3), 8);
    cr_assert_eq(wm_problem_picture(&doubler, &result, "grids.v", &picture, test_arena(), &err), WM_NOT_FOUND);
    cr_expect_not_null(strstr(err.detail, "grids.v has 4 dimensions"));
}

Test(groups, the_schemas_describe_the_group_its_members_and_the_other_kinds)
{
    wm_buffer out = {0};
    wm_document_problem(&out, &doubler);
    assert_has(
        &out,
        WM_CHOICES("\"rule\":{\"description\":\"any text\",\"type\":\"string\",\"contentMediaType\":\"text/plain\"",
                   "\"x-formats\":[{\"name\":\"scan\",\"media_types\":[\"image/x-scan\"],\"endings\":[\".scan\"]}]",
                   "\"grids\":{\"description\":\"what to double\",\"type\":\"object\"",
                   "\"^grids[.][A-Za-z_][A-Za-z0-9_]*$\":{\"description\":\"what to double\",\"anyOf\"",
                   "\"^grids[.][A-Za-z_][A-Za-z0-9_]*$\":{\"description\":\"doubled\",\"anyOf\""));
    wm_tree form = wm_tree_open();
    wm_schema_of_fields(&form, form.root, doubler.inputs, WM_SCHEMA_FORM);
    wm_tree_write(&form, &out);
    assert_has(
        &out,
        WM_CHOICES(
            "\"rule\":{\"description\":\"any text\",\"anyOf\":[{\"type\":\"string\",\"format\":\"binary\"}",
            "\"grids\":{\"description\":\"what to double\",\"anyOf\":[{\"type\":\"string\",\"format\":\"binary\"}",
            "$\":{\"description\":\"what to double\",\"anyOf\":[{\"type\":\"string\",\"format\":\"binary\"}"));
}
