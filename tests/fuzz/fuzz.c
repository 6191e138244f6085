#include "fuzz.h"
#include "api/input.h"
#include "api/status.h"

#include "api/documents.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The most is for JSON rows of a few bytes, each of which has a place for every declared column. */
enum { FREE_BYTES = 1 << 20, BYTES_PER_BYTE = 200 };

enum { MOST_INFLATED = 64 << 10, MOST_PARAMETERS = 64, MOST_HREFS = 64 };

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
    abort();
}

static bool take(void *room, size_t bytes)
{
    const bool fits = bytes <= *(size_t *)room;
    *(size_t *)room -= fits ? bytes : 0;
    return fits;
}

wm_arena fuzz_arena(size_t input_bytes)
{
    static size_t room;
    static const wm_meter meter = {take, &room};
    room = FREE_BYTES + BYTES_PER_BYTE * input_bytes;
    return (wm_arena){.meter = &meter};
}

/* A few lines of functions can expand to a million operations, and that is only slow. */
wm_arena fuzz_arena_for_formulas(void)
{
    enum { MOST_BYTES = 8 << 20 };
    return fuzz_arena((MOST_BYTES - FREE_BYTES) / BYTES_PER_BYTE);
}

static double count_slice(void *slices, const wm_progress *progress)
{
    REQUIRE(progress->fraction >= 0 && progress->fraction <= 1);
    ++*(int *)slices;
    return 0;
}

static wm_status stopping(void *slices)
{
    enum { MOST_SLICES = 6 };
    return *(int *)slices < MOST_SLICES ? WM_OK : WM_CANCELLED;
}

wm_run fuzz_brief_run(int *slices)
{
    return (wm_run){.max_threads = 1, .slice_s = 1e-9, .hooks = {stopping, count_slice}, .owner = slices};
}

void fuzz_check_error(wm_status status, const wm_error *err)
{
    if (status == WM_OK)
        return;
    REQUIRE(status == err->status && wm_http_status(status) >= 400 && wm_http_status(status) < 500);
    wm_error cleaned = *err;
    wm_text_clean(cleaned.detail);
    REQUIRE(*err->detail && strcmp(cleaned.detail, err->detail) == 0);
}

