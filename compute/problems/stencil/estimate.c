/* What a job will take. */
#include "compute/problems/stencil/job.h"

/* Nothing shows beforehand how many steps will be chosen, so no such job is taken for one too short to queue. */
static const double LEAST_CHOSEN_S = 2e-3;

/* The job's own tables, its warnings, and the names of its results. */
static const double BOOKKEEPING_BYTES = 200e3;

/* `copied` is what converting to the computed dtype adds. */
static void add_sent(const wm_array *grid, const wm_stencil_plan *plan, double *sent, double *copied)
{
    *sent += (double)wm_array_bytes(grid);
    *copied += grid->dtype != plan->shape.dtype ? (double)wm_array_bytes(&plan->shape) : 0;
}

/* Each start gives its memory back before the next begins. */
static void add_starts(const wm_stencil_plan *plan, wm_cost *cost)
{
    const wm_cost before = *cost;
    double host_bytes = before.host_bytes, device_bytes = before.device_bytes;
    for (int i = 0; i < plan->rule->start_count; i++) {
        wm_engine_add_cost(&plan->rule->starts[i].cells, &plan->domain, 1, cost);
        host_bytes = fmax(host_bytes, cost->host_bytes);
        device_bytes = fmax(device_bytes, cost->device_bytes);
        cost->host_bytes = before.host_bytes;
        cost->device_bytes = before.device_bytes;
    }
    cost->host_bytes = host_bytes;
    cost->device_bytes = device_bytes;
}

static void add_programs(const wm_stencil_plan *plan, wm_cost *cost)
{
    const wm_rule *rule = plan->rule;
    add_starts(plan, cost);
    for (int i = 0; i < rule->report_count; i++)
        wm_engine_add_cost(&rule->reports[i].cells, &plan->domain, (double)plan->moments, cost);
    if (rule->kind == WM_RULE_CHOSEN) {
        wm_engine_add_cost(&rule->step.cells, &plan->domain, 3 * WM_EXPECTED_SLOPES, cost); /* and the sums of stages */
        wm_engine_add_cost(&rule->rounding.cells, &plan->domain, 1, cost);
        if (rule->pulses.cells.totals > 0)
            wm_engine_add_cost(&rule->pulses.cells, &plan->domain, (double)WM_EXPECTED_SLOPES / WM_KEPT_SLOPES, cost);
        cost->cpu_s = fmax(cost->cpu_s, LEAST_CHOSEN_S);
        cost->host_bytes +=
            WM_MOST_TILES * sizeof(wm_totals) + (rule->schedule ? (double)wm_schedule_reader_bytes(rule->schedule) : 0);
        cost->device_bytes += WM_MOST_TILES * sizeof(wm_totals);
    } else if (rule->kind != WM_RULE_STILL) {
        wm_engine_add_cost(&rule->step.cells, &plan->domain, (double)plan->steps, cost);
    }
}

void wm_stencil_estimate(const wm_stencil_plan *plan, const wm_stencil_input *in, wm_cost *cost)
{
    const wm_rule *rule = plan->rule;
    const double grid_bytes = (double)wm_array_bytes(&plan->shape);
    const double result_bytes = plan->all_cells * (double)wm_dtype_size(plan->dtype) * rule->output_count;
    double sent = (double)strlen(in->rule.text), copied = 0;
    if (in->grid.kind == WM_ARRAY)
        add_sent(&in->grid.array, plan, &sent, &copied);
    for (size_t i = 0; i < in->grids.group.count; i++)
        add_sent(&in->grids.group.entries[i].value.array, plan, &sent, &copied);

    /* Each result is on the host as it was computed, and again if it must then be rounded. */
    const double held_result_bytes =
        grid_bytes * rule->output_count + (plan->dtype != plan->shape.dtype ? result_bytes : 0);
    const double row_bytes = sizeof(double) * (2.0 + (double)rule->column_names.count);
    const double scalars_bytes = sizeof(double) * (double)rule->most_scalar_nodes * (WM_DEEPEST_PASS + 1);
    const int copies = rule->kind == WM_RULE_CHOSEN ? 2 + WM_KEPT_SLOPES : 2;
    *cost =
        (wm_cost){.host_bytes = sent + copied + held_result_bytes + row_bytes + scalars_bytes + BOOKKEEPING_BYTES,
                  .device_bytes = grid_bytes * (rule->grid_count + rule->field_count * (copies - 1)),
                  .stored_bytes = sent + result_bytes * (double)(plan->frames + 1) + row_bytes * (double)plan->moments,
                  .cpu_s = (copied + held_result_bytes * (double)(plan->frames + 1)) * 3e-10,
                  .cpu_speedup = fmin(plan->all_cells / 20000, 30),
                  .gpu = {.float64_share = rule->is_single ? 0 : 0.5, .memory_share = 0.5}};
    add_programs(plan, cost);
    if (plan->frames > 0)
        cost->smaller = (wm_smaller_job){"frames", "fewer frames, or fewer outputs, take less", cost->host_bytes,
                                         cost->device_bytes};
    cost->host_bytes += (held_result_bytes + row_bytes) * (double)plan->frames;
}
