/* Warnings. A job that succeeds has the answer; it warns only where the request itself set a limit that cut the answer
 * short, or gave input that made no difference or that leaves the answer open. Warnings are stored with the result. */
#pragma once

#include "compute/core/record.h"

typedef enum {
    WM_WARN_NOT_CONVERGED,
    WM_WARN_TRUNCATED,
    WM_WARN_NO_EFFECT,
    WM_WARN_SETS_FAILED,
    WM_WARN_NOT_IDENTIFIABLE,
    WM_WARN_AT_BOUND,
    WM_WARN_NOT_UNIQUE,
    WM_WARN_SMOOTHED_EDGES,
    WM_WARN_UNSERVED,
    WM_WARN_UNUSED_COLUMN,
} wm_warning_code;

typedef struct {
    const char *code;
    const char *field;  /* the limit or the input concerned */
    const char *detail; /* begins with the field's name */
} wm_warning;

/* Those of one solve. It starts zeroed. */
typedef struct {
    size_t count;
    const char **texts; /* in the arena */
} wm_warnings;

/* `field` is a literal. The warning is kept in `arena`. */
wm_status wm_warnings_add(wm_warnings *warnings, wm_arena *arena, wm_error *err, wm_warning_code code,
                          const char *field, const char *format, ...) __attribute__((format(printf, 6, 7)));

/* Adds them to a result, if there are any. */
wm_status wm_warnings_to_record(const wm_warnings *warnings, wm_record *result, wm_arena *arena, wm_error *err);

size_t wm_result_warning_count(const wm_record *result);
wm_warning wm_result_warning(const wm_record *result, size_t index);
