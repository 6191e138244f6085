#include "tests/support/files.h"

#include "api/input.h"

#include "api/options.h"

#include <stdio.h>
#include <string.h>

static wm_query query_of(const char *text)
{
    enum { MOST = 8 };
    wm_parameter *items = wm_arena_alloc(test_arena(), MOST, sizeof *items, &(wm_error){0});
    size_t count = 0;
    for (wm_span rest = wm_span_of(text ? text : ""); rest.size > 0 && count < MOST; count++) {
        items[count].value = wm_span_split(&rest, '&');
        items[count].name = wm_arena_text(test_arena(), wm_span_split(&items[count].value, '='), &(wm_error){0});
    }
    return (wm_query){items, count};
}

static wm_span bytes_of(const file_case *sent)
{
    wm_buffer bytes = {0};
    wm_buffer_text(&bytes, sent->body ? sent->body : "");
    for (const char *const *part = sent->parts; *part; part += 2) {
        wm_buffer_text(&bytes, "--edge\r\nContent-Disposition: form-data; name=");
        wm_buffer_text(&bytes, part[0]);
        wm_buffer_text(&bytes, "\r\n\r\n");
        wm_buffer_text(&bytes, part[1]);
        wm_buffer_text(&bytes, part[2] ? "\r\n" : "\r\n--edge--\r\n");
    }
    /* A copy with nothing after it, so that the sanitizer sees a read past its end. */
    const wm_span exact = {memcpy(wm_arena_alloc(test_arena(), bytes.size, 1, &(wm_error){0}), bytes.data, bytes.size),
                           bytes.size};
    wm_buffer_free(&bytes);
    return exact;
}

wm_status try_read_files(const char *name, const file_case *sent, wm_record *input, wm_error *err)
{
    const wm_problem *problem = wm_problem_find(name);
    const wm_query query = query_of(sent->query);
    wm_options options = {0};
    WM_TRY(wm_options_read(&options, wm_run_option_fields, problem->inputs, query, test_arena(), err));
    wm_input_body body = {bytes_of(sent), sent->body ? NULL : "multipart/form-data; boundary=edge",
                          .most_bytes = 1 << 20};
    wm_options_for_tables(&options, &body);
    return wm_decode_input(problem, query, body, input, &(wm_cost){0}, test_arena(), err);
}

static void describe(FILE *to, const char *name, const wm_value *value)
{
    fprintf(to, " %s ", name);
    if (value->kind == WM_TEXT)
        fputs(value->text, to);
    if (value->kind == WM_INTEGER)
        fprintf(to, "%lld", (long long)value->integer);
    for (size_t i = 0; value->kind == WM_TEXTS && i < value->texts.count; i++)
        fprintf(to, "%s%s", i ? "," : "", value->texts.items[i]);
    const wm_array *array = &value->array;
    for (size_t i = 0; value->kind == WM_ARRAY && i < wm_array_count(array); i++)
        fprintf(to, "%s%.10g",
                i == 0                                         ? ""
                : array->rank == 2 && i % array->shape[1] == 0 ? ";"
                                                               : ",",
                wm_array_get(array, i));
}

void expect_files(const char *problem, const file_case *cases, size_t count)
{
    static const char refused[] = "refused: ";
    for (const file_case *sent = cases; sent < cases + count; sent++) {
        const char *shown = sent->body ? sent->body : sent->parts[3];
        wm_record input;
        wm_error err;
        if (try_read_files(problem, sent, &input, &err) != WM_OK) {
            cr_expect(wm_span_starts(wm_span_of(sent->expected), refused) &&
                          strstr(err.detail, sent->expected + strlen(refused)),
                      "%s\nexpected %s\ngot %s", shown, sent->expected, err.detail);
            continue;
        }
        char got[1024] = "";
        FILE *to = fmemopen(got, sizeof got, "w");
        for (const struct wm_entry *entry = input.entries; entry < input.entries + input.count; entry++)
            if (entry->value.given && entry->value.kind != WM_REAL && entry->value.kind != WM_BOOLEAN)
                describe(to, entry->name, &entry->value);
        fclose(to);
        cr_expect_str_eq(got + 1, sent->expected, "%s\nexpected %s\ngot %s", shown, sent->expected, got + 1);
    }
}
