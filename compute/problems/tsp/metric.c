#include "compute/problems/tsp/metric.h"

#include <math.h>

/* name, the columns it needs (0 for 2 or 3), its distance, and how that is rounded */
#define EACH_METRIC(X)                  \
    X("euclidean", 0, euclidean, NULL)  \
    X("manhattan", 0, manhattan, NULL)  \
    X("chebyshev", 0, chebyshev, NULL)  \
    X("haversine", 2, haversine, NULL)  \
    X("euc_2d", 2, euclidean, nearest)  \
    X("euc_3d", 3, euclidean, nearest)  \
    X("man_2d", 2, manhattan, nearest)  \
    X("man_3d", 3, manhattan, nearest)  \
    X("max_2d", 2, chebyshev, nearest)  \
    X("max_3d", 3, chebyshev, nearest)  \
    X("ceil_2d", 2, euclidean, ceil)    \
    X("att", 2, pseudo_euclidean, ceil) \
    X("geo", 2, geographical, floor)

typedef struct {
    double x, y, z;
} point;

static double nearest(double distance)
{
    return floor(distance + 0.5);
}

static double euclidean(point a, point b)
{
    const double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, square = x * x + y * y + z * z;
    return square > 1e-280 ? sqrt(square) : hypot(hypot(x, y), z);
}

static double manhattan(point a, point b)
{
    return fabs(a.x - b.x) + fabs(a.y - b.y) + fabs(a.z - b.z);
}

static double chebyshev(point a, point b)
{
    return fmax(fmax(fabs(a.x - b.x), fabs(a.y - b.y)), fabs(a.z - b.z));
}

static double pseudo_euclidean(point a, point b)
{
    return sqrt(((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)) / 10);
}

/* The haversines of the angle and of its supplement are each a sum of squares, so neither near neighbours nor antipodes
 * lose digits. */
static double haversine(point a, point b)
{
    const double half = M_PI / 360, earth_km = 6371.0088;
    const double rise = (a.x - b.x) * half, mean = (a.x + b.x) * half, turn = remainder(a.y - b.y, 360) * half;
    return 2 * earth_km *
           atan2(hypot(sin(rise) * cos(turn), cos(mean) * sin(turn)),
                 hypot(cos(rise) * cos(turn), sin(mean) * sin(turn)));
}

/* TSPLIB writes degrees.minutes, and its published optima depend on its short value of pi. */
static double tsplib_radians(double written)
{
    return 3.141592 * (trunc(written) + 5 * (written - trunc(written)) / 3) / 180;
}

static double geographical(point a, point b)
{
    const double from = tsplib_radians(a.x), to = tsplib_radians(b.x);
    const double q1 = cos(tsplib_radians(a.y) - tsplib_radians(b.y)), q2 = cos(from - to), q3 = cos(from + to);
    return 6378.388 * acos(fmax(fmin(((1 + q1) * q2 - (1 - q1) * q3) / 2, 1), -1)) + 1;
}

#define NAME(name, ...) name,
#define RULE(name, ...) {__VA_ARGS__},

const char *const wm_metric_names[] = {EACH_METRIC(NAME) NULL};

static const struct {
    size_t columns;
    double (*distance)(point a, point b);
    double (*round)(double distance);
} metrics[] = {EACH_METRIC(RULE)};

static point point_at(const wm_array *points, size_t index)
{
    const double *row = (const double *)points->data + index * points->shape[1];
    return (point){row[0], row[1], points->shape[1] == 3 ? row[2] : 0};
}

wm_status wm_metric_check(int metric, const wm_array *points, wm_error *err)
{
    const size_t columns = points->shape[1], needed = metrics[metric].columns;
    if (needed ? columns != needed : columns != 2 && columns != 3)
        return wm_fail(err, WM_INVALID_INPUT, "coordinates", "must have %s columns for the metric %s, not %zu",
                       needed == 2   ? "2"
                       : needed == 3 ? "3"
                                     : "2 or 3",
                       wm_metric_names[metric], columns);
    for (size_t i = 0; metrics[metric].distance == haversine && i < points->shape[0]; i++) {
        const point p = point_at(points, i);
        if (fabs(p.x) > 90 || fabs(p.y) > 360)
            return wm_fail(err, WM_INVALID_INPUT, "coordinates",
                           "row %zu is [%g, %g]; haversine takes [latitude, longitude], within 90 and 360 degrees",
                           i + 1, p.x, p.y);
    }
    return WM_OK;
}

double wm_metric_distance(int metric, const wm_array *points, size_t from, size_t to)
{
    const double distance = metrics[metric].distance(point_at(points, from), point_at(points, to));
    return metrics[metric].round ? metrics[metric].round(distance) : distance;
}
