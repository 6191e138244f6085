#include "compute/problems/conduction/system.h"

#include <float.h>

const wm_medium *wm_part_medium(const wm_part_system *system, int medium)
{
    static const wm_medium from_arrays = {WM_SOLID, WM_NO_FORMULA};
    if (medium < WM_PART_SIDES)
        return &system->sides[medium];
    return system->pass.part.medium_of ? &system->conditions->materials[medium - WM_PART_SIDES] : &from_arrays;
}

static wm_status put_numbers(wm_run *run, const wm_value *value, wm_cell_numbers *numbers, wm_error *err)
{
    *numbers = (wm_cell_numbers){.number = value->kind == WM_REAL ? value->real : 0};
    if (value->kind != WM_ARRAY)
        return WM_OK;
    numbers->is_float32 = value->array.dtype == WM_FLOAT32;
    numbers->data = wm_run_input(run, &value->array, err);
    return numbers->data ? WM_OK : err->status;
}

static wm_status put_image(wm_part_system *system, wm_error *err)
{
    wm_run *run = system->run;
    wm_part_pass *pass = &system->pass;
    const wm_conditions *conditions = system->conditions;
    const size_t count = conditions->material_count;
    int64_t *labels;
    WM_TRY_ALLOC(&run->arena, labels, count, err);
    for (size_t i = 0; i < count; i++)
        labels[i] = conditions->materials[conditions->by_label[i]].label;
    pass->label_count = (int)count;
    pass->image = system->in->image.array;
    WM_TRY_RUN_ALLOC(run, pass->part.medium_of, system->layout.cells, err);
    const bool is_there =
        (pass->labels = wm_run_put(run, labels, count * sizeof *labels, err)) &&
        (pass->by_label = wm_run_put(run, conditions->by_label, count * sizeof *conditions->by_label, err)) &&
        (pass->image.data = (void *)wm_run_input(run, &system->in->image.array, err));
    return is_there ? WM_OK : err->status;
}

static wm_cell_medium describe(const wm_part_system *system, const wm_medium *medium)
{
    const wm_part *part = &system->pass.part;
    wm_cell_medium described = {.capacity = part->volume * medium->capacity, .kind = medium->kind};
    for (int axis = 0; axis < 3; axis++) {
        const int users_axis = system->layout.axes[axis];
        const double conductivity = users_axis < system->layout.shape.rank ? medium->conductivity[users_axis] : 0;
        described.resistance[axis] = medium->kind == WM_HELD                     ? 0
                                     : medium->kind == WM_FLUID && medium->h > 0 ? 1 / (medium->h * part->areas[axis])
                                     : medium->kind == WM_SOLID && conductivity > 0
                                         ? part->half_steps[axis] / conductivity
                                         : INFINITY;
    }
    return described;
}

static wm_status put_media(wm_part_system *system, int driven, wm_error *err)
{
    wm_part *part = &system->pass.part;
    for (int side = 0; side < WM_PART_SIDES; side++) {
        const int axis = side / 2, users_axis = system->layout.axes[axis];
        wm_medium *medium = &system->sides[side];
        *medium = system->conditions->sides[2 * users_axis + side % 2];
        if (users_axis == driven)
            *medium = (wm_medium){WM_HELD, WM_NO_FORMULA, side % 2 ? 0 : 1, .name = medium->name};
        part->wraps[axis] = system->layout.wraps[axis] && users_axis != driven;
    }
    for (int i = 0; i < system->pass.medium_count; i++)
        system->media[i] = describe(system, wm_part_medium(system, i));
    return wm_run_copy_in(system->run, (void *)part->media, system->media,
                          (size_t)system->pass.medium_count * sizeof *system->media, err);
}

