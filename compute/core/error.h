/* How failure travels: what can fail returns a wm_status and fills a wm_error once, where the cause is known. */
#pragma once

#include <stddef.h>

typedef enum {
    WM_OK,
    WM_MALFORMED,
    WM_UNAUTHORIZED,
    WM_FORBIDDEN,
    WM_NOT_FOUND,
    WM_METHOD_NOT_ALLOWED,
    WM_NOT_READY,
    WM_CANCELLED,
    WM_TOO_LARGE,
    WM_INVALID_INPUT,
    WM_EXCEEDS_LIMIT,
    WM_NO_DEVICE,
    WM_KEY_REUSED,
    WM_DIVERGED,
    WM_NOT_CONVERGED,
    WM_NO_TOUR,
    WM_NO_PLAN,
    WM_TIMEOUT,
    WM_DEPENDENCY_FAILED,
    WM_QUEUE_FULL,
    WM_UNAVAILABLE,
    WM_DEVICE_FAULT,
    WM_INTERNAL,
    WM_STATUS_COUNT
} wm_status;

typedef struct {
    wm_status status;
    char field[64];   /* empty when no field is to blame */
    char detail[512]; /* begins with the field's name; always valid UTF-8 with no control characters */
} wm_error;

/* `field` may be NULL. Users' text may be formatted in as it came: it is cleaned here. */
void wm_error_set(wm_error *err, wm_status status, const char *field, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* A macro, so that static analysis sees which status comes back. */
#define wm_fail(err, status, ...) (wm_error_set(err, status, __VA_ARGS__), (status))
#define wm_fail_memory(err) wm_fail(err, WM_UNAVAILABLE, NULL, "the server is out of memory")

#define WM_TRY(call)                     \
    do {                                 \
        const wm_status tried_ = (call); \
        if (tried_ != WM_OK)             \
            return tried_;               \
    } while (0)
