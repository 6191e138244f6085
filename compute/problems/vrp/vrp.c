/* Vehicle routing: which vehicle serves which stops, in what order and when. */
#include "compute/problems/vrp/input/input.h"
#include "compute/problems/vrp/output/output.h"
#include "compute/problems/vrp/search/search.h"

static wm_vrp_budget budget_of(const wm_vrp_input *in)
{
    return (wm_vrp_budget){in->effort.kind == WM_REAL ? in->effort.real : INFINITY,
                           in->time_limit.given ? in->time_limit.real : INFINITY, (uint64_t)in->seed.integer,
                           in->unserved.choice == WM_UNSERVED_FAILS};
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    wm_vrp_input *in = values;
    if (in->effort.kind == WM_ABSENT && !in->time_limit.given)
        in->effort = wm_real(1);
    wm_day day;
    WM_TRY(wm_vrp_read_day(in, &day, scratch, err));
    cost->stored_bytes = wm_vrp_input_bytes(in) + wm_vrp_output_bytes(&day);
    cost->host_bytes = cost->stored_bytes + wm_vrp_day_bytes(&day);
    wm_vrp_estimate(&day, budget_of(in), cost);
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const wm_vrp_input *in = values;
    wm_vrp_output *out = results;
    const bool allow_unserved = in->unserved.choice == WM_UNSERVED_ALLOWED;
    wm_day day;
    WM_TRY(wm_vrp_read_day(in, &day, &run->arena, err));
    if (!allow_unserved && !wm_vrp_is_tiny(&day))
        WM_TRY(wm_vrp_refuse_hopeless(run, &day, err));
    wm_vrp_found found;
    WM_TRY(wm_vrp_search(run, &day, budget_of(in), &found, err));
    WM_TRY(wm_vrp_warn_of_input(run, in, &day, err));
    out->timed_out = wm_boolean(found.timed_out);
    return wm_vrp_report(run, &day, &found.plan, allow_unserved, found.is_proven, out, err);
}

const wm_problem wm_vrp = {
    .name = "vrp",
    .summary = "A fleet's day: which vehicle serves which stops, in what order and when",
    .example = "{\"stops\": {\"name\": [\"Depot\", \"Bakery\", \"Clinic\", \"Docks\", \"Farm\", \"Garage\", \"Hotel\", "
               "\"Inn\", \"Kiosk\", \"Library\", \"Market\"], \"x\": [0, 4, 7, 9, 2, -3, -8, -6, -2, 3, 8], "
               "\"y\": [0, 6, 8, 2, 11, 7, 3, -4, -7, -5, -3], \"load\": [0, 3, 2, 6, 4, 3, 5, 4, 1, 2, 5]}, "
               "\"capacity\": 12, \"effort\": 0.02}",
    .inputs = wm_vrp_inputs,
    .outputs = wm_vrp_outputs,
    .adopt = wm_vrp_adopt,
    .check = check,
    .solve = solve,
    .picture = wm_vrp_picture,
};
