/* The order of a job's solves, the steady one itself, and the estimate. */
#include "compute/problems/conduction/solve.h"

#include "compute/problems/conduction/converge.h"
#include "compute/problems/conduction/plots.h"
#include "compute/problems/conduction/results.h"
#include "compute/problems/conduction/transient.h"

/* An error is estimated before the last step, which leaves a third of it or less. Ten times the tolerance is promised.
 */
static const double ESTIMATE_FOR_TOLERANCE = 3;

/* Where sources and sinks cancel, the flows may be 0. So the largest is taken to be at least this share of those. */
static const double CANCELLED_SHARE = 1e-6;

/* How much of a steady solve's time has gone when its cells are filled, and when all its levels are. */
static const double CELLS_SHARE = 0.15, SET_UP_SHARE = 0.3;

static int solve_count(const wm_conduction_input *in, const wm_part_layout *layout)
{
    return in->effective.kind == WM_TEXT && in->effective.choice == WM_ALONG_ALL ? layout->shape.rank : 1;
}

static void estimate_times(const wm_conduction_input *in, const wm_part_layout *layout, wm_cost *cost)
{
    const double cells = (double)layout->cells, digits = -log10(in->tolerance.real);
    const bool is_steady = in->t_end.kind != WM_REAL;
    const double iterations = is_steady ? solve_count(in, layout) * (8 + 2.5 * digits) : 100 * digits;
    cost->cpu_s = fmax(iterations * (17e-9 * cells + 10e-6), is_steady ? 0 : 2e-3);
    cost->cpu_speedup = fmin(sqrt(cells) / 70, 14);
    const double span_s = layout->size.along[1] > 1 ? 6e-6 * cbrt(cells) : 2e-6 * sqrt(cells);
    const double coarse_share = is_steady ? 1 : 0.3; /* short steps in time need no coarse levels */
    cost->gpu = (wm_gpu_cost){3e-3 + iterations * (is_steady ? 60e-6 : 120e-6), iterations * coarse_share * span_s,
                              iterations * 0.2e-9 * cells, 0.05, 0.6};
}

void wm_conduction_estimate(const wm_conduction_input *in, wm_cost *cost)
{
    const wm_conditions *conditions = in->conditions.product;
    const wm_part_layout layout = wm_part_layout_of(in);
    const size_t media = WM_PART_SIDES + 1 + conditions->material_count;
    const double cells = (double)layout.cells, samples = in->t_end.kind == WM_REAL ? (double)in->samples.integer : 0;
    const bool has_image = in->image.kind == WM_ARRAY;

    const wm_value *inputs[] = {&in->image,    &in->materials, &in->conductivity, &in->source,
                                &in->capacity, &in->sides,     &in->times,        &in->initial};
    double input_bytes = 0, slice_cells = layout.shape.rank == 2 ? cells : 0;
    for (size_t i = 0; i < WM_COUNT(inputs); i++)
        input_bytes += wm_value_stored_bytes(inputs[i]);
    for (int axis = 0; layout.shape.rank == 3 && axis < 3; axis++)
        slice_cells += cells / layout.size.along[axis];
    const double history_bytes = 8 * samples * (cells + 1);
    const double output_bytes =
        cells * (9 + (in->flux.boolean ? 8 * layout.shape.rank : 0)) + history_bytes +
        (has_image ? slice_cells * (double)wm_dtype_size(in->image.array.dtype) + wm_value_stored_bytes(&in->materials)
                   : 0) +
        100 * (double)media;
    const double table_bytes = 200 * (double)media + wm_finishing_bytes(layout.cells, media);

    *cost = (wm_cost){.stored_bytes = input_bytes + output_bytes + 2048};
    cost->host_bytes = cost->stored_bytes + table_bytes + wm_network_host_bytes(layout.size) +
                       (conditions->schedule ? (double)wm_schedule_reader_bytes(conditions->schedule) : 0);
    cost->device_bytes = wm_network_bytes(layout.size, layout.wraps, samples > 0) + table_bytes +
                         cells * ((has_image ? 2 : 0) + (samples > 0 ? 8 * (WM_PAST_STEPS + 1) : 0));
    if (samples > 2)
        cost->smaller =
            (wm_smaller_job){in->times.given ? "times" : "samples", "each time keeps a whole field, so ask for fewer",
                             cost->host_bytes - history_bytes * (1 - 2 / samples), cost->device_bytes};
    estimate_times(in, &layout, cost);
}

static wm_status refuse_unanswerable(const wm_part_system *system, const wm_totals *found, wm_error *err)
{
    const char *field = system->pass.part.medium_of ? "image" : "conductivity";
    if (found->most[WM_LARGEST] > -INFINITY)
        return wm_fail(
            err, WM_INVALID_INPUT, field,
            "the cell at %s and those that it conducts to have a source or a flux, but touch nothing held or "
            "cooled, so they have no steady state. Give them a way out, or follow them in time with t_end",
            wm_array_place_phrase(&system->layout.shape, (size_t)-found->most[WM_LARGEST]).text);
    if (found->sums[0] == 0)
        return wm_fail(err, WM_INVALID_INPUT, "sides",
                       "no cell that conducts touches a side or a material that is held or cooled, so nothing has a "
                       "steady answer. Give one of them held, or h and ambient");
    return WM_OK;
}

