/* The tableaus are from papers, so each is held to its order of convergence. */
#include "compute/integrator/methods.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(aggregation_methods, .timeout = 60);

/* u' = -u v and v' = -u², along which v² - u² stays 3. One equation alone would hide some of the conditions. */
typedef struct {
    long double u, v;
} pair;

static const pair START = {1, 2};

static long double exact_u(long double t)
{
    return sqrtl(3) / sinhl(sqrtl(3) * t + asinhl(sqrtl(3)));
}

/* The error in u after the share `theta` of a step; or for a negative one, the estimate. J is `trust` times the true
 * one. */
static double error_of(const wm_method *m, long double h, double theta, double trust)
{
    pair k[WM_MOST_STAGES];
    long double change = 0;
    for (int stage = 0; stage < m->stages; stage++) {
        pair y = START, r = {0, 0};
        for (int i = 0; i < stage; i++) {
            y = (pair){y.u + m->at[stage][i] * k[i].u, y.v + m->at[stage][i] * k[i].v};
            r = (pair){r.u + m->feed[stage][i] * k[i].u / h, r.v + m->feed[stage][i] * k[i].v / h};
        }
        r = (pair){r.u - y.u * y.v, r.v - y.u * y.u};
        if (m->gamma == 0) {
            k[stage] = (pair){h * r.u, h * r.v};
        } else {
            const long double g = 1 / (m->gamma * h), uu = g + trust * START.v, uv = trust * START.u, vu = 2 * uv;
            k[stage] = (pair){(g * r.u - uv * r.v) / (uu * g - uv * vu), (uu * r.v - vu * r.u) / (uu * g - uv * vu)};
        }
        change += (theta < 0 ? m->feed[m->stages][stage] : wm_method_weight(m, stage, theta)) * k[stage].u;
    }
    return (double)(theta < 0 ? change : START.u + change - exact_u(theta * h));
}

static double order_of(wm_method_name name, double theta, double trust)
{
    const wm_method *m = wm_method_of(name);
    return log2(fabs(error_of(m, 0.016, theta, trust) / error_of(m, 0.008, theta, trust))) - 1;
}

Test(aggregation_methods, steps_interpolants_and_estimates_have_their_orders)
{
    static const struct {
        wm_method_name name;
        double trust, order;
    } cases[] = {{WM_DORMAND_PRINCE, 0, 5}, {WM_RODAS5P, 1, 5}, {WM_ROS34PW2, 1, 3}, {WM_ROS34PW2, 0.3, 3}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const wm_method_name name = cases[i].name;
        cr_expect_float_eq(order_of(name, 1, cases[i].trust), cases[i].order, 0.35, "case %zu: %g", i,
                           order_of(name, 1, cases[i].trust));
        cr_expect_float_eq(order_of(name, 0.3, cases[i].trust), cases[i].order - 1, 0.35, "case %zu: %g", i,
                           order_of(name, 0.3, cases[i].trust));
        cr_expect_float_eq(order_of(name, -1, cases[i].trust) + 1, wm_method_of(name)->error_order, 0.35,
                           "case %zu: %g", i, order_of(name, -1, cases[i].trust));
    }
    cr_expect_lt(order_of(WM_RODAS5P, 1, 0.3), 2, "Rodas5P needs the true J, which is why joining cannot use it");
}
