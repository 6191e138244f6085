#include "compute/routing/metric.h"

#define EACH_METRIC(X)                            \
    X("euclidean", 0, WM_STRAIGHT, WM_UNROUNDED)  \
    X("manhattan", 0, WM_MANHATTAN, WM_UNROUNDED) \
    X("chebyshev", 0, WM_CHEBYSHEV, WM_UNROUNDED) \
    X("haversine", 2, WM_HAVERSINE, WM_UNROUNDED) \
    X("euc_2d", 2, WM_STRAIGHT, WM_NEAREST)       \
    X("euc_3d", 3, WM_STRAIGHT, WM_NEAREST)       \
    X("man_2d", 2, WM_MANHATTAN, WM_NEAREST)      \
    X("man_3d", 3, WM_MANHATTAN, WM_NEAREST)      \
    X("max_2d", 2, WM_CHEBYSHEV, WM_NEAREST)      \
    X("max_3d", 3, WM_CHEBYSHEV, WM_NEAREST)      \
    X("ceil_2d", 2, WM_STRAIGHT, WM_UPWARDS)      \
    X("att", 2, WM_PSEUDO_STRAIGHT, WM_UPWARDS)   \
    X("geo", 2, WM_GEO, WM_NEXT_WHOLE)

#define NAME(name, ...) name,
#define RULE(name, ...) {__VA_ARGS__},

const char *const wm_metric_names[] = {EACH_METRIC(NAME) NULL};

wm_metric wm_metric_at(int choice)
{
    static const wm_metric metrics[] = {EACH_METRIC(RULE)};
    return metrics[choice];
}

/* The C library's hypot rounds differently on Arm and on x86-64. */
static double length_of(double x, double y)
{
    return sqrt(x * x + y * y);
}

/* The haversines of the angle and of its supplement are each a sum of squares, so neither near neighbours nor antipodes
 * lose digits. */
static double haversine(wm_point a, wm_point b)
{
    const double half = M_PI / 360;
    const double rise = (a.x - b.x) * half, mean = (a.x + b.x) * half, turn = remainder(a.y - b.y, 360) * half;
    return 2 * WM_HAVERSINE_KM *
           atan2(length_of(sin(rise) * cos(turn), cos(mean) * sin(turn)),
                 length_of(cos(rise) * cos(turn), sin(mean) * sin(turn)));
}

/* TSPLIB writes degrees.minutes, and its published optima depend on its short value of pi. */
static double tsplib_radians(double written)
{
    return 3.141592 * (trunc(written) + 5 * (written - trunc(written)) / 3) / 180;
}

static double geographical(wm_point a, wm_point b)
{
    const double from = tsplib_radians(a.x), to = tsplib_radians(b.x);
    const double q1 = cos(tsplib_radians(a.y) - tsplib_radians(b.y)), q2 = cos(from - to), q3 = cos(from + to);
    return floor(WM_GEO_KM * acos(fmax(fmin(((1 + q1) * q2 - (1 - q1) * q3) / 2, 1), -1)) + 1);
}

wm_status wm_metric_check(int choice, const wm_array *points, wm_error *err)
{
    const wm_metric metric = wm_metric_at(choice);
    const size_t columns = points->shape[1];
    if (metric.columns ? columns != metric.columns : columns != 2 && columns != 3)
        return wm_fail(err, WM_INVALID_INPUT, "coordinates", "must have %s columns for the metric %s, not %zu",
                       metric.columns == 2   ? "2"
                       : metric.columns == 3 ? "3"
                                             : "2 or 3",
                       wm_metric_names[choice], columns);
    for (size_t i = 0; metric.norm == WM_HAVERSINE && i < points->shape[0]; i++) {
        const double *row = (const double *)points->data + 2 * i;
        if (fabs(row[0]) > 90 || fabs(row[1]) > 360)
            return wm_fail(err, WM_INVALID_INPUT, "coordinates",
                           "row %zu is [%g, %g]; haversine takes [latitude, longitude], within 90 and 360 degrees",
                           i + 1, row[0], row[1]);
    }
    return WM_OK;
}

double wm_metric_distance(wm_metric metric, wm_point from, wm_point to)
{
    if (wm_metric_on_globe(metric))
        return metric.norm == WM_GEO ? geographical(from, to) : haversine(from, to);
    return wm_metric_round(metric, wm_metric_reach(metric, from.x - to.x, from.y - to.y, from.z - to.z));
}

wm_point wm_metric_place(wm_metric metric, wm_point written)
{
    if (!wm_metric_on_globe(metric))
        return written;
    const double latitude = metric.norm == WM_GEO ? tsplib_radians(written.x) : written.x * (M_PI / 180);
    const double longitude = metric.norm == WM_GEO ? tsplib_radians(written.y) : written.y * (M_PI / 180);
    return (wm_point){cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)};
}
