#include "compute/problems/cavity/lid_linear.h"

#include <assert.h>
#include <math.h>

enum { SWEEPS = 2 };

/* A faster flow needs a finer coarsest grid, whose factors cost the fourth power of its side. */
static int coarsest_of(int n, double reynolds)
{
    while (n > fmin(fmax(reynolds / 80, 40), 96) && n % 2 == 0)
        n /= 2;
    return n;
}

static int count_levels(int n, const wm_lid_direct *d)
{
    return 1 + __builtin_ctz((unsigned)(n / (d->points + 1)));
}

static wm_lid_direct direct_of(int n, double reynolds)
{
    const int points = coarsest_of(n, reynolds) - 1;
    assert(2 * points <= WM_LID_WIDEST);
    return (wm_lid_direct){points, WM_ROUND_UP(2 * points, 16)};
}

/* Its inverses and then its couplings. */
static size_t factor_floats(const wm_lid_direct *d)
{
    return (size_t)d->points * ((size_t)d->width * (size_t)d->width + 4 * (size_t)d->points);
}

static void place_factor(wm_lid_direct *d, float *memory)
{
    d->inverses = memory;
    d->couplings = memory + (ptrdiff_t)d->points * d->width * d->width;
}

static size_t krylov_floats(int n)
{
    return (size_t)2 * WM_LID_KRYLOV * WM_LID_VECTOR * (size_t)(n / 2 + 1) * (size_t)(n / 2 + 3 * WM_GRID_PAD);
}

static size_t level_bytes(const wm_level *level)
{
    return (size_t)wm_quads(level->rows) * (size_t)level->planes * (size_t)level->pitch * sizeof(float);
}

/* The host makes the factors on any device, from its own copy of the coarsest level. */
void wm_lid_add_linear_bytes(int n, double reynolds, wm_cost *cost)
{
    const wm_lid_direct d = direct_of(n, reynolds);
    const size_t work_floats = (size_t)(d.points + 1) * (size_t)d.width;
    cost->host_bytes +=
        4 * (double)factor_floats(&d) + wm_hierarchy_bytes(d.points + 2, d.points + 2, 1, WM_LID_PLANES, WM_LID_PLANES);
    cost->device_bytes += wm_hierarchy_bytes(n + 1, n + 1, count_levels(n, &d), WM_LID_PLANES, WM_LID_PLANES) +
                          4 * (double)(krylov_floats(n) + work_floats);
}

wm_status wm_lid_open(wm_run *run, wm_lid_solver *s, int n, double reynolds, wm_error *err)
{
    wm_lid_grids *g = &s->grids;
    s->host = g->direct = direct_of(n, reynolds);
    WM_TRY(wm_hierarchy_open(run, &g->hierarchy, n + 1, n + 1, count_levels(n, &s->host), WM_LID_PLANES, WM_LID_PLANES,
                             err));
    s->program =
        (wm_program){run, WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_lid_engine), wm_lid_engine_cuda), &g->hierarchy, err};

    float *host = wm_arena_alloc(&run->arena, factor_floats(&s->host), sizeof(float), err);
    s->coarsest = wm_arena_alloc(&run->arena, level_bytes(&g->hierarchy.levels[g->hierarchy.count - 1]), 1, err);
    if (!host || !s->coarsest)
        return WM_UNAVAILABLE;
    float *mirror = wm_run_mirror(run, host, factor_floats(&s->host) * sizeof(float), err);
    g->direct.work = wm_run_alloc(run, (size_t)(s->host.points + 1) * (size_t)s->host.width, sizeof(float), err);
    g->krylov = wm_run_alloc(run, krylov_floats(n), sizeof(float), err);
    if (!mirror || !g->direct.work || !g->krylov)
        return err->status;
    place_factor(&s->host, host);
    place_factor(&g->direct, mirror);
    return WM_OK;
}

