#include "compute/problems/nbody/system.h"

#include "compute/core/sum.h"

enum { SAMPLES = 63, TASK_BODIES = 1 << 15 };

/* Below this a tree saves little, and one group of a huge system would take too long on a GPU to cancel. */
static const double LEAST_THETA = 0.02;

static double power_of_two_near(double size)
{
    return size > 0 && isfinite(size) ? ldexp(1, WM_MAX(ilogb(size), -1000)) : 1;
}

/* A usual distance between bodies: the median of a few, so that an outlier does not set it. */
static double usual_length(const wm_system_start *start)
{
    double gaps[SAMPLES];
    size_t found = 0;
    for (size_t i = 0, count = (size_t)start->count, axes = (size_t)start->axes; i < SAMPLES; i++) {
        const double *a = start->positions + i * count / SAMPLES * axes,
                     *b = start->positions + (i * count / SAMPLES + (count + 1) / 2) % count * axes;
        gaps[found] = start->softening;
        for (size_t axis = 0; axis < axes; axis++)
            gaps[found] = fmax(gaps[found], fabs(a[axis] / 2 - b[axis] / 2));
        found += gaps[found] > 0;
    }
    wm_sort_reals(gaps, found);
    return power_of_two_near(found ? gaps[found / 2] : 0);
}

static size_t count_tasks(const wm_system *s)
{
    return WM_CEIL_DIV(s->host.pitch, TASK_BODIES);
}

static wm_status for_all_bodies(const wm_system *s, wm_task *task, void *context, wm_error *err)
{
    if (count_tasks(s) == 1) { /* a few bodies may be read at every step, which takes only nanoseconds */
        task(context, 0, 0);
        return WM_OK;
    }
    const int threads = wm_run_threads_to_move(s->run, s->host.pitch * WM_SYSTEM_BYTES);
    return wm_run_loop(s->run, threads, (wm_loop){task, context, count_tasks(s), 2e-8 * (double)s->host.pitch}, err);
}

static void fill_task(void *context, size_t task, int thread)
{
    const wm_system *s = context;
    const wm_system_start *start = s->start;
    const wm_bodies *b = &s->host;
    if (task > 0 && wm_run_stopping(s->run))
        return;
    const size_t axes = (size_t)start->axes, end = WM_MIN(b->pitch, (task + 1) * TASK_BODIES);
    double *masses = (double *)b->mass;
    for (size_t i = task * TASK_BODIES; i < end; i++) {
        const bool real = i < (size_t)b->count;
        masses[i] = !real ? 0 : start->masses ? start->masses[i] / s->mass : 1;
        for (size_t axis = 0; axis < WM_AXES; axis++) {
            b->x[axis * b->pitch + i] = real && axis < axes ? start->positions[i * axes + axis] / s->length : 0;
            b->v[axis * b->pitch + i] =
                real && axis < axes && start->velocities ? start->velocities[i * axes + axis] : 0;
            if (!isfinite(b->x[axis * b->pitch + i]))
                __atomic_store_n(b->lost, true, __ATOMIC_RELAXED);
        }
    }
}

static wm_status fill_host(wm_system *s, wm_error *err)
{
    const wm_system_start *start = s->start;
    wm_bodies *b = &s->host;
    double *all = NULL, heaviest = 0;
    for (int i = 0; start->masses && i < start->count; i++)
        heaviest = WM_MAX(heaviest, start->masses[i]);
    s->length = usual_length(start);
    s->mass = power_of_two_near(heaviest);
    *b = (wm_bodies){.count = start->count,
                     .pitch = WM_ROUND_UP((size_t)start->count, 2 * WM_BODY_PADDING) | WM_BODY_PADDING,
                     .softening_squared = pow(start->softening / s->length, 2),
                     .theta = start->theta,
                     .to_acceleration = (double)((long double)start->g * s->mass / s->length / s->length),
                     .half_dt = start->dt / 2,
                     .drift = start->dt / s->length};
    WM_TRY_ALLOC(&s->run->arena, all, b->pitch * WM_SYSTEM_BYTES / sizeof(double) + 1, err);
    double *masses = all + (2 * WM_AXES + WM_FIELD_PARTS) * b->pitch;
    b->x = all;
    b->v = b->x + WM_AXES * b->pitch;
    b->field = b->v + WM_AXES * b->pitch;
    b->mass = masses;
    *(b->lost = (bool *)(masses + b->pitch)) = false;
    WM_TRY_ALLOC(&s->run->arena, s->energies, count_tasks(s), err);
    return for_all_bodies(s, fill_task, s, err);
}

