/* The axes and the colour bar are drawn once, and each frame starts from a copy of them. A grid in 3-D is laid out as a
 * part is: the middle slice across z, the one across x to its right, and the one across y below it. */
#include "api/picture/grid.h"

#include "api/picture/map.h"
#include "api/picture/section.h"
#include "api/picture/to_scale.h"
#include "compute/core/common.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { WIDEST_NAME = 400 }; /* in pixels */

enum { MOST_FULL_SIZE_FRAMES = 250, GREYS = 33 };

/* Which of the array's frames is shown in this place. */
static size_t stored_frame(const wm_grid_plot *plot, size_t frame)
{
    return plot->frames > 1 ? frame * (plot->stored_frames - 1) / (plot->frames - 1) : 0;
}

static wm_grid_caption title_of(const wm_grid_plot *plot, size_t frame)
{
    const wm_picture *picture = plot->picture;
    const double time = picture->grid.times[stored_frame(plot, frame)];
    wm_grid_caption title;
    snprintf(title.text, sizeof title.text,
             time >= 1e4 && time < 1e15 ? "%.32s: %s at %s %.0f" : "%.32s: %s at %s %.5g", picture->title,
             plot->name.text, picture->grid.clock, time);
    return title;
}

static wm_grid_caption widest_title(const wm_grid_plot *plot)
{
    wm_grid_caption widest = {""};
    double most = 0;
    for (size_t frame = 0; frame < plot->frames; frame++) {
        const wm_grid_caption title = title_of(plot, frame);
        const double width = wm_font_width(title.text, WM_TITLE_SIZE);
        widest = width > most ? title : widest;
        most = fmax(most, width);
    }
    return widest;
}

/* 1 for an axis that the grid lacks. */
static size_t cells_along(const wm_grid_plot *plot, wm_axis axis)
{
    const wm_array *values = &plot->picture->values;
    const int from_end = WM_AXES - (int)axis;
    return from_end > plot->picture->grid.rank ? 1 : values->shape[values->rank - from_end];
}

static double place_of(const wm_grid_plot *plot, double index)
{
    return fmin(index * plot->picture->grid.spacing, DBL_MAX);
}

typedef struct {
    wm_scale all, usual; /* the second holds the last frame, and each of its ends holds three quarters of the frames */
} value_ranges;

static value_ranges measure(const wm_grid_plot *plot, wm_poller *poller)
{
    double lows[WM_MOST_SHOWN_FRAMES], highs[WM_MOST_SHOWN_FRAMES];
    wm_scale range = {0};
    for (size_t frame = 0; frame < plot->frames; frame++) {
        range = wm_map_range(&plot->picture->values, stored_frame(plot, frame) * plot->cells, plot->cells, poller);
        lows[frame] = range.from;
        highs[frame] = range.to;
    }
    wm_sort_reals(lows, plot->frames);
    wm_sort_reals(highs, plot->frames);
    const size_t last = plot->frames - 1;
    return (value_ranges){{lows[0], highs[last]},
                          wm_scale_widen(wm_scale_widen(range, lows[last / 4]), highs[last - last / 4])};
}

/* A pulse that spreads would soon be too faint to see on a scale that held its first peak. So the scale is cut to the
 * usual range where that is much narrower, unless it is so narrow that the field has in effect died away. */
static void choose_colours(wm_plot_frame *whole, const char *label, value_ranges ranges)
{
    const double share = (ranges.usual.to / 2 - ranges.usual.from / 2) / (ranges.all.to / 2 - ranges.all.from / 2);
    whole->clipped = share > 1e-3 && share < 0.5;
    wm_scale range = whole->clipped ? ranges.usual : ranges.all;
    const double largest = fmax(-range.from, range.to);
    if (wm_scale_is_signed(range)) {
        whole->palette = WM_PALETTE_SIGNED;
        range = (wm_scale){-largest, largest};
    }
    whole->colour = (wm_plot_frame_axis){label, wm_scale_over(range.from, range.to, 0)};
}

/* The factor on the lengths of a picture that keeps the pixels of all its frames bounded. */
static double shrinkage(const wm_grid_plot *plot)
{
    return fmin(sqrt((double)MOST_FULL_SIZE_FRAMES / (double)plot->frames), 1);
}

