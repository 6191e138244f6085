/* One evaluation of the master equation, for a vector or a batch. */
#include "compute/problems/aggregation_rates/rates.h"

#include "compute/core/picture_sets.h"
#include "compute/problems/aggregation/constants.h"
#include "compute/problems/aggregation/joining.h"
#include "compute/run/problem.h"

typedef struct {
    wm_constants constants;
    wm_value concentrations;
} input;

typedef struct {
    wm_value rates;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, concentrations, WM_ARRAY), .flags = WM_MAIN | WM_REQUIRED, .ranks = WM_RANK(1) | WM_RANK(2),
     .unit = "M", .help = "free monomer, then each length from 2; one vector, or one in each row"},
    WM_CONSTANT_FIELDS(0),
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, rates, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(1) | WM_RANK(2), .unit = "M/s",
     .help = "the rate of change of each concentration"},
    {0},
};

/* How many rows may be joined at once, within a bounded amount of memory. */
static size_t join_slots(size_t rows, size_t lengths)
{
    const size_t fitting = (1 << 24) / wm_joining_doubles((int)lengths);
    return WM_MIN(WM_MAX(fitting, 1), WM_MIN(rows, 1024));
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    const wm_array *c = &in->concentrations.array;
    const size_t lengths = c->shape[c->rank - 1];
    if (lengths < 2 || lengths > WM_MAX_LENGTHS || c->shape[0] == 0)
        return wm_fail(err, WM_INVALID_INPUT, "concentrations", "must be vectors of 2 to %d values, not %s",
                       WM_MAX_LENGTHS, wm_array_shape_phrase(c).text);
    WM_TRY(wm_constants_check(&in->constants, lengths, c, err));
    cost->host_bytes = cost->stored_bytes = 2 * (double)wm_array_bytes(c);
    cost->device_bytes = cost->host_bytes / (double)WM_MIN(lengths, 1024);
    cost->cpu_s = 3e-9 * (double)wm_array_count(c);
    cost->cpu_speedup = 5;
    cost->gpu = (wm_gpu_cost){.work_s = cost->cpu_s / 200, .memory_share = 0.7};
    if (in->constants.k_join.real != 0) {
        const size_t slots = join_slots(wm_array_count(c) / lengths, lengths);
        cost->host_bytes += 8.0 * wm_joining_size((int)lengths); /* the roots, which the host makes */
        cost->device_bytes += 8 * (double)(slots * wm_joining_doubles((int)lengths));
        cost->cpu_s *= 10;
        cost->cpu_speedup = (double)slots;
        /* A block takes a vector, in about twice a thread's time. */
        cost->gpu = (wm_gpu_cost){.span_s = 2 * cost->cpu_s * (double)lengths / (double)wm_array_count(c),
                                  .work_s = cost->cpu_s / 70,
                                  .float64_share = 0.15,
                                  .memory_share = 0.3};
    }
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    const wm_array *c = &in->concentrations.array;
    const size_t lengths = c->shape[c->rank - 1];
    const wm_rates_batch batch = {.kinetics = wm_constants_kinetics(&in->constants, lengths, 0),
                                  .rows = wm_array_count(c) / lengths,
                                  .concentrations = wm_run_input(run, c, err),
                                  .rates = wm_run_result(run, &out->rates, *c, err)};
    if (!batch.concentrations || !batch.rates)
        return err->status;
    const wm_rates_ops *ops = WM_OPS(run, wm_rates_cpu, wm_rates_cuda);
    WM_TRY(ops->evaluate(run, &batch, err));
    if (batch.kinetics.k_join > 0) {
        const double *roots = wm_joining_roots(run, (int)lengths, err);
        WM_TRY(roots ? ops->add_joining(run, &batch, roots, join_slots(batch.rows, lengths), err) : err->status);
    }
    return wm_constants_warn(run, &in->constants, err);
}

static wm_status picture(const void *results, const char *name, wm_picture *p, wm_arena *arena, wm_error *err)
{
    static const char *const label = "rate (M/s)";
    p->x = (wm_picture_axis){"length", 1, 1};
    const wm_picture_sets rows = {p->values.shape[0], p->values.shape[1], {&label, 1}, p->values.data, .noun = "row"};
    return wm_picture_sets_as_lines(p, &rows, arena, err);
}

const wm_problem wm_aggregation_rates = {
    .name = "aggregation-rates",
    .summary = "The rate of change of every filament length, for one concentration vector or a batch",
    .example = "{\"concentrations\": [2, 3, 5, 7], \"k_n\": 1, \"k_plus\": 10, \"k_minus\": 100}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = picture,
};
