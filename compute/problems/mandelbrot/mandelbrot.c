/* Escape counts over a view of the Mandelbrot set. */
#include "compute/problems/mandelbrot/counting.h"
#include "compute/problems/mandelbrot/orbits.h"
#include "compute/run/problem.h"

#include <math.h>
#include <string.h>

enum { EXACT, SUBDIVIDE };
enum { LONGEST_SIDE = 65536, COLOURS = 256, STOP_ROWS = 64 };

typedef struct {
    wm_value center_re, center_im, span, columns, rows, max_iterations, method;
} input;

typedef struct {
    wm_value counts, inside;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, center_re, WM_REAL), WM_PRESET(-0.5), WM_RANGE(-1000, 1000),
     .help = "real part of the view's middle"},
    {WM_FIELD(input, center_im, WM_REAL), WM_PRESET(0), WM_RANGE(-1000, 1000),
     .help = "its imaginary part, which rises towards row 0"},
    {WM_FIELD(input, span, WM_REAL), WM_PRESET(3), WM_ABOVE(0), WM_AT_MOST(1000),
     .help = "the view's width; at least 2^-50 for each column"},
    {WM_FIELD(input, columns, WM_INTEGER), WM_PRESET(1024), WM_RANGE(1, LONGEST_SIDE), .help = "pixels across"},
    {WM_FIELD(input, rows, WM_INTEGER), WM_RANGE(1, LONGEST_SIDE), .help = "pixels down; as columns if left out"},
    {WM_FIELD(input, max_iterations, WM_INTEGER), WM_PRESET(1000), WM_RANGE(1, 1e9),
     .help = "iterations after which a point counts as inside"},
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(EXACT), .choices = WM_CHOICES("exact", "subdivide"),
     .help = "subdivide fills rectangles whose border has one count, and can miss a speck"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, counts, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .dtype = WM_UINT32,
     .help = "the iteration at which each point escapes, or 0 if it does not"},
    {WM_FIELD(output, inside, WM_INTEGER), .help = "how many counts are 0"},
    {0},
};

static int rows_of(const input *in)
{
    return (int)(in->rows.given ? in->rows : in->columns).integer;
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    const double columns = (double)in->columns.integer, pixels = columns * rows_of(in);
    if (in->span.real / columns < 0x1p-50)
        return wm_fail(err, WM_INVALID_INPUT, "span",
                       "must be at least %.3g for %.0f columns, or float64 cannot tell the pixels apart",
                       columns * 0x1p-50, columns);
    cost->host_bytes = cost->stored_bytes = 4 * pixels;
    const double slots = (double)wm_orbit_slots(rows_of(in), (int)in->columns.integer, in->method.choice == SUBDIVIDE);
    cost->device_bytes = fmax(pixels / 4 + (double)WM_ORBIT_BYTES * slots, /* on a GPU, and on the CPU */
                              wm_cost_scratch_bytes(sizeof(wm_counting_worker), slots / WM_LIST_PIXELS));
    const double iterations = (double)in->max_iterations.integer;
    cost->cpu_s = pixels * 1e-8 + (pixels + 100) * iterations * 4e-11;
    cost->cpu_speedup = fmin(pixels / 1000, 60);
    cost->gpu =
        (wm_gpu_cost){.span_s = iterations * 2e-8, .work_s = pixels * iterations * 2.3e-13, .float64_share = 0.6};
    return WM_OK;
}

/* Copies each row that has a mirror image to it, and counts the zeros. */
static wm_status complete(wm_run *run, const wm_view *view, int rows, int64_t *inside, wm_error *err)
{
    const size_t columns = (size_t)view->columns;
    for (int y = 0; y < view->rows; y++) {
        const uint32_t *row = view->counts + (size_t)y * columns;
        const bool mirrored = rows - 1 - y >= view->rows;
        int zeros = 0;
        for (size_t x = 0; x < columns; x++)
            zeros += row[x] == 0;
        *inside += (int64_t)zeros << mirrored;
        if (mirrored)
            memcpy(view->counts + (size_t)(rows - 1 - y) * columns, row, columns * sizeof *row);
        if (y % STOP_ROWS == STOP_ROWS - 1)
            WM_TRY(wm_run_report(run, (wm_progress){1}, err));
    }
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    const int rows = rows_of(in), columns = (int)in->columns.integer;
    wm_view view = wm_view_of(in->center_re.real, in->center_im.real, in->span.real, rows, columns,
                              (uint32_t)in->max_iterations.integer);
    view.counts = wm_run_result(run, &out->counts, (wm_array){WM_UINT32, 2, {(size_t)rows, (size_t)columns}}, err);
    if (!view.counts)
        return err->status;
    WM_TRY(WM_OPS(run, wm_counting_cpu, wm_counting_cuda)->count(run, &view, in->method.choice == SUBDIVIDE, err));
    view.counts = out->counts.array.data;
    WM_TRY(wm_run_fetch(run, &(wm_array){WM_UINT32, 2, {(size_t)view.rows, (size_t)columns}, view.counts}, err));
    out->inside = wm_integer(0);
    return complete(run, &view, rows, &out->inside.integer, err);
}

/* Black, and then from deep blue through white to amber and brown. */
static void mix_colours(wm_colour *colours)
{
    static const double stops[][3] = {{10, 20, 80}, {40, 120, 200}, {240, 250, 255}, {255, 175, 30}, {150, 45, 10}};
    colours[0] = (wm_colour){0};
    const size_t spans = WM_COUNT(stops) - 1;
    for (int i = 1; i < COLOURS; i++) {
        const double place = (i - 1.0) / (COLOURS - 1) * (double)spans, share = place - floor(place);
        const double *from = stops[(int)place], *to = stops[(int)place + 1];
        uint8_t parts[3];
        for (int k = 0; k < 3; k++)
            parts[k] = (uint8_t)lround(from[k] + share * (to[k] - from[k]));
        colours[i] = (wm_colour){parts[0], parts[1], parts[2]};
    }
}

static wm_status picture(const void *results, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    wm_array shades = ((const output *)results)->counts.array;
    const uint32_t *counts = shades.data;
    const size_t pixels = wm_array_count(&shades);
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < pixels; i++) {
        least = WM_MIN(least, counts[i] - 1); /* so that 0 is the largest */
        most = WM_MAX(most, counts[i]);
    }
    wm_colour *colours = NULL;
    shades.dtype = WM_UINT8;
    WM_TRY(wm_array_alloc(&shades, arena, err));
    WM_TRY_ALLOC(arena, colours, COLOURS, err);
    mix_colours(colours);
    const double first = log(least + 1.0), scale = (COLOURS - 2) / fmax(log(most + 1.0) - first, 1e-9);
    uint8_t *cells = shades.data;
    for (size_t i = 0; i < pixels; i++)
        cells[i] = i > 0 && counts[i] == counts[i - 1] ? cells[i - 1]
                   : counts[i]                         ? (uint8_t)(1.5 + (log(counts[i]) - first) * scale)
                                                       : 0;
    *picture = (wm_picture){.kind = WM_PICTURE_CELLS, .values = shades, .palette = {colours, COLOURS}};
    return WM_OK;
}

const wm_problem wm_mandelbrot = {
    .name = "mandelbrot",
    .summary = "Escape counts over a view of the Mandelbrot set",
    .example = "{\"center_re\": -0.745, \"center_im\": 0.113, \"span\": 0.02, \"columns\": 512}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = picture,
};
