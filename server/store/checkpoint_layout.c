#include "server/store/checkpoint_layout.h"

#include "compute/core/common.h"
#include "server/store/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wm_checkpoint_label wm_checkpoint_label_for(bool on_gpu)
{
    wm_checkpoint_label label = {0};
    snprintf(label.text, sizeof label.text, "warpmill %s checkpoint, %s", WM_VERSION, on_gpu ? "cuda" : "cpu");
    return label;
}

/* A solver lists its state in parts of any size, and the sink takes an array in pieces of one size. */
typedef struct {
    XXH3_state_t hash;
    const wm_blob_source *source;
    wm_file_sink *sink;
    void *context;
    char *gathered;
    size_t gathered_bytes;
} writer;

static wm_status pass_on(writer *w, wm_span piece, wm_error *err)
{
    WM_TRY(wm_blob_check_stop(w->source->stop, err));
    XXH3_64bits_update(&w->hash, piece.data, piece.size);
    w->gathered_bytes = 0;
    return w->sink(w->context, false, piece, err);
}

static wm_status take_part(void *context, wm_span part, wm_error *err)
{
    writer *w = context;
    for (size_t bytes = 0; part.size > 0; part = wm_span_from(part, bytes)) {
        bytes = WM_MIN(part.size, WM_FILE_PIECE_BYTES - w->gathered_bytes);
        if (bytes == WM_FILE_PIECE_BYTES) {
            WM_TRY(pass_on(w, (wm_span){part.data, bytes}, err));
            continue;
        }
        memcpy(w->gathered + w->gathered_bytes, part.data, bytes);
        w->gathered_bytes += bytes;
        if (w->gathered_bytes == WM_FILE_PIECE_BYTES)
            WM_TRY(pass_on(w, (wm_span){w->gathered, w->gathered_bytes}, err));
    }
    return WM_OK;
}

wm_status wm_checkpoint_file_write(const wm_blob_source *source, wm_file_sink *sink, void *context, wm_blob *blob,
                                   wm_error *err)
{
    const wm_checkpoint *checkpoint = source->checkpoint;
    const wm_checkpoint_label label = wm_checkpoint_label_for(checkpoint->run->stream != NULL);
    WM_TRY(sink(context, true, (wm_span){label.text, sizeof label}, err));

    writer w = {.source = source, .sink = sink, .context = context, .gathered = malloc(WM_FILE_PIECE_BYTES)};
    XXH3_64bits_reset(&w.hash);
    wm_status status = w.gathered ? wm_checkpoint_write(checkpoint, take_part, &w, err) : wm_fail_memory(err);
    if (status == WM_OK && w.gathered_bytes > 0)
        status = pass_on(&w, (wm_span){w.gathered, w.gathered_bytes}, err);
    free(w.gathered);
    blob->hash = XXH3_64bits_digest(&w.hash);
    return status;
}
