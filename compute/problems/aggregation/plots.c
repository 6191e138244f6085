#include "compute/problems/aggregation/plots.h"

#include "compute/core/common.h"
#include "compute/core/picture_sets.h"
#include "compute/problems/aggregation/series.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char MASS_LABEL[] = "mass at each length (M)";

/* Below this share of the peak, nothing would show. */
static const double FAINT = 1e-4;

/* Filaments only: the free monomer would dwarf them. N is often far beyond the longest, so the empty end is cut. */
static wm_status show_mass(wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const size_t rows = picture->values.shape[0], lengths = picture->values.shape[1];
    const double *c = picture->values.data;
    double peak = 0;
    size_t longest = 2;
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 2; j <= lengths; j++)
            peak = fmax(peak, (double)j * c[row * lengths + j - 1]);
    for (size_t row = 0; row < rows; row++)
        for (size_t j = longest + 1; j <= lengths; j++)
            longest = (double)j * c[row * lengths + j - 1] >= FAINT * peak ? j : longest;

    const size_t shown = WM_MIN(longest + longest / 16, lengths) - 1;
    double *mass = wm_arena_alloc(arena, rows * shown, sizeof *mass, err);
    for (size_t row = 0; mass && row < rows; row++)
        for (size_t j = 2; j < 2 + shown; j++)
            mass[row * shown + j - 2] = (double)j * c[row * lengths + j - 1];
    picture->values = (wm_array){WM_FLOAT64, 2, {rows, shown}, mass};
    picture->x = (wm_picture_axis){"length", 2, 2};
    return mass ? WM_OK : WM_UNAVAILABLE;
}

static bool is_even(const double *times, size_t count)
{
    const double span = times[count - 1] - times[0];
    for (size_t i = 1; i < count; i++)
        if (fabs(times[i] - times[i - 1] - span / (double)(count - 1)) > 1e-6 * span)
            return false;
    return span > 0;
}

/* `series` has a column for each constant that is swept, with a value for each set. */
static wm_status describe_sets(const wm_aggregation_output *out, wm_picture_sets *sets, wm_arena *arena, wm_error *err)
{
    const wm_table series = out->series.kind == WM_TABLE ? out->series.table : (wm_table){0};
    wm_swept_constant *constants;
    WM_TRY_ALLOC(arena, constants, series.width, err);
    *sets = (wm_picture_sets){out->mass.array.shape[0], .constants = constants, .noun = "set"};
    for (const wm_field *field = wm_series_columns + WM_CURVE_COLUMNS; field->name; field++) {
        const wm_column *column = wm_table_column(&series, field->name);
        if (column)
            constants[sets->constant_count++] = (wm_swept_constant){field->name, field->unit, column->numbers.data};
    }
    return WM_OK;
}

static wm_status keep_halved(const double **values, const double *half_times, size_t count, wm_arena *arena,
                             wm_error *err)
{
    double *kept;
    WM_TRY_ALLOC(arena, kept, count, err);
    for (size_t set = 0, at = 0; set < count; set++)
        if (half_times[set] >= 0)
            kept[at++] = (*values)[set];
    *values = kept;
    return WM_OK;
}

/* A half time of -1 is no time, so those sets are left out. They stay if the x axis has to count the sets. */
static wm_status describe_half_times(wm_picture *picture, const wm_picture_sets *all, wm_arena *arena, wm_error *err)
{
    wm_picture_sets sets = *all;
    for (size_t set = 0; set < all->count; set++)
        sets.count -= all->values[set] < 0;
    picture->is_power_law = true;
    if (sets.count == all->count || sets.count == 0)
        return wm_picture_sets_against_constant(picture, all, arena, err);
    wm_swept_constant *constants;
    WM_TRY_ALLOC(arena, constants, all->constant_count, err);
    for (size_t i = 0; i < all->constant_count; i++) {
        constants[i] = all->constants[i];
        WM_TRY(keep_halved(&constants[i].values, all->values, all->count, arena, err));
    }
    sets.constants = constants;
    WM_TRY(keep_halved(&sets.values, all->values, all->count, arena, err));
    WM_TRY(wm_picture_sets_against_constant(picture, &sets, arena, err));
    if (!picture->x.is_swept)
        return wm_picture_sets_against_constant(picture, all, arena, err);
    char title[160];
    snprintf(title, sizeof title, "%s: the %zu of %zu sets that reach half", picture->title, sets.count, all->count);
    picture->title = wm_arena_text(arena, wm_span_of(title), err);
    return picture->title ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_aggregation_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena,
                                 wm_error *err)
{
    const wm_aggregation_output *out = output;
    const double *times = out->times.array.data;
    const size_t samples = out->times.array.shape[0];
    if (out->truncated.boolean)
        picture->title = "aggregation (truncated by max_length)";
    if (strcmp(name, "times") == 0)
        return WM_OK;
    if (strcmp(name, "history") == 0 && samples > 1) {
        picture->y = is_even(times, samples) ? (wm_picture_axis){"time (s)", times[0], times[samples - 1]}
                                             : (wm_picture_axis){"sample"};
        picture->y_upwards = true;
        picture->colour_label = MASS_LABEL;
        return show_mass(picture, arena, err);
    }

    const char **label;
    WM_TRY_ALLOC(arena, label, 1, err);
    *label = picture->kind == WM_PICTURE_MAP ? picture->colour_label : picture->y.label;
    wm_picture_sets sets;
    WM_TRY(describe_sets(out, &sets, arena, err));
    sets.quantities = (wm_texts){label, 1};
    sets.values = picture->values.data;
    sets.places = 1;
    if (strcmp(name, "half_time") == 0)
        return describe_half_times(picture, &sets, arena, err);
    if (strcmp(name, "truncation") == 0)
        return wm_picture_sets_against_constant(picture, &sets, arena, err);
    if (strcmp(name, "final") == 0 || strcmp(name, "history") == 0) {
        *label = MASS_LABEL;
        picture->values = out->final.array; /* a history of one time is the same */
        WM_TRY(show_mass(picture, arena, err));
        sets.values = picture->values.data;
        sets.places = picture->values.shape[1];
    } else {
        picture->x.label = "time (s)";
        picture->x_values = times;
        sets.places = samples;
    }
    return wm_picture_sets_as_lines(picture, &sets, arena, err);
}
