#include "compute/problems/aggregation/plots.h"

#include "compute/core/common.h"

#include <math.h>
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
    if (strcmp(name, "half_time") == 0 || strcmp(name, "truncation") == 0) {
        picture->x.label = "set";
        return WM_OK;
    }
    if (strcmp(name, "history") == 0 && samples > 1) {
        picture->y = is_even(times, samples) ? (wm_picture_axis){"time (s)", times[0], times[samples - 1]}
                                             : (wm_picture_axis){"sample"};
        picture->y_upwards = true;
        picture->colour_label = MASS_LABEL;
        return show_mass(picture, arena, err);
    }

    if (picture->kind == WM_PICTURE_MAP)
        picture->y.label = picture->colour_label;
    picture->kind = WM_PICTURE_LINES;
    picture->colour_label = "set";
    if (strcmp(name, "final") == 0 || strcmp(name, "history") == 0) {
        picture->y.label = MASS_LABEL;
        return show_mass(picture, arena, err);
    }
    picture->values.shape[0] = out->mass.array.shape[0];
    picture->values.shape[1] = samples;
    picture->x.label = "time (s)";
    picture->x_values = times;
    return WM_OK;
}
