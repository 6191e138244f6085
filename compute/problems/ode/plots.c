/* The outputs against time, or at the last time against what was swept. */
#include "compute/core/picture_sets.h"
#include "compute/problems/ode/ode.h"
#include "compute/problems/ode/summary.h"

enum { MEDIAN = 2 };

/* The picture's lines, and then its bands, each as outputs by times. */
static size_t plane_of(size_t quantile)
{
    return quantile == MEDIAN ? 0 : quantile < MEDIAN ? quantile + 1 : quantile;
}

static wm_status describe_quantiles(const wm_array *quantiles, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const size_t samples = quantiles->shape[1], width = quantiles->shape[2], cells = samples * width;
    const double *from = quantiles->data;
    double *planes;
    WM_TRY_ALLOC(arena, planes, WM_QUANTILES * cells, err);
    for (size_t q = 0; q < WM_QUANTILES; q++)
        for (size_t cell = 0; cell < cells; cell++)
            planes[plane_of(q) * cells + cell % width * samples + cell / width] = from[q * cells + cell];
    picture->values = (wm_array){WM_FLOAT64, 2, {width, samples}, planes};
    picture->bands = planes + cells;
    return WM_OK;
}

/* What the model draws tells sets apart just as what the table gives does. */
static wm_status describe_sets(const wm_ode_output *out, wm_picture_sets *sets, wm_arena *arena, wm_error *err)
{
    const wm_texts swept = out->swept.kind == WM_ARRAY ? out->swept_names.texts : (wm_texts){0};
    const wm_table drawn = out->drawn.kind == WM_TABLE ? out->drawn.table : (wm_table){0};
    wm_swept_constant *constants;
    WM_TRY_ALLOC(arena, constants, swept.count + drawn.width, err);
    *sets = (wm_picture_sets){out->final.array.shape[0],
                              .quantities = out->names.texts,
                              .constants = constants,
                              .noun = "set",
                              .names = out->set_names.kind == WM_TEXTS ? out->set_names.texts : (wm_texts){0},
                              .numbers = out->kept.kind == WM_ARRAY ? out->kept.array.data : NULL};
    for (size_t i = 0; i < swept.count; i++)
        constants[sets->constant_count++] =
            (wm_swept_constant){swept.items[i], .values = (const double *)out->swept.array.data + i * sets->count};
    for (size_t i = 0; i < drawn.width; i++)
        constants[sets->constant_count++] =
            (wm_swept_constant){drawn.columns[i].name, .values = drawn.columns[i].numbers.data};
    return WM_OK;
}

wm_status wm_ode_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_ode_output *out = output;
    if (strcmp(name, "times") == 0 || strcmp(name, "kept") == 0)
        return WM_OK;
    const size_t samples = out->times.array.shape[0];
    const char *unit = out->time_unit.kind == WM_TEXT ? out->time_unit.text : NULL;
    const char *time =
        out->times_header.kind == WM_TEXT ? out->times_header.text : wm_picture_label("time", unit, arena, err);
    if (!time)
        return WM_UNAVAILABLE;
    *picture = (wm_picture){.kind = WM_PICTURE_LINES,
                            .title = "ode",
                            .x.label = time,
                            .y.label = "value",
                            .x_values = out->times.array.data,
                            .line_labels = out->names.texts};
    if (strcmp(name, "mean") == 0) {
        picture->title = "ode, the mean of the sets";
        return wm_picture_sets_as_lines(picture, &(wm_picture_sets){1, samples, out->names.texts, out->mean.array.data},
                                        arena, err);
    }
    if (out->quantiles.kind == WM_ARRAY)
        return describe_quantiles(&out->quantiles.array, picture, arena, err);
    wm_picture_sets sets;
    WM_TRY(describe_sets(out, &sets, arena, err));
    if (strcmp(name, "final") == 0) {
        picture->title = "ode, at the last time";
        picture->x_values = NULL;
        sets.places = 1;
        sets.values = out->final.array.data;
        return wm_picture_sets_against_constant(picture, &sets, arena, err);
    }
    sets.places = samples;
    sets.values = out->values.array.data;
    return wm_picture_sets_as_lines(picture, &sets, arena, err);
}