/* Looking a conductance up spares a division, which is most of the work on a face. */
static wm_status put_pairs(wm_part_system *system, wm_error *err)
{
    enum { PAIRS = 3 * WM_MOST_PAIRED * WM_MOST_PAIRED };
    double *pairs = wm_arena_zeros(&system->run->arena, PAIRS, sizeof *pairs, err);
    if (!pairs)
        return WM_UNAVAILABLE;
    for (int i = WM_PART_SIDES; i < system->pass.medium_count; i++)
        for (int j = WM_PART_SIDES; system->media[i].kind == WM_SOLID && j < system->pass.medium_count; j++)
            for (int axis = 0; axis < 3; axis++)
                pairs[wm_pair_index(i, j, axis)] =
                    1 / (system->media[i].resistance[axis] + system->media[j].resistance[axis]);
    system->pass.part.pairs = wm_run_put(system->run, pairs, PAIRS * sizeof *pairs, err);
    return system->pass.part.pairs ? WM_OK : err->status;
}

static wm_status open_media(wm_part_system *system, wm_error *err)
{
    wm_run *run = system->run;
    wm_part_pass *pass = &system->pass;
    const size_t count = WM_PART_SIDES + (pass->part.medium_of ? system->conditions->material_count : 1);
    pass->medium_count = (int)count;
    WM_TRY_ALLOC(&run->arena, system->media, count, err);
    WM_TRY_ALLOC(&run->arena, system->amounts, 2 * count, err);
    system->shown = system->amounts + count;
    if (!(pass->part.media = wm_run_mirror(run, system->media, count * sizeof *system->media, err)) ||
        !(pass->part.amounts = wm_run_mirror(run, system->amounts, 2 * count * sizeof(double), err)))
        return err->status;
    pass->shown = pass->part.amounts + count;
    WM_TRY(put_media(system, WM_NOT_DRIVEN, err));
    return pass->part.medium_of && count <= WM_MOST_PAIRED ? put_pairs(system, err) : WM_OK;
}

/* A power of two that brings it near 1, so that scaling rounds nothing. */
static double scale_for(double most)
{
    return most > 0 ? ldexp(1, -ilogb(most)) : 1;
}

static wm_status survey_cells(wm_part_system *system, wm_error *err)
{
    const wm_totals *found = &system->survey;
    WM_TRY(WM_PASS(system, survey, 4e-9, &system->survey, err));
    const double t_end = system->pass.part.rates ? system->in->t_end.real : 0;
    const double most = fmax(found->most[WM_MOST_CONDUCTANCE], t_end > 0 ? found->most[WM_MOST_CAPACITY] / t_end : 0);
    if (most > 1e300 || (most > 0 && most < 1e-300) || !isnormal(system->pass.part.volume))
        return wm_fail(err, WM_DIVERGED, NULL,
                       "the cells' conductances or volumes are beyond float64; use other units");
    system->pass.per_conductance = scale_for(most);
    system->pass.per_capacity = scale_for(found->most[WM_MOST_CAPACITY]);
    return WM_OK;
}

