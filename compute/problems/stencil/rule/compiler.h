/* What the stages of compiling a rule share.
 *
 * The whole rule is resolved into one graph. There, a symbol's input is its grid, or for x, y and z the index along
 * that axis; the time is an input too; and the step and the totals are uniforms, numbered as scalars. */
#pragma once

#include "compute/formula/model/resolve.h"
#include "compute/problems/stencil/rule/rule.h"

/* What an expression depends on. */
enum { WM_ON_CELL = 1, WM_ON_FIELD = 2, WM_ON_TIME = 4, WM_ON_STEP = 8, WM_ON_TOTAL = 16, WM_ON_AHEAD = 32 };

/* Inputs from here on are the fields, moved ahead along their slopes. Only the search for pulses reads them. */
enum { WM_FIRST_AHEAD_INPUT = 1 << 30 };

typedef struct {
    uint8_t on;
    uint8_t round; /* how many reports must come before it is known, for the totals that it uses */
} wm_dependence;

typedef struct {
    wm_expr term;
    bool is_greatest;
    uint32_t symbol; /* whose formula has it */
} wm_total_source;

typedef struct {
    uint32_t symbol;
    wm_expr value;
} wm_start_source;

typedef struct {
    const wm_rule_request *request;
    wm_rule *rule;
    wm_poller *poller;
    wm_arena *scratch, *arena;

    wm_model *model;
    wm_dag *dag;
    wm_resolver resolver;
    uint32_t coordinates[WM_AXES], step_symbol; /* WM_NONE where the rule lacks the name, or makes it its own */
    uint32_t main_symbol;                       /* that `grid` was sent for, or WM_NONE */
    bool *is_given;                             /* for each symbol */
    int *grid_of;                               /* for each symbol, or -1 */
    uint32_t grid_symbols[WM_MOST_GRIDS];

    wm_buffer dependences; /* for each node, as far as has been asked */
    wm_buffer starts;      /* of wm_start_source, each after those that it uses */
    wm_total_source totals[WM_MOST_GRIDS];
    int total_count;
    size_t nodes_visited; /* in moving formulas to neighbours */
    size_t nodes_lowered; /* in all the programs so far */
} wm_rule_compiler;

#define WM_RULE_SYMBOL(c, index) WM_MODEL_SYMBOL((c)->model, index)

/* names.c. Reads the text, and ties the sent grids and the coordinates to its names. */
wm_status wm_rule_read(wm_rule_compiler *c, wm_error *err);

/* Gives the symbol a grid, if it has none. */
wm_status wm_rule_add_grid(wm_rule_compiler *c, uint32_t symbol, bool is_computed, wm_error *err);

/* Sorts symbols by where in the text their slopes are, or else their := formulas. */
void wm_rule_sort(const wm_rule_compiler *c, uint32_t *symbols, size_t count);

/* on_grid.c. Opens the graph and the resolver, with the hooks for neighbours, differences and totals. */
wm_status wm_rule_open_resolver(wm_rule_compiler *c, wm_error *err);

/* If memory has run out it depends on nothing, and wm_rule_check_memory then fails. */
wm_dependence wm_rule_dependence(wm_rule_compiler *c, wm_expr expr);
wm_status wm_rule_check_memory(const wm_rule_compiler *c, wm_error *err);

/* lower.c. */
typedef struct {
    wm_expr values[2 * WM_MOST_GRIDS]; /* those that are stored, and then the totals' terms */
    int targets[2 * WM_MOST_GRIDS];
    uint32_t symbols[2 * WM_MOST_GRIDS];
    unsigned long long are_greatest;
    int stored, totals;
    bool steps; /* the values replace the fields */
} wm_rule_results;

wm_status wm_rule_lower(wm_rule_compiler *c, const wm_rule_results *results, wm_rule_program *program, wm_error *err);
wm_status wm_rule_lower_scalars(wm_rule_compiler *c, const wm_expr *values, size_t count, wm_scalar_formulas *formulas,
                                wm_error *err);

/* The largest parts of the values that are the same in every cell, and are not constants. */
wm_status wm_rule_find_uniforms(wm_rule_compiler *c, const wm_subgraph *part, wm_expr **uniforms, size_t *count,
                                wm_error *err);

/* slopes.c. What choosing steps needs beside the slopes. */
wm_status wm_rule_study_slopes(wm_rule_compiler *c, const wm_rule_results *slopes, wm_error *err);

/* linear.c. Which operand scales or picks the others, which are those that may vary. A sum has no such factor. */
enum { WM_NOT_LINEAR = -1, WM_NO_FACTOR = 3 };
int wm_rule_linear_factor(wm_rule_compiler *c, wm_expr expr, unsigned varying);

/* A linear node of the part, with the `images` of its operands but for the factor. WM_NONE if any of those is. */
wm_expr wm_rule_apply_linear(wm_rule_compiler *c, const wm_subgraph *part, uint32_t index, int factor,
                             const wm_expr *images);

/* bands.c. `slopes` is the part of the graph that they need, and `searched` is that as pulses.c is to see it. */
wm_status wm_rule_follow_bands(wm_rule_compiler *c, const wm_subgraph *slopes, wm_subgraph *searched, wm_error *err);

/* pulse_terms.c. A term's weight, times the height of a pulse in it, is the most that the pulse could change a field by
 * within a step, in units of that field's slight change. */
typedef struct {
    wm_expr *values, *weights;
    size_t count;
} wm_pulse_terms;

wm_status wm_rule_find_pulse_terms(wm_rule_compiler *c, const wm_subgraph *slopes, wm_pulse_terms *terms,
                                   wm_error *err);

/* pulses.c. */
wm_status wm_rule_add_pulse_search(wm_rule_compiler *c, const wm_subgraph *slopes, wm_error *err);

/* reports.c. The outputs and the totals. */
wm_status wm_rule_add_reports(wm_rule_compiler *c, wm_error *err);
