/* A formula of `time` that stands alone, as in a cell of a table: one expression in the language of models. */
#pragma once

#include "compute/formula/dag.h"
#include "compute/formula/schedule.h"

enum { WM_MOST_FORMULA_BYTES = 32000 }; /* of one formula, and of all those in a schedule together */

/* Puts it in a new graph, which lasts as long as the arena and has the time as its only input. */
wm_status wm_timed_formula_read(const wm_timed_formula *formula, wm_dag **dag, wm_expr *value, wm_poller *poller,
                                wm_arena *arena, wm_error *err);

/* Only refuses one that has a mistake. If it does not depend on the time, this sets `*constant` to its value. */
wm_status wm_timed_formula_check(const wm_timed_formula *formula, bool *is_constant, double *constant,
                                 wm_poller *poller, const wm_meter *meter, wm_error *err);
