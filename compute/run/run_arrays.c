/* A solve's inputs and results, on whichever device it computes. */
#include "compute/cuda/copy.h"
#include "compute/run/run.h"

struct wm_gpu_result {
    wm_array array;   /* with both its copies */
    wm_layout layout; /* of the GPU's */
    bool is_fetched;
    bool may_differ; /* the host has been given leave to change its copy */
    struct wm_gpu_result *earlier;
};

const void *wm_run_input(wm_run *run, const wm_array *array, wm_error *err)
{
    return wm_run_put(run, array->data, wm_array_bytes(array), err);
}

void *wm_run_output(wm_run *run, wm_value *value, wm_array shape, wm_error *err)
{
    if (wm_array_alloc(&shape, &run->arena, err) != WM_OK)
        return NULL;
    *value = wm_array_value(shape);
    return shape.data;
}

void *wm_run_result(wm_run *run, wm_value *value, wm_array shape, wm_error *err)
{
    void *host = wm_run_output(run, value, shape, err);
    if (!host || !run->stream)
        return host;
    struct wm_gpu_result *result = wm_arena_alloc(&run->arena, 1, sizeof *result, err);
    void *cells = result ? wm_run_alloc(run, wm_array_bytes(&shape), 1, err) : NULL;
    if (!cells)
        return NULL;
    *result = (struct wm_gpu_result){value->array, wm_flat(wm_array_bytes(&shape)), .earlier = run->results};
    result->array.on_gpu = cells;
    run->results = result;
    return cells;
}

static struct wm_gpu_result *result_at(const wm_run *run, const void *host)
{
    struct wm_gpu_result *result = run->results;
    while (result && result->array.data != host)
        result = result->earlier;
    return result;
}

wm_status wm_run_fetch_final(wm_run *run, const wm_array *array, wm_error *err)
{
    struct wm_gpu_result *result = result_at(run, array->data);
    if (!result || result->is_fetched)
        return WM_OK;
    result->is_fetched = true;
    return wm_run_copy_out(run, array->data, result->array.on_gpu, wm_array_bytes(array), err);
}

wm_status wm_run_fetch(wm_run *run, const wm_array *array, wm_error *err)
{
    struct wm_gpu_result *result = result_at(run, array->data);
    if (result)
        result->may_differ = true;
    return wm_run_fetch_final(run, array, err);
}

wm_status wm_run_fetch_all(wm_run *run, wm_error *err)
{
    for (const struct wm_gpu_result *result = run->results; result; result = result->earlier)
        WM_TRY(wm_run_fetch_final(run, &result->array, err));
    return WM_OK;
}

const void *wm_run_to_host(wm_run *run, const void *memory, wm_layout layout, wm_error *err)
{
    if (!run->stream)
        return memory;
    void *host = wm_arena_alloc(&run->arena, layout.rows, layout.row_bytes, err);
    struct wm_gpu_result *result = host ? wm_arena_alloc(&run->arena, 1, sizeof *result, err) : NULL;
    if (!result || wm_run_download(run, host, memory, layout, err) != WM_OK)
        return NULL;
    *result = (struct wm_gpu_result){{.data = host, .on_gpu = memory}, layout, true, .earlier = run->results};
    run->results = result;
    return host;
}

wm_status wm_run_leave_results(wm_run *run, const wm_record *outputs, wm_error *err)
{
    for (size_t i = 0; run->keeper.place && i < outputs->count; i++) {
        const wm_value *value = &outputs->entries[i].value;
        const struct wm_gpu_result *result = value->kind == WM_ARRAY ? result_at(run, value->array.data) : NULL;
        if (!result || result->may_differ ||
            result->layout.rows * result->layout.row_bytes != wm_array_bytes(&value->array))
            continue;
        void *place = run->keeper.place(run->keeper.context, outputs->entries[i].name, wm_array_bytes(&value->array));
        if (place)
            WM_TRY(wm_stream_pack(run->stream, place, result->array.on_gpu, result->layout, err));
    }
    return WM_OK;
}