static wm_status check_not_lost(wm_system *s, wm_error *err)
{
    WM_TRY(wm_run_copy_out(s->run, s->host.lost, s->there.lost, sizeof(bool), err));
    if (*s->host.lost)
        return wm_fail(err, WM_DIVERGED, NULL, "a position overflowed float64; try a smaller dt, or some softening");
    return WM_OK;
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    wm_system *s = context;
    const wm_bodies *b = &s->there;
    WM_STATE_VALUE(pass, s->step);
    WM_STATE_VALUE(pass, s->evaluating);
    wm_state_memory(pass, b->x, (size_t)(b->mass - b->x) * sizeof(double)); /* with the velocities and the field */
    s->ops->list(s->work, pass);
    return WM_OK;
}

wm_status wm_system_open(wm_run *run, wm_system *s, const wm_system_start *start, const wm_state *outer, wm_error *err)
{
    *s = (wm_system){start,
                     run,
                     WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_direct), wm_direct_cuda),
                     .pacer = wm_run_pacer(run, 1),
                     .state = {list_state, s, outer},
                     .step_share = 1 / ((double)start->steps + 1),
                     .step = -1};
    s->uses_tree = start->by_tree && start->theta >= LEAST_THETA;
    if (s->uses_tree)
        s->ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_tree), wm_tree_cuda);
    WM_TRY(fill_host(s, err));

    /* The arrays are one block, which ends with the flag. Its field is not worth copying. */
    const wm_bodies *h = &s->host;
    double *block = wm_run_mirror(run, h->x, h->pitch * WM_SYSTEM_BYTES + sizeof(bool), err);
    if (!block)
        return err->status;
    WM_TRY(wm_run_copy_in(run, block, h->x, (size_t)(h->field - h->x) * sizeof(double), err));
    WM_TRY(wm_run_copy_in(run, block + (h->mass - h->x), h->mass, h->pitch * sizeof(double) + sizeof(bool), err));
    s->there = *h;
    s->there.x = block;
    s->there.v = block + (h->v - h->x);
    s->there.field = block + (h->field - h->x);
    s->there.mass = block + (h->mass - h->x);
    s->there.lost = (bool *)(s->there.mass + h->pitch);
    WM_TRY(check_not_lost(s, err));
    WM_TRY(s->ops->open(run, &s->there, &s->work, err));
    return wm_run_restore(run, &s->state, err);
}

/* Of the job, once it has the field after so many steps. */
static double share_done(const wm_system *s, int64_t step)
{
    return (double)(step + 1) * s->step_share;
}

/* The first field counts as a step that moves nothing. */
static wm_status take_step(wm_system *s, wm_error *err)
{
    const bool moves = s->step >= 0;
    if (moves && !s->evaluating) {
        WM_TRY(s->ops->move(s->run, &s->there, true, err));
        WM_TRY(check_not_lost(s, err));
    }
    s->evaluating = true;
    const wm_field_stage stage = {&s->state, share_done(s, s->step), share_done(s, s->step + 1)};
    WM_TRY(s->ops->evaluate(s->run, s->work, &stage, err));
    s->evaluating = false;
    s->step++;
    return moves ? s->ops->move(s->run, &s->there, false, err) : WM_OK;
}

