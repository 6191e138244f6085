/* GET /metrics, in Prometheus's text format. Every label's value is one of the server's own names. */
#include "compute/core/common.h"
#include "server/http/routes.h"
#include "server/machine.h"

#include <stdarg.h>

typedef struct {
    wm_buffer text;
    const char *name; /* of the family being written */
} metrics_text;

__attribute__((format(printf, 2, 3))) static void print(metrics_text *p, const char *format, ...)
{
    char line[320];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    wm_buffer_text(&p->text, line);
}

static void begin(metrics_text *p, const char *name, const char *type, const char *help)
{
    p->name = name;
    print(p, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_gauge(metrics_text *p, const char *name, const char *help, double value)
{
    begin(p, name, "gauge", help);
    print(p, "%s %.0f\n", name, value);
}

static void add_histogram(metrics_text *p, const char *labels, const wm_histogram *histogram)
{
    double count = 0;
    for (int bucket = 0; bucket < WM_BOUNDS; bucket++) {
        count += (double)histogram->counts[bucket];
        print(p, "%s_bucket{%s,le=\"%g\"} %.0f\n", p->name, labels, wm_bounds_s[bucket], count);
    }
    count += (double)histogram->counts[WM_BOUNDS];
    print(p, "%s_bucket{%s,le=\"+Inf\"} %.0f\n", p->name, labels, count);
    print(p, "%s_sum{%s} %.6f\n", p->name, labels, (double)histogram->sum_us / 1e6);
    print(p, "%s_count{%s} %.0f\n", p->name, labels, count);
}

static void add_job_histograms(metrics_text *p, const wm_tally *tallies, bool of_runs)
{
    for (size_t i = 0; wm_problems[i]; i++) {
        char labels[64];
        snprintf(labels, sizeof labels, "problem=\"%s\"", wm_problems[i]->name);
        add_histogram(p, labels, of_runs ? &tallies[i].run : &tallies[i].queued);
    }
}

static void add_jobs(metrics_text *p, const wm_queue_figures *figures)
{
    begin(p, "warpmill_jobs_total", "counter", "Jobs that have ended.");
    for (size_t i = 0; wm_problems[i]; i++)
        for (int status = WM_JOB_SUCCEEDED; status < WM_JOB_STATUSES; status++)
            print(p, "%s{problem=\"%s\",status=\"%s\"} %.0f\n", p->name, wm_problems[i]->name,
                  wm_job_status_names[status], (double)figures->tallies[i].counts[status]);
    add_gauge(p, "warpmill_queue_depth", "Jobs waiting for a worker.", figures->queued);
    begin(p, "warpmill_job_queued_seconds", "histogram", "How long jobs waited for a worker.");
    add_job_histograms(p, figures->tallies, false);
    begin(p, "warpmill_job_run_seconds", "histogram", "How long jobs ran.");
    add_job_histograms(p, figures->tallies, true);
    begin(p, "warpmill_checkpoint_seconds_total", "counter", "How long jobs have spent saving checkpoints.");
    print(p, "%s %.6f\n", p->name, figures->saving_s);
}

static void add_devices(metrics_text *p, const wm_device_info *devices, size_t count)
{
    static const char *const families[][2] = {
        {"warpmill_streams", "CUDA streams, or CPU threads."},
        {"warpmill_streams_busy", "Jobs running."},
        {"warpmill_memory_limit_bytes", "Memory that jobs may take."},
        {"warpmill_memory_used_bytes", "Memory set aside for the jobs running."},
    };
    for (size_t family = 0; family < WM_COUNT(families); family++) {
        begin(p, families[family][0], "gauge", families[family][1]);
        for (const wm_device_info *d = devices; d < devices + count; d++) {
            const double values[] = {d->streams, d->busy, d->memory_total, d->memory_used};
            print(p, "%s{device=\"%s\"} %.0f\n", p->name, d->id, values[family]);
        }
    }
}

static void add_requests(metrics_text *p, const wm_http *http)
{
    add_gauge(p, "warpmill_connections", "Open connections.", wm_connections_count(http->connections));
    add_gauge(p, "warpmill_requests_waiting", "Requests that wait for a job or a thread.", http->suspended);
    begin(p, "warpmill_requests_total", "counter", "Requests that have ended, by HTTP status; 0 if they got no reply.");
    for (int status = 0; status < WM_HTTP_STATUSES; status++)
        if (http->replies[status] > 0 || status == MHD_HTTP_OK)
            print(p, "%s{code=\"%d\"} %.0f\n", p->name, status, (double)http->replies[status]);
    begin(p, "warpmill_request_seconds", "histogram", "From a request's headers to its reply's end, waits included.");
    for (size_t i = 0; wm_routes[i].method; i++) {
        char labels[128];
        snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"", wm_routes[i].method, wm_routes[i].pattern);
        add_histogram(p, labels, &http->durations[i]);
    }
}

wm_status wm_route_metrics(wm_request *r)
{
    const wm_http *http = r->http;
    size_t count = 0;
    const wm_device_info *devices = wm_queue_devices(http->queue, false, &count, &r->arena, &r->error);
    if (!devices)
        return WM_UNAVAILABLE;
    const wm_queue_figures figures = wm_queue_measure(http->queue);
    metrics_text p = {0};
    add_jobs(&p, &figures);
    add_devices(&p, devices, count);
    add_gauge(&p, "warpmill_request_memory_bytes", "Memory held by uploads and replies.", figures.lent_bytes);
    add_gauge(&p, "warpmill_disk_used_bytes", "Size of the stored jobs.", wm_store_used_bytes(http->store));
    add_gauge(&p, "process_resident_memory_bytes", "Resident memory.", wm_machine_resident_bytes());
    add_requests(&p, http);
    WM_TRY(wm_reply_body(r, "text/plain; version=0.0.4; charset=utf-8", &p.text));
    return wm_reply_send(r, MHD_HTTP_OK);
}
