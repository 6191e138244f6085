#include "compute/problems/cavity/flow.h"

#include "compute/problems/cavity/viscous.h"

#include <math.h>

static double floor_value(size_t side, size_t x)
{
    const double scale = (double)(side - 2) / 32;
    return fmin(fmax((double)x - 10 * scale, 0), 5 * scale);
}

static double right_wall_value(size_t side, size_t y)
{
    const double scale = (double)(side - 2) / 32;
    return fmin(fmax(20 * scale - (double)y, 0), 5 * scale);
}

/* Only the floor and the right wall are not zero, and Thom's formula makes z there -2 p. */
double wm_flow_box_start_norm(size_t side, bool viscous)
{
    double sum = 0;
    for (size_t k = 1; k < side - 1; k++) {
        const double below = floor_value(side, k), right = right_wall_value(side, k);
        sum += below * below + right * right;
    }
    return sqrt(viscous ? 5 * sum : sum);
}

static void write_start_row(void *context, size_t row, int thread)
{
    const wm_flow *f = context;
    const size_t side = f->side, last = side - 1, y = f->strip->held.begin + row;
    double *p = f->u + row * side, *z = f->v + row * side;
    if (wm_run_stopping(f->run))
        return;
    for (size_t x = 0; x < side; x++)
        p[x] = z[x] = 0;
    for (size_t x = 1; y == 0 && x < last; x++)
        p[x] = floor_value(side, x);
    if (y > 0 && y < last)
        p[last] = right_wall_value(side, y);
}

static void write_result_row(void *context, size_t row, int thread)
{
    const wm_flow *f = context;
    const size_t side = f->side, last = side - 1, y = f->strip->own.begin + row, at = (y - f->strip->held.begin) * side;
    const double *p = f->p + at, per_length = f->has_lid ? (double)last : 1, lid = f->has_lid && y == last;
    double *vorticity = f->vorticity + at, *u = f->u + at, *v = f->v + at;
    if (wm_run_stopping(f->run))
        return;
    vorticity[0] = vorticity[last] = u[0] = u[last] = v[0] = v[last] = 0;
    if (y == 0 || y == last) {
        const double *inside = y == 0 ? p + side : p - side;
        for (size_t x = 1; x < last; x++) {
            u[x] = lid;
            v[x] = 0;
            vorticity[x] = f->z ? 0 - per_length * (WM_VISCOUS_WALL(inside[x], p[x]) + 2 * lid) : 0;
        }
        return;
    }
    for (size_t x = 1; x < last; x++) {
        u[x] = ((p + side)[x] - (p - side)[x]) / 2;
        v[x] = (p[x - 1] - p[x + 1]) / 2;
        vorticity[x] = f->z ? 0 - per_length * f->z[at + x] : 0;
    }
    if (f->z) {
        vorticity[0] = 0 - per_length * WM_VISCOUS_WALL(p[1], p[0]);
        vorticity[last] = 0 - per_length * WM_VISCOUS_WALL(p[last - 1], p[last]);
    }
}

static wm_status for_each_row(wm_run *run, wm_flow *f, wm_rows rows, wm_task *task, wm_error *err)
{
    const size_t count = wm_rows_count(rows);
    return wm_run_loop(run, run->max_threads, (wm_loop){task, f, count, 1e-9 * (double)(count * f->side)}, err);
}

static void scale_row(void *context, size_t row, int thread)
{
    const wm_flow *f = context;
    for (size_t x = 0; x < f->side; x++)
        f->p[row * f->side + x] /= (double)(f->side - 1);
}

wm_status wm_flow_write_box_start(wm_run *run, wm_flow *flow, wm_error *err)
{
    return for_each_row(run, flow, flow->strip->held, write_start_row, err);
}

wm_status wm_flow_write_result(wm_run *run, wm_flow *flow, wm_error *err)
{
    WM_TRY(for_each_row(run, flow, flow->strip->own, write_result_row, err));
    return flow->has_lid ? for_each_row(run, flow, flow->strip->held, scale_row, err) : WM_OK;
}
