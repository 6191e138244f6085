#include "server/http/routes.h"

#include "compute/core/common.h"

#include <string.h>

const wm_route wm_routes[] = {
    {"POST", "/v1/run/{problem}", wm_route_run, NULL, .body = WM_BODY_STORED_IF_LARGE_NPY},
    {"POST", "/v1/jobs/cancel", wm_route_cancel_labelled, wm_label_option_fields},
    {"GET", "/v1/jobs/{id}", wm_route_job, wm_poll_option_fields},
    {"DELETE", "/v1/jobs/{id}", wm_route_delete, wm_no_option_fields},
    {"GET", "/v1/jobs/{id}/request", wm_route_kept_request, wm_no_option_fields},
    {"GET", "/v1/jobs/{id}/result", wm_route_result, wm_poll_option_fields},
    {"GET", "/v1/jobs/{id}/result/{file}", wm_route_array, wm_poll_option_fields},
    {"POST", "/v1/jobs/{id}/cancel", wm_route_cancel, wm_poll_option_fields},
    {"GET", "/v1/jobs", wm_route_list, wm_list_option_fields},
    {"DELETE", "/v1/jobs", wm_route_delete_labelled, wm_label_option_fields},
    {"POST", "/v1/data", wm_route_upload, wm_no_option_fields, .body = WM_BODY_STORED},
    {"GET", "/v1/data", wm_route_list_data, wm_page_option_fields},
    {"GET", "/v1/data/{id}", wm_route_data, wm_no_option_fields},
    {"DELETE", "/v1/data/{id}", wm_route_delete_data, wm_no_option_fields},
    {"GET", "/v1/usage", wm_route_usage, wm_no_option_fields},
    {"GET", "/v1/problems", wm_route_problems, NULL},
    {"GET", "/v1/problems/{problem}", wm_route_problem, NULL},
    {"GET", "/v1/devices", wm_route_devices, NULL},
    {"GET", "/healthz", wm_route_health, NULL, true},
    {"GET", "/readyz", wm_route_readiness, NULL, true},
    {"GET", "/openapi.yaml", wm_route_openapi, NULL},
    {"GET", "/openapi.json", wm_route_openapi_json, NULL},
    {"GET", "/metrics", wm_route_metrics, NULL, true},
    {"GET", "/", wm_route_page, NULL},
    {"GET", "/web/{path}", wm_route_page, NULL},
    {"GET", "/manual/{path}", wm_route_manual, NULL},
    {0},
};
_Static_assert(WM_COUNT(wm_routes) <= WM_MOST_ROUTES, "each route has a histogram");

/* One slash at the path's end makes no difference. */
static bool matches(const char *pattern, const char *path, wm_span *arguments)
{
    for (; *pattern; pattern++) {
        const size_t size =
            *pattern != '{' ? *pattern == *path : strcspn(path, strcmp(pattern, "{path}") == 0 ? "" : "/");
        if (size == 0)
            return false;
        if (*pattern == '{') {
            *arguments++ = (wm_span){path, size};
            pattern = strchr(pattern, '}');
        }
        path += size;
    }
    return *path == '\0' || strcmp(path, "/") == 0;
}

static wm_status find(wm_request *r)
{
    const char *method = r->method, *path = r->path;
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
    for (const wm_route *route = wm_routes; route->method; route++) {
        wm_span arguments[WM_PATH_ARGUMENTS] = {0};
        if (!matches(route->pattern, path, arguments))
            continue;
        if (r->http->settings->role == WM_ROLE_WORKER && !route->on_workers)
            return wm_fail(&r->error, WM_NOT_FOUND, NULL,
                           "this node is a worker, and serves only /healthz, /readyz and /metrics (--role)");
        if (strcmp(route->method, wanted) != 0) {
            const size_t used = strlen(r->allow);
            snprintf(r->allow + used, sizeof r->allow - used, "%s%s", used ? ", " : "",
                     strcmp(route->method, "GET") == 0 ? "GET, HEAD" : route->method);
            continue;
        }
        for (int i = 0; i < WM_PATH_ARGUMENTS && arguments[i].data; i++) {
            r->arguments[i] = wm_arena_text(&r->arena, arguments[i], &r->error);
            if (!r->arguments[i])
                return WM_UNAVAILABLE;
        }
        r->route = route;
        return WM_OK;
    }
    if (*r->allow)
        return wm_fail(&r->error, WM_METHOD_NOT_ALLOWED, NULL, "this path takes %s, not %.20s", r->allow, method);
    return wm_fail(&r->error, WM_NOT_FOUND, NULL, "there is nothing at %.100s; %s/openapi.yaml lists the routes", path,
                   r->http->settings->prefix);
}

/* A proxy may take the prefix off, or leave it on. */
wm_status wm_route_find(wm_request *r)
{
    const char *prefix = r->http->settings->prefix;
    const size_t size = strlen(prefix);
    const wm_status status = find(r);
    if (status != WM_NOT_FOUND || size == 0 || strncmp(r->path, prefix, size) != 0 || !strchr("/", r->path[size]))
        return status;
    r->path = r->path[size] ? r->path + size : "/";
    return find(r);
}
