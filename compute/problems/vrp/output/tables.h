/* The result's three tables. */
#pragma once

#include "compute/core/field.h"
#include "compute/problems/vrp/output/audit.h"
#include "compute/problems/vrp/output/reasons.h"

extern const wm_field wm_plan_columns[], wm_route_columns[], wm_unserved_columns[];

/* The cells of the plan's column `kind`, for each wm_visit_kind. */
extern const char *const wm_visit_kind_names[];

wm_status wm_vrp_routes_table(const wm_day *day, const wm_audited_plan *plan, wm_value *table, wm_arena *arena,
                              wm_error *err);

/* `routes` is the table above, which has the vehicles' names. */
wm_status wm_vrp_plan_table(const wm_day *day, const wm_audited_plan *plan, const wm_table *routes, wm_value *table,
                            wm_arena *arena, wm_error *err);

wm_status wm_vrp_unserved_table(const wm_day *day, const wm_verdict *verdicts, int count, wm_value *table,
                                wm_arena *arena, wm_error *err);

/* The most that the tables of a plan with so many routes take, in memory or stored. */
double wm_vrp_result_bytes(const wm_day *day, double routes);