wm_status wm_part_open(wm_part_system *system, wm_run *run, const wm_conduction_input *in, wm_conduction_output *out,
                       const wm_cost *cost, wm_error *err)
{
    *system = (wm_part_system){run, in, in->conditions.product, wm_part_layout_of(in), *cost, .history.residual = 1};
    const wm_part_layout *layout = &system->layout;
    wm_part *part = &system->pass.part;
    part->size = layout->size;
    part->volume = layout->spacing[0] * layout->spacing[1] * layout->spacing[2];
    for (int axis = 0; axis < 3; axis++) {
        const wm_medium *ends = &system->conditions->sides[2 * layout->axes[axis]];
        const bool is_flat = layout->size.along[axis] == 1 && ends[0].kind != WM_FLUX && ends[1].kind != WM_FLUX;
        part->inside[axis].first = is_flat ? 0 : 1;
        part->inside[axis].count = is_flat ? 1 : WM_MAX(layout->size.along[axis] - 2, 0);
        part->inside[axis].stride = is_flat ? 0 : layout->strides[axis];
        part->strides[axis] = layout->strides[axis];
        part->areas[axis] = layout->spacing[(axis + 1) % 3] * layout->spacing[(axis + 2) % 3];
        part->half_steps[axis] =
            layout->axes[axis] < layout->shape.rank ? layout->spacing[axis] / 2 / part->areas[axis] : INFINITY;
    }
    wm_array flags = layout->shape;
    flags.dtype = WM_BOOL;
    if (!(part->values = wm_run_result(run, &out->field, layout->shape, err)) ||
        !(part->solved = wm_run_result(run, &out->solved, flags, err)))
        return err->status;
    if (in->t_end.kind == WM_REAL)
        WM_TRY_RUN_ALLOC(run, part->rates, layout->cells, err);
    if (in->image.kind == WM_ARRAY)
        WM_TRY(put_image(system, err));
    WM_TRY(put_numbers(run, &in->conductivity, &part->conductivity, err));
    WM_TRY(put_numbers(run, &in->source, &part->source, err));
    WM_TRY(put_numbers(run, &in->capacity, &part->capacity, err));
    WM_TRY(put_numbers(run, &in->initial, &system->pass.initial, err));
    WM_TRY(open_media(system, err));
    return survey_cells(system, err);
}

wm_status wm_part_set_amounts(wm_part_system *system, const double *formulas, wm_error *err)
{
    const int count = system->pass.medium_count;
    for (int i = 0; i < count; i++) {
        const wm_medium *medium = wm_part_medium(system, i);
        system->shown[i] = formulas && medium->formula != WM_NO_FORMULA ? formulas[medium->formula] : medium->amount;
        system->amounts[i] = system->shown[i] - (wm_medium_has_value(medium->kind) ? system->pass.offset : 0);
    }
    return wm_run_copy_in(system->run, (void *)system->pass.part.amounts, system->amounts,
                          2 * (size_t)count * sizeof(double), err);
}

wm_status wm_part_connect(wm_part_system *system, int driven, wm_totals *ties, wm_error *err)
{
    const wm_part *part = &system->pass.part;
    system->pass.offset = 0;
    WM_TRY(put_media(system, driven, err));
    WM_TRY(wm_part_set_amounts(system, NULL, err));
    WM_TRY(wm_network_open(&system->network, system->run, part->size, part->wraps, part->rates != NULL, &system->cost,
                           err));
    system->pass.cells = system->network.cells;
    WM_TRY(WM_PASS(system, connect_cell, 10e-9, ties, err));
    system->all_ties = ties->sums[WM_ALL_TIES];
    system->tied_range = wm_range_of(ties);
    return WM_OK;
}

/* Each total is a sum of the boundaries' flows, times weights that are known here. */
double wm_part_flow(const wm_part_system *system, const wm_totals *totals)
{
    double boundaries = 0, values = 0;
    for (int i = 0; i < system->pass.medium_count; i++) {
        boundaries += wm_medium_has_value(system->media[i].kind);
        values += wm_medium_has_value(system->media[i].kind) ? fabs(system->amounts[i]) : 0;
    }
    const double by_values = values > 0 ? fabs(totals->sums[WM_VALUED_FLOW]) / values : 0;
    return fmax(boundaries > 0 ? fabs(totals->sums[WM_NET_FLOW]) / boundaries : 0, isfinite(by_values) ? by_values : 0);
}

double wm_range_of(const wm_totals *totals)
{
    return fmax(totals->most[WM_HIGHEST_VALUE] + totals->most[WM_NEGATED_LOWEST], 0);
}

double wm_part_rounding(const wm_part_system *system, const wm_totals *totals)
{
    const double largest = fmax(totals->most[WM_HIGHEST_VALUE], totals->most[WM_NEGATED_LOWEST]);
    return DBL_EPSILON * fmax(largest, system->pass.part.rates ? 0 : system->tied_range);
}
