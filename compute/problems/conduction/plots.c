/* `field`, `flux` and `solved` are maps of the part. `history` is its least, mean and greatest value against time. */
#include "compute/problems/conduction/plots.h"

#include "compute/core/common.h"
#include "compute/problems/conduction/fields.h"

#include <math.h>
#include <string.h>

wm_status wm_conduction_take_slices(const wm_array *image, wm_array *slices, wm_arena *arena, wm_error *err)
{
    const size_t *shape = image->shape, size = wm_dtype_size(image->dtype);
    const size_t count =
        image->rank == 2 ? shape[0] * shape[1] : shape[1] * shape[2] + shape[0] * shape[2] + shape[0] * shape[1];
    *slices = (wm_array){image->dtype, 1, {count}};
    WM_TRY(wm_array_alloc(slices, arena, err));
    if (image->rank == 2) {
        memcpy(slices->data, image->data, count * size);
        return WM_OK;
    }
    /* A slice has one run of bytes for each choice of indices along the axes before its own. */
    char *to = slices->data;
    size_t runs = 1, run_bytes = wm_array_bytes(image);
    for (int axis = 0; axis < 3; runs *= shape[axis++]) {
        run_bytes /= shape[axis];
        for (size_t run = 0; run < runs; run++, to += run_bytes)
            memcpy(to, (const char *)image->data + (run * shape[axis] + shape[axis] / 2) * run_bytes, run_bytes);
    }
    return WM_OK;
}

static wm_status describe_history(const wm_conduction_output *out, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    static const char *const labels[] = {"max", "mean", "min"};
    const uint8_t *solved = out->solved.array.data;
    const size_t times = out->history.array.shape[0], cells = wm_array_count(&out->solved.array);
    size_t count = 0;
    for (size_t cell = 0; cell < cells; cell++)
        count += solved[cell] != 0;
    const bool takes_all = count == 0;
    const double weight = 1 / (double)(takes_all ? cells : count);
    double *lines;
    WM_TRY_ALLOC(arena, lines, WM_COUNT(labels) * times, err);
    for (size_t time = 0; time < times; time++) {
        const double *values = (const double *)out->history.array.data + time * cells;
        double least = INFINITY, most = -INFINITY, mean = 0;
        for (size_t cell = 0; cell < cells; cell++) {
            if (!solved[cell] && !takes_all)
                continue;
            least = WM_MIN(least, values[cell]);
            most = WM_MAX(most, values[cell]);
            mean += weight * values[cell];
        }
        lines[time] = most;
        lines[times + time] = fmin(fmax(mean, least), most); /* rounding may have taken it outside */
        lines[2 * times + time] = least;
    }
    *picture = (wm_picture){.kind = WM_PICTURE_LINES,
                            .title = takes_all ? "conduction, over all cells" : "conduction, over the solved cells",
                            .values = {WM_FLOAT64, 2, {WM_COUNT(labels), times}, lines},
                            .x.label = "time",
                            .y.label = "field",
                            .x_values = out->times.array.data,
                            .line_labels = {labels, WM_COUNT(labels)}};
    return WM_OK;
}

static wm_status describe_part(const wm_conduction_output *out, const wm_value *shown, const char *colour_label,
                               wm_picture *picture, wm_arena *arena, wm_error *err)
{
    wm_picture_part *part;
    WM_TRY_ALLOC(arena, part, 1, err);
    *part = (wm_picture_part){.solved = out->solved.array.data,
                              .regions = out->slices.kind == WM_ARRAY ? &out->slices.array : NULL};
    memcpy(part->spacing, out->spacing.array.data, wm_array_bytes(&out->spacing.array));
    *picture = (wm_picture){.kind = WM_PICTURE_MAP,
                            .title = shown == &out->solved         ? "conduction, the solved cells"
                                     : out->times.kind == WM_ARRAY ? "conduction, at the end"
                                                                   : "conduction",
                            .values = shown->array,
                            .colour_label = colour_label,
                            .part = part};
    return WM_OK;
}

wm_status wm_conduction_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena,
                                wm_error *err)
{
    const wm_conduction_output *out = output;
    if (strcmp(name, "field") == 0)
        return describe_part(out, &out->field, "field", picture, arena, err);
    if (strcmp(name, "flux") == 0)
        return describe_part(out, &out->flux, "magnitude of flux", picture, arena, err);
    if (strcmp(name, "solved") == 0)
        return describe_part(out, &out->solved, NULL, picture, arena, err);
    return strcmp(name, "history") == 0 ? describe_history(out, picture, arena, err) : WM_OK;
}
