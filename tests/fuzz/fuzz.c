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

static void check_accepted(const wm_record *input, wm_cost cost, wm_arena *arena)
{
    REQUIRE(cost.host_bytes >= 0 && cost.device_bytes >= 0 && cost.cpu_s >= 0);
    REQUIRE(cost.gpu.fixed_s >= 0 && cost.gpu.span_s >= 0 && cost.gpu.work_s >= 0);
    wm_buffer stored = {0}, shown = {0};
    wm_record read;
    wm_record_write(input, gather, &stored);
    REQUIRE(wm_record_read(&read, (wm_span){stored.data, stored.size}, arena, &(wm_error){0}) == WM_OK);
    wm_document_input(&shown, &read);
    cJSON *parsed = cJSON_ParseWithLength(shown.data, shown.size);
    REQUIRE(parsed);
    cJSON_Delete(parsed);
    wm_buffer_free(&stored);
    wm_buffer_free(&shown);
}

typedef struct {
    wm_value rule, grids;
} rule_input;

static wm_status accept_anything(void *input, wm_cost *cost, wm_error *err)
{
    return WM_OK;
}

/* It has the kinds of field that the shipped problems lack. */
static const wm_problem rule_problem = {
    .name = "rule",
    .inputs =
        (const wm_field[]){
            {WM_FIELD(rule_input, rule, WM_TEXT), .flags = WM_MAIN | WM_LONG_TEXT},
            {WM_FIELD(rule_input, grids, WM_GROUP), .flags = WM_ALIGNED, .ranks = WM_RANK(1) | WM_RANK(2) | WM_RANK(4)},
            {0},
        },
    .check = accept_anything,
};

static void decode_for(const wm_problem *problem, wm_query query, wm_input_body body)
{
    wm_arena arena = fuzz_arena(body.bytes.size + (wm_decode_may_inflate(body) ? body.most_bytes : 0));
    wm_error err;
    wm_record input;
    wm_cost cost;
    const wm_status status = wm_decode_input(problem, query, body, &input, &cost, &arena, &err);
    fuzz_check_error(status, &err);
    if (status == WM_OK)
        check_accepted(&input, cost, &arena);
    wm_arena_free(&arena);
}

void fuzz_decode(wm_query query, wm_input_body body)
{
    body.most_bytes = 64 << 10;
    for (const wm_problem *const *problem = wm_problems; *problem; problem++)
        decode_for(*problem, query, body);
    decode_for(&rule_problem, query, body);
}
