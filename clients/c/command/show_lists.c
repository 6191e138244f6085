#include "show_lists.h"

#include "../href.h"
#include "terminal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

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

static bool any_has(const cJSON *rows, const char *name)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, rows)
        if (*text_of(row, name))
            return true;
    return false;
}

/* Ends a row of jobs with the columns that hold users' text. Either may be NULL, if it is not shown. */
static void end_job_row(const char *owner, int owner_width, const char *label)
{
    const int used = owner ? print_safely(stdout, "  %s", owner) : 0;
    if (label)
        print_safely(stdout, "%*s  %s", owner ? 2 + owner_width - used : 0, "", label);
    putchar('\n');
}

void show_jobs(const cJSON *jobs, bool with_owners)
{
    const int id = widest(jobs, "id"), problem = widest(jobs, "problem"), device = widest(jobs, "device");
    const int owner = (int)fmax(widest(jobs, "owner"), (double)strlen(owner_of(NULL)));
    const bool with_labels = any_has(jobs, "label");
    const cJSON *job = NULL;
    printf("%-*s  %-*s  %-11s  %-*s  %9s  %s", id, "ID", problem, "PROBLEM", "STATUS", device, "DEVICE", "RAN",
           with_owners || with_labels ? "CREATED            " : "CREATED");
    end_job_row(with_owners ? "OWNER" : NULL, owner, with_labels ? "LABEL" : NULL);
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
        end_job_row(with_owners ? owner_of(job) : NULL, owner, *text_of(job, "label") ? text_of(job, "label") : NULL);
    }
}

void show_job_ids(const cJSON *jobs)
{
    const cJSON *job = NULL;
    cJSON_ArrayForEach (job, jobs)
        if (is_word(text_of(job, "id")))
            puts(text_of(job, "id"));
}

void show_data(const cJSON *data)
{
    const int href = widest(data, "href");
    const cJSON *item = NULL;
    printf("%-*s  %12s  EXPIRES\n", href, "HREF", "BYTES");
    cJSON_ArrayForEach (item, data) {
        print_safely(stdout, "%-*s  %12.0f  %s", href, text_of(item, "href"), number_of(item, "bytes"),
                     local_time(text_of(item, "expires_at")).text);
        putchar('\n');
    }
}

void show_data_hrefs(const cJSON *data)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, data)
        if (data_id_of(text_of(item, "href")))
            puts(text_of(item, "href"));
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