/* The best uniform guess is the mean of the held values, by their ties. That becomes the offset. */
static wm_status solve_steady(wm_part_system *system, int driven, double first_progress, double progress_span,
                              wm_error *err)
{
    wm_totals ties, found;
    WM_TRY(wm_part_connect(system, driven, &ties, err));
    WM_TRY(wm_run_report(system->run, (wm_progress){first_progress + CELLS_SHARE * progress_span}, err));
    WM_TRY(wm_network_coarsen(&system->network, err));
    WM_TRY(wm_run_report(system->run, (wm_progress){first_progress + SET_UP_SHARE * progress_span}, err));
    WM_TRY(wm_network_spread_marks(&system->network, err));
    if (system->all_ties > 0) {
        const double mean = ties.sums[WM_TIED_VALUES] / (system->all_ties * system->pass.per_conductance);
        system->pass.offset = fmin(fmax(mean, -ties.most[WM_NEGATED_LOWEST]), ties.most[WM_HIGHEST_VALUE]);
    }
    WM_TRY(wm_part_set_amounts(system, NULL, err));
    WM_TRY(WM_PASS(system, start_steady, 3e-9, &found, err));
    if (driven == WM_NOT_DRIVEN)
        WM_TRY(refuse_unanswerable(system, &found, err));
    const double share = ESTIMATE_FOR_TOLERANCE * fmin(system->in->tolerance.real, 1e-2);
    return wm_part_converge(system,
                            (wm_accuracy){share, share, 0, share * CANCELLED_SHARE * ties.sums[WM_ALL_SUPPLY],
                                          first_progress + SET_UP_SHARE * progress_span,
                                          first_progress + progress_span},
                            err);
}

/* The axes are taken backwards, since the field of the first is the one that is returned. */
static wm_status solve_effective(wm_part_system *system, wm_conduction_output *out, double *flux,
                                 wm_medium_tally *tallies, wm_error *err)
{
    const int count = solve_count(system->in, &system->layout);
    double flows[3] = {NAN, NAN, NAN};
    for (int left = count - 1; left >= 0; left--) {
        const int driven = count > 1 ? left : system->in->effective.choice,
                  axis = wm_network_axis(&system->layout, driven);
        const wm_run_mark mark = wm_run_take_mark(system->run);
        WM_TRY(solve_steady(system, driven, 1 - (left + 1.0) / count, 1.0 / count, err));
        if (flux && left == 0)
            WM_TRY(wm_part_find_flux(system, flux, err));
        WM_TRY(wm_run_release(system->run, mark, wm_part_finish(system, system->pass.part.values, tallies, err), err));
        flows[driven] = (tallies[2 * axis].sum - tallies[2 * axis + 1].sum) / 2;
        if (fabs(tallies[2 * axis].sum + tallies[2 * axis + 1].sum) > 20 * system->in->tolerance.real * flows[driven])
            return wm_fail(err, WM_NOT_CONVERGED, "tolerance",
                           "was not reached: %.6g flows into the sample, and %.6g out. The conductances may be too far "
                           "apart; give the poorest conductors 0",
                           tallies[2 * axis].sum, -tallies[2 * axis + 1].sum);
    }
    return wm_part_tabulate_effective(system, flows, out, err);
}

static wm_status describe_grid(wm_run *run, const wm_part_system *system, wm_conduction_output *out, wm_error *err)
{
    const int rank = system->layout.shape.rank;
    double *spacing = wm_run_output(run, &out->spacing, (wm_array){WM_FLOAT64, 1, {(size_t)rank}}, err);
    if (!spacing)
        return err->status;
    for (int i = 0; i < rank; i++)
        spacing[i] = system->layout.spacing[wm_network_axis(&system->layout, rank - 1 - i)];
    if (system->in->image.kind != WM_ARRAY)
        return WM_OK;
    wm_array slices;
    WM_TRY(wm_conduction_take_slices(&system->in->image.array, &slices, &run->arena, err));
    out->slices = wm_array_value(slices);
    return WM_OK;
}

wm_status wm_conduction_solve(wm_run *run, const void *input, void *output, wm_error *err)
{
    const wm_conduction_input *in = input;
    wm_conduction_output *out = output;
    wm_cost cost;
    wm_conduction_estimate(in, &cost);
    wm_part_system *system;
    wm_medium_tally *tallies;
    WM_TRY_ALLOC(&run->arena, system, 1, err);
    WM_TRY(wm_part_open(system, run, in, out, &cost, err));
    WM_TRY_ALLOC(&run->arena, tallies, system->pass.medium_count, err);

    const wm_array *shape = &system->layout.shape;
    const wm_array vectors = {
        WM_FLOAT64, shape->rank + 1, {(size_t)shape->rank, shape->shape[0], shape->shape[1], shape->shape[2]}};
    double *field = system->pass.part.values, *flux = NULL;
    if (in->flux.boolean && !(flux = wm_run_result(run, &out->flux, vectors, err)))
        return err->status;
    if (in->effective.kind == WM_TEXT) {
        WM_TRY(solve_effective(system, out, flux, tallies, err));
    } else {
        WM_TRY(in->t_end.kind == WM_REAL ? wm_part_follow(system, out, err)
                                         : solve_steady(system, WM_NOT_DRIVEN, 0, 1, err));
        if (flux)
            WM_TRY(wm_part_find_flux(system, flux, err));
        WM_TRY(wm_part_finish(system, field, tallies, err));
        WM_TRY(wm_part_warn_of_idle_sides(system, tallies, err));
    }

    out->iterations = wm_integer(system->history.iterations);
    WM_TRY(wm_part_tabulate(system, tallies, out, err));
    out->field_label = in->field_label;
    out->times_header = in->times_header;
    WM_TRY(describe_grid(run, system, out, err));
    if (in->smoothed.kind != WM_INTEGER || in->smoothed.integer == 0)
        return WM_OK;
    return wm_run_warn(run, err, WM_WARN_SMOOTHED_EDGES, "image",
                       "%lld cells on outlines had colours that are not in materials, and each was given the nearest "
                       "listed colour among its neighbours. Draw without anti-aliasing to choose them yourself",
                       (long long)in->smoothed.integer);
}
