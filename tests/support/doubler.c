#include "tests/support/doubler.h"

#include "api/input.h"

#include "api/options.h"

#include <string.h>

typedef struct {
    wm_value rule, scan, grids;
} input;

typedef struct {
    wm_value grid, grids;
} output_values;

static bool is_scan(wm_span file)
{
    return file.size >= 2 && file.data[0] == '\0' && file.data[1] == '\xFF';
}

/* After those two bytes, a cell in each. */
static wm_status read_scan(wm_span file, wm_reading *reading, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    reading->value = wm_array_value((wm_array){WM_UINT8, 1, {file.size - 2}, (void *)(file.data + 2)});
    return WM_OK;
}

static const wm_reader scan_reader = {"scan",   WM_CHOICES("image/x-scan"), WM_CHOICES(".scan"), true, is_scan,
                                      read_scan};

static const wm_field inputs[] = {
    {WM_FIELD(input, rule, WM_TEXT), .flags = WM_MAIN | WM_LONG_TEXT, WM_AT_MOST(1e6), .help = "any text"},
    {WM_FIELD(input, scan, WM_ARRAY), .ranks = WM_RANK(1), WM_READERS(&scan_reader), .help = "not used"},
    {WM_FIELD(input, grids, WM_GROUP), .flags = WM_ALIGNED, .ranks = WM_RANK(2) | WM_RANK(4), WM_AT_LEAST(0),
     .help = "what to double"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output_values, grid, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2) | WM_RANK(4), .help = "the first"},
    {WM_FIELD(output_values, grids, WM_GROUP), .ranks = WM_RANK(2) | WM_RANK(4), .unit = "m", .help = "doubled"},
    {0},
};

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    return WM_OK;
}

static wm_status double_grids(wm_run *run, const void *values, void *results, wm_error *err)
{
    const wm_record *grids = &((const input *)values)->grids.group;
    output_values *out = results;
    for (size_t i = 0; i < grids->count; i++) {
        const wm_array *grid = &grids->entries[i].value.array;
        wm_value doubled = {0};
        double *cells = wm_run_output(run, &doubled, *grid, err);
        if (!cells)
            return WM_UNAVAILABLE;
        for (size_t cell = 0; cell < wm_array_count(grid); cell++)
            cells[cell] = 2 * wm_array_get(grid, cell);
        WM_TRY(wm_record_add(&out->grids.group, grids->entries[i].name, doubled, &run->arena, err));
        if (i == 0)
            out->grid = doubled;
    }
    return WM_OK;
}

const wm_problem doubler = {
    .name = "doubler",
    .summary = "Doubles arrays",
    .example = "{\"grids\": {\"u\": [[1, 2]]}}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = double_grids,
};

wm_span keep_bytes(wm_buffer *buffer)
{
    const wm_span bytes = {wm_arena_text(test_arena(), (wm_span){buffer->data, buffer->size}, &(wm_error){0}),
                           buffer->size};
    cr_assert(bytes.data && !buffer->failed);
    wm_buffer_free(buffer);
    return bytes;
}

wm_input_body form_of(const form_part *parts)
{
    wm_buffer form = {0};
    for (; parts->name; parts++) {
        wm_buffer_text(&form, "--edge\r\nContent-Disposition: form-data; name=");
        wm_buffer_text(&form, parts->name);
        wm_buffer_text(&form, "\r\n\r\n");
        wm_buffer_append(&form, parts->bytes.data, parts->bytes.size);
        wm_buffer_text(&form, parts[1].name ? "\r\n" : "\r\n--edge--\r\n");
    }
    return (wm_input_body){keep_bytes(&form), "multipart/form-data; boundary=edge"};
}

wm_status try_doubler(wm_query query, wm_input_body body, wm_record *record, wm_error *err)
{
    WM_TRY(wm_options_read(&(wm_options){0}, wm_run_option_fields, inputs, query, test_arena(), err));
    body.most_bytes = body.most_bytes ? body.most_bytes : 1 << 20;
    return wm_decode_input(&doubler, query, body, record, &(wm_cost){0}, test_arena(), err);
}

wm_record doubler_input(wm_input_body body)
{
    wm_record record;
    wm_error err;
    cr_assert_eq(try_doubler((wm_query){0}, body, &record, &err), WM_OK, "%.*s: %s", WM_QUOTE(body.bytes), err.detail);
    return record;
}

void assert_doubler_refuses(wm_input_body body, wm_status status, const char *words)
{
    wm_error err = {0};
    cr_expect_eq(try_doubler((wm_query){0}, body, &(wm_record){0}, &err), status, "expected \"%s\", got \"%s\"", words,
                 err.detail);
    cr_expect_not_null(strstr(err.detail, words), "\"%s\" lacks \"%s\"", err.detail, words);
}
