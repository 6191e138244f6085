/* The log: one JSON object a line, on standard error. Every function is safe from any thread. */
#pragma once

#include "compute/core/error.h"

/* Between these two a thread does the writing, so that a slow reader of the log holds nothing up. */
wm_status wm_log_open(wm_error *err);
void wm_log_close(void);

/* A line with the event "server" and this message. */
void wm_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    size_t size;
    char text[2048];
} wm_line;

/* Texts may be a user's, as they came. One that is NULL or empty is left out, and so is what does not fit. */
void wm_line_begin(wm_line *line, const char *event);
void wm_line_text(wm_line *line, const char *name, const char *text);
void wm_line_number(wm_line *line, const char *name, double number); /* to six decimals */
void wm_line_end(wm_line *line);
