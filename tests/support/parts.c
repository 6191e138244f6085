#include "tests/support/parts.h"

#include "tests/support/fits.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_names[SIDES] = {"left", "right", "top", "bottom", "front", "back"};

extent extent_of(wm_value grid)
{
    const size_t *shape = grid.array.shape;
    return grid.array.rank == 2 ? (extent){shape[1], shape[0]} : (extent){shape[2], shape[1], shape[0]};
}

size_t cell_count(extent size)
{
    return size.x * size.y * WM_MAX(size.z, 1);
}

double *cells_of(wm_value grid)
{
    return grid.array.data;
}

static wm_value grid_of(extent size, double *cells)
{
    return size.z ? wm_array_value((wm_array){WM_FLOAT64, 3, {size.z, size.y, size.x}, cells})
                  : matrix(cells, size.y, size.x);
}

wm_value uniform_grid(extent size, double value)
{
    return random_grid(size, value, value, 1);
}

wm_value random_grid(extent size, double least, double most, uint64_t seed)
{
    const size_t count = cell_count(size);
    double *cells = noise(count, seed);
    for (size_t i = 0; i < count; i++)
        cells[i] = least + (most - least) * cells[i];
    return grid_of(size, cells);
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Noise is blurred along each axis, and cut at the quantiles of a sample. */
wm_value patches(extent size, wm_value shares, uint64_t seed)
{
    const size_t count = cell_count(size), strides[] = {1, size.x, size.x * size.y}, sampled = WM_MIN(count, 4096);
    double *cells = noise(count, seed), *blurred = zeros(count);
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t step = strides[axis] % count;
        for (size_t i = 0; i < count; i++)
            blurred[i] = cells[i] + cells[(i + step) % count] + cells[(i + count - step) % count];
        memcpy(cells, blurred, count * sizeof *cells);
    }
    qsort(blurred, sampled, sizeof *blurred, compare_reals);
    double *image = zeros(count), below = 0;
    for (size_t label = 0; label < shares.array.shape[0]; label++) {
        below += cells_of(shares)[label];
        for (size_t i = 0; i < count; i++)
            image[i] += cells[i] >= blurred[(size_t)(below * (double)sampled)];
    }
    return grid_of(size, image);
}

wm_value painted(wm_value image, wm_value values)
{
    const size_t count = wm_array_count(&image.array);
    double *cells = zeros(count);
    for (size_t i = 0; i < count; i++)
        cells[i] = cells_of(values)[(size_t)cells_of(image)[i]];
    return grid_of(extent_of(image), cells);
}

static const char *label_of(const part *p, size_t material)
{
    return formatted("%.0f", p->labels ? p->labels[material] : (double)material);
}

static const char **new_texts(size_t count)
{
    const char **texts = (const char **)zeros(count);
    for (size_t i = 0; i < count; i++)
        texts[i] = "";
    return texts;
}

/* The column of the amounts of those media that are of this kind. */
static const char **amounts(const medium *media, size_t count, medium_kind kind)
{
    const char **texts = new_texts(count);
    for (size_t i = 0; i < count; i++)
        if (media[i].kind == kind)
            texts[i] = media[i].formula ? media[i].formula->text : formatted("%.17g", media[i].amount);
    return texts;
}

static wm_value materials_table(const part *p)
{
    const size_t count = p->material_count;
    const char **labels = new_texts(count), **names = new_texts(count);
    double *k = zeros(3 * count), *capacity = zeros(count), *h = zeros(count);
    for (size_t i = 0; i < count; i++) {
        const medium *m = &p->materials[i];
        labels[i] = label_of(p, i);
        names[i] = m->name ? m->name : "";
        for (size_t axis = 0; axis < 3; axis++)
            k[axis * count + i] = m->kind == IS_SOLID ? m->conductivity[axis] : NAN;
        capacity[i] = m->capacity > 0 ? m->capacity : NAN;
        h[i] = m->kind == IS_FLUID ? m->h : NAN;
    }
    return TABLE(count, WORDS("label", labels), WORDS("name", names), NUMBERS("conductivity_x", k),
                 NUMBERS("conductivity_y", k + count), NUMBERS("conductivity_z", k + 2 * count),
                 WORDS("source", amounts(p->materials, count, IS_SOLID)), NUMBERS("capacity", capacity),
                 WORDS("held", amounts(p->materials, count, IS_HELD)), NUMBERS("h", h),
                 WORDS("ambient", amounts(p->materials, count, IS_FLUID)));
}

