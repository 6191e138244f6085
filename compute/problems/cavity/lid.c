/* Newton's method from coarse grids to fine. Each grid takes over the last one's flow, and raises its Reynolds number,
 * by stages, as far as it can bear.
 *
 * The flow does not change while a step's correction is being found, which is nearly all the time. A checkpoint made
 * then holds the start of that step. */
#include "compute/problems/cavity/lid.h"

#include "compute/problems/cavity/lid_linear.h"

#include <float.h>
#include <limits.h>
#include <math.h>

static const double MOST_CELL_REYNOLDS = 16, FIRST_REYNOLDS = 500;

/* What each step's linear solve leaves of the residual. */
static const double LINEAR_SHARE = 0.01;

enum { MOST_HALVINGS = 4, MOST_STEPS_IN_STAGE = 8, MOST_STALLS = 3, MOST_FAILURES = 6 };

/* What is done on each grid, in order. Only the finest has the last. */
typedef enum { SETTLING, RAISING, FINISHING } phase;

/* The variables of all the loops, outermost first. */
typedef struct {
    int level;
    phase phase;
    double reynolds; /* of the flow so far */
    double rise;     /* of the Reynolds number in this stage */
    int failures;    /* of this grid's stages */
    int step, stalls;
    bool factors;       /* this step makes the coarsest grid's LU afresh */
    int64_t iterations; /* on the finest grid */
} position;

typedef struct {
    wm_lid_solver solver;
    int n;
    wm_relax_goal goal;
    position at;
    double residual; /* as last measured, on whichever grid */
    wm_state state;
    bool resuming; /* the loops are being entered where `at` says, so they must not start their variables afresh */
} newton;

static size_t count_points(const newton *w, int level)
{
    const size_t side = (size_t)(w->n >> level) + 1;
    return side * side;
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    newton *w = context;
    const wm_lid_grids *g = &w->solver.grids;
    WM_STATE_VALUE(pass, w->at);
    const size_t bytes = count_points(w, w->at.level) * sizeof(double);
    wm_state_memory(pass, g->p[w->at.level], bytes);
    wm_state_memory(pass, g->z[w->at.level], bytes);
    if (w->at.phase == RAISING)
        wm_state_memory(pass, g->saved, 2 * bytes);
    if (!w->at.factors)
        wm_lid_list_factors(&w->solver, pass);
    return WM_OK;
}

void wm_lid_add_bytes(int n, double reynolds, wm_cost *cost)
{
    wm_lid_add_linear_bytes(n, reynolds, cost);
    cost->device_bytes += 16 * 2.4 * (n + 1) * (n + 1);
}

/* A step is a quarter of the equations, and the start is the lid's vorticity alone. */
static double norm_per_residual(const newton *w, int level)
{
    return 4 * 2 * sqrt((w->n >> level) - 1);
}

static wm_status measure(newton *w, int level, double reynolds)
{
    wm_program *p = &w->solver.program;
    wm_program_add(p, WM_LID_WALLS, level);
    wm_grid_step *step = wm_program_add(p, WM_LID_RESIDUAL, level);
    step->factor = reynolds / (w->n >> level);
    step->sum = WM_LID_SUM_OF_SQUARES;
    WM_TRY(wm_program_finish(p));
    w->residual = sqrt(p->sums[WM_LID_SUM_OF_SQUARES]) / norm_per_residual(w, level);
    const double done = level > 0 ? 0 : fmax(log(1e3 * w->residual) / log(1e3 * fmax(w->goal.tolerance, 1e-16)), 0);
    p->progress = (wm_progress){ldexp(0.25, -2 * level) + 0.75 * done,
                                {{"side", w->n >> level},
                                 {"reynolds", reynolds},
                                 {"iterations", (double)w->at.iterations},
                                 {"residual", w->residual}}};
    return WM_OK;
}

static void add_update(newton *w, int level, const wm_lid_correction *correction, double share)
{
    for (int k = 0; k < correction->count; k++) {
        wm_grid_step *step = wm_program_add(&w->solver.program, WM_LID_UPDATE, level);
        step->index = (uint8_t)k;
        step->factor = share * correction->weights[k];
    }
}

/* A step that was restored is not offered for saving again, so each checkpoint is further on than the last. */
static wm_status find_correction(newton *w, int level, double reynolds, double aim, wm_lid_correction *correction)
{
    w->solver.program.state = w->resuming ? NULL : &w->state;
    w->resuming = false;
    WM_TRY(wm_lid_linearise(&w->solver, level, reynolds / (w->n >> level), w->at.factors));
    WM_TRY(wm_lid_correct(&w->solver, level, w->residual * norm_per_residual(w, level),
                          fmax(LINEAR_SHARE, 0.5 * aim / w->residual), correction));
    w->solver.program.state = NULL;
    return WM_OK;
}

/* The step is halved while it makes the residual no smaller. */
static wm_status take_step(newton *w, int level, double reynolds, double aim)
{
    const double before = w->residual;
    wm_lid_correction correction;
    WM_TRY(find_correction(w, level, reynolds, aim, &correction));
    w->at.iterations += level == 0;
    add_update(w, level, &correction, 1);
    WM_TRY(measure(w, level, reynolds));
    for (int halvings = 1; halvings <= MOST_HALVINGS && !(w->residual < before); halvings++) {
        add_update(w, level, &correction, -ldexp(1, -halvings));
        WM_TRY(measure(w, level, reynolds));
    }
    w->at.stalls += !(w->residual < 0.9 * before);
    w->at.factors = w->residual > 0.1 * before;
    return WM_OK;
}

