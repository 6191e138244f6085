#include "tests/support/kinetics.h"

#include <math.h>

const char *const METHODS[2] = {"explicit", "implicit"};

/* `count` pieces of a length appear at this speed. A piece that is too short is monomers. */
static void enter(const ledger *l, double speed, double count, size_t length)
{
    const size_t index = length >= l->k->n_c ? length - 1 : 0;
    const double term = speed * count * (index == 0 ? (double)length : 1);
    l->rates[index] += term;
    l->sizes[index] += fabs(term);
}

/* Goes through the reactions one by one; all those that give a fragment of one length are taken together. */
ledger count_reactions(const constants *k, const double *c, size_t n)
{
    const ledger l = {k, zeros(n), zeros(n)};
    const double m = c[0], nucleus = (double)WM_MAX(k->n_c, k->n_2);
    enter(&l, k->k_n * pow(m, (double)k->n_c), -(double)k->n_c, 1);
    enter(&l, k->k_n * pow(m, (double)k->n_c), 1, k->n_c);
    long double longer = 0, longer_size = 0;
    for (size_t j = n; j >= 1; j--) {
        enter(&l, k->k_minus * (double)longer, 2, j);
        l.sizes[j >= k->n_c ? j - 1 : 0] += 2 * k->k_minus * (double)longer_size;
        if (j < k->n_c)
            continue;
        const double f = c[j - 1], growth = j < n ? 2 * k->k_plus * m * f : 0;
        const double catalysed =
            k->k_2 * (double)j * f * pow(m, (double)k->n_2) / (1 + pow(fabs(m / k->saturation), (double)k->n_2));
        enter(&l, catalysed, -nucleus, 1);
        enter(&l, catalysed, 1, (size_t)nucleus);
        enter(&l, growth, -1, j);
        enter(&l, growth, -1, 1);
        enter(&l, growth, 1, WM_MIN(j + 1, n));
        enter(&l, 2 * k->k_off * f, -1, j);
        enter(&l, 2 * k->k_off * f, 1, j - 1);
        enter(&l, 2 * k->k_off * f, 1, 1);
        enter(&l, k->k_minus * f, -(double)(j - 1), j);
        for (size_t other = k->n_c; k->k_join > 0 && f != 0 && other + j <= n; other++) {
            enter(&l, k->k_join * f * c[other - 1], -2, j);
            enter(&l, k->k_join * f * c[other - 1], 1, j + other);
        }
        longer += f;
        longer_size += fabs(f);
    }
    return l;
}

double poisson_share(double count, double mean)
{
    return count < 0 ? 0 : mean == 0 ? count == 0 : exp(count * log(mean) - mean - lgamma(count + 1));
}

void assert_follows(const device *on, const wm_record *got, size_t set, solution *exact, const void *context,
                    double tolerance)
{
    const size_t samples = output(got, "history")->array.shape[1], n = output(got, "history")->array.shape[2];
    double peak_number = 0, peak_mass = 0;
    for (size_t s = set * samples; s < (set + 1) * samples; s++) {
        const double t = reals(got, "times")[s % samples], *c = reals(got, "history") + s * n,
                     monomer = exact(t, 1, context);
        double number = 0, mass = 0, number_error = 0, mass_error = 0, least = c[0];
        for (size_t j = 2; j <= n; j++) {
            const double expected = exact(t, j, context), error = fabs(c[j - 1] - expected);
            number += expected;
            mass += (double)j * expected;
            number_error += error;
            mass_error += (double)j * error;
            least = fmin(least, c[j - 1]);
        }
        peak_number = fmax(peak_number, number);
        peak_mass = fmax(peak_mass, mass);
        cr_assert(least >= 0 && c[0] == reals(got, "monomer")[s]);
        cr_assert_leq(fmax(number_error, fabs(reals(got, "number")[s] - number)), tolerance * peak_number, "%s at %g",
                      on->name, t);
        cr_assert_leq(fmax(mass_error, fabs(reals(got, "mass")[s] - mass)), tolerance * peak_mass, "%s at %g", on->name,
                      t);
        cr_assert_leq(fabs(reals(got, "monomer")[s] - monomer), tolerance * (monomer + mass), "%s at %g", on->name, t);
        cr_assert_float_eq((reals(got, "monomer")[s] + reals(got, "mass")[s]) / (monomer + mass), 1, 1e-10);
    }
    cr_assert_arr_eq(reals(got, "final") + set * n, reals(got, "history") + ((set + 1) * samples - 1) * n,
                     n * sizeof(double));
}

wm_value start_of(solution *exact, const void *context, size_t n)
{
    double *c = zeros(n);
    for (size_t j = 1; j <= n; j++)
        c[j - 1] = exact(0, j, context);
    return vector(c, n);
}

double grown(double t, size_t length, const void *context)
{
    const seeds *s = context;
    const double used = -s->monomer * expm1(-2 * s->k_plus * s->amount * t);
    return length == 1 ? s->monomer - used : s->amount * poisson_share((double)length - s->length, used / s->amount);
}

double coagulated(double t, size_t length, const void *context)
{
    return pow(t / (1 + t), (double)length - 1) / ((1 + t) * (1 + t));
}
