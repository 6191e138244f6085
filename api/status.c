#include "api/status.h"

#include <string.h>

static const struct {
    const char *code;
    unsigned http;
    const char *title;
} statuses[WM_STATUS_COUNT] = {
    [WM_OK] = {"ok", 200, "OK"},
    [WM_MALFORMED] = {"malformed", 400, "Malformed request"},
    [WM_UNAUTHORIZED] = {"unauthorized", 401, "Unauthorized"},
    [WM_FORBIDDEN] = {"forbidden", 403, "Forbidden"},
    [WM_NOT_FOUND] = {"not_found", 404, "Not found"},
    [WM_METHOD_NOT_ALLOWED] = {"method_not_allowed", 405, "Method not allowed"},
    [WM_NOT_READY] = {"not_ready", 409, "Not ready"},
    [WM_CANCELLED] = {"cancelled", 410, "Cancelled"},
    [WM_TOO_LARGE] = {"too_large", 413, "Body too large"},
    [WM_INVALID_INPUT] = {"invalid_input", 422, "Invalid input"},
    [WM_EXCEEDS_LIMIT] = {"exceeds_limit", 422, "Exceeds a limit"},
    [WM_NO_DEVICE] = {"no_device", 422, "No such device"},
    [WM_KEY_REUSED] = {"key_reused", 422, "Idempotency key reused"},
    [WM_DIVERGED] = {"diverged", 422, "Diverged"},
    [WM_NOT_CONVERGED] = {"not_converged", 422, "Not converged"},
    [WM_NO_TOUR] = {"no_tour", 422, "No tour"},
    [WM_NO_PLAN] = {"no_plan", 422, "No plan"},
    [WM_TIMEOUT] = {"timeout", 422, "Timed out"},
    [WM_DEPENDENCY_FAILED] = {"dependency_failed", 422, "Dependency failed"},
    [WM_QUEUE_FULL] = {"queue_full", 429, "Queue full"},
    [WM_UNAVAILABLE] = {"unavailable", 503, "Unavailable"},
    [WM_DEVICE_FAULT] = {"device_fault", 500, "Device fault"},
    [WM_INTERNAL] = {"internal", 500, "Internal error"},
};

unsigned wm_http_status(wm_status status)
{
    return statuses[status].http;
}

const char *wm_status_title(wm_status status)
{
    return statuses[status].title;
}

const char *wm_status_code(wm_status status)
{
    return statuses[status].code;
}

wm_status wm_status_from_code(const char *code)
{
    for (int status = 0; status < WM_STATUS_COUNT; status++)
        if (strcmp(statuses[status].code, code) == 0)
            return (wm_status)status;
    return WM_INTERNAL;
}
