#include "compute/problems/fit/trials.h"

/* A batch is kept within these, unless one start needs more. */
static const size_t MOST_VALUES = 16 << 20, MOST_SETS = 1 << 18;

/* A search takes about so many more batches. That decides whether a GPU's kernel is worth compiling. */
static const double LATER_BATCHES = 15;

/* An array that the host fills or reads, and the place on the run's device that stands for it. */
typedef struct {
    void *host, *device;
} mirrored;

struct wm_fit_batch {
    const wm_fit_problem *problem;
    wm_fit_room room, used;
    double nudge, points;
    wm_ensemble ensemble;
    wm_fit_reduction reduction;
    mirrored columns; /* the plan's, each with room for all the sets */
    mirrored schedules, trials, inverse_nudges, triangles;
    wm_ode_failure *failures;
};

static size_t sets_per_trial(const wm_fit_problem *p)
{
    return p->plan->has_sensitivities ? 1 : 1 + 2 * (size_t)p->unknowns.count;
}

wm_fit_accuracy wm_fit_accuracy_of(const wm_ode_plan *plan, double tolerance, double step_limit)
{
    const double error = plan->layout.states > 0 ? tolerance : 1e-15, nudge = error > 1e-8 ? 3e-3 : 1e-4;
    const double slope_error = plan->has_sensitivities ? 10 * error : error / nudge + nudge * nudge;
    return (wm_fit_accuracy){tolerance, step_limit, error, slope_error, nudge};
}

double wm_fit_size_of(const wm_fit_data *data, size_t first, size_t count)
{
    double squares = 0;
    for (size_t i = first; i < first + count; i++)
        squares += data->curves[i].size * data->curves[i].size;
    return sqrt(squares);
}

wm_fit_room wm_fit_room_for(const wm_fit_problem *problem, size_t starts)
{
    const size_t trials = problem->data.curve_count, sets = trials * sets_per_trial(problem);
    const size_t values = problem->data.time_count * sets_per_trial(problem) * (size_t)problem->plan->layout.outputs;
    const size_t fitting = WM_MIN(MOST_VALUES / (values + trials * wm_fit_triangle_size(problem)), MOST_SETS / sets);
    const size_t together = WM_CEIL_DIV(starts, WM_CEIL_DIV(starts, WM_MAX(fitting, 1)));
    return (wm_fit_room){together * trials, together * sets, together * values};
}

void wm_fit_batch_add_cost(const wm_fit_problem *problem, wm_fit_room room, wm_cost *cost)
{
    const wm_fit_data *data = &problem->data;
    const double set_bytes = 8.0 * problem->plan->layout.columns + sizeof(wm_ode_schedule) + sizeof(wm_ode_failure) + 8;
    const double trial_bytes = sizeof(wm_fit_trial) + 8 * (double)wm_fit_triangle_size(problem);
    const double mirrored_bytes = (double)room.sets * set_bytes + (double)room.trials * trial_bytes;
    wm_ensemble_add_cost(problem->plan, (double)room.sets, (double)room.sets,
                         (double)data->time_count / (double)data->curve_count, cost);
    cost->host_bytes += mirrored_bytes + sizeof(wm_fit_batch) + 8.0 * problem->plan->layout.columns;
    cost->device_bytes += 8 * (double)room.values;
}

static wm_status mirror(wm_run *run, mirrored *array, size_t count, size_t size, wm_error *err)
{
    array->host = wm_arena_zeros(&run->arena, count, size, err);
    array->device = array->host ? wm_run_mirror(run, array->host, count * size, err) : NULL;
    return array->device ? WM_OK : err->status;
}

