#include "server/log.h"

#include "api/formats/date.h"
#include "compute/core/clock.h"
#include "compute/core/number.h"
#include "compute/core/text.h"
#include "server/threads.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BACKLOG_BYTES = 1 << 20, LONGEST_TEXT = 512, GATHER_US = 5000, FLUSH_WITHIN_S = 1 };

/* Lines gather in one half while the writer empties the other. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    pthread_t writer;
    bool open;
    int half;
    size_t size, dropped;
    char halves[2][BACKLOG_BYTES];
} backlog = {.lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

static void write_out(const char *bytes, size_t size)
{
    for (ssize_t done = 0; size > 0 && (done = write(STDERR_FILENO, bytes, size)) > 0; size -= (size_t)done)
        bytes += done;
}

static void *drain(void *unused)
{
    pthread_mutex_lock(&backlog.lock);
    while (backlog.open || backlog.size > 0) {
        if (backlog.size == 0) {
            pthread_cond_wait(&backlog.filled, &backlog.lock);
            continue;
        }
        const char *bytes = backlog.halves[backlog.half];
        const size_t size = backlog.size, dropped = backlog.dropped;
        backlog.half ^= 1;
        backlog.size = backlog.dropped = 0;
        pthread_mutex_unlock(&backlog.lock);
        write_out(bytes, size);
        if (dropped > 0)
            wm_log("%zu lines were dropped, because the log was not read fast enough", dropped);
        usleep(GATHER_US);
        pthread_mutex_lock(&backlog.lock);
    }
    pthread_mutex_unlock(&backlog.lock);
    return NULL;
}

wm_status wm_log_open(wm_error *err)
{
    pthread_mutex_lock(&backlog.lock);
    memset(backlog.halves, 0, sizeof backlog.halves); /* so that a stalled reader does not look like a leak */
    const wm_status status = wm_thread_start(&backlog.writer, "wm-log", drain, NULL, err);
    backlog.open = status == WM_OK;
    pthread_mutex_unlock(&backlog.lock);
    return status;
}

void wm_log_close(void)
{
    pthread_mutex_lock(&backlog.lock);
    const bool was_open = backlog.open;
    backlog.open = false;
    pthread_cond_signal(&backlog.filled);
    pthread_mutex_unlock(&backlog.lock);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += FLUSH_WITHIN_S;
    if (was_open)
        pthread_timedjoin_np(backlog.writer, NULL, &deadline);
}

/* Where a value of up to `size` bytes goes, or NULL if the line has no room for it and for its own end. */
static char *add_name(wm_line *line, const char *name, size_t size)
{
    if (line->size + strlen(name) + size + sizeof ",\"\":}\n" > sizeof line->text)
        return NULL;
    return stpcpy(stpcpy(stpcpy(line->text + line->size, line->size ? ",\"" : "{\""), name), "\":");
}

void wm_line_text(wm_line *line, const char *name, const char *text)
{
    char clean[LONGEST_TEXT];
    wm_text_copy(clean, sizeof clean, text ? text : "");
    wm_text_clean(clean);
    char *to = *clean ? add_name(line, name, 2 * strlen(clean) + 2) : NULL;
    if (!to)
        return;
    *to++ = '"';
    for (const char *at = clean; *at; *to++ = *at++)
        if (*at == '"' || *at == '\\')
            *to++ = '\\';
    *to++ = '"';
    line->size = (size_t)(to - line->text);
}

void wm_line_number(wm_line *line, const char *name, double number)
{
    char *to = isfinite(number) ? add_name(line, name, WM_NUMBER_BYTES) : NULL;
    if (to)
        line->size = (size_t)(wm_number_write(to, round(number * 1e6) / 1e6) - line->text);
}

void wm_line_begin(wm_line *line, const char *event)
{
    line->size = 0;
    wm_line_text(line, "time", wm_date_of(wm_date_us()).text);
    wm_line_text(line, "event", event);
}

void wm_line_end(wm_line *line)
{
    line->size = (size_t)(stpcpy(line->text + line->size, "}\n") - line->text);
    pthread_mutex_lock(&backlog.lock);
    const bool direct = !backlog.open;
    if (!direct && backlog.size + line->size > BACKLOG_BYTES) {
        backlog.dropped++;
    } else if (!direct) {
        memcpy(backlog.halves[backlog.half] + backlog.size, line->text, line->size);
        backlog.size += line->size;
        pthread_cond_signal(&backlog.filled);
    }
    pthread_mutex_unlock(&backlog.lock);
    if (direct)
        write_out(line->text, line->size);
}

void wm_log(const char *format, ...)
{
    char message[LONGEST_TEXT];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    wm_line line;
    wm_line_begin(&line, "server");
    wm_line_text(&line, "message", message);
    wm_line_end(&line);
}
