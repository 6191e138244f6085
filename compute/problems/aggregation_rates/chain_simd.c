#include "compute/cpu/simd.h"
#include "compute/problems/aggregation_rates/chain.h"

static wm_chain_sums sums(const double *c, int lengths, wm_length_range range)
{
    const int end = WM_MIN(range.end, lengths - 1);
    int i = WM_MAX(range.begin, 1);
    wm_quad number[2] = {{0}, {0}}, mass[2] = {{0}, {0}};
    wm_quad length[2] = {(wm_quad){1, 2, 3, 4} + (double)i, (wm_quad){5, 6, 7, 8} + (double)i};
    for (; i + 8 <= end; i += 8) {
        WM_UNROLL
        for (ptrdiff_t half = 0; half < 2; half++) {
            const wm_quad here = WM_QUAD_AT(c + i + 4 * half);
            number[half] += here;
            mass[half] += length[half] * here;
            length[half] += 8;
        }
    }
    wm_chain_sums total = {WM_QUAD_SUM(number[0] + number[1]), WM_QUAD_SUM(mass[0] + mass[1])};
    for (; i < range.end; i++) {
        total.growing += i < end ? c[i] : 0;
        total.mass += (i + 1) * c[i];
    }
    return total;
}

/* From the top down. The suffix sum of four lengths is made inside a register, off the carry's critical path. */
static void rates(const wm_kinetics *k, const wm_flux *flux, const double *c, wm_length_range range, double beyond,
                  double *to)
{
    const wm_flux f = *flux;
    const wm_quad zero = {0};
    double inside = 0; /* summed apart from `beyond`, so that rounding grows with the tile and not with N */
    int i = range.end;
    if (i == k->lengths) {
        inside = c[--i];
        to[i] = wm_rate_at(k, &f, c, i, beyond + inside);
    }

    const int lowest = WM_MAX(range.begin, wm_secondary_length(k));
    wm_quad carry = zero + inside, length = (wm_quad){1, 2, 3, 4} + (double)i;
    while (i - 4 >= lowest) {
        i -= 4;
        length -= 4;
        const wm_quad here = WM_QUAD_AT(c + i);
        const wm_quad pairs = here + __builtin_shufflevector(here, zero, 1, 5, 3, 7);
        const wm_quad suffix = pairs + __builtin_shufflevector(pairs, zero, 2, 2, 4, 4);
        WM_QUAD_AT(to + i) = WM_LENGTH_RATE(f, length, WM_QUAD_AT(c + i - 1), here, here, WM_QUAD_AT(c + i + 1),
                                            suffix + carry + beyond);
        carry += __builtin_shufflevector(suffix, suffix, 0, 0, 0, 0);
    }
    for (inside = carry[0]; i-- > range.begin;) {
        inside += c[i];
        to[i] = wm_rate_at(k, &f, c, i, beyond + inside);
    }
}

const wm_chain_code WM_SIMD_NAME(wm_chain) = {sums, rates};
