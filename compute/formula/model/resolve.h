/* From a model's names to expressions in a graph. Functions are expanded, and constants that are the same in every set
 * become numbers. A name is resolved only when something needs it.
 *
 * The graph's inputs are the time, then one for each symbol, then two random numbers for each draw. */
#pragma once

#include "compute/formula/dag.h"
#include "compute/formula/model/model.h"

enum { WM_TIME_INPUT, WM_FIRST_SYMBOL_INPUT };

typedef enum {
    WM_AT_START,    /* in terms of the time, the draws, and the symbols that are given for each set */
    WM_AT_ANY_TIME, /* in terms of the time, and the symbols that change or that differ between sets */
} wm_moment;

typedef struct {
    uint32_t symbol; /* whose starting value has it */
    uint64_t key;    /* from that name and which of its draws this is, so the rest of the model makes no difference */
} wm_draw;

/* What a rule on a grid adds. `symbol` is the one whose formula is being resolved, or WM_NONE. */
typedef struct {
    /* Replaces the argument of a WM_USE_GRID term by the term's value. */
    wm_status (*apply)(void *context, const wm_term *term, uint32_t symbol, wm_moment moment, wm_expr *value,
                       wm_error *err);
    /* Is shown each starting value, after those that it uses, and may replace it. */
    wm_status (*start)(void *context, uint32_t symbol, wm_expr *value, wm_error *err);
    void *context;
} wm_grid_hooks;

typedef struct {
    const wm_model *model;
    wm_dag *dag;
    const bool *is_given; /* for each symbol: every set brings its own starting value */
    wm_poller *poller;
    wm_grid_hooks grid; /* zeroed for any other model */
    wm_buffer draws;

    wm_expr *values[2]; /* for each moment and symbol */
    size_t operations[2];
    wm_buffer pending, stack;
} wm_resolver;

/* The caller has filled in the members down to `grid`. It lasts as long as the arena, and must not move. */
wm_status wm_resolver_open(wm_resolver *r, wm_arena *arena, wm_error *err);

wm_status wm_resolve_symbol(wm_resolver *r, uint32_t symbol, wm_moment moment, wm_expr *value, wm_error *err);

/* At any time. */
wm_status wm_resolve_formula(wm_resolver *r, wm_formula formula, wm_expr *value, wm_error *err);

/* Resolves every formula that the user wrote, to find mistakes in those that nothing needs. */
wm_status wm_resolve_all(wm_resolver *r, wm_error *err);

static inline uint32_t wm_first_random_input(const wm_model *model)
{
    return WM_FIRST_SYMBOL_INPUT + WM_SYMBOL_COUNT(model);
}