static wm_value sides_table(const part *p)
{
    const char **names = new_texts(SIDES);
    medium given[SIDES];
    double h[SIDES], periodic[SIDES];
    size_t count = 0;
    for (int side = 0; side < SIDES; side++) {
        const medium *m = &p->sides[side];
        names[count] = side_names[side];
        given[count] = *m;
        h[count] = m->kind == IS_FLUID ? m->h : NAN;
        periodic[count] = m->kind == IS_PERIODIC ? 1 : NAN;
        count += m->kind != IS_INSULATED;
    }
    if (count == 0)
        return (wm_value){0};
    return TABLE(count, WORDS("side", names), WORDS("held", amounts(given, count, IS_HELD)),
                 WORDS("flux", amounts(given, count, IS_FLUX)), NUMBERS("h", h),
                 WORDS("ambient", amounts(given, count, IS_FLUID)), NUMBERS("periodic", periodic));
}

static double step_along(const part *p, int axis)
{
    return p->spacing[axis] > 0 ? p->spacing[axis] : 1;
}

const struct wm_entry *request_for(const part *p)
{
    const wm_value none = {0};
    const int rank = p->cells.array.rank;
    double *spacing = zeros(3);
    for (int axis = 0; axis < rank; axis++)
        spacing[rank - 1 - axis] = step_along(p, axis);
    const struct wm_entry fields[] = {
        {p->materials ? "image" : "conductivity", p->cells},
        {"materials", p->materials ? materials_table(p) : none},
        {"source", p->source},
        {"capacity", p->capacity},
        {"spacing", vector(spacing, (size_t)rank)},
        {"sides", sides_table(p)},
        {"effective", p->effective ? wm_text(p->effective) : none},
        {"times", p->times},
        {"initial", p->initial},
        {"tolerance", p->tolerance > 0 ? wm_real(p->tolerance) : none},
        {"flux", wm_boolean(p->flux)},
        {0},
    };
    return memcpy(wm_arena_alloc(test_arena(), 1, sizeof fields, &(wm_error){0}), fields, sizeof fields);
}

/* The share of the range, or of the largest flow, that is promised. */
static double promise_of(const part *p)
{
    return 10 * (p->tolerance > 0 ? p->tolerance : p->times.kind ? 1e-4 : 1e-6);
}

