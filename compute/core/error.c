#include "compute/core/error.h"

#include "compute/core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const codes[WM_STATUS_COUNT] = {
    [WM_OK] = "ok",
    [WM_MALFORMED] = "malformed",
    [WM_UNAUTHORIZED] = "unauthorized",
    [WM_FORBIDDEN] = "forbidden",
    [WM_NOT_FOUND] = "not_found",
    [WM_METHOD_NOT_ALLOWED] = "method_not_allowed",
    [WM_NOT_READY] = "not_ready",
    [WM_CANCELLED] = "cancelled",
    [WM_TOO_LARGE] = "too_large",
    [WM_INVALID_INPUT] = "invalid_input",
    [WM_EXCEEDS_LIMIT] = "exceeds_limit",
    [WM_NO_DEVICE] = "no_device",
    [WM_KEY_REUSED] = "key_reused",
    [WM_DIVERGED] = "diverged",
    [WM_NOT_CONVERGED] = "not_converged",
    [WM_NO_TOUR] = "no_tour",
    [WM_TIMEOUT] = "timeout",
    [WM_QUEUE_FULL] = "queue_full",
    [WM_UNAVAILABLE] = "unavailable",
    [WM_DEVICE_FAULT] = "device_fault",
    [WM_INTERNAL] = "internal",
};

void wm_error_set(wm_error *err, wm_status status, const char *field, const char *format, ...)
{
    err->status = status;
    wm_text_copy(err->field, sizeof err->field, field ? field : "");
    const int used = *err->field ? snprintf(err->detail, sizeof err->detail, "%s: ", err->field) : 0;
    va_list args;
    va_start(args, format);
    vsnprintf(err->detail + used, sizeof err->detail - (size_t)used, format, args);
    va_end(args);
    wm_text_clean(err->field);
    wm_text_clean(err->detail);
}

const char *wm_status_code(wm_status status)
{
    return codes[status];
}

wm_status wm_status_from_code(const char *code)
{
    for (int status = 0; status < WM_STATUS_COUNT; status++)
        if (strcmp(codes[status], code) == 0)
            return (wm_status)status;
    return WM_INTERNAL;
}
