/* Holds a whole plan to every rule. */
#pragma once

#include "compute/problems/vrp/output/timetable.h"

typedef struct {
    int route_count;
    wm_timetable *routes; /* in the order of the fleet's rows */
    size_t visit_count;   /* of all routes */
    int unserved_count;
    int32_t *unserved; /* rows of the day, in order */
    double distance, cost;
} wm_audited_plan;

/* Fails with WM_INTERNAL, naming the rule, if the plan breaks one. Leaving a stop out is no breach. */
wm_status wm_vrp_audit(const wm_timetabler *timetabler, const wm_vrp_plan *plan, wm_audited_plan *audited,
                       wm_arena *arena, wm_error *err);
