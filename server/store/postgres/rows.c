/* A job's row to and from its columns. */
#include "api/status.h"
#include "compute/core/common.h"
#include "server/store/postgres/database.h"

#include <string.h>

const char *const wm_demand_names[] = {"little", "cpu", "gpu", "either", "input"};

/* The column `live` holds some of these, little-endian as records are. */
typedef struct {
    char name[WM_NAME_BYTES];
    double value;
} figure;

wm_demand wm_demand_named(const char *name, int gpu)
{
    wm_demand demand = {WM_NEEDS_LITTLE, gpu};
    while (demand.kind < WM_NEEDS_INPUT && strcmp(wm_demand_names[demand.kind], name) != 0)
        demand.kind++;
    return demand;
}

void wm_put_row(wm_statement *q, const wm_row *row)
{
    const wm_job_info *info = &row->info;
    const bool has_error = info->error.status != WM_OK;
    wm_put_text(q, info->id);
    wm_put_raw_text(q, row->info.owner);
    wm_put_text(q, info->problem);
    wm_put_raw_text(q, info->input_json);
    wm_put_integer(q, info->priority);
    wm_put_text(q, row->wanted_device);
    wm_put_real(q, row->timeout_s);
    wm_put_integer(q, info->created_us);
    wm_put_real(q, row->cost.host_bytes);
    wm_put_real(q, row->cost.device_bytes);
    wm_put_real(q, row->cost.stored_bytes);
    wm_put_real(q, row->cost.cpu_s);
    wm_put_boolean(q, row->cpu_preferred);
    wm_put_raw_text(q, row->key);
    wm_put_bytes(q, row->key ? &row->fingerprint : NULL, sizeof row->fingerprint);
    wm_put_text(q, wm_demand_names[row->demand.kind]);
    wm_put_integer(q, row->demand.gpu);
    wm_put_text(q, wm_job_status_names[info->status]);
    wm_put_integer(q, info->attempts);
    wm_put_text(q, info->device);
    wm_put_integer(q, info->started_us);
    wm_put_integer(q, info->finished_us);
    wm_put_real(q, info->run_s);
    wm_put_real(q, info->progress.fraction);
    wm_put_text(q, has_error ? wm_status_code(info->error.status) : NULL);
    wm_put_raw_text(q, has_error ? info->error.field : NULL);
    wm_put_raw_text(q, has_error ? info->error.detail : NULL);
    wm_put_integer(q, (int64_t)row->payload.bytes);
    wm_put_integer(q, wm_chunks_key(row->payload.file));
    wm_put_integer(q, (int64_t)row->payload.hash);
    wm_put_integer(q, info->expires_us);
    wm_put_boolean(q, row->runs_alone);
    wm_put_integer(q, row->retry_us);
    const wm_last_checkpoint last = wm_row_checkpoint_to_store(row);
    wm_put_integer(q, wm_chunks_key(last.blob.file));
    wm_put_integer(q, (int64_t)last.blob.bytes);
    wm_put_integer(q, (int64_t)last.blob.hash);
    wm_put_real(q, last.progress);
    wm_put_real(q, last.run_s);
    wm_put_integer(q, last.attempts);
    wm_put_raw_text(q, *info->label ? info->label : NULL);
    wm_put_real(q, row->keep_s);
    wm_put_integer(q, row->input_form);
}

void wm_put_progress(wm_statement *q, const wm_progress *progress)
{
    figure figures[WM_MAX_LIVE] = {0};
    size_t count = 0;
    for (; count < WM_MAX_LIVE && progress->live[count].name; count++) {
        wm_text_copy(figures[count].name, WM_NAME_BYTES, progress->live[count].name);
        figures[count].value = progress->live[count].value;
    }
    wm_put_real(q, progress->fraction);
    wm_put_bytes(q, figures, count * sizeof *figures);
}

/* A copy that lasts as long as the store; NULL if there are too many. */
static const char *lasting_name(wm_postgres *store, const char *name)
{
    const char *found = NULL;
    pthread_mutex_lock(&store->lock);
    for (int i = 0; i < WM_MOST_LIVE_NAMES && !found; i++) {
        if (!*store->live_names[i])
            wm_text_copy(store->live_names[i], WM_NAME_BYTES, name);
        found = strcmp(store->live_names[i], name) == 0 ? store->live_names[i] : NULL;
    }
    pthread_mutex_unlock(&store->lock);
    return found;
}

