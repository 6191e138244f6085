/* A part in 3-D is laid out as in an engineer's drawing: the slice across z, the one across x to its right, and the
 * one across y below it. An axis has the same length in pixels wherever it appears. The colour scale and the contours
 * come from the solved cells alone. */
#include "api/picture/part.h"

#include "api/picture/contours.h"
#include "api/picture/frame.h"
#include "api/picture/section.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>

/* In pixels: the room for all the sections together. */
enum { ROOM_ACROSS = 900, ROOM_DOWN = 720 };
enum { MOST_LEVELS = 8, FEWEST_LEVELS = 2, MOST_NOTES = 5, LINE_BYTES = 80 };

/* Densities of lines, in pixels of their length for each pixel of area. */
static const double DENSEST_CONTOURS = 0.08, DENSEST_FULL_OUTLINES = 0.05, DENSEST_OUTLINES = 0.15;

static const wm_colour UNSOLVED = {222, 222, 222}, OUTLINE = {0, 0, 0};

typedef struct {
    wm_part_grid grid;
    int count;
    wm_section sections[WM_MOST_VIEWS];
    wm_plot_frame frame, views[WM_MOST_VIEWS];
    char captions[WM_MOST_VIEWS][LINE_BYTES];
    wm_ticks levels;
    double outline_opacity;

    /* Lines of text under the picture. */
    size_t note_count;
    char note_texts[MOST_NOTES][LINE_BYTES];
    const char *notes[MOST_NOTES];
} drawing;

__attribute__((format(printf, 2, 3))) static void add_note(drawing *d, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(d->note_texts[d->note_count], LINE_BYTES, format, arguments);
    va_end(arguments);
    d->notes[d->note_count] = d->note_texts[d->note_count];
    d->note_count++;
}

static double length_of(const wm_part_grid *grid, wm_axis axis)
{
    return fmin((double)grid->cells[axis] * grid->spacing[axis], DBL_MAX);
}

/* Gives each axis its length in pixels. */
static void fit_sides(drawing *d, int sides[WM_AXES])
{
    const wm_part_grid *grid = &d->grid;
    const double longest =
        fmax(fmax(length_of(grid, WM_AXIS_X), length_of(grid, WM_AXIS_Y)), length_of(grid, WM_AXIS_Z));
    double shares[WM_AXES];
    for (wm_axis axis = WM_AXIS_Z; axis < WM_AXES; axis++)
        shares[axis] = length_of(grid, axis) / longest;
    const double pixels = 1 / fmax((shares[WM_AXIS_X] + shares[WM_AXIS_Z]) / ROOM_ACROSS,
                                   (shares[WM_AXIS_Y] + shares[WM_AXIS_Z]) / ROOM_DOWN);
    const char *stretched[WM_AXES];
    int count = 0;
    for (int axis = WM_AXIS_X; axis >= (grid->is_flat ? WM_AXIS_Y : WM_AXIS_Z); axis--) {
        sides[axis] = (int)lrint(shares[axis] * pixels);
        if (sides[axis] < WM_THINNEST_SIDE) {
            sides[axis] = WM_STRETCHED_SIDE;
            stretched[count++] = wm_axis_names[axis];
        }
    }
    if (count == 1)
        add_note(d, "Not to scale: %s is stretched.", stretched[0]);
    if (count == 2)
        add_note(d, "Not to scale: %s and %s are stretched.", stretched[0], stretched[1]);
}

static void lay_out(drawing *d)
{
    const wm_part_grid *grid = &d->grid;
    int sides[WM_AXES] = {0};
    fit_sides(d, sides);
    d->count = grid->is_flat ? 1 : WM_MOST_VIEWS;
    for (int i = 0; i < d->count; i++) {
        wm_section *s = &d->sections[i];
        *s = wm_section_cuts[i];
        s->width = sides[s->across];
        s->height = sides[s->down];
        const size_t middle = grid->cells[s->cut] / 2;
        snprintf(d->captions[i], LINE_BYTES, "%s = %.4g (index %zu)", wm_axis_names[s->cut],
                 ((double)middle + 0.5) * grid->spacing[s->cut], middle);
        const wm_scale down = wm_scale_over(0, length_of(grid, s->down), 0);
        d->views[i] = (wm_plot_frame){grid->is_flat ? NULL : d->captions[i], s->width, s->height,
                                      .x = {wm_axis_names[s->across], wm_scale_over(0, length_of(grid, s->across), 0)},
                                      .y = {wm_axis_names[s->down], {down.to, down.from}}};
    }
}