static double largest_of(const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

/* An assertion that passes is too slow for each cell or row. */
static void assert_near(double got, double expected, double bound, const char *what, const char *context)
{
    if (!(fabs(got - expected) <= bound))
        cr_assert_fail("%s: %s is %.17g and not %.17g, which is %.3g times the bound", context, what, got, expected,
                       fabs(got - expected) / bound);
}

static void assert_array(const wm_record *result, const char *name, const double *expected, size_t count, double bound,
                         const char *context)
{
    const wm_array *got = &output(result, name)->array;
    cr_assert_eq(wm_array_count(got), count, "%s: %s", context, name);
    assert_near(worst_error(got, expected), 0, bound, formatted("the error of %s", name), context);
}

double flow_from(const wm_record *result, const char *boundary)
{
    const wm_table *flows = &output(result, "flows")->table;
    for (size_t row = 0; row < flows->rows; row++)
        if (strcmp(wm_table_column(flows, "boundary")->texts.items[row], boundary) == 0)
            return column_in(result, "flows", "flow")[row];
    return NAN;
}

int64_t iterations_of(const wm_record *result)
{
    return output(result, "iterations")->integer;
}

/* Flows may cancel, or in time die away. They are then measured against a millionth of the sources, or of what the
 * range would drive. */
static void assert_flows(const wm_record *result, const part *p, const answer *exact, double rounding,
                         const char *context)
{
    const size_t count = SIDES + p->material_count;
    const double faded = p->times.kind ? 1e-6 * exact->range * exact->ties : 0;
    const double least = fmax(faded, 1e-6 * exact->supply);
    const double bound = promise_of(p) * fmax(largest_of(exact->flows, count), least) + rounding * exact->ties;
    for (size_t i = 0; i < count; i++) {
        const medium *m = i < SIDES ? &p->sides[i] : &p->materials[i - SIDES];
        if (m->kind != IS_HELD && m->kind != IS_FLUID && m->kind != IS_FLUX)
            continue;
        const char *name = i < SIDES ? side_names[i] : m->name ? m->name : label_of(p, i - SIDES);
        assert_near(flow_from(result, name), exact->flows[i], bound, formatted("the flow from %s", name), context);
    }
}

static void assert_regions(const wm_record *result, const part *p, const answer *exact, const char *context)
{
    static const char *const measures[] = {"cells", "min", "mean", "max"};
    const wm_table *regions = &output(result, "regions")->table;
    const double *field = reals(result, "field");
    size_t row = 0;
    for (size_t i = 0; i < p->material_count; i++) {
        if (p->materials[i].kind != IS_SOLID)
            continue;
        const double label = p->labels ? p->labels[i] : (double)i;
        double cells = 0, least = INFINITY, most = -INFINITY;
        long double sum = 0;
        for (size_t cell = 0, count = wm_array_count(&p->cells.array); cell < count; cell++) {
            if (exact->solved[cell] && cells_of(p->cells)[cell] == label) {
                cells++;
                sum += field[cell];
                least = fmin(least, field[cell]);
                most = fmax(most, field[cell]);
            }
        }
        if (row == regions->rows || strcmp(wm_table_column(regions, "label")->texts.items[row], label_of(p, i)) != 0)
            cr_assert_fail("%s: row %zu of regions is not for the label %.0f", context, row, label);
        const double expected[] = {cells, least, (double)(sum / cells), most};
        const double bounds[] = {0, 0, 1e-12 * (exact->range + fmax(most, -least)), 0};
        for (size_t j = 0; j < WM_COUNT(measures); j++) {
            const double got = wm_array_get(&wm_table_column(regions, measures[j])->numbers, row);
            if (j > 0 && cells == 0)
                assert_near(!!isnan(got), 1, 0, "whether an empty region has a null", context);
            else
                assert_near(got, expected[j], bounds[j], measures[j], context);
        }
        row++;
    }
    cr_assert_eq(row, regions->rows, "%s", context);
}

/* Where the range or the flows are 0, only rounding is allowed. */
void assert_agrees(const wm_record *result, const part *p, const answer *exact, const char *context)
{
    const size_t cells = wm_array_count(&p->cells.array), rank = (size_t)p->cells.array.rank;
    const wm_array *solved = &output(result, "solved")->array;
    cr_assert(wm_array_same_shape(solved, &p->cells.array) && memcmp(solved->data, exact->solved, cells) == 0,
              "%s: other cells are solved", context);

    double scale = largest_of(exact->field, cells);
    for (int side = 0; side < SIDES; side++)
        scale = fmax(scale, p->sides[side].kind == IS_FLUX ? 0 : fabs(p->sides[side].amount));
    const double rounding = 8 * DBL_EPSILON * scale, bound = promise_of(p) * exact->range + rounding;
    assert_array(result, "field", exact->field, cells, bound, context);
    const double *field = reals(result, "field");
    for (size_t cell = 0; cell < cells; cell++)
        if (!exact->solved[cell])
            assert_near(field[cell], exact->field[cell], rounding, "a cell that is not solved", context);
    if (p->times.kind) {
        const size_t samples = p->times.array.shape[0];
        assert_array(result, "times", cells_of(p->times), samples, 0, context);
        assert_array(result, "history", exact->history, samples * cells, bound, context);
        assert_array(result, "field", reals(result, "history") + (samples - 1) * cells, cells, 0, context);
    }
    if (p->flux)
        assert_array(result, "flux", exact->flux, rank * cells, bound * exact->flux_gain, context);
    assert_flows(result, p, exact, rounding, context);
    if (p->materials)
        assert_regions(result, p, exact, context);
}

/* The part that `effective` solves for one axis. */
static part driven_along(const part *p, int axis)
{
    part driven = *p;
    driven.sides[2 * axis] = HELD(1);
    driven.sides[2 * axis + 1] = HELD(0);
    return driven;
}

typedef struct {
    part shown; /* whose field is returned */
    answer exact;
    int first_axis, axes;
    double wholes[3], means[3]; /* of the conductivity along each of those axes */
} expectation;

static expectation expectation_of(const part *p, const answer *exact)
{
    if (!p->effective)
        return (expectation){*p, exact ? *exact : exact_answer(p)};
    const int rank = p->cells.array.rank;
    const size_t cells = wm_array_count(&p->cells.array);
    expectation e = {.first_axis = *p->effective == 'a' ? 0 : *p->effective - 'x'};
    e.axes = *p->effective == 'a' ? rank : 1;
    for (int i = e.axes - 1; i >= 0; i--) {
        const int axis = e.first_axis + i;
        e.shown = driven_along(p, axis);
        e.exact = exact_answer(&e.shown);
        const double length = (double)p->cells.array.shape[rank - 1 - axis] * step_along(p, axis);
        const double volume = (double)cells * step_along(p, 0) * step_along(p, 1) * (rank == 3 ? step_along(p, 2) : 1);
        e.wholes[i] = -e.exact.flows[2 * axis + 1] * length * length / volume;
        for (size_t cell = 0; cell < cells; cell++) {
            const double value = wm_array_get(&p->cells.array, cell);
            e.means[i] += (p->materials ? p->materials[(size_t)value].conductivity[axis] : value) / (double)cells;
        }
    }
    return e;
}

static void assert_effective(const wm_record *result, const expectation *e, const char *context)
{
    cr_assert_eq(output(result, "effective")->table.rows, (size_t)e->axes, "%s", context);
    for (int i = 0; i < e->axes; i++) {
        const double whole = column_in(result, "effective", "conductivity")[i];
        const double tortuosity = column_in(result, "effective", "tortuosity")[i];
        cr_assert_eq(*texts_in(result, "effective", "axis")[i], 'x' + e->first_axis + i, "%s", context);
        assert_near(whole, e->wholes[i], promise_of(&e->shown) * e->wholes[i], "the conductivity", context);
        if (whole == 0)
            cr_assert(isnan(tortuosity), "%s", context);
        else
            assert_near(tortuosity * whole, e->means[i], 1e-12 * e->means[i], "the mean conductivity", context);
    }
}

const wm_record *check_part(const part *p, const answer *exact, const char *context)
{
    const expectation e = expectation_of(p, exact);
    cr_assert(e.exact.exists, "%s: the part has no answer", context);
    const struct wm_entry *request = request_for(p);
    const wm_record *first = NULL;
    FOR_EACH_DEVICE (d) {
        if (d->stream && WM_EMULATED && p->spares_emulator)
            continue;
        const char *where = formatted("%s, %s", context, d->name);
        wm_error err;
        wm_record *result = wm_arena_alloc(test_arena(), 1, sizeof *result, &err);
        cr_assert_eq(try_solve(d, "conduction", request, result, &err), WM_OK, "%s: %s", where, err.detail);
        if (first && !d->stream) {
            assert_same_bits(result, first, p->times.kind ? "history" : "field", where);
            cr_assert_eq(iterations_of(result), iterations_of(first), "%s", where);
            cr_assert(memcmp(column_in(result, "flows", "flow"), column_in(first, "flows", "flow"),
                             output(first, "flows")->table.rows * sizeof(double)) == 0,
                      "%s: the flows differ", where);
            continue;
        }
        assert_agrees(result, &e.shown, &e.exact, where);
        if (p->effective)
            assert_effective(result, &e, where);
        first = first ? first : result;
    }
    return first;
}