static wm_status take_steps(wm_system *s, int64_t steps, wm_error *err)
{
    if (s->there.count <= s->ops->most_leaping) {
        WM_TRY(s->ops->leap(s->run, s->work, steps, err));
        s->step += steps;
        return check_not_lost(s, err);
    }
    for (int64_t i = 0; i < steps; i++)
        WM_TRY(take_step(s, err));
    return WM_OK;
}

wm_status wm_system_advance(wm_system *s, int64_t until, wm_error *err)
{
    if (s->step < 0)
        WM_TRY(take_step(s, err));
    while (s->step < until) {
        const int64_t count = WM_MIN(s->pacer.size, until - s->step);
        WM_TRY(take_steps(s, count, err));
        if (count == s->pacer.size)
            wm_pacer_next(&s->pacer);
        WM_TRY(wm_run_checkpoint(s->run, &s->state, (wm_progress){share_done(s, s->step)}, err));
    }
    return WM_OK;
}

typedef struct {
    const wm_system *system;
    const wm_system_state *state;
    double to_potential;
} reading;

static void read_task(void *context, size_t task, int thread)
{
    const reading *r = context;
    const wm_system *s = r->system;
    const wm_system_state *state = r->state;
    const wm_bodies *b = &s->host;
    const size_t axes = (size_t)s->start->axes, end = WM_MIN((size_t)b->count, (task + 1) * TASK_BODIES);
    if (task > 0 && wm_run_stopping(s->run))
        return;
    wm_sum kinetic = {0}, depths = {0};
    for (size_t i = task * TASK_BODIES; i < end; i++) {
        const double mass = b->mass[i] * s->mass;
        double twice_kinetic = 0;
        for (size_t axis = 0, at = i; axis < axes; axis++, at += b->pitch) {
            twice_kinetic += mass * b->v[at] * b->v[at]; /* in this order, since v^2 alone might overflow */
            if (state->positions)
                state->positions[i * axes + axis] = b->x[at] * s->length;
            if (state->velocities)
                state->velocities[i * axes + axis] = b->v[at];
            if (state->accelerations)
                state->accelerations[i * axes + axis] = b->field[at] * b->to_acceleration;
        }
        const double depth = b->field[WM_DEPTH * b->pitch + i];
        if (state->potential)
            state->potential[i] = 0 - depth * r->to_potential;
        wm_sum_add(&kinetic, twice_kinetic);
        wm_sum_add(&depths, b->mass[i] * depth);
    }
    s->energies[task] = (wm_twice_energy){wm_sum_value(kinetic), wm_sum_value(depths)};
}

wm_status wm_system_read(wm_system *s, wm_system_state *state, wm_error *err)
{
    const wm_bodies *b = &s->host;
    const size_t unchanged = s->step > 0 ? 0 : (size_t)(b->field - b->x);
    WM_TRY(wm_run_copy_out(s->run, b->x + unchanged, s->there.x + unchanged,
                           ((size_t)(b->mass - b->x) - unchanged) * sizeof(double), err));
    reading r = {s, state, (double)((long double)s->start->g * s->mass / s->length)};
    WM_TRY(for_all_bodies(s, read_task, &r, err));
    wm_sum kinetic = {0}, depths = {0};
    for (size_t task = 0; task < count_tasks(s); task++) {
        wm_sum_add(&kinetic, s->energies[task].kinetic);
        wm_sum_add(&depths, s->energies[task].depth);
    }
    /* The units' powers of two come last, so that nothing overflows on the way. */
    int exponent = 0;
    const double mantissa = frexp(r.to_potential, &exponent);
    state->kinetic_energy = wm_sum_value(kinetic) / 2;
    state->potential_energy = 0 - ldexp(wm_sum_value(depths) * mantissa, exponent + ilogb(s->mass) - 1);
    return WM_OK;
}