static wm_status open_ensemble(wm_run *run, wm_fit_batch *b, wm_fit_accuracy accuracy, wm_error *err)
{
    const wm_fit_problem *p = b->problem;
    const size_t width = (size_t)p->plan->layout.columns;
    const double **columns;
    WM_TRY_ALLOC(&run->arena, columns, width, err);
    for (size_t i = 0; i < width; i++)
        columns[i] = (const double *)b->columns.device + i * b->room.sets;
    b->ensemble = (wm_ensemble){p->plan,
                                {p->t_start, p->data.last_time, accuracy.tolerance, accuracy.step_limit,
                                 .schedules = b->schedules.device, .keeps_bad_outputs = true, .sets = b->room.sets}};
    wm_ode_job *job = &b->ensemble.job;
    job->samples = (int)(p->data.time_count / p->data.curve_count);
    if (!(job->times = wm_run_put(run, p->data.times, p->data.time_count * sizeof(double), err)) ||
        !(job->columns = wm_run_put(run, columns, width * sizeof *columns, err)) ||
        !(job->values = wm_run_zeros(run, b->room.values, sizeof(double), err)))
        return err->status;
    WM_TRY(wm_ensemble_open(run, &b->ensemble, b->room.sets, err));
    b->failures = wm_run_host_mirror(run, &(wm_host_room){0}, job->failures, b->room.sets * sizeof *b->failures, err);
    return b->failures ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_fit_batch_open(wm_run *run, wm_fit_batch **batch, const wm_fit_problem *problem, wm_fit_room room,
                            wm_fit_accuracy accuracy, wm_error *err)
{
    WM_TRY_ALLOC(&run->arena, *batch, 1, err);
    wm_fit_batch *b = *batch;
    *b = (wm_fit_batch){problem, room, .nudge = accuracy.nudge};
    WM_TRY(mirror(run, &b->columns, room.sets * (size_t)problem->plan->layout.columns, sizeof(double), err));
    WM_TRY(mirror(run, &b->schedules, room.sets, sizeof(wm_ode_schedule), err));
    WM_TRY(mirror(run, &b->trials, room.trials, sizeof(wm_fit_trial), err));
    WM_TRY(mirror(run, &b->triangles, room.trials * wm_fit_triangle_size(problem), sizeof(double), err));
    if (!problem->plan->has_sensitivities)
        WM_TRY(mirror(run, &b->inverse_nudges, room.sets - room.trials, sizeof(double), err));
    WM_TRY(open_ensemble(run, b, accuracy, err));
    b->reduction =
        (wm_fit_reduction){wm_run_put(run, problem->data.points, problem->data.point_count * sizeof(wm_fit_point), err),
                           b->trials.device,
                           b->ensemble.job.values,
                           b->inverse_nudges.device,
                           b->triangles.device,
                           .sample_values = (uint32_t)problem->plan->layout.outputs,
                           problem->unknowns.count};
    for (int j = 0; j < problem->unknowns.count; j++)
        b->reduction.columns[problem->unknowns.items[j].row] = (uint8_t)j;
    return b->reduction.points ? WM_OK : err->status;
}

void wm_fit_batch_clear(wm_fit_batch *batch)
{
    batch->used = (wm_fit_room){0};
    batch->points = 0;
}

/* One that is being added. */
static double *cell_of_trial(const wm_fit_batch *b, size_t column)
{
    return (double *)b->columns.host + column * b->room.sets + b->used.sets;
}

/* A nudge is to change the model by about the same small share of the data's size, however strong its unknown is. */
static void nudge_unknown(const wm_fit_batch *b, const wm_fit_unknown *u, double value, double strength)
{
    const double step = fmax(b->nudge / fmax(strength, 1), 1e-12 * fabs(value) / wm_fit_unit(u, value));
    double *cells = cell_of_trial(b, u->row) + 1 + 2 * (size_t)u->row;
    double *inverses = (double *)b->inverse_nudges.host + b->used.sets - b->used.trials + 2 * (size_t)u->row;
    for (int side = 0; side < 2; side++) {
        const double nudged = wm_fit_stepped(u, value, side == 0 ? step : -step);
        const bool is_within = nudged >= u->low && nudged <= u->high;
        cells[side] = is_within ? nudged : value;
        inverses[side] = is_within ? 1 / step : 0;
    }
}

bool wm_fit_batch_add(wm_fit_batch *batch, size_t first, size_t count, const double *values, const double *norms)
{
    wm_fit_batch *b = batch;
    const wm_fit_problem *p = b->problem;
    const wm_fit_curve *curves = p->data.curves + first;
    const size_t sets = sets_per_trial(p), outputs = (size_t)p->plan->layout.outputs,
                 unknowns = (size_t)p->unknowns.count;
    const size_t times = curves[count - 1].first_time + curves[count - 1].times - curves->first_time;
    if (b->used.trials + count > b->room.trials || b->used.values + times * sets * outputs > b->room.values)
        return false;
    const double whole_size = sets > 1 ? wm_fit_size_of(&p->data, first, count) : 0;
    for (const wm_fit_curve *curve = curves; curve < curves + count; curve++) {
        for (int j = 0; j < p->unknowns.count; j++) {
            const wm_fit_unknown *u = &p->unknowns.items[j];
            const size_t place = wm_fit_place(&p->unknowns, count, (size_t)(curve - curves), j);
            const double size = j < p->unknowns.each ? curve->size : whole_size;
            for (size_t set = 0; set < sets; set++)
                cell_of_trial(b, u->row)[set] = values[place];
            if (p->plan->has_sensitivities)
                *cell_of_trial(b, unknowns + p->conditions + u->row) = wm_fit_unit(u, values[place]);
            else
                nudge_unknown(b, u, values[place], size > 0 ? norms[place] / size : 0);
        }
        ((wm_fit_trial *)b->trials.host)[b->used.trials] =
            (wm_fit_trial){b->used.values, (uint32_t)(curve->times * outputs), curve->first_point, curve->points};
        for (size_t set = 0; set < sets; set++, b->used.values += curve->times * outputs) {
            for (size_t i = 0; i < p->conditions; i++)
                cell_of_trial(b, unknowns + i)[set] = curve->conditions[i];
            ((wm_ode_schedule *)b->schedules.host)[b->used.sets + set] =
                (wm_ode_schedule){b->used.values / outputs, (int)curve->first_time, (int)curve->times};
        }
        b->used.trials++;
        b->used.sets += sets;
        b->points += curve->points;
    }
    return true;
}

static wm_status send(wm_run *run, mirrored array, size_t count, size_t size, wm_error *err)
{
    return array.host ? wm_run_copy_in(run, array.device, array.host, count * size, err) : WM_OK;
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    wm_fit_batch *b = context;
    wm_ensemble_list_state(&b->ensemble, pass);
    const size_t begun = b->ensemble.counters.next_set;
    const size_t values = begun < b->used.sets ? ((const wm_ode_schedule *)b->schedules.host)[begun].first_row *
                                                     (size_t)b->problem->plan->layout.outputs
                                               : b->used.values;
    wm_state_memory(pass, b->ensemble.job.values, values * sizeof(double));
    return WM_OK;
}

wm_status wm_fit_batch_run(wm_run *run, wm_fit_batch *batch, const wm_state *outer, wm_progress progress, wm_error *err)
{
    wm_fit_batch *b = batch;
    const wm_state state = {list_state, b, outer};
    const size_t sets = b->used.sets, trials = b->used.trials;
    WM_TRY(send(run, b->columns, (size_t)(b->problem->plan->layout.columns - 1) * b->room.sets + sets, sizeof(double),
                err));
    WM_TRY(send(run, b->schedules, sets, sizeof(wm_ode_schedule), err));
    WM_TRY(send(run, b->trials, trials, sizeof(wm_fit_trial), err));
    WM_TRY(send(run, b->inverse_nudges, sets - trials, sizeof(double), err));
    WM_TRY(wm_ensemble_rewind(run, &b->ensemble, sets, outer ? LATER_BATCHES * (double)sets : 0, err));
    WM_TRY(wm_run_restore(run, &state, err));
    while (!wm_ensemble_is_done(&b->ensemble)) {
        WM_TRY(wm_ensemble_advance(run, &b->ensemble, err));
        WM_TRY(wm_run_checkpoint(run, outer ? &state : NULL, progress, err));
    }
    b->reduction.trial_count = (uint32_t)trials;
    WM_TRY(WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_fit_cpu), wm_fit_cuda)->reduce(run, &b->reduction, b->points, err));
    WM_TRY(wm_run_check_stop(run, err));
    if (b->ensemble.counters.failed > 0)
        WM_TRY(wm_run_copy_out(run, b->failures, b->ensemble.job.failures, sets * sizeof *b->failures, err));
    return wm_run_copy_out(run, b->triangles.host, b->triangles.device,
                           trials * wm_fit_triangle_size(b->problem) * sizeof(double), err);
}