/* Gives each axis its length in pixels. Cells are square, and a whole number of pixels wide where that fits. Returns
 * whether an axis was stretched. */
static bool fit_sides(const wm_grid_plot *plot, int sides[WM_AXES])
{
    const size_t depth = plot->view_count > 1 ? cells_along(plot, WM_AXIS_Z) : 0;
    const double span = (double)(WM_MAX(cells_along(plot, WM_AXIS_X), cells_along(plot, WM_AXIS_Y)) + depth);
    const double largest = plot->frames > 1 ? WM_MAP_SIDE * shrinkage(plot) : WM_LARGEST_MAP_SIDE;
    const double pixels = span > largest ? largest / span : fmax(floor(WM_MAP_SIDE * shrinkage(plot) / span), 1);
    bool is_stretched = false;
    for (wm_axis axis = depth ? WM_AXIS_Z : WM_AXIS_Y; axis < WM_AXES; axis++) {
        const size_t cells = cells_along(plot, axis);
        const bool is_thin = (double)cells * pixels < WM_THINNEST_SIDE;
        sides[axis] = !is_thin                    ? (int)lrint((double)cells * pixels)
                      : cells > WM_STRETCHED_SIDE ? WM_STRETCHED_SIDE
                                                  : (int)(WM_STRETCHED_SIDE / cells * cells);
        is_stretched |= is_thin;
    }
    return is_stretched;
}

/* From the outer edge of the first cell to that of the last. */
static wm_plot_frame_axis axis_of(const wm_grid_plot *plot, wm_axis axis, bool downwards)
{
    const wm_scale edges =
        wm_scale_over(place_of(plot, -0.5), place_of(plot, (double)cells_along(plot, axis) - 0.5), 0);
    return (wm_plot_frame_axis){wm_axis_names[axis], downwards ? (wm_scale){edges.to, edges.from} : edges,
                                plot->picture->grid.spacing == 1};
}

static wm_status open_maps(wm_grid_plot *plot, value_ranges ranges, wm_arena *arena, wm_error *err)
{
    int sides[WM_AXES] = {0};
    wm_grid_caption *captions = plot->captions;
    plot->view_count = plot->picture->grid.rank == 3 ? WM_MOST_VIEWS : 1;
    const char *note = "Not to scale: a thin side is stretched.";
    const wm_texts notes = {&note, fit_sides(plot, sides)};
    choose_colours(&plot->whole, plot->picture->colour_label, ranges);
    for (int i = 0; i < plot->view_count; i++) {
        const wm_section *cut = &wm_section_cuts[i];
        const size_t middle = cells_along(plot, cut->cut) / 2;
        snprintf(captions[i].text, sizeof captions[i].text, "%s = %.6g", wm_axis_names[cut->cut],
                 place_of(plot, (double)middle));
        plot->views[i] = (wm_plot_frame){plot->view_count > 1 ? captions[i].text : NULL,
                                         sides[cut->across],
                                         sides[cut->down],
                                         axis_of(plot, cut->across, false),
                                         axis_of(plot, cut->down, true),
                                         plot->whole.colour,
                                         plot->whole.palette};
    }
    return wm_plot_frame_draw_views(&plot->whole, plot->views, plot->view_count, notes, &plot->canvas, arena, err);
}

static void draw_maps(wm_grid_plot *plot, size_t first, wm_poller *poller)
{
    const size_t columns = cells_along(plot, WM_AXIS_X);
    const size_t strides[WM_AXES] = {cells_along(plot, WM_AXIS_Y) * columns, columns, 1};
    for (int i = 0; i < plot->view_count; i++) {
        const wm_section *cut = &wm_section_cuts[i];
        const wm_map_plane plane = {&plot->picture->values,
                                    cells_along(plot, cut->down),
                                    cells_along(plot, cut->across),
                                    first + cells_along(plot, cut->cut) / 2 * strides[cut->cut],
                                    strides[cut->down],
                                    strides[cut->across]};
        wm_map_fill(&plane, &plot->views[i], &plot->canvas, poller);
    }
}

