/* A process has one terminal and one set of signal handlers, so the state here is static. */
#include "progress.h"

#include "terminal.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

static bool line_is_drawn;
static volatile sig_atomic_t caught;

void progress_clear(void)
{
    if (line_is_drawn)
        fputs("\r\033[K", stderr);
    line_is_drawn = false;
}

static void describe(FILE *to, const cJSON *job)
{
    if (strcmp(text_of(job, "status"), "running") != 0) {
        fprintf(to, "%s is %s", text_of(job, "problem"), text_of(job, "status"));
        if (member(job, "waiting_for"))
            fprintf(to, ", and waits for %s", text_of(job, "waiting_for"));
        return;
    }
    const double done = fmin(fmax(number_of(job, "progress"), 0), 1);
    fputc('[', to);
    for (int i = 0; i < BAR_WIDTH; i++)
        fputc(i < (int)(done * BAR_WIDTH) ? '#' : '-', to);
    fprintf(to, "] %3.0f%%  %s  %s", floor(done * 100), text_of(job, "device"),
            phrase_duration(number_of(member(job, "timing"), "run_s")).text);
    const cJSON *figure = NULL;
    cJSON_ArrayForEach (figure, member(job, "live"))
        if (cJSON_IsNumber(figure))
            fprintf(to, "  %s %s", figure->string, phrase_number(figure->valuedouble, 4).text);
}

/* The line is cut to the terminal's width, since one that wrapped could not be redrawn. */
static void draw(void *context, const warpmill_job *job)
{
    char line[400] = "";
    cJSON *document = cJSON_Parse(warpmill_job_json(job));
    FILE *to = fmemopen(line, sizeof line - 1, "w");
    if (to) {
        describe(to, document);
        fclose(to);
    }
    cJSON_Delete(document);
    fputc('\r', stderr);
    print_safely(stderr, "%.*s", terminal_columns(stderr) - 1, line);
    fputs("\033[K", stderr);
    line_is_drawn = true;
}

static void note_retry(void *context, const warpmill_error *error, int attempt)
{
    if (attempt != 2) /* say it once, and not for a failure that the first retry cures */
        return;
    progress_clear();
    print_safely(stderr, "warpmill: %s; still trying", error->detail);
    fputc('\n', stderr);
}

void progress_attach(const invocation *call)
{
    const char *terminal = getenv("TERM");
    if (call->values[QUIET])
        return;
    warpmill_on_retry(call->client, note_retry, NULL);
    if (isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0))
        warpmill_on_progress(call->client, draw, NULL);
}

static void catch_signal(int number)
{
    caught = number;
}

static bool should_stop(void *context)
{
    return caught;
}

/* A second Ctrl-C kills at once. Supervisors such as timeout(1) send SIGTERM twice as a matter of course, so that one
 * stays caught. A signal that we were started to ignore stays ignored. */
void progress_catch_signals(warpmill_client *client)
{
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT(signals); i++) {
        const bool once = signals[i] == SIGINT && isatty(STDERR_FILENO);
        struct sigaction before, action = {.sa_handler = catch_signal, .sa_flags = once ? (int)SA_RESETHAND : 0};
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    warpmill_should_stop(client, should_stop, NULL);
}

int progress_signal(void)
{
    return caught;
}