/* The area of a sample, in pixels. */
static double sample_area(const wm_section *s)
{
    return (double)s->width * s->height / (double)(s->rows * s->columns);
}

/* In pixels: the length of a sample's right side, and of its lower side. */
static double sample_height(const wm_section *s)
{
    return s->height / (double)s->rows;
}

static double sample_width(const wm_section *s)
{
    return s->width / (double)s->columns;
}

/* None if either is NaN. */
static int levels_between(const wm_ticks *levels, double a, double b)
{
    int count = 0;
    for (int i = 0; i < levels->count && !isnan(a) && !isnan(b); i++)
        count += (a < levels->values[i]) != (b < levels->values[i]);
    return count;
}

/* Over the solved area, counting each contour as if it ran along the sides of samples. */
static double contour_density(const drawing *d, wm_poller *poller)
{
    double length = 0, area = 0;
    for (const wm_section *s = d->sections; s < d->sections + d->count; s++) {
        for (size_t row = 0; row < s->rows && !wm_poll(poller, s->columns); row++) {
            for (size_t column = 0; column < s->columns; column++) {
                const double *value = &s->values[row * s->columns + column];
                area += isnan(*value) ? 0 : sample_area(s);
                if (column + 1 < s->columns)
                    length += levels_between(&d->levels, *value, value[1]) * sample_height(s);
                if (row + 1 < s->rows)
                    length += levels_between(&d->levels, *value, value[s->columns]) * sample_width(s);
            }
        }
    }
    return length / fmax(area, 1);
}

/* Round values, as many as leave the colours plain to see. */
static void choose_levels(drawing *d, wm_poller *poller)
{
    const wm_scale range = d->frame.colour.scale;
    for (int wanted = MOST_LEVELS; wanted >= FEWEST_LEVELS; wanted /= 2) {
        d->levels = wm_contours_round_levels(range, wanted);
        if (d->levels.count == 0)
            return;
        if (contour_density(d, poller) > DENSEST_CONTOURS)
            continue;
        if (d->levels.count > 1)
            add_note(d, "White lines are contours, %g apart.", d->levels.step);
        else
            add_note(d, "White lines are contours at %.15g.", d->levels.values[0]);
        return;
    }
    d->levels.count = 0;
    add_note(d, "Contours are too dense to draw.");
}

/* The scale of a magnitude begins at 0, so that an even one does not show the solver's error as a pattern. It has no
 * contours: it jumps between materials and peaks at corners, where they would pile up and hide it. */
static void choose_colours(drawing *d, const char *label, wm_poller *poller)
{
    wm_scale range = WM_NO_RANGE;
    for (const wm_section *s = d->sections; s < d->sections + d->count; s++)
        range = (wm_scale){fmin(range.from, s->range.from), fmax(range.to, s->range.to)};
    if (range.from > range.to)
        return;
    const double least = d->grid.components ? 0 : range.from;
    const wm_scale scale = wm_scale_over(least, range.to, 0);
    d->frame.colour = (wm_plot_frame_axis){label, {d->grid.components ? 0 : scale.from, scale.to}};
    const bool is_even = scale.from != least || range.from == range.to;
    if (is_even && label)
        add_note(d, "The value is %.10g in every coloured cell.", range.to);
    else if (!is_even && !d->grid.components)
        choose_levels(d, poller);
    if (label && !d->grid.is_flat)
        add_note(d, "The colour scale covers only these slices.");
}

