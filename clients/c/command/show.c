#include "show.h"

#include "terminal.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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
    else if (about)
        whole = write_array(to, about, value);
    else if (cJSON_IsArray(value))
        write_list(to, value, FEW_INTEGERS);
    else
        write_scalar(to, value, SCALAR_DIGITS);
    if (fclose(to) == 0)
        print_wrapped(text, print_safely(stdout, "  %s", name), width + 4);
    free(text);
    return whole;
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
    const int width = longest_name(columns, (int)strlen("set aside"));
    cJSON_ArrayForEach (item, columns) {
        const char *header = text_of(columns, item->string);
        print_safely(stdout, *header ? "  %-*s  from \"%s\"" : "  %-*s  from a column with no header%s", width,
                     item->string, header);
        putchar('\n');
    }
    cJSON_ArrayForEach (item, set_aside)
        if (cJSON_IsString(item))
            print_wrapped(item->valuestring, printf("  set aside"), width + 4);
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
        if (item->string)
            show_output(item->string, width, NULL, item);
    cJSON_ArrayForEach (item, member(job, "input"))
        show_reading(item);
    if (with_hint && !whole && is_word(text_of(job, "id")))
        printf("To save the arrays: warpmill result %s -o out/ --format npy,png\n", text_of(job, "id"));
    cJSON_ArrayForEach (item, tables)
        if (with_hint && item->string && is_word(item->string) && is_word(text_of(job, "id")))
            printf("To save the table: warpmill result %s -o %s=FILE.csv\n", text_of(job, "id"), item->string);
}

static phrase local_time(const char *date)
{
    phrase p = {"-"};
    struct tm parts = {0};
    if (strptime(date, "%Y-%m-%dT%H:%M:%S", &parts) && localtime_r(&(time_t){timegm(&parts)}, &parts))
        strftime(p.text, sizeof p.text, "%Y-%m-%d %H:%M:%S", &parts);
    return p;
}

/* The width of a column of texts. */
static int widest(const cJSON *rows, const char *name)
{
    int width = (int)strlen(name);
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, rows)
        width = (int)fmax(width, (double)strlen(text_of(row, name)));
    return width;
}

static const char *owner_of(const cJSON *row)
{
    return *text_of(row, "owner") ? text_of(row, "owner") : "(none)";
}

void show_jobs(const cJSON *jobs, bool with_owners)
{
    const int id = widest(jobs, "id"), problem = widest(jobs, "problem"), device = widest(jobs, "device");
    const cJSON *job = NULL;
    printf("%-*s  %-*s  %-11s  %-*s  %9s  CREATED%s\n", id, "ID", problem, "PROBLEM", "STATUS", device, "DEVICE", "RAN",
           with_owners ? "              OWNER" : "");
    cJSON_ArrayForEach (job, jobs) {
        phrase status;
        const cJSON *timing = member(job, "timing");
        if (strcmp(text_of(job, "status"), "running") == 0)
            snprintf(status.text, sizeof status.text, "running %d%%", (int)fmin(99, 100 * number_of(job, "progress")));
        else
            snprintf(status.text, sizeof status.text, "%s", text_of(job, "status"));
        print_safely(stdout, "%-*s  %-*s  %-11s  %-*s  %9s  %s", id, text_of(job, "id"), problem,
                     text_of(job, "problem"), status.text, device,
                     *text_of(job, "device") ? text_of(job, "device") : "-",
                     timing ? phrase_duration(number_of(timing, "run_s")).text : "-",
                     local_time(text_of(job, "created_at")).text);
        if (with_owners)
            print_safely(stdout, "  %s", owner_of(job));
        putchar('\n');
    }
}

void show_job_ids(const cJSON *jobs)
{
    const cJSON *job = NULL;
    cJSON_ArrayForEach (job, jobs)
        if (is_word(text_of(job, "id")))
            puts(text_of(job, "id"));
}

void show_usage(const cJSON *document)
{
    const cJSON *rows = member(document, "owners"), *row = NULL;
    const int width = widest(rows, "owner") + 2; /* at least as wide as "(none)" */
    printf("%-*sRUNNING   QUEUED      JOBS        RAN      STORED\n", width, "OWNER");
    cJSON_ArrayForEach (row, rows) {
        const int used = print_safely(stdout, "%s", owner_of(row));
        printf("%*s%7.0f  %7.0f  %8.0f  %9s  %10s\n", width - used, "", number_of(row, "running"),
               number_of(row, "queued"), number_of(row, "jobs"), phrase_duration(number_of(row, "run_s")).text,
               phrase_bytes(number_of(row, "stored_bytes")).text);
    }
}

void show_problems(const cJSON *document)
{
    const cJSON *problems = member(document, "problems"), *problem = NULL;
    cJSON_ArrayForEach (problem, problems)
        print_wrapped(text_of(problem, "summary"), print_safely(stdout, "%s", text_of(problem, "name")),
                      widest(problems, "name") + 2);
}

void show_devices(const cJSON *document)
{
    const cJSON *devices = member(document, "devices"), *device = NULL;
    const int id = widest(devices, "id");
    printf("%-*s  BUSY  STREAMS  %9s  %9s  NAME\n", id, "ID", "USED", "MEMORY");
    cJSON_ArrayForEach (device, devices) {
        print_safely(stdout, "%-*s  %4.0f  %7.0f  %9s  %9s  %s", id, text_of(device, "id"), number_of(device, "busy"),
                     number_of(device, "streams"), phrase_bytes(number_of(device, "memory_used")).text,
                     phrase_bytes(number_of(device, "memory_total")).text, text_of(device, "name"));
        putchar('\n');
    }
}
