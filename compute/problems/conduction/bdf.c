#include "compute/problems/conduction/bdf.h"

void wm_bdf_weights(const wm_bdf_state *at, int count, double time, double factor, double *weights)
{
    for (int j = 0; j < WM_PAST_STEPS; j++) {
        weights[j] = j < count ? factor : 0;
        for (int i = 0; i < count && j < count; i++)
            weights[j] *= i == j ? 1 : (time - at->times[i]) / (at->times[j] - at->times[i]);
    }
}

double wm_bdf_growth(const wm_bdf_state *at, const wm_bdf_verdict *v, int which)
{
    static const double margins[] = {2.5, 3, 4};
    return pow(margins[which] * v->excesses[which] + 1e-30, -1.0 / WM_MIN(v->orders[which] + 1, at->past_count));
}

/* The formulas are stable if their steps change seldom, so a length or an order is kept for as many steps as the order.
 */
void wm_bdf_plan_next(wm_bdf_state *at, const wm_bdf_verdict *v, double length, bool is_accepted)
{
    const bool may_grow = is_accepted && ++at->steps_alike >= at->order;
    int best = 0;
    for (int which = 1; which < (may_grow ? 3 : is_accepted ? 1 : 2); which++)
        best = wm_bdf_growth(at, v, which) > wm_bdf_growth(at, v, best) ? which : best;
    double growth = wm_bdf_growth(at, v, best);
    growth = !is_accepted ? fmin(fmax(growth, at->past_count == 1 ? 1e-6 : 0.1), 0.8)
                          : fmin(growth, v->orders[best] <= 2 ? 10 : 3);
    if (is_accepted && best == 0 && growth > 0.9 && (growth < 1.2 || !may_grow)) {
        at->length = length;
        return;
    }
    at->length = growth * length;
    at->order = v->orders[best];
    at->steps_alike = 0;
}
