#include "show.h"

#include "show_rows.h"
#include "terminal.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCALAR_DIGITS = 10, CELL_DIGITS = 6, FEW_REALS = 8, FEW_INTEGERS = 200, EDGE_CELLS = 3 };

static int longest_name(const cJSON *object, int at_least)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, object)
        at_least = item->string && (int)strlen(item->string) > at_least ? (int)strlen(item->string) : at_least;
    return at_least;
}

static void write_scalar(FILE *to, const cJSON *value, int digits)
{
    fputs(cJSON_IsString(value)   ? value->valuestring
          : cJSON_IsNumber(value) ? phrase_number(value->valuedouble, digits).text
          : cJSON_IsBool(value)   ? (cJSON_IsTrue(value) ? "true" : "false")
                                  : "-",
          to);
}

/* A list that is long shows its two ends. */
static void write_list(FILE *to, const cJSON *list, int few)
{
    const int count = cJSON_GetArraySize(list);
    int index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        const bool shown = count <= few || index < EDGE_CELLS || index >= count - EDGE_CELLS;
        if (shown)
            write_scalar(to, item, CELL_DIGITS);
        fputs(shown && item->next             ? (cJSON_IsString(item) ? ", " : " ")
              : index == EDGE_CELLS && !shown ? "... "
                                              : "",
              to);
    }
}

/* Returns whether every value was shown. */
static bool write_array(FILE *to, const cJSON *about, const cJSON *values)
{
    while (cJSON_GetArraySize(values) == 1 && cJSON_IsArray(values->child))
        values = values->child;
    const int few = strncmp(text_of(about, "dtype"), "float", 5) == 0 ? FEW_REALS : FEW_INTEGERS;
    const bool is_vector = cJSON_IsArray(values) && values->child && !cJSON_IsArray(values->child);
    if (is_vector)
        write_list(to, values, few);
    if (is_vector && cJSON_GetArraySize(values) <= few)
        return true;
    const cJSON *side = NULL;
    fprintf(to, " (%s,", text_of(about, "dtype"));
    cJSON_ArrayForEach (side, member(about, "shape"))
        fprintf(to, " %.0f%s", side->valuedouble, side->next ? " by" : "");
    fputc(')', to);
    return false;
}

static void write_table(FILE *to, const cJSON *about)
{
    const double rows = number_of(about, "rows");
    fprintf(to, "a table of %.0f row%s: ", rows, rows == 1 ? "" : "s");
    if (member(about, "columns"))
        write_list(to, member(about, "columns"), INT_MAX);
}

/* `about` is the output's entry in the job's `arrays` or `tables`, or NULL. Returns whether all of it was shown. */
static bool show_output(const char *name, int width, const cJSON *value, const cJSON *about)
{
    char *text = NULL;
    bool whole = true;
    FILE *to = open_memstream(&text, &(size_t){0});
    if (!to)
        return false;
    if (member(about, "rows"))
        write_table(to, about);
    else if (member(about, "same_as"))
        fprintf(to, "the same as %s", text_of(about, "same_as"));
    else if (about)
        whole = write_array(to, about, value);
    else if (value && cJSON_IsArray(value))
        write_list(to, value, FEW_INTEGERS);
    else if (value)
        write_scalar(to, value, SCALAR_DIGITS);
    if (fclose(to) == 0)
        print_wrapped(text, print_safely(stdout, "  %s", name), width + 4);
    free(text);
    return whole;
}

static bool kept_its_header(const cJSON *column)
{
    return column->string && cJSON_IsString(column) && strcmp(column->string, column->valuestring) == 0;
}

/* They share a line, since a plate has hundreds. */
static void show_columns_as_headed(const cJSON *columns, int width)
{
    cJSON *names = cJSON_CreateArray();
    const cJSON *column = NULL;
    cJSON_ArrayForEach (column, columns)
        if (names && kept_its_header(column))
            cJSON_AddItemToArray(names, cJSON_CreateStringReference(column->string));
    if (cJSON_GetArraySize(names) > 0)
        show_output("as headed", width, names, NULL);
    cJSON_Delete(names);
}

/* How the server read one file: which of its columns became which of ours, and what it did not use as data. */
static void show_reading(const cJSON *file)
{
    const cJSON *columns = member(file, "columns"), *set_aside = member(file, "set_aside"), *item = NULL;
    if (!columns && cJSON_GetArraySize(set_aside) == 0)
        return;
    print_safely(stdout, "Read %s,", file->string);
    cJSON_ArrayForEach (item, member(file, "shape"))
        printf(" %.0f%s", item->valuedouble, item->next ? " by" : ":");
    putchar('\n');
    int width = (int)strlen("set aside");
    cJSON_ArrayForEach (item, columns)
        if (item->string && !kept_its_header(item) && (int)strlen(item->string) > width)
            width = (int)strlen(item->string);
    cJSON_ArrayForEach (item, columns) {
        if (kept_its_header(item))
            continue;
        const char *header = text_of(columns, item->string);
        print_safely(stdout, *header ? "  %-*s  from \"%s\"" : "  %-*s  from a column with no header%s", width,
                     item->string, header);
        putchar('\n');
    }
    show_columns_as_headed(columns, width);
    cJSON_ArrayForEach (item, set_aside)
        if (cJSON_IsString(item))
            print_wrapped(item->valuestring, printf("  set aside"), width + 4);
}

