/* The routes that describe the server. */
#include "api/formats/yaml.h"
#include "api/openapi.h"
#include "api/schema.h"
#include "server/http/routes.h"

wm_status wm_request_problem(wm_request *r)
{
    const char *name = r->arguments[0], *nearest = wm_problems[0]->name;
    r->problem = wm_problem_find(name);
    if (r->problem)
        return WM_OK;
    for (const wm_problem *const *problem = wm_problems; *problem; problem++)
        if (wm_text_distance(name, (*problem)->name) < wm_text_distance(name, nearest))
            nearest = (*problem)->name;
    return wm_fail(&r->error, WM_NOT_FOUND, NULL, "there is no problem %.60s; did you mean %s? /v1/problems lists them",
                   name, nearest);
}

wm_status wm_route_problems(wm_request *r)
{
    wm_buffer body = {0};
    wm_document_problems(&body);
    return wm_reply_json(r, &body);
}

wm_status wm_route_problem(wm_request *r)
{
    WM_TRY(wm_request_problem(r));
    wm_buffer body = {0};
    wm_document_problem(&body, r->problem);
    return wm_reply_json(r, &body);
}

wm_status wm_route_devices(wm_request *r)
{
    size_t count = 0;
    const wm_device_info *devices = wm_queue_devices(r->http->queue, true, &count, &r->arena, &r->error);
    if (!devices)
        return WM_UNAVAILABLE;
    wm_buffer body = {0};
    wm_document_devices(&body, devices, count);
    return wm_reply_json(r, &body);
}

wm_status wm_route_health(wm_request *r)
{
    wm_buffer body = {0};
    wm_buffer_text(&body, "{\"status\":\"ok\"}");
    return wm_reply_json(r, &body);
}

wm_status wm_route_readiness(wm_request *r)
{
    WM_TRY(wm_queue_ready(r->http->queue, &r->error));
    return wm_route_health(r);
}

wm_status wm_route_openapi(wm_request *r)
{
    wm_buffer body = {0};
    wm_document_openapi(&body, r->http->settings->public_url);
    WM_TRY(wm_reply_body(r, "application/yaml", &body));
    return wm_reply_send(r, MHD_HTTP_OK);
}

static wm_status send_openapi_json(wm_request *r)
{
    wm_buffer yaml = {0}, body = {0};
    wm_document_openapi(&yaml, r->http->settings->public_url);
    body.failed = yaml.failed;
    if (!yaml.failed)
        wm_yaml_to_json(&body, (wm_span){yaml.data, yaml.size});
    wm_buffer_free(&yaml);
    return wm_reply_json(r, &body);
}

wm_status wm_route_openapi_json(wm_request *r)
{
    return wm_request_work(r, 0, send_openapi_json);
}
