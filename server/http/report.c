#include "server/http/report.h"

#include "api/status.h"
#include "compute/core/clock.h"
#include "server/http/routes.h"
#include "server/log.h"

/* The query is left out: a client may put anything there, a token included. */
static void log_request(const wm_request *r, double duration_s, bool delivered)
{
    wm_line line;
    wm_line_begin(&line, "request");
    wm_line_text(&line, "client", r->peer->client);
    wm_line_text(&line, "caller", r->caller.label);
    wm_line_text(&line, "method", r->method);
    wm_line_text(&line, "path", r->logged_path);
    wm_line_number(&line, "status", r->http_status);
    wm_line_text(&line, "code", r->http_status >= MHD_HTTP_BAD_REQUEST ? wm_status_code(r->error.status) : NULL);
    wm_line_text(&line, "job", r->names_job ? r->job.row.info.id : NULL);
    wm_line_number(&line, "duration_s", duration_s);
    wm_line_number(&line, "bytes_in", r->body_bytes);
    wm_line_number(&line, "bytes_out", (double)r->reply_bytes);
    wm_line_text(&line, "cut_short", delivered ? NULL : r->http_status ? "reply" : "request");
    wm_line_text(&line, "detail", r->http_status >= MHD_HTTP_INTERNAL_SERVER_ERROR ? r->error.detail : NULL);
    wm_line_end(&line);
}

void wm_report_request(const wm_request *r, bool delivered)
{
    const double duration_s = wm_clock_s() - r->began_s;
    r->http->replies[r->http_status]++;
    for (size_t i = 0; wm_routes[i].method; i++)
        if (r->route == &wm_routes[i])
            wm_histogram_add(&r->http->durations[i], duration_s);
    if (r->http->settings->log >= WM_LOG_REQUESTS)
        log_request(r, duration_s, delivered);
}
