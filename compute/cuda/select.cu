#include "compute/cuda/select.cuh"

#include <cub/device/device_select.cuh>

namespace
{

/* With no scratch, it only says how much it needs. */
wm_status select_flagged(wm_run *run, wm_selection *list, size_t &bytes, size_t count, wm_error *err)
{
    WM_CUDA_TRY(cub::DeviceSelect::Flagged(list->scratch, bytes, list->items, list->keeps, list->kept,
                                           static_cast<int64_t>(count), wm_stream_handle(run->stream)),
                err);
    return WM_OK;
}

} // namespace

wm_status wm_selection_open(wm_run *run, wm_selection *list, size_t most, wm_error *err)
{
    *list = {};
    WM_TRY_RUN_ALLOC(run, list->items, most, err);
    WM_TRY_RUN_ALLOC(run, list->keeps, most, err);
    WM_TRY_RUN_ALLOC(run, list->kept, 1, err);
    WM_TRY(select_flagged(run, list, list->scratch_bytes, most, err));
    list->scratch = wm_run_alloc(run, list->scratch_bytes, 1, err);
    return list->scratch ? WM_OK : err->status;
}

wm_status wm_selection_close_up(wm_run *run, wm_selection *list, wm_error *err)
{
    size_t bytes = list->scratch_bytes;
    WM_TRY(select_flagged(run, list, bytes, list->count, err));
    return wm_run_fetch(run, &list->count, list->kept, sizeof list->count, err);
}
