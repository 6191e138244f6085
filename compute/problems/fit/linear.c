#include "compute/problems/fit/linear.h"

/* The sizes that all these functions need. `width` counts the residuals' column, and so does `joint_width`. */
typedef struct {
    int each, count, width, joint_width;
    size_t size;
} shape;

static shape shape_of(const wm_fit_unknowns *u)
{
    return (shape){u->each, u->count, u->count + 1, u->count - u->each + 1, wm_triangle_size(u->count + 1)};
}

/* The scratch has each curve's factor, then the joint one of the shared unknowns, then room for rows to be absorbed. */
size_t wm_fit_linear_scratch(const wm_fit_unknowns *unknowns, size_t curves)
{
    const shape s = shape_of(unknowns);
    return (curves + 1) * s.size + (size_t)s.width * (size_t)s.width;
}

#define PLACE(curve, j) wm_fit_place(linear->unknowns, linear->curves, curve, j)

double wm_fit_linear_rss(const wm_fit_linear *linear)
{
    const shape s = shape_of(linear->unknowns);
    double rss = 0, all = 0;
    for (const double *t = linear->triangles; t < linear->triangles + linear->curves * s.size; t += s.size) {
        all += wm_dot(t, t, (int)s.size);
        for (int k = 0; k < s.width; k++)
            rss += t[wm_triangle_row(s.width, k) + (size_t)s.count] * t[wm_triangle_row(s.width, k) + (size_t)s.count];
    }
    return all < 1e250 ? rss : NAN;
}

/* Each column's product with itself, or with the residuals. */
static void multiply_columns(const wm_fit_linear *linear, bool by_residuals, double *products)
{
    const shape s = shape_of(linear->unknowns);
    memset(products, 0, wm_fit_vector_size(linear->unknowns, linear->curves) * sizeof *products);
    for (size_t curve = 0; curve < linear->curves; curve++) {
        for (int k = 0; k < s.count; k++) {
            const double *row = linear->triangles + curve * s.size + wm_triangle_row(s.width, k);
            for (int j = k; j < s.count; j++)
                products[PLACE(curve, j)] += row[j] * row[by_residuals ? s.count : j];
        }
    }
}

void wm_fit_linear_norms(const wm_fit_linear *linear, double *norms)
{
    multiply_columns(linear, false, norms);
    for (size_t i = 0; i < wm_fit_vector_size(linear->unknowns, linear->curves); i++)
        norms[i] = sqrt(norms[i]);
}

void wm_fit_linear_descent(const wm_fit_linear *linear, double *descent)
{
    multiply_columns(linear, true, descent);
}

double wm_fit_linear_gain(const wm_fit_linear *linear, const double *step)
{
    const shape s = shape_of(linear->unknowns);
    double gain = 0;
    for (size_t curve = 0; curve < linear->curves; curve++) {
        for (int k = 0; k < s.count; k++) {
            const double *row = linear->triangles + curve * s.size + wm_triangle_row(s.width, k);
            double explained = 0;
            for (int j = k; j < s.count; j++)
                explained += row[j] * step[PLACE(curve, j)];
            gain += explained * (2 * row[s.count] - explained);
        }
    }
    return gain;
}

/* Absorbs a row for each of the first `count` columns, which has that column's damping and nothing else. */
static void damp(double *triangle, int width, const double *damping, int count, double *block)
{
    memset(block, 0, (size_t)width * (size_t)count * sizeof *block);
    for (int j = 0; j < count; j++)
        block[j * count + j] = damping[j];
    if (count > 0)
        wm_triangle_absorb(triangle, width, block, (size_t)count, count);
}

/* Takes the effect of a known step out of the residuals, and empties its column. */
static void force(double *triangle, shape s, int j, double step)
{
    for (int k = 0; k <= j; k++) {
        double *row = triangle + wm_triangle_row(s.width, k);
        row[s.count] -= row[j] * step;
        row[j] = 0;
    }
}

void wm_fit_linear_factorise(const wm_fit_linear *linear, const double *damping, const double *forced)
{
    const shape s = shape_of(linear->unknowns);
    const int shared = s.count - s.each;
    double *joint = linear->scratch + linear->curves * s.size, *block = joint + s.size;
    memcpy(linear->scratch, linear->triangles, linear->curves * s.size * sizeof(double));
    memset(joint, 0, s.size * sizeof *joint);
    for (size_t curve = 0; curve < linear->curves; curve++) {
        double *triangle = linear->scratch + curve * s.size;
        for (int j = 0; forced && j < s.count; j++)
            if (!isnan(forced[PLACE(curve, j)]))
                force(triangle, s, j, forced[PLACE(curve, j)]);
        damp(triangle, s.width, damping + curve * (size_t)s.each, s.each, block);

        /* The rows below the curve's own unknowns are about the shared ones alone. */
        for (int k = 0; k < shared; k++)
            for (int j = 0; j <= shared; j++)
                block[j * shared + k] =
                    j < k ? 0 : triangle[wm_triangle_row(s.width, s.each + k) + (size_t)(s.each + j)];
        if (shared > 0)
            wm_triangle_absorb(joint, s.joint_width, block, (size_t)shared, shared);
    }
    damp(joint, s.joint_width, damping + linear->curves * (size_t)s.each, shared, block);
}

/* Row k of the whole factor, as far as one curve is concerned. It is indexed by unknown, and then the residuals. */
static const double *factor_row(const wm_fit_linear *linear, shape s, size_t curve, int k)
{
    return k < s.each ? linear->scratch + curve * s.size + wm_triangle_row(s.width, k)
                      : linear->scratch + linear->curves * s.size + wm_triangle_row(s.joint_width, k - s.each) - s.each;
}

void wm_fit_linear_solve(const wm_fit_linear *linear, double *step)
{
    const shape s = shape_of(linear->unknowns);
    for (size_t curve = 0; curve < linear->curves; curve++) {
        for (int k = curve == 0 ? s.count : s.each; k-- > 0;) {
            const double *row = factor_row(linear, s, curve, k);
            double rest = row[s.count];
            for (int j = k + 1; j < s.count; j++)
                rest -= row[j] * step[PLACE(curve, j)];
            step[PLACE(curve, k)] = rest / row[k];
        }
    }
}

void wm_fit_linear_inverse_row(const wm_fit_linear *linear, size_t place, double *row)
{
    const shape s = shape_of(linear->unknowns);
    const int first = wm_fit_unknown_at(linear->unknowns, linear->curves, place);
    const size_t curve = first < s.each ? place / (size_t)s.each : 0;
    memset(row, 0, (size_t)s.count * sizeof *row);
    row[first] = 1;
    for (int k = first; k < s.count; k++) {
        const double *factor = factor_row(linear, s, curve, k);
        row[k] /= factor[k];
        for (int j = k + 1; j < s.count; j++)
            row[j] -= row[k] * factor[j];
    }
}
