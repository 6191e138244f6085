#include "server/store/data.h"

#include "compute/core/clock.h"
#include "server/store/backend.h"
#include "server/store/hash.h"

#include <stdlib.h>
#include <string.h>

struct wm_data_hash {
    XXH3_state_t state;
};

const char wm_data_heading[WM_DATA_HEADING_BYTES] = "warpmill data";

/* A new name, of the kind that jobs have. */
static wm_status make_name(wm_store *store, char name[static WM_ID_BYTES], wm_error *err)
{
    wm_row row;
    WM_TRY(wm_store_name(store, &row, err));
    memcpy(name, row.info.id, WM_ID_BYTES);
    return WM_OK;
}

static wm_status begin(wm_store *store, wm_data_writer *writer, wm_error *err)
{
    char name[WM_ID_BYTES];
    writer->hash = aligned_alloc(_Alignof(struct wm_data_hash), sizeof *writer->hash);
    if (!writer->hash)
        return wm_fail_memory(err);
    XXH3_INITSTATE(&writer->hash->state);
    XXH3_64bits_reset(&writer->hash->state);
    WM_TRY(make_name(store, name, err));
    return store->ops->begin_file(store, name, (wm_span){wm_data_heading, sizeof wm_data_heading}, &writer->datum.blob,
                                  err);
}

wm_status wm_data_append(wm_store *store, wm_data_writer *writer, wm_span piece, wm_error *err)
{
    wm_datum *datum = &writer->datum;
    if (!writer->hash)
        WM_TRY(begin(store, writer, err));
    WM_TRY(wm_store_check_disk(store, (double)piece.size, err));
    XXH3_64bits_update(&writer->hash->state, piece.data, piece.size);
    WM_TRY(store->ops->extend_file(store, &datum->blob, piece, err));
    datum->blob.bytes += piece.size;
    datum->info.bytes += (int64_t)piece.size;
    return WM_OK;
}

static wm_status put(wm_store *store, wm_data_writer *writer, const char *job_id, bool *is_new, wm_error *err)
{
    writer->datum.blob.hash = XXH3_64bits_digest(&writer->hash->state);
    WM_TRY(store->ops->put_data(store, &writer->datum, job_id, is_new, err));
    free(writer->hash);
    writer->hash = NULL;
    return WM_OK;
}

wm_status wm_data_keep(wm_store *store, wm_data_writer *writer, bool *is_new, wm_error *err)
{
    WM_TRY(wm_store_sync(store, &writer->datum.blob, err));
    writer->datum.info.expires_us = wm_date_us() + store->keep_us;
    return put(store, writer, NULL, is_new, err);
}

wm_status wm_data_lend(wm_store *store, wm_data_writer *writer, const char *job_id, wm_error *err)
{
    WM_TRY(make_name(store, writer->datum.info.id, err));
    writer->datum.info.expires_us = WM_HIDDEN_US;
    return put(store, writer, job_id, &(bool){false}, err);
}

void wm_data_close(wm_store *store, wm_data_writer *writer)
{
    if (writer->hash)
        wm_store_discard(store, &writer->datum.blob);
    free(writer->hash);
    writer->hash = NULL;
}

wm_status wm_data_list(wm_store *store, wm_data_filter filter, wm_buffer *data, wm_error *err)
{
    WM_TRY(store->ops->list_data(store, filter, data, err));
    return data->failed ? wm_fail_memory(err) : WM_OK;
}

wm_status wm_data_not_found(const char *id, wm_error *err)
{
    return wm_fail(err, WM_NOT_FOUND, NULL, "there is no data %.70s; it may have been deleted, or have expired", id);
}

wm_status wm_data_find_as(wm_store *store, wm_data_filter filter, wm_datum *datum, wm_error *err)
{
    wm_buffer found = {0};
    filter.exactly = true;
    filter.limit = 1;
    wm_status status = wm_data_list(store, filter, &found, err);
    if (status == WM_OK && found.size == 0)
        status = wm_data_not_found(filter.first, err);
    if (status == WM_OK)
        memcpy(datum, found.data, sizeof *datum);
    wm_buffer_free(&found);
    return status;
}

wm_status wm_data_find(wm_store *store, const char *owner, const char *id, wm_datum *datum, wm_error *err)
{
    return wm_is_digest(id) ? wm_data_find_as(store, (wm_data_filter){owner, id}, datum, err)
                            : wm_data_not_found(id, err);
}

wm_status wm_data_remove(wm_store *store, const char *owner, const char *id, wm_error *err)
{
    wm_datum datum;
    WM_TRY(wm_data_find(store, owner, id, &datum, err));
    return store->ops->remove_data(store, &datum, err);
}