/* Outlines fade as they crowd, and are left out before they bury the colours. */
static void choose_outlines(drawing *d)
{
    double length = 0, area = 0;
    bool has_unsolved = false;
    for (const wm_section *s = d->sections; s < d->sections + d->count; s++) {
        area += (double)s->width * s->height;
        for (size_t i = 0; i < s->rows * s->columns; i++) {
            length += s->outlines[i] & WM_OUTLINE_RIGHT ? sample_height(s) : 0;
            length += s->outlines[i] & WM_OUTLINE_BELOW ? sample_width(s) : 0;
            has_unsolved |= isnan(s->values[i]);
        }
    }
    const double density = length / area;
    d->outline_opacity = density > DENSEST_OUTLINES ? 0 : DENSEST_FULL_OUTLINES / fmax(density, DENSEST_FULL_OUTLINES);
    if (density > DENSEST_OUTLINES)
        add_note(d, "Outlines of materials are too dense to draw.");
    if (has_unsolved)
        add_note(d, "Grey cells have no value of their own.");
}

static wm_canvas_box box_of(const wm_section *s, wm_canvas_box plot, size_t sample)
{
    const size_t row = sample / s->columns, column = sample % s->columns;
    return (wm_canvas_box){plot.left + (int)wm_piece_start(column, s->columns, (size_t)s->width),
                           plot.top + (int)wm_piece_start(row, s->rows, (size_t)s->height),
                           plot.left + (int)wm_piece_start(column + 1, s->columns, (size_t)s->width),
                           plot.top + (int)wm_piece_start(row + 1, s->rows, (size_t)s->height)};
}

/* They take the sample's last column and row of pixels. */
static void tint_outlines(wm_canvas *canvas, wm_canvas_box box, uint8_t sides, double opacity)
{
    if (sides & WM_OUTLINE_RIGHT) {
        wm_canvas_tint(canvas, (wm_canvas_box){box.right - 1, box.top, box.right, box.bottom}, OUTLINE, opacity);
        box.right--;
    }
    if (sides & WM_OUTLINE_BELOW)
        wm_canvas_tint(canvas, (wm_canvas_box){box.left, box.bottom - 1, box.right, box.bottom}, OUTLINE, opacity);
}

/* The unsolved cells and the frame go over the contours, whose round ends reach a little past the solved cells. */
static void draw_section(const drawing *d, const wm_section *s, wm_canvas_box plot, wm_canvas *canvas,
                         wm_poller *poller)
{
    const size_t count = s->rows * s->columns;
    for (size_t i = 0; i < count && !wm_poll(poller, 1); i++)
        if (!isnan(s->values[i]))
            wm_canvas_fill(canvas, box_of(s, plot, i),
                           wm_palette_colour(d->frame.palette, wm_scale_share(d->frame.colour.scale, s->values[i])));
    const wm_picture_contours contours = {s->values, d->levels.values, (size_t)d->levels.count};
    wm_contours_stroke_with_gaps(&contours, s->rows, s->columns, plot, canvas, poller);
    wm_canvas_paint(canvas, WM_WHITE);
    for (size_t i = 0; i < count && !wm_poll(poller, 1); i++) {
        if (isnan(s->values[i]))
            wm_canvas_fill(canvas, box_of(s, plot, i), UNSOLVED);
        if (s->outlines[i])
            tint_outlines(canvas, box_of(s, plot, i), s->outlines[i], d->outline_opacity);
    }
    wm_plot_frame_outline(canvas, plot);
}

wm_status wm_part_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    drawing d = {wm_part_grid_of(picture), .frame.title = picture->title};
    lay_out(&d);
    for (int i = 0; i < d.count; i++)
        WM_TRY(wm_section_sample(&d.sections[i], picture, poller, arena, err));
    choose_colours(&d, picture->colour_label, poller);
    choose_outlines(&d);
    WM_TRY(wm_plot_frame_draw_views(&d.frame, d.views, d.count, (wm_texts){d.notes, d.note_count}, canvas, arena, err));
    for (int i = 0; i < d.count; i++)
        draw_section(&d, &d.sections[i], d.views[i].plot, canvas, poller);
    return WM_OK;
}
