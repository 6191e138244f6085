#include "api/picture/canvas.h"

#include "compute/core/common.h"

#include <math.h>
#include <string.h>

/* Pixels are stroked and painted in runs of fixed lengths, so both planes have room for a run past their ends. */
enum { LANES = 8, PAINT_PIXELS = 32, FRACTION_BITS = 3 };

/* The bounds, in pixels, within which stroke_band's fixed-point numbers cannot overflow. */
static const double FARTHEST = 1e5, WIDEST_BAND_REACH = 4;

static wm_canvas_box empty_box(const wm_canvas *canvas)
{
    return (wm_canvas_box){canvas->width, canvas->height, 0, 0};
}

wm_status wm_canvas_open(wm_canvas *canvas, int width, int height, wm_arena *arena, wm_error *err)
{
    const size_t count = (size_t)width * (size_t)height + PAINT_PIXELS;
    *canvas = (wm_canvas){width, height, wm_arena_alloc(arena, count, sizeof(wm_colour), err),
                          wm_arena_zeros(arena, count, 1, err)};
    if (!canvas->pixels || !canvas->cover)
        return WM_UNAVAILABLE;
    memset(canvas->pixels, 0xFF, count * sizeof(wm_colour));
    canvas->covered = empty_box(canvas);
    return WM_OK;
}

void wm_canvas_fill(wm_canvas *canvas, wm_canvas_box box, wm_colour colour)
{
    for (int y = WM_MAX(box.top, 0); y < WM_MIN(box.bottom, canvas->height); y++)
        for (int x = WM_MAX(box.left, 0); x < WM_MIN(box.right, canvas->width); x++)
            canvas->pixels[y * canvas->width + x] = colour;
}

void wm_canvas_tint(wm_canvas *canvas, wm_canvas_box box, wm_colour colour, double opacity)
{
    for (int y = WM_MAX(box.top, 0); y < WM_MIN(box.bottom, canvas->height); y++)
        for (int x = WM_MAX(box.left, 0); x < WM_MIN(box.right, canvas->width); x++)
            canvas->pixels[y * canvas->width + x] =
                wm_colour_mix(canvas->pixels[y * canvas->width + x], colour, opacity);
}

static double clamp(double value, double least, double most)
{
    return value > least ? WM_MIN(value, most) : least; /* NaN too becomes the least */
}

/* The pixels that have their centres within `reach` of the box with these corners. */
static wm_canvas_box pixels_near(const wm_canvas *canvas, wm_canvas_point a, wm_canvas_point b, double reach)
{
    return (wm_canvas_box){(int)clamp(WM_MIN(a.x, b.x) - reach + 0.5, 0, canvas->width),
                           (int)clamp(WM_MIN(a.y, b.y) - reach + 0.5, 0, canvas->height),
                           (int)clamp(WM_MAX(a.x, b.x) + reach + 0.5, 0, canvas->width),
                           (int)clamp(WM_MAX(a.y, b.y) + reach + 0.5, 0, canvas->height)};
}

/* A pixel's cover falls from full to none as its centre's distance from the segment rises from `reach` - 1 to `reach`.
 * This visits the segment's whole bounding box. */
static void stroke_short(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double reach)
{
    const wm_canvas_box box = pixels_near(canvas, from, to, reach);
    const double dx = to.x - from.x, dy = to.y - from.y, per_squared = 1 / (dx * dx + dy * dy);
    for (int y = box.top; y < box.bottom; y++) {
        uint8_t *cover = canvas->cover + (ptrdiff_t)y * canvas->width;
        for (int x = box.left; x < box.right; x++) {
            const double right = x + 0.5 - from.x, below = y + 0.5 - from.y;
            const double along = clamp((right * dx + below * dy) * per_squared, 0, 1);
            const double off_x = right - along * dx, off_y = below - along * dy;
            const uint8_t share = (uint8_t)(255 * clamp(reach - sqrt(off_x * off_x + off_y * off_y), 0, 1));
            cover[x] = WM_MAX(cover[x], share);
        }
    }
}

/* Covers up to LANES pixels of a row. Pixel i is at the signed distance `distance + steps[i]` from a line. Those and
 * `reach` are in 255ths of a pixel, with FRACTION_BITS more. The loop has a fixed length so that it is vectorised. */
static inline void cover_run(uint8_t *restrict cover, int16_t count, int16_t distance, const int16_t *restrict steps,
                             int16_t reach)
{
#pragma GCC unroll 1
    for (int16_t i = 0; i < (int16_t)LANES; i++) {
        const int16_t offset = (int16_t)(distance + steps[i]), negated = (int16_t)-offset;
        const int16_t depth = (int16_t)((int16_t)(reach - WM_MAX(offset, negated)) >> FRACTION_BITS);
        const int16_t most = i < count ? 255 : 0, inside = (int16_t)WM_MAX(depth, 0),
                      share = (int16_t)WM_MIN(inside, most);
        cover[i] = WM_MAX(cover[i], (uint8_t)share);
    }
}

/* The same cover as stroke_short gives, for the endless line through the two points, within `box`. It visits only the
 * pixels near the line, in fixed point. */