static void take_live(wm_postgres *store, wm_cursor *c, wm_progress *progress)
{
    const wm_span bytes = wm_take_bytes(c);
    for (size_t i = 0; i < WM_MIN(bytes.size / sizeof(figure), WM_MAX_LIVE); i++) {
        figure f;
        memcpy(&f, bytes.data + i * sizeof f, sizeof f);
        f.name[WM_NAME_BYTES - 1] = '\0';
        progress->live[i].name = lasting_name(store, f.name);
        progress->live[i].value = f.value;
    }
}

#define TAKE_INTO(array, cursor) wm_text_copy(array, sizeof(array), wm_take_text(cursor))

static void take_request(wm_cursor *c, wm_row *row)
{
    wm_job_info *info = &row->info;
    TAKE_INTO(info->id, c);
    row->number = wm_store_number(info->id);
    TAKE_INTO(row->info.owner, c);
    TAKE_INTO(info->problem, c);
    info->input_json = wm_take_text(c);
    info->priority = (int)wm_take_integer(c);
    TAKE_INTO(row->wanted_device, c);
    row->timeout_s = wm_take_real(c);
    info->created_us = wm_take_integer(c);
    row->cost.host_bytes = wm_take_real(c);
    row->cost.device_bytes = wm_take_real(c);
    row->cost.stored_bytes = wm_take_real(c);
    row->cost.cpu_s = wm_take_real(c);
    row->cpu_preferred = wm_take_boolean(c);
    row->key = wm_take_bytes(c).data;
    const wm_span fingerprint = wm_take_bytes(c);
    if (fingerprint.size == sizeof row->fingerprint)
        memcpy(&row->fingerprint, fingerprint.data, fingerprint.size);
    const char *demand = wm_take_text(c);
    row->demand = wm_demand_named(demand, (int)wm_take_integer(c));
}

static void take_checkpoint(wm_cursor *c, wm_last_checkpoint *last)
{
    wm_chunks_name(&last->blob, wm_take_integer(c));
    last->blob.bytes = (size_t)wm_take_integer(c);
    last->blob.hash = (uint64_t)wm_take_integer(c);
    last->progress = wm_take_real(c);
    last->run_s = wm_take_real(c);
    last->attempts = (int)wm_take_integer(c);
}

/* The row's texts last as long as the result. */
static wm_row take_row(wm_postgres *store, wm_cursor *c)
{
    wm_row row = {.durable = true};
    wm_job_info *info = &row.info;
    take_request(c, &row);
    info->status = wm_job_status_named(wm_take_text(c));
    info->attempts = (int)wm_take_integer(c);
    TAKE_INTO(info->device, c);
    info->started_us = wm_take_integer(c);
    info->finished_us = wm_take_integer(c);
    info->run_s = wm_take_real(c);
    info->progress.fraction = wm_take_real(c);
    const char *code = wm_take_text(c);
    info->error.status = *code ? wm_status_from_code(code) : WM_OK;
    TAKE_INTO(info->error.field, c);
    TAKE_INTO(info->error.detail, c);
    row.payload.bytes = (size_t)wm_take_integer(c);
    wm_chunks_name(&row.payload, wm_take_integer(c));
    row.payload.hash = (uint64_t)wm_take_integer(c);
    info->expires_us = wm_take_integer(c);
    row.runs_alone = wm_take_boolean(c);
    row.retry_us = wm_take_integer(c);
    take_checkpoint(c, &row.checkpoint);
    TAKE_INTO(info->label, c);
    row.keep_s = wm_take_real(c);
    row.input_form = (wm_input_form)wm_take_integer(c);
    take_live(store, c, &info->progress);
    return row;
}

wm_status wm_postgres_rows(wm_store *base, wm_statement *q, wm_row_visitor *visit, void *context, wm_error *err)
{
    PGresult *result = NULL;
    WM_TRY(wm_postgres_ask(base, q, &result, err));
    for (int i = 0; i < PQntuples(result); i++) {
        const wm_row row = take_row(wm_postgres_of(base), &(wm_cursor){result, i});
        visit(context, &row);
    }
    PQclear(result);
    return WM_OK;
}

wm_status wm_postgres_jobs(wm_store *base, wm_statement *q, int64_t lease, wm_job_visitor *visit, void *context,
                           wm_error *err)
{
    PGresult *result = NULL;
    WM_TRY(wm_postgres_ask(base, q, &result, err));
    for (int i = 0; i < PQntuples(result); i++) {
        wm_cursor c = {result, i};
        wm_row row = take_row(wm_postgres_of(base), &c);
        const wm_span contents = wm_take_bytes(&c);
        row.lease = lease;
        visit(context, &row, contents.size == row.payload.bytes ? contents.data : NULL);
    }
    PQclear(result);
    return WM_OK;
}