static bool has_animation(const cJSON *arrays)
{
    const cJSON *array = NULL;
    cJSON_ArrayForEach (array, arrays)
        if (cJSON_IsTrue(member(array, "animation")))
            return true;
    return false;
}

static void show_hints(const char *id, const cJSON *arrays, const cJSON *tables, bool are_arrays_whole)
{
    const cJSON *table = NULL;
    if (!are_arrays_whole)
        printf("To save the arrays: warpmill result %s -o out/ --format npy,png\n", id);
    if (has_animation(arrays))
        printf("To save the animation: warpmill result %s -o frames=FILE.png\n", id);
    cJSON_ArrayForEach (table, tables) {
        if (!table->string || !is_word(table->string))
            continue;
        printf("To save the table: warpmill result %s -o %s=FILE.csv\n", id, table->string);
        if (cJSON_IsTrue(member(table, "picture")))
            printf("To save its picture: warpmill result %s -o %s=FILE.png\n", id, table->string);
    }
}

/* A table that holds the answer, if it has any rows and they came with the job. */
static bool shows_rows(const cJSON *about, const cJSON *result)
{
    return about->string && cJSON_IsTrue(member(about, "summary")) && number_of(about, "rows") > 0 &&
           cJSON_IsObject(member(result, about->string));
}

/* A main table of one row is the whole answer, so each of its numbers gets a line, and the digits of a scalar. */
static void show_summary(const cJSON *about, const cJSON *table)
{
    const cJSON *column = NULL;
    const int width = longest_name(table, 0);
    print_safely(stdout, "%s:", about->string);
    putchar('\n');
    if (number_of(about, "rows") > 1 || !cJSON_IsTrue(member(about, "main"))) {
        show_rows(table, 2);
        return;
    }
    cJSON_ArrayForEach (column, table)
        show_output(column->string, width, column->child, NULL);
}

void show_job(const cJSON *job, bool with_hint)
{
    const char *status = text_of(job, "status");
    const cJSON *result = member(job, "result"), *arrays = member(job, "arrays"), *tables = member(job, "tables"),
                *item = NULL;
    const cJSON *figures = result ? result : member(job, "live");
    const phrase time = phrase_duration(number_of(member(job, "timing"), "run_s"));
    print_safely(stdout, "%s job %s %s", text_of(job, "problem"), text_of(job, "id"), status);
    if (*text_of(job, "device") && strcmp(status, "queued") != 0)
        print_safely(stdout, " on %s %s %s", text_of(job, "device"),
                     strcmp(status, "running") == 0 ? "for"
                     : result                       ? "in"
                                                    : "after",
                     time.text);
    if (strcmp(status, "running") == 0)
        printf(", %.0f%% done", floor(100 * number_of(job, "progress")));
    if (*text_of(job, "owner"))
        print_safely(stdout, " (owner: %s)", text_of(job, "owner"));
    if (*text_of(job, "label"))
        print_safely(stdout, " (label: %s)", text_of(job, "label"));
    putchar('\n');
    if (member(job, "waiting_for"))
        print_wrapped(text_of(job, "waiting_for"), printf("It waits for"), (int)strlen("It waits for "));
    if (member(job, "error"))
        print_wrapped(text_of(member(job, "error"), "detail"), 0, 2);

    const int width = longest_name(figures, longest_name(arrays, longest_name(tables, 0)));
    bool whole = true;
    cJSON_ArrayForEach (item, figures)
        if (item->string && !member(arrays, item->string) && !member(tables, item->string))
            show_output(item->string, width, item, NULL);
    cJSON_ArrayForEach (item, arrays)
        whole &= item->string && show_output(item->string, width, member(result, item->string), item);
    cJSON_ArrayForEach (item, tables)
        if (item->string && !shows_rows(item, result))
            show_output(item->string, width, NULL, item);
    cJSON_ArrayForEach (item, member(job, "input"))
        show_reading(item);
    cJSON_ArrayForEach (item, tables)
        if (shows_rows(item, result))
            show_summary(item, member(result, item->string));
    if (with_hint && is_word(text_of(job, "id")))
        show_hints(text_of(job, "id"), arrays, tables, whole);
}
