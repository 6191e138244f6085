/* A checkpoint is a header, and each stage's size and then its bytes, outermost stage first. It is streamed from where
 * the state lies, so saving takes no memory to speak of. */
#include "compute/run/checkpoint.h"

#include "compute/core/common.h"

#include <stdlib.h>
#include <string.h>

enum { DOWNLOAD_PIECE_BYTES = 8 << 20 };

typedef struct {
    double fraction; /* of the way */
    uint64_t on_gpu;
} header;

static wm_status fail_mismatch(wm_run *run, wm_error *err)
{
    run->saved_is_unusable = true;
    return wm_fail(err, WM_INTERNAL, NULL, "the checkpoint does not match the solver's state");
}

/* Counts the bytes. Returns whether they are to be copied too. */
static bool take_part(wm_state_pass *pass, size_t bytes)
{
    if (pass->status == WM_OK && pass->purpose == WM_STATE_RESTORE && bytes > pass->unread.size - pass->bytes)
        pass->status = fail_mismatch(pass->run, pass->err);
    if (pass->status != WM_OK)
        return false;
    pass->bytes += bytes;
    return pass->purpose != WM_STATE_MEASURE && bytes > 0;
}

void wm_state_host(wm_state_pass *pass, void *data, size_t bytes)
{
    if (!take_part(pass, bytes))
        return;
    if (pass->purpose == WM_STATE_SAVE)
        pass->status = pass->sink(pass->sink_context, (wm_span){data, bytes}, pass->err);
    else
        memcpy(data, pass->unread.data + pass->bytes - bytes, bytes);
}

static wm_status save_from_gpu(const wm_state_pass *pass, const char *data, size_t bytes)
{
    char *piece = malloc(WM_MIN(bytes, DOWNLOAD_PIECE_BYTES));
    wm_status status = piece ? WM_OK : wm_fail_memory(pass->err);
    for (size_t done = 0; status == WM_OK && done < bytes; done += DOWNLOAD_PIECE_BYTES) {
        const size_t size = WM_MIN(bytes - done, DOWNLOAD_PIECE_BYTES);
        status = wm_run_copy_out(pass->run, piece, data + done, size, pass->err);
        if (status == WM_OK)
            status = pass->sink(pass->sink_context, (wm_span){piece, size}, pass->err);
    }
    free(piece);
    return status;
}

void wm_state_memory(wm_state_pass *pass, void *data, size_t bytes)
{
    if (!pass->run->stream)
        wm_state_host(pass, data, bytes);
    else if (take_part(pass, bytes))
        pass->status = pass->purpose == WM_STATE_SAVE
                           ? save_from_gpu(pass, data, bytes)
                           : wm_run_copy_in(pass->run, data, pass->unread.data + pass->bytes - bytes, bytes, pass->err);
}

static wm_status list_stage(const wm_state *state, wm_state_pass *pass)
{
    wm_error own;
    const wm_status status = state->list(state->context, pass, &own);
    if (pass->status != WM_OK)
        return pass->status;
    if (status != WM_OK)
        *pass->err = own;
    return status;
}

wm_status wm_run_open_checkpoint(wm_run *run, wm_error *err)
{
    header saved;
    if (!wm_run_is_resuming(run))
        return WM_OK;
    if (run->saved.size <= sizeof saved)
        return fail_mismatch(run, err);
    memcpy(&saved, run->saved.data, sizeof saved);
    if (saved.on_gpu != (run->stream != NULL))
        return fail_mismatch(run, err);
    run->progress.fraction = saved.fraction;
    run->saved = wm_span_from(run->saved, sizeof saved);
    return WM_OK;
}

wm_status wm_run_restore(wm_run *run, const wm_state *state, wm_error *err)
{
    uint64_t bytes = 0;
    if (!wm_run_is_resuming(run))
        return WM_OK;
    if (run->saved.size >= sizeof bytes)
        memcpy(&bytes, run->saved.data, sizeof bytes);
    if (run->saved.size < sizeof bytes || bytes > run->saved.size - sizeof bytes)
        return fail_mismatch(run, err);
    wm_state_pass pass = {run, WM_STATE_RESTORE, .unread = {run->saved.data + sizeof bytes, bytes}, .err = err};
    run->saved = wm_span_from(run->saved, sizeof bytes + bytes);
    WM_TRY(list_stage(state, &pass));
    return pass.bytes == bytes ? WM_OK : fail_mismatch(run, err);
}

static wm_status measure_stage(wm_run *run, const wm_state *state, uint64_t *bytes, wm_error *err)
{
    wm_state_pass pass = {run, WM_STATE_MEASURE, .err = err};
    WM_TRY(list_stage(state, &pass));
    *bytes = pass.bytes;
    return WM_OK;
}

wm_status wm_run_checkpoint(wm_run *run, const wm_state *state, wm_progress progress, wm_error *err)
{
    WM_TRY(wm_run_report(run, progress, err));
    if (!state || !run->hooks.wants_checkpoint || wm_run_is_resuming(run) || !run->hooks.wants_checkpoint(run->owner))
        return WM_OK;
    wm_checkpoint checkpoint = {run, state, sizeof(header)};
    for (const wm_state *stage = state; stage; stage = stage->outer) {
        uint64_t bytes = 0;
        WM_TRY(measure_stage(run, stage, &bytes, err));
        checkpoint.bytes += sizeof bytes + bytes;
    }
    run->is_saving = true;
    const wm_status status = run->hooks.save(run->owner, &checkpoint, err);
    run->is_saving = false;
    return status == WM_OK ? wm_run_check_stop(run, err) : status;
}

wm_status wm_checkpoint_write(const wm_checkpoint *checkpoint, wm_checkpoint_sink *sink, void *context, wm_error *err)
{
    const header first = {checkpoint->run->progress.fraction, checkpoint->run->stream != NULL};
    WM_TRY(sink(context, (wm_span){(const char *)&first, sizeof first}, err));
    for (const wm_state *written = NULL, *stage = NULL; written != checkpoint->state; written = stage) {
        for (stage = checkpoint->state; stage->outer != written;)
            stage = stage->outer;
        uint64_t bytes = 0;
        wm_state_pass pass = {checkpoint->run, WM_STATE_SAVE, .sink = sink, .sink_context = context, .err = err};
        WM_TRY(measure_stage(checkpoint->run, stage, &bytes, err));
        WM_TRY(sink(context, (wm_span){(const char *)&bytes, sizeof bytes}, err));
        WM_TRY(list_stage(stage, &pass));
        if (pass.bytes != bytes)
            return wm_fail(err, WM_INTERNAL, NULL, "the solver's state changed size while it was being saved");
    }
    return WM_OK;
}
