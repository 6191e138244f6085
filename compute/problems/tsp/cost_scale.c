#include "compute/problems/tsp/cost_scale.h"

enum { MOST_POINTS_COMPARED = 2000 };

static uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The greatest whole number that divides `factor` times every distance below `limit`, or 0 if some are not whole. */
static uint64_t common_divisor(const wm_cities *cities, double limit, double factor)
{
    const bool rounded = !cities->matrix && cities->metric.rounding != WM_UNROUNDED;
    uint64_t divisor = 0;
    for (int from = 0; from < cities->count && !(rounded && divisor == 1) && wm_loop_goes_on(cities->run, (size_t)from);
         from++) {
        for (int to = 0; to < (cities->symmetric ? from : cities->count); to++) {
            const double distance = from == to ? 0 : wm_cities_leg(cities, from, to);
            if (!(distance < limit))
                continue;
            const double scaled = distance * factor;
            const int64_t whole = llrint(scaled);
            if (fabs(scaled - (double)whole) > 1e-15 * scaled)
                return 0;
            divisor = divisor == 1 ? 1 : gcd((uint64_t)whole, divisor);
        }
    }
    return WM_MAX(divisor, 1);
}

static bool has_whole_distances(const wm_cities *cities)
{
    bool whole = cities->metric.norm == WM_MANHATTAN || cities->metric.norm == WM_CHEBYSHEV;
    for (const wm_point *p = cities->written; whole && p < cities->written + cities->count; p++)
        whole = p->x == floor(p->x) && p->y == floor(p->y) && p->z == floor(p->z);
    return whole || cities->metric.rounding != WM_UNROUNDED;
}

/* Knowing a step lets the search prune a whole one below the incumbent; without that, instances full of ties, such as
 * prices in cents, would never end. */
static double find_step(const wm_cities *cities, double reference, double limit)
{
    if (!cities->matrix && cities->count > MOST_POINTS_COMPARED)
        return reference < WM_EXACT_BELOW && has_whole_distances(cities);
    double factor = 1;
    for (int decimals = 0; decimals <= 15 && reference * factor < WM_EXACT_BELOW; decimals++) {
        const uint64_t divisor = common_divisor(cities, limit, factor);
        if (divisor)
            return (double)divisor / factor;
        factor *= 10;
    }
    return 0;
}

wm_cost_scale wm_cost_scale_for(const wm_cities *cities, double reference)
{
    const double room = 1 + 1e-9; /* for the rounding of the sum that the reference is */
    wm_cost_scale scale = {.reference = reference, .boost = 1};
    scale.limit = fmin(nextafter(reference, INFINITY), WM_FORBIDDEN_FROM);
    scale.step = find_step(cities, reference, scale.limit);
    if (scale.step > 0) {
        scale.factor = 1 / scale.step;
        scale.half = 0.5;
        scale.unit = (int64_t)((double)WM_TOP_COST / (reference * scale.factor * room + 2));
    } else {
        scale.boost = reference < 1e-200 ? 0x1p600 : 1;
        scale.factor = (double)WM_TOP_COST / (reference * scale.boost * room);
    }
    return scale;
}

double wm_cost_scale_length(const wm_cost_scale *scale, int64_t cost)
{
    return scale->unit ? (double)cost / (double)scale->unit * scale->step : (double)cost / scale->factor / scale->boost;
}

int64_t wm_cost_scale_ceiling(const wm_cost_scale *scale)
{
    return scale->unit ? (llround(scale->reference * scale->factor) + 1) * scale->unit : WM_TOP_COST;
}

double wm_cost_scale_bound(const wm_cost_scale *scale, int64_t cost)
{
    if (cost <= 0)
        return 0;
    if (!scale->unit)
        return wm_cost_scale_length(scale, cost) * (1 - 1e-14);
    const int64_t steps = WM_CEIL_DIV(cost, scale->unit);
    return (double)steps * scale->step;
}

/* Without a step, each edge loses up to 1 to rounding, and wm_cutoff gives away 2.4e-10 of the length. */
bool wm_cost_scale_can_prove(const wm_cost_scale *scale, const wm_cities *cities, double length)
{
    if (length < scale->reference / 64)
        return false;
    const bool owed_a_step = length < WM_EXACT_BELOW && scale->reference >= WM_EXACT_BELOW;
    return scale->unit || (!owed_a_step && cities->count <= 7e-10 * (length * scale->boost * scale->factor));
}

bool wm_bound_proves(double bound, double length)
{
    const double tolerance = 0.99e-9 * length;
    if (length < WM_EXACT_BELOW && length == floor(length))
        return length - bound <= fmin(tolerance, 0.5);
    return length < INFINITY && length - bound <= tolerance;
}
