#include "compute/cuda/select.cuh"

#include <cub/device/device_select.cuh>

namespace
{

/* With no scratch, it only says how much it needs. */
wm_status select_flagged(wm_stream *stream, wm_selection *list, size_t &bytes, size_t count, wm_error *err)
{
    WM_CUDA_TRY(cub::DeviceSelect::Flagged(list->scratch, bytes, list->items, list->keeps, list->kept,
                                           static_cast<int64_t>(count), wm_stream_handle(stream)),
                err);
    return WM_OK;
}

} // namespace

wm_status wm_selection_open(wm_stream *stream, wm_selection *list, size_t most, wm_error *err)
{
    *list = {};
    list->items = static_cast<uint32_t *>(wm_stream_alloc(stream, most, sizeof *list->items, err));
    list->keeps = static_cast<uint8_t *>(wm_stream_alloc(stream, most, sizeof *list->keeps, err));
    list->kept = static_cast<uint32_t *>(wm_stream_alloc(stream, 1, sizeof *list->kept, err));
    if (!list->items || !list->keeps || !list->kept)
        return err->status;
    WM_TRY(select_flagged(stream, list, list->scratch_bytes, most, err));
    list->scratch = wm_stream_alloc(stream, list->scratch_bytes, 1, err);
    return list->scratch ? WM_OK : err->status;
}

wm_status wm_selection_compact(wm_stream *stream, wm_selection *list, wm_error *err)
{
    size_t bytes = list->scratch_bytes;
    WM_TRY(select_flagged(stream, list, bytes, list->count, err));
    return wm_stream_download(stream, 1, &list->count, list->kept, wm_flat(sizeof list->count), err);
}
