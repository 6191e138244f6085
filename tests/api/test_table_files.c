/* The files in tests/api/tables. Each has a flaw or a habit that files in the wild have, so do not tidy them.
 * cases.json gives for each the outputs of a `right` reading, or what a `refusal` must name, or both if either will do.
 */
#include "tests/support/files.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

TestSuite(table_files, .timeout = 120);

static const char *contents(const char *name)
{
    char path[512], text[16384];
    snprintf(path, sizeof path, "%s/%s", WM_TABLE_FILES, name);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s", path);
    const size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    cr_assert_lt(size, sizeof text);
    return wm_arena_text(test_arena(), (wm_span){text, size}, &(wm_error){0});
}

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static bool names_the_cause(const cJSON *refusal, const char *detail)
{
    const cJSON *item = NULL;
    bool found = false;
    cJSON_ArrayForEach (item, member(refusal, "cells"))
        found |= strstr(detail, item->valuestring) != NULL;
    cJSON_ArrayForEach (item, member(refusal, "words"))
        found |= strcasestr(detail, item->valuestring) != NULL;
    cJSON_ArrayForEach (item, member(refusal, "rows")) {
        char row[32];
        snprintf(row, sizeof row, "row %d", item->valueint);
        found |= strstr(detail, row) != NULL;
    }
    return found;
}

static bool is_near(double got, const cJSON *expected)
{
    return fabs(got - expected->valuedouble) <= 1e-6 * (1 + fabs(expected->valuedouble));
}

static bool has_text(wm_texts texts, const char *text)
{
    for (size_t i = 0; i < texts.count; i++)
        if (strcmp(texts.items[i], text) == 0)
            return true;
    return false;
}

static bool is_right(const wm_value *got, const cJSON *expected)
{
    if (got->kind == WM_REAL || got->kind == WM_TEXT)
        return got->kind == WM_REAL ? is_near(got->real, expected) : strcmp(got->text, expected->valuestring) == 0;
    const size_t count = got->kind == WM_TEXTS ? got->texts.count : wm_array_count(&got->array);
    size_t seen = 0;
    bool right = true;
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, expected)
        for (const cJSON *cell = row->child ? row->child : row; cell; cell = row->child ? cell->next : NULL, seen++)
            right &= seen < count && (got->kind == WM_TEXTS ? has_text(got->texts, cell->valuestring)
                                                            : is_near(wm_array_get(&got->array, seen), cell));
    return right && seen == count;
}

static void check_case(const cJSON *about)
{
    const char *file = member(about, "file")->valuestring, *problem = member(about, "problem")->valuestring;
    file_case sent = {member(about, "parts") ? NULL : contents(file), .query = member(about, "query")->valuestring};
    const char **part = sent.parts;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, member(about, "parts")) {
        *part++ = item->string;
        *part++ = contents(item->valuestring);
    }
    wm_record input, result;
    wm_error err;
    if (try_read_files(problem, &sent, &input, &err) != WM_OK) {
        cr_expect(names_the_cause(member(about, "refusal"), err.detail), "%s: %s", file, err.detail);
        return;
    }
    cr_assert_not_null(member(about, "right"), "%s was not refused", file);
    wm_run run = {.simd = cpu()->simd, .max_threads = 1};
    cr_assert_eq(wm_problem_solve(wm_problem_find(problem), &run, &input, &result, &err), WM_OK, "%s: %s", file,
                 err.detail);
    cJSON_ArrayForEach (item, member(about, "right"))
        cr_expect(is_right(output(&result, item->string), item), "%s: %s is wrong", file, item->string);
    wm_arena_free(&run.arena);
}

Test(table_files, each_is_read_rightly_or_refused_for_its_cause)
{
    cJSON *cases = cJSON_Parse(contents("cases.json"));
    cr_assert_geq(cJSON_GetArraySize(cases), 40);
    const cJSON *about = NULL;
    cJSON_ArrayForEach (about, cases)
        check_case(about);
    cJSON_Delete(cases);
}
