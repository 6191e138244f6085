#include "compute/problems/aggregation/bin.h"

#include <math.h>

enum { TERMS = WM_BIN_TERMS };

static double middle_of(const wm_bin *bin)
{
    return bin->first + (bin->width - 1) / 2;
}

wm_bin_sums wm_bin_at(const wm_bin *bin, double length)
{
    const double x = length - middle_of(bin);
    wm_bin_sums q = {{1, x / bin->links[1]}};
    for (int k = 2; k < TERMS; k++)
        q.of[k] = (x * q.of[k - 1] - bin->links[k - 1] * q.of[k - 2]) / bin->links[k];
    return q;
}

/* Element l of row k is the coefficient of qₗ(x) in qₖ(x + 1) - qₖ(x). The recurrence of the qₖ gives one for these
 * differences, which spares a wide bin the rounding of a subtraction. */
static void find_differences(const wm_bin *bin, wm_bin_sums rows[TERMS])
{
    const double *b = bin->links;
    rows[0] = (wm_bin_sums){0};
    for (int k = 0; k + 1 < TERMS; k++) {
        wm_bin_sums next = rows[k];
        next.of[k] += 1;
        for (int l = 1; l < TERMS; l++) {
            next.of[l] += b[l] * rows[k].of[l - 1];
            next.of[l - 1] += b[l] * rows[k].of[l];
        }
        if (k > 0)
            wm_bin_add(&next, -b[k], &rows[k - 1]);
        rows[k + 1] = (wm_bin_sums){0};
        wm_bin_add(&rows[k + 1], 1 / b[k + 1], &next);
    }
}

/* Growth moves each filament up by one, and those of the last length out of the bin. Shrinking is its transpose. */
static void project_growth(wm_bin *bin)
{
    wm_bin_sums differences[TERMS];
    find_differences(bin, differences);
    const wm_bin_sums beyond = wm_bin_at(bin, bin->first + bin->width);
    for (int k = 0; k < TERMS; k++)
        for (int l = 0; l < TERMS; l++)
            bin->growing.columns[l].of[k] = bin->shrinking.columns[k].of[l] =
                differences[k].of[l] - beyond.of[k] * bin->last_of.of[l];
}

/* Multiplying by the length and summing up to it each raise a degree by one, so the matrix is tridiagonal. */
static void project_breaking(wm_bin *bin)
{
    for (int k = 0; k < TERMS; k++)
        bin->breaking.columns[k].of[k] = -middle_of(bin) - (k == 0 ? bin->width : 0);
    for (int k = 1; k < TERMS; k++) {
        bin->breaking.columns[k - 1].of[k] = -bin->links[k] * (1 + 2.0 / k);
        bin->breaking.columns[k].of[k - 1] = -bin->links[k] * (1 - 2.0 / k);
    }
}

wm_bin wm_bin_of(double first, double width)
{
    wm_bin bin = {first, width};
    for (int k = 1; k < TERMS; k++)
        bin.links[k] = k * sqrt((width * width - k * k) / (16 * k * k - 4));
    bin.at_first = wm_bin_at(&bin, first);
    bin.at_last = wm_bin_at(&bin, first + width - 1);
    wm_bin_add(&bin.first_of, 1 / width, &bin.at_first);
    wm_bin_add(&bin.last_of, 1 / width, &bin.at_last);
    project_growth(&bin);
    project_breaking(&bin);
    return bin;
}

/* Gauss-Jordan elimination by columns, in place. */
wm_bin_matrix wm_bin_invert(wm_bin_matrix matrix)
{
    wm_bin_sums *columns = matrix.columns;
    for (int k = 0; k < TERMS; k++) {
        const double reciprocal = 1 / columns[k].of[k];
        wm_bin_sums pivot = {0};
        columns[k].of[k] = 1;
        wm_bin_add(&pivot, reciprocal, &columns[k]);
        for (int other = 0; other < TERMS; other++) {
            const double factor = columns[other].of[k];
            columns[other].of[k] = 0;
            wm_bin_add(&columns[other], -factor, &pivot);
        }
        columns[k] = pivot;
    }
    return matrix;
}
