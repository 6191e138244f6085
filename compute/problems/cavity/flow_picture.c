#include "compute/problems/cavity/flow_picture.h"

#include "compute/core/common.h"

#include <math.h>
#include <string.h>

enum { MAIN_LINES = 12 };

/* Of the way from a wall's value to an eddy's extreme. The last is all but the line that divides it from the main flow.
 */
static const double EDDY_SHARES[] = {0.85, 0.5, 0.2, 0.04, 1e-4};

/* The main flow gets even lines. An eddy is thousands of times weaker, so it gets lines by its own strength. */
static wm_status choose_streamlines(const wm_array *psi, bool has_lid, wm_picture *picture, wm_arena *arena,
                                    wm_error *err)
{
    const double *values = psi->data;
    double lowest = 0, highest = 0,
           *levels = wm_arena_alloc(arena, MAIN_LINES + 2 * WM_COUNT(EDDY_SHARES), sizeof *levels, err);
    if (!levels)
        return WM_UNAVAILABLE;
    for (size_t i = 0, count = wm_array_count(psi); i < count; i++) {
        lowest = WM_MIN(lowest, values[i]);
        highest = WM_MAX(highest, values[i]);
    }
    const double from = has_lid ? lowest : 0, to = has_lid ? 0 : values[psi->shape[1] - 2];
    size_t count = 0;
    for (; count < MAIN_LINES; count++)
        levels[count] = from + (to - from) * ((double)count + 0.5) / MAIN_LINES;
    for (size_t i = 0; i < WM_COUNT(EDDY_SHARES); i++) {
        if (from - lowest > 1e-9 * (to - from))
            levels[count++] = from + EDDY_SHARES[i] * (lowest - from);
        if (highest - to > 1e-9 * (to - from))
            levels[count++] = to + EDDY_SHARES[i] * (highest - to);
    }
    if (has_lid) /* the main flow is slow near the walls, where even lines would leave a gap */
        levels[count++] = 0.005 * lowest;
    picture->contours = (wm_picture_contours){values, levels, count};
    return WM_OK;
}

wm_status wm_flow_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_cavity_output *out = output;
    const bool has_lid = out->psi.array.shape[0] % 2;
    picture->x = (wm_picture_axis){"x", 0, has_lid};
    picture->y = (wm_picture_axis){"y", 0, has_lid};
    picture->y_upwards = true;
    picture->signed_colours = strcmp(name, "psi") != 0;
    if (picture->signed_colours)
        return WM_OK;

    const size_t count = wm_array_count(&out->psi.array);
    const double *u = out->u.array.data, *v = out->v.array.data;
    double *speed = picture->values.data = wm_arena_alloc(arena, count, sizeof *speed, err);
    if (!speed)
        return WM_UNAVAILABLE;
    for (size_t i = 0; i < count; i++)
        speed[i] = hypot(u[i], v[i]);
    picture->title = "cavity: speed and streamlines";
    picture->colour_label = "speed";
    return choose_streamlines(&out->psi.array, has_lid, picture, arena, err);
}