static void stroke_band(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double reach, wm_canvas_box box)
{
    const double dx = to.x - from.x, dy = to.y - from.y, length = copysign(sqrt(dx * dx + dy * dy), dy);
    const double per_x = WM_MAX(dy / length, 1e-6), per_y = -dx / length; /* the unit normal, pointing right */
    const double half_run = reach / per_x, unit = 255 << FRACTION_BITS;
    int16_t steps[LANES];
    for (int i = 0; i < LANES; i++)
        steps[i] = (int16_t)(i * per_x * unit + 0.5);
    /* In units of 2^-16: where a row's run of pixels begins, how that moves from row to row, and the run's length. */
    const int64_t slope = (int64_t)(-per_y / per_x * 0x1p16), run = (int64_t)(2 * half_run * 0x1p16);
    int64_t start = (int64_t)((from.x - (box.top + 0.5 - from.y) * per_y / per_x - half_run - 0.5) * 0x1p16);
    const int64_t per_column = (int64_t)(per_x * unit * 0x1p20);
    const int16_t whole_reach = (int16_t)(reach * unit);
    uint8_t *row = canvas->cover + (ptrdiff_t)box.top * canvas->width;
    for (int y = box.top, width = canvas->width; y < box.bottom; y++, start += slope, row += width) {
        const int64_t end = WM_MIN(((start + run) >> 16) + 1, box.right);
        for (int64_t x = WM_MAX((start >> 16) + 1, box.left); x < end; x += LANES)
            cover_run(row + x, (int16_t)WM_MIN(end - x, LANES),
                      (int16_t)((((x << 16) - start) * per_column >> 36) - whole_reach), steps, whole_reach);
    }
}

static bool is_drawable(wm_canvas_point p)
{
    return fabs(p.x) < FARTHEST && fabs(p.y) < FARTHEST;
}

/* A long line is a band with a short line at each end. */
void wm_canvas_stroke(wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to, double width)
{
    if (!is_drawable(from) || !is_drawable(to))
        return;
    const double reach = width / 2 + 0.5, dx = to.x - from.x, dy = to.y - from.y;
    wm_canvas_box box = pixels_near(canvas, from, to, reach);
    const wm_canvas_box was = canvas->covered;
    canvas->covered = (wm_canvas_box){WM_MIN(was.left, box.left), WM_MIN(was.top, box.top),
                                      WM_MAX(was.right, box.right), WM_MAX(was.bottom, box.bottom)};
    const double end_share = 2 * reach / WM_MAX(fabs(dx), fabs(dy));
    if (end_share > 0.4 || reach > WIDEST_BAND_REACH) {
        stroke_short(canvas, from, to, reach);
        return;
    }
    stroke_short(canvas, from, (wm_canvas_point){from.x + end_share * dx, from.y + end_share * dy}, reach);
    stroke_short(canvas, to, (wm_canvas_point){to.x - end_share * dx, to.y - end_share * dy}, reach);
    const wm_canvas_box inner = pixels_near(canvas, from, to, -reach);
    box = fabs(dx) > fabs(dy) ? (wm_canvas_box){inner.left, box.top, inner.right, box.bottom}
                              : (wm_canvas_box){box.left, inner.top, box.right, inner.bottom};
    stroke_band(canvas, from, to, reach, box);
}

wm_colour wm_colour_mix(wm_colour a, wm_colour b, double share)
{
    return (wm_colour){(uint8_t)lrint(a.red + (b.red - a.red) * share),
                       (uint8_t)lrint(a.green + (b.green - a.green) * share),
                       (uint8_t)lrint(a.blue + (b.blue - a.blue) * share)};
}

/* Blends PAINT_PIXELS pixels towards `colours` and clears their cover, in loops that are vectorised. */
static void paint_run(uint8_t *restrict channels, uint8_t *restrict cover, const uint8_t *restrict colours)
{
    uint8_t any = 0, shares[3 * PAINT_PIXELS + 1];
#pragma GCC unroll 1
    for (size_t i = 0; i < PAINT_PIXELS; i++)
        any |= cover[i];
    if (!any)
        return;
    for (size_t i = 0; i < PAINT_PIXELS; i++)
        memcpy(&shares[3 * i], &(uint32_t){cover[i] * 0x01010101U}, sizeof(uint32_t));
    for (size_t i = 0; i < sizeof shares - 1; i++)
        channels[i] = (uint8_t)((uint16_t)(channels[i] * (255 - shares[i]) + colours[i] * shares[i] + 127) / 255);
    memset(cover, 0, PAINT_PIXELS);
}

/* A run may pass the end of its row, which only paints the start of the next row early. */
void wm_canvas_paint(wm_canvas *canvas, wm_colour colour)
{
    const wm_canvas_box box = canvas->covered;
    wm_colour colours[PAINT_PIXELS];
    for (size_t i = 0; i < PAINT_PIXELS; i++)
        colours[i] = colour;
    for (int y = box.top; y < box.bottom; y++)
        for (int at = y * canvas->width + box.left; at < y * canvas->width + box.right; at += PAINT_PIXELS)
            paint_run((uint8_t *)&canvas->pixels[at], &canvas->cover[at], (const uint8_t *)colours);
    canvas->covered = empty_box(canvas);
}
