/* Checkpoints to and from the store. */
#include "compute/core/clock.h"
#include "server/store/backend.h"
#include "server/store/checkpoint_layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

wm_status wm_store_write_checkpoint(wm_store *store, const char *job_id, const wm_checkpoint *checkpoint,
                                    const _Atomic int *stop, wm_blob *blob, wm_error *err)
{
    char role[WM_NAME_BYTES];
    snprintf(role, sizeof role, WM_CHECKPOINT_ROLE "%" PRIx64, (uint64_t)wm_date_us());
    *blob = (wm_blob){.bytes = sizeof(wm_checkpoint_label) + checkpoint->bytes};
    WM_TRY(wm_store_check_disk(store, (double)blob->bytes, err));
    const wm_blob_source source = {job_id, role, .stop = stop, .checkpoint = checkpoint};
    WM_TRY(store->ops->write_file(store, &source, wm_checkpoint_file_write, blob, err));
    const wm_status status = wm_store_sync(store, blob, err);
    if (status != WM_OK)
        wm_store_discard(store, blob);
    return status;
}

wm_status wm_store_load_checkpoint(wm_store *store, const wm_row *row, bool on_gpu, wm_loaded *loaded, wm_span *state,
                                   wm_error *err)
{
    const wm_checkpoint_label label = wm_checkpoint_label_for(on_gpu);
    loaded->job_id = row->info.id;
    loaded->blob = row->checkpoint.blob;
    const wm_large_array array = {sizeof label, loaded->blob.bytes - sizeof label, loaded->blob.hash};
    wm_status status = loaded->blob.bytes > sizeof label ? store->ops->open_file(store, loaded, err) : WM_INTERNAL;
    if (status == WM_OK && memcmp(loaded->mapping.data, label.text, sizeof label) != 0)
        return wm_fail(err, WM_INTERNAL, NULL, "its checkpoint is from another release, or another kind of device");
    if (status == WM_OK && store->ops->fetch)
        status = store->ops->fetch(store, loaded, &array, err);
    if (status == WM_OK)
        status = wm_file_check_array(loaded, &array, err);
    if (status == WM_OK)
        *state = wm_span_from(loaded->mapping, sizeof label);
    return status == WM_INTERNAL ? wm_fail(err, status, NULL, "its checkpoint is missing or damaged") : status;
}