static void gather(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

static void check_shown(const wm_record *input)
{
    wm_buffer shown = {0};
    wm_document_input(&shown, input);
    cJSON *parsed = cJSON_ParseWithLength(shown.data, shown.size);
    REQUIRE(parsed);
    cJSON_Delete(parsed);
    wm_buffer_free(&shown);
}

static void check_accepted(const wm_buffer *stored, wm_cost cost, wm_arena *arena)
{
    REQUIRE(cost.host_bytes >= 0 && cost.device_bytes >= 0 && cost.cpu_s >= 0);
    REQUIRE(cost.gpu.fixed_s >= 0 && cost.gpu.span_s >= 0 && cost.gpu.work_s >= 0);
    wm_record read;
    REQUIRE(wm_record_read(&read, (wm_span){stored->data, stored->size}, arena, &(wm_error){0}) == WM_OK);
    check_shown(&read);
}

typedef struct {
    wm_value rule, grids, sets;
} rule_input;

static wm_status accept_anything(void *input, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    return WM_OK;
}

static const wm_field set_columns[] = {{"name", .kind = WM_TEXT}, {"id", .kind = WM_TEXT}, {0}};

/* Long text, a group and an open table, with no compiler behind them to slow the fuzzer. */
static const wm_problem rule_problem = {
    .name = "rule",
    .inputs =
        (const wm_field[]){
            {WM_FIELD(rule_input, rule, WM_TEXT), .flags = WM_MAIN | WM_LONG_TEXT},
            {WM_FIELD(rule_input, grids, WM_GROUP), .flags = WM_ALIGNED, .ranks = WM_RANK(1) | WM_RANK(2) | WM_RANK(4)},
            {WM_FIELD(rule_input, sets, WM_TABLE), .flags = WM_OTHER_COLUMNS, .columns = set_columns},
            {0},
        },
    .check = accept_anything,
};

/* What a request has come to. Each record is in the store's encoding. */
typedef struct {
    bool is_accepted;
    wm_buffer outline, input;
} outcome;

/* The server outlines a request that has hrefs before it looks them up. */
static wm_status outline(const wm_input_request *request, outcome *out, wm_error *err)
{
    wm_record record;
    WM_TRY(wm_input_outline(request, &record, err));
    for (size_t i = 1; i < record.count; i++)
        REQUIRE(strcmp(record.entries[i - 1].name, record.entries[i].name) < 0);
    for (const wm_reference *each = request->references; each; each = each->next) {
        const wm_value *shown = wm_record_find(&record, each->field.name);
        REQUIRE(wm_href_suits(&each->field) && shown && shown->kind == WM_TEXT);
        REQUIRE(wm_span_starts(wm_span_of(shown->text), each->href.is_result ? "/v1/jobs/" : "/v1/data/"));
    }
    check_shown(&record);
    wm_record_write(&record, gather, &out->outline);
    return WM_OK;
}

/* Every href to data names `file`, and every href to a result names one small grid. */
static wm_status follow(wm_input_request *request, wm_span file, bool was_checked, wm_error *err)
{
    static const double cells[] = {0, 2, 9, 2, 0, 6, 9, 6, 0}; /* constant, so that writing to it is a fault */
    const wm_value grid = wm_array_value((wm_array){WM_FLOAT64, 2, {3, 3}, (void *)cells});
    for (const wm_reference *each = request->references; each; each = each->next)
        WM_TRY(each->href.is_result ? wm_input_read_output(request, each, &grid, err)
                                    : wm_input_read_file(request, each, file, was_checked, err));
    return WM_OK;
}

static wm_status read_request(const wm_problem *problem, fuzz_request sent, bool was_checked, outcome *out,
                              wm_arena *arena, wm_error *err)
{
    wm_input_request request;
    wm_record input;
    wm_cost cost;
    WM_TRY(wm_input_read(&request, problem, sent.query, sent.body, arena, err));
    if (request.references)
        WM_TRY(outline(&request, out, err));
    WM_TRY(follow(&request, sent.file, was_checked, err));
    WM_TRY(wm_input_accept(&request, &input, &cost, err));
    wm_record_write(&input, gather, &out->input);
    check_accepted(&out->input, cost, arena);
    out->is_accepted = true;
    return WM_OK;
}

/* A stored file is read once for each field that names it. */
static outcome outcome_of(const wm_problem *problem, fuzz_request sent, bool was_checked)
{
    const bool may_inflate = wm_decode_may_inflate(sent.body) || wm_decode_may_inflate((wm_input_body){sent.file});
    wm_arena arena = fuzz_arena(sent.body.bytes.size + MOST_HREFS * sent.file.size + (may_inflate ? MOST_INFLATED : 0));
    wm_error err;
    outcome out = {0};
    sent.body.most_bytes = MOST_INFLATED;
    fuzz_check_error(read_request(problem, sent, was_checked, &out, &arena, &err), &err);
    wm_arena_free(&arena);
    return out;
}

static void free_outcome(outcome *out)
{
    wm_buffer_free(&out->outline);
    wm_buffer_free(&out->input);
}

static bool is_same(const wm_buffer *a, const wm_buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

/* A job that waits is stored once it has an outline, and before anything has checked its input. */
static void check_stored_request(const wm_problem *problem, fuzz_request sent, const outcome *first)
{
    wm_arena arena = {0};
    wm_error err;
    wm_record record, loaded;
    wm_buffer stored = {0};
    fuzz_request again = {.file = sent.file};
    REQUIRE(wm_input_to_record(sent.query, sent.body, &record, &arena, &err) == WM_OK);
    wm_record_write(&record, gather, &stored);
    REQUIRE(wm_record_read(&loaded, (wm_span){stored.data, stored.size}, &arena, &err) == WM_OK);
    REQUIRE(wm_input_from_record(&loaded, &again.query, &again.body, &arena, &err) == WM_OK);
    outcome second = outcome_of(problem, again, first->is_accepted);
    REQUIRE(second.is_accepted == first->is_accepted);
    REQUIRE(is_same(&second.outline, &first->outline) && is_same(&second.input, &first->input));
    free_outcome(&second);
    wm_buffer_free(&stored);
    wm_arena_free(&arena);
}

static void decode_for(const wm_problem *problem, fuzz_request sent, bool twice)
{
    outcome out = outcome_of(problem, sent, false);
    if (twice && (out.is_accepted || out.outline.size > 0))
        check_stored_request(problem, sent, &out);
    free_outcome(&out);
}

static void decode_for_all(fuzz_request sent, bool twice)
{
    for (const wm_problem *const *problem = wm_problems; *problem; problem++)
        decode_for(*problem, sent, twice);
    decode_for(&rule_problem, sent, twice);
}

void fuzz_decode(wm_query query, wm_input_body body)
{
    decode_for_all((fuzz_request){query, body, wm_span_of("0,2,9\n2,0,6\n9,6,0\n")}, false);
}

void fuzz_decode_twice(fuzz_request sent)
{
    decode_for_all(sent, true);
}

wm_query fuzz_query(wm_span text, wm_arena *arena)
{
    wm_error err;
    wm_parameter *items = wm_arena_alloc(arena, MOST_PARAMETERS, sizeof *items, &err);
    wm_query query = {items, 0};
    while (text.size > 0 && query.count < MOST_PARAMETERS) {
        wm_span value = wm_span_split(&text, '&');
        const char *name = wm_arena_text(arena, wm_span_split(&value, '='), &err);
        items[query.count++] = (wm_parameter){name, value};
    }
    return query;
}

void fuzz_decode_part(const char *field, wm_input_body file)
{
    wm_buffer form = {0};
    wm_buffer_text(&form, "--edge\r\nContent-Disposition: form-data; name=");
    wm_buffer_text(&form, field);
    wm_buffer_text(&form, "\r\n\r\n");
    wm_buffer_append(&form, file.bytes.data, file.bytes.size);
    wm_buffer_text(&form, "\r\n--edge--\r\n");
    file.bytes = (wm_span){form.data, form.size};
    file.content_type = "multipart/form-data; boundary=edge";
    fuzz_decode((wm_query){0}, file);
    wm_buffer_free(&form);
}