/* A grid in 1-D, with a row for each frame. */
static wm_picture as_lines(const wm_grid_plot *plot)
{
    const wm_array *values = &plot->picture->values;
    return (wm_picture){WM_PICTURE_LINES,
                        .values = {values->dtype, 2, {plot->stored_frames, plot->cells}, values->data},
                        .x = {wm_axis_names[WM_AXIS_X], 0, place_of(plot, (double)plot->cells - 1)}};
}

static wm_status open_line(wm_grid_plot *plot, wm_scale range, wm_arena *arena, wm_error *err)
{
    const wm_picture lines = as_lines(plot);
    plot->whole.width = (int)(WM_PLOT_WIDTH * shrinkage(plot));
    plot->whole.height = (int)(WM_PLOT_HEIGHT * shrinkage(plot));
    plot->whole.x = wm_line_x_axis(&lines);
    plot->whole.x.whole = plot->picture->grid.spacing == 1;
    plot->whole.y = (wm_plot_frame_axis){plot->picture->colour_label, wm_scale_over(range.from, range.to, 0.04)};
    plot->whole.gridded = true;
    return wm_plot_frame_draw(&plot->whole, &plot->canvas, arena, err);
}

static void draw_line(wm_grid_plot *plot, size_t row, wm_poller *poller)
{
    const wm_picture lines = as_lines(plot);
    wm_line_stroke(&lines, row, 1, (wm_line_pen){WM_LINE_WIDTH}, &plot->whole, &plot->canvas, poller);
    wm_canvas_paint(&plot->canvas, WM_LINE_COLOUR);
}

static size_t pixel_count(const wm_grid_plot *plot)
{
    return (size_t)plot->canvas.width * (size_t)plot->canvas.height;
}

wm_status wm_grid_plot_open(wm_grid_plot *plot, const wm_picture *picture, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    const size_t stored = wm_picture_is_animation(picture) ? picture->values.shape[0] : 1;
    *plot = (wm_grid_plot){WM_MIN(stored, WM_MOST_SHOWN_FRAMES), .picture = picture, .stored_frames = stored,
                           .cells = wm_array_count(&picture->values) / stored};
    WM_TRY(wm_font_check(err));
    const value_ranges ranges = measure(plot, poller);
    plot->name = wm_font_shorten(picture->colour_label, WIDEST_NAME, WM_TITLE_SIZE);
    plot->widest_title = widest_title(plot);
    plot->whole.title = plot->widest_title.text; /* so that the canvas has room for every title */
    WM_TRY(picture->grid.rank == 1 ? open_line(plot, ranges.all, arena, err) : open_maps(plot, ranges, arena, err));
    WM_TRY_ALLOC(arena, plot->background, pixel_count(plot), err);
    memcpy(plot->background, plot->canvas.pixels, pixel_count(plot) * sizeof *plot->background);
    return wm_poll_status(poller, 0, err);
}

void wm_grid_plot_draw(wm_grid_plot *plot, size_t frame, wm_poller *poller)
{
    memcpy(plot->canvas.pixels, plot->background, pixel_count(plot) * sizeof *plot->background);
    wm_plot_frame_replace_title(&plot->whole, title_of(plot, frame).text, &plot->canvas);
    if (plot->picture->grid.rank == 1)
        draw_line(plot, stored_frame(plot, frame), poller);
    else
        draw_maps(plot, stored_frame(plot, frame) * plot->cells, poller);
}

/* The colour scale, or the tints of the line; and then the greys of lettering. The scale has an odd number of steps, so
 * that its middle is one of them. */
void wm_grid_plot_colours(const wm_grid_plot *plot, wm_colour colours[WM_GRID_PLOT_COLOURS])
{
    enum { STEPS = WM_GRID_PLOT_COLOURS - GREYS };
    for (int i = 0; i < STEPS; i++)
        colours[i] = plot->picture->grid.rank == 1 ? wm_colour_mix(WM_LINE_COLOUR, WM_WHITE, i / (STEPS - 1.0))
                                                   : wm_palette_colour(plot->whole.palette, i / (STEPS - 1.0));
    for (int i = 0; i < GREYS; i++)
        colours[STEPS + i] = wm_colour_mix(WM_WHITE, WM_INK, i / (GREYS - 1.0));
}