const double *wm_fit_batch_triangle(const wm_fit_batch *batch, size_t trial)
{
    return (const double *)batch->triangles.host + trial * wm_fit_triangle_size(batch->problem);
}

wm_ode_failure wm_fit_batch_failure(const wm_fit_batch *batch, size_t trial)
{
    const size_t sets = sets_per_trial(batch->problem);
    for (size_t set = trial * sets; batch->ensemble.counters.failed > 0 && set < (trial + 1) * sets; set++)
        if (batch->failures[set].cause != WM_ODE_SUCCEEDED)
            return batch->failures[set];
    return (wm_ode_failure){0};
}

wm_status wm_fit_batch_fetch_values(wm_run *run, const wm_fit_batch *batch, double *fitted, wm_error *err)
{
    const wm_fit_problem *p = batch->problem;
    const size_t bytes = batch->used.values * sizeof(double), outputs = (size_t)p->plan->layout.outputs;
    const size_t stride = outputs / p->plan->output_names.count;
    double *values = wm_run_host_mirror(run, &(wm_host_room){0}, batch->ensemble.job.values, bytes, err);
    if (!values)
        return WM_UNAVAILABLE;
    WM_TRY(wm_run_copy_out(run, values, batch->ensemble.job.values, bytes, err));
    for (size_t i = 0; i < batch->used.trials; i++) {
        const wm_fit_trial trial = ((const wm_fit_trial *)batch->trials.host)[i];
        const wm_fit_point *first = p->data.points + trial.first_point;
        for (const wm_fit_point *point = first; point < first + trial.points; point++)
            *fitted++ = values[trial.first_value + point->sample * outputs + point->output * stride];
    }
    return WM_OK;
}