static bool may_go_on(const newton *w, int level)
{
    return level > 0 || w->at.iterations < w->goal.max_iterations;
}

/* Until the residual is at most `aim`, or stops falling. */
static wm_status converge(newton *w, int level, double reynolds, double aim, int most_steps)
{
    position *at = &w->at;
    if (!w->resuming) {
        at->step = at->stalls = 0;
        at->factors = true;
    }
    WM_TRY(measure(w, level, reynolds));
    for (; at->step < most_steps && at->stalls < MOST_STALLS && w->residual > aim && may_go_on(w, level); at->step++)
        WM_TRY(take_step(w, level, reynolds, aim));
    return WM_OK;
}

/* The residual at which a flow is near enough to start the next from. A smooth error shows in it only by this power. */
static double rough_aim(const newton *w, int level)
{
    return 10 * pow(w->n >> level, -2.5);
}

/* A stage that fails is tried again from the last flow, nearer to it. */
static wm_status raise_reynolds(newton *w, int level, double wanted)
{
    wm_program *p = &w->solver.program;
    const double aim = rough_aim(w, level);
    position *at = &w->at;
    if (!w->resuming) {
        at->rise = fmax(FIRST_REYNOLDS, at->reynolds);
        at->failures = 0;
    }
    while (at->reynolds < wanted && at->failures < MOST_FAILURES && may_go_on(w, level)) {
        const double next = fmin(at->reynolds + at->rise, wanted);
        if (!w->resuming)
            wm_program_add(p, WM_LID_SAVE, level);
        WM_TRY(converge(w, level, next, aim, MOST_STEPS_IN_STAGE));
        if (w->residual <= aim || !may_go_on(w, level)) {
            at->rise = fmin(2 * (next - at->reynolds), next);
            at->reynolds = next;
        } else {
            wm_program_add(p, WM_LID_RESTORE, level);
            at->rise = (next - at->reynolds) / 3;
            at->failures++;
        }
    }
    return WM_OK;
}

/* False if the solve is resuming in a later phase. */
static bool enter(newton *w, phase next)
{
    if (!w->resuming)
        w->at.phase = next;
    return w->at.phase == next;
}

static wm_status solve_level(newton *w, int level, double reynolds)
{
    const double wanted = level > 0 ? fmin(reynolds, MOST_CELL_REYNOLDS * (w->n >> level)) : reynolds;
    const bool refined = level + 1 < w->solver.grids.hierarchy.count;
    if (refined && !w->resuming)
        wm_program_add(&w->solver.program, WM_LID_REFINE, level);
    if (enter(w, SETTLING) && (level > 0 ? refined || wanted == 0 : refined && w->at.reynolds < wanted))
        WM_TRY(converge(w, level, w->at.reynolds, rough_aim(w, level), MOST_STEPS_IN_STAGE));
    if (enter(w, RAISING))
        WM_TRY(raise_reynolds(w, level, wanted));
    return level == 0 && enter(w, FINISHING) ? converge(w, 0, reynolds, w->goal.tolerance, INT_MAX) : WM_OK;
}

/* Rounding leaves a residual of about n / 2 times DBL_EPSILON. */
static wm_relax_ending ending_of(const newton *w)
{
    if (w->residual <= w->goal.tolerance)
        return WM_ENDED_CONVERGED;
    if (!may_go_on(w, 0))
        return WM_ENDED_AT_CAP;
    return w->residual <= 64 * DBL_EPSILON * w->n ? WM_ENDED_AT_ROUNDING : WM_ENDED_STALLED;
}

static wm_status open_flows(wm_run *run, newton *w, wm_error *err)
{
    wm_lid_grids *g = &w->solver.grids;
    for (int level = 0; level < g->hierarchy.count; level++) {
        const size_t points = count_points(w, level);
        void *(*const allocate)(wm_run *, size_t, size_t, wm_error *) =
            level + 1 == g->hierarchy.count ? wm_run_zeros : wm_run_alloc;
        g->p[level] = allocate(run, points, sizeof(double), err);
        g->z[level] = allocate(run, points, sizeof(double), err);
        if (!g->p[level] || !g->z[level] ||
            (level == 0 && !(g->saved = wm_run_alloc(run, 2 * points, sizeof(double), err))))
            return err->status;
    }
    return WM_OK;
}

wm_status wm_lid(wm_run *run, int n, double reynolds, wm_relax_goal goal, wm_relax_outcome *outcome, wm_error *err)
{
    newton w = {.n = n, .goal = goal, .state = {list_state, &w}, .resuming = wm_run_is_resuming(run)};
    WM_TRY(wm_lid_open(run, &w.solver, n, reynolds, err));
    WM_TRY(open_flows(run, &w, err));
    w.at.level = w.solver.grids.hierarchy.count - 1;
    WM_TRY(wm_run_restore(run, &w.state, err));
    for (; w.at.level >= 0; w.at.level--)
        WM_TRY(solve_level(&w, w.at.level, reynolds));
    *outcome = (wm_relax_outcome){.iterations = w.at.iterations, .residual = w.residual, .ending = ending_of(&w)};
    const wm_layout layout = wm_flat(count_points(&w, 0) * sizeof(double));
    outcome->fields[0] = wm_run_to_host(run, w.solver.grids.p[0], layout, err);
    outcome->fields[1] = wm_run_to_host(run, w.solver.grids.z[0], layout, err);
    return outcome->fields[0] && outcome->fields[1] ? WM_OK : err->status;
}