wm_status wm_lid_linearise(wm_lid_solver *s, int level, double cell_reynolds, bool factors)
{
    wm_program *p = &s->program;
    const int last = p->context->count - 1;
    wm_program_add(p, WM_LID_LINEARISE, level)->factor = cell_reynolds;
    for (; level < last; level++) {
        wm_program_add(p, WM_LID_AVERAGE, level);
        wm_program_add(p, WM_LID_ADOPT, level + 1);
    }
    if (!factors)
        return WM_OK;
    wm_level copy = p->context->levels[last];
    WM_TRY(wm_program_finish(p));
    WM_TRY(wm_run_copy_out(p->run, s->coarsest, copy.data, level_bytes(&copy), p->err));
    copy.data = s->coarsest;
    WM_SIMD_PICK(p->run->simd, wm_lid_factor)->factor(p->run, &copy, &s->host);
    return wm_run_copy_in(p->run, s->grids.direct.inverses, s->host.inverses, factor_floats(&s->host) * sizeof(float),
                          p->err);
}

void wm_lid_list_factors(const wm_lid_solver *s, wm_state_pass *pass)
{
    wm_state_memory(pass, s->grids.direct.inverses, factor_floats(&s->host) * sizeof(float));
}

static void add_smoothing(wm_program *p, int level)
{
    for (int half = 0; half < 2 * SWEEPS; half++)
        wm_program_add(p, half % 2 ? WM_LID_BLACK : WM_LID_RED, level);
}

static void add_cycle(wm_program *p, int first)
{
    const int last = p->context->count - 1;
    for (int level = first; level < last; level++) {
        add_smoothing(p, level);
        wm_program_add(p, WM_LID_FIND_DEFECT, level);
        wm_program_add(p, WM_LID_RESTRICT, level);
        wm_program_add(p, WM_LID_LOAD, level + 1);
    }
    wm_program_add(p, WM_LID_DIRECT, last);
    for (int level = last - 1; level >= first; level--) {
        wm_program_add(p, WM_LID_STORE, level + 1);
        wm_program_add(p, WM_LID_PROLONG, level);
        add_smoothing(p, level);
    }
}

/* Makes basis vector k from B, and leaves in B the Jacobian times its image, less its parts along the basis. Those
 * parts are then the first sums. */
static wm_status extend_basis(wm_program *p, int level, int k, double norm)
{
    wm_grid_step *step = wm_program_add(p, WM_LID_TAKE, level);
    step->index = (uint8_t)k;
    step->factor = 1 / norm;
    add_cycle(p, level);
    wm_program_add(p, WM_LID_MULTIPLY, level)->index = (uint8_t)k;
    step = wm_program_add(p, WM_LID_DOT, level);
    step->copies = (uint8_t)(k + 1);
    step->sum = 0;
    step = wm_program_add(p, WM_LID_SUBTRACT, level);
    step->copies = (uint8_t)(k + 1);
    step->over = 0;
    wm_program_add(p, WM_LID_NORM, level)->sum = WM_LID_SUM_OF_SQUARES;
    return wm_program_finish(p);
}

/* The small least-squares problem is kept triangular by Givens's rotations. */
wm_status wm_lid_correct(wm_lid_solver *s, int level, double norm, double share, wm_lid_correction *correction)
{
    double columns[WM_LID_KRYLOV][WM_LID_KRYLOV], cosines[WM_LID_KRYLOV], sines[WM_LID_KRYLOV];
    double side[WM_LID_KRYLOV + 1] = {norm}, below = norm;
    int count = 0;
    for (; count < WM_LID_KRYLOV && fabs(side[count]) > share * norm; count++) {
        WM_TRY(extend_basis(&s->program, level, count, below));
        double *column = columns[count];
        column[0] = s->program.sums[0];
        for (int i = 0; i < count; i++) {
            const double upper = column[i], lower = s->program.sums[i + 1];
            column[i] = cosines[i] * upper + sines[i] * lower;
            column[i + 1] = cosines[i] * lower - sines[i] * upper;
        }
        below = sqrt(s->program.sums[WM_LID_SUM_OF_SQUARES]);
        const double length = sqrt(column[count] * column[count] + below * below);
        if (!(length > 0 && length < INFINITY))
            break;
        cosines[count] = column[count] / length;
        sines[count] = below / length;
        column[count] = length;
        side[count + 1] = -sines[count] * side[count];
        side[count] *= cosines[count];
    }
    *correction = (wm_lid_correction){count, .left = fabs(side[count]) / norm};
    for (int i = count - 1; i >= 0; i--) {
        for (int k = i + 1; k < count; k++)
            side[i] -= columns[k][i] * correction->weights[k];
        correction->weights[i] = side[i] / columns[i][i];
    }
    return WM_OK;
}
