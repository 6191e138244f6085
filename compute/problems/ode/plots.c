/* A labelled line for each output of each set, and where those would be too many, the median in bands. */
#include "compute/problems/ode/ode.h"
#include "compute/problems/ode/summary.h"

#include <stdio.h>

/* The bands of a picture of `values` come from at most so many sets, evenly spread, and from about so many values. */
static const size_t MOST_SETS = 2000, MOST_VALUES = 4000000, LEAST_SETS = 100;

enum { MEDIAN = 2 };

/* The picture's lines, and then its bands, each as outputs by times. */
static size_t plane_of(int quantile)
{
    return quantile == MEDIAN ? 0 : quantile < MEDIAN ? (size_t)quantile + 1 : (size_t)quantile;
}

static void transpose(double *to, const double *from, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            to[column * rows + row] = from[row * columns + column];
}

static wm_status find_bands(const wm_array *values, double *planes, wm_arena *arena, wm_error *err)
{
    const size_t sets = values->shape[0], samples = values->shape[1], width = values->shape[2], cells = samples * width;
    const size_t count = WM_MIN(sets, WM_MIN(WM_MAX(MOST_VALUES / cells, LEAST_SETS), MOST_SETS));
    double *column;
    WM_TRY_ALLOC(arena, column, count, err);
    for (size_t cell = 0; cell < cells; cell++) {
        for (size_t i = 0; i < count; i++) {
            /* Steps of the golden ratio do not fall in with the period of a sweep over a grid. */
            const size_t set = count == sets ? i : (size_t)(fmod((double)i * 0.6180339887498949, 1) * (double)sets);
            column[i] = ((const double *)values->data)[set * cells + cell];
        }
        wm_sort_reals(column, count);
        for (int q = 0; q < WM_QUANTILES; q++) {
            const double rank = wm_quantile_shares[q] * (double)(count - 1), below = column[(size_t)rank];
            planes[plane_of(q) * cells + cell % width * samples + cell / width] =
                below + (rank - floor(rank)) * (column[(size_t)ceil(rank)] - below);
        }
    }
    return WM_OK;
}

static wm_status label_each_set(const wm_ode_output *out, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_texts sets = out->set_names.texts, names = out->names.texts;
    const char **labels;
    WM_TRY_ALLOC(arena, labels, sets.count * names.count, err);
    for (size_t i = 0; i < sets.count * names.count; i++) {
        char label[128];
        snprintf(label, sizeof label, "%.60s, %.60s", names.items[i % names.count], sets.items[i / names.count]);
        if (!(labels[i] = wm_arena_text(arena, wm_span_of(label), err)))
            return WM_UNAVAILABLE;
    }
    picture->line_labels = (wm_texts){labels, sets.count * names.count};
    picture->values.shape[0] = picture->line_labels.count;
    return WM_OK;
}

wm_status wm_ode_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_ode_output *out = output;
    if (strcmp(name, "times") == 0 || strcmp(name, "kept") == 0)
        return WM_OK;
    const bool is_summary = out->quantiles.kind == WM_ARRAY, is_mean = strcmp(name, "mean") == 0;
    const bool is_by_set = strcmp(name, "final") == 0 && !is_summary;
    const wm_array *shown = is_by_set    ? &out->final.array
                            : is_mean    ? &out->mean.array
                            : is_summary ? &out->quantiles.array
                                         : &out->values.array;
    const size_t width = out->names.texts.count, places = shown->shape[shown->rank - 2], cells = places * width;
    const bool shows_each_set = shown == &out->values.array && out->set_names.kind == WM_TEXTS;
    const size_t given = shown->rank == 3 ? shown->shape[0] : 1;
    const bool has_bands = given > 1 && !shows_each_set;
    double *planes;
    WM_TRY_ALLOC(arena, planes, (has_bands ? WM_QUANTILES : given) * cells, err);
    if (has_bands && !is_summary)
        WM_TRY(find_bands(shown, planes, arena, err));
    else
        for (size_t i = 0; i < given; i++)
            transpose(planes + (has_bands ? plane_of((int)i) : i) * cells, (const double *)shown->data + i * cells,
                      places, width);
    *picture = (wm_picture){.kind = WM_PICTURE_LINES,
                            .title = is_by_set ? "ode, at the last time"
                                     : is_mean ? "ode, the mean of the sets"
                                               : "ode",
                            .values = {WM_FLOAT64, 2, {width, places}, planes},
                            .x.label = is_by_set ? "set" : "time",
                            .y.label = "value",
                            .x_values = is_by_set ? NULL : out->times.array.data,
                            .line_labels = out->names.texts,
                            .bands = has_bands ? planes + cells : NULL};
    return shows_each_set ? label_each_set(out, picture, arena, err) : WM_OK;
}
