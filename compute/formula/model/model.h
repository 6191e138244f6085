/* A user's model as it was written, in either language: its names, and formulas of them in postfix order. Nothing in it
 * is a pointer, so a child process can hand one over as bytes.
 *
 * Adding to a model never fails. If memory runs out it remembers that, so a reader checks once. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/formula/lookup.h"

enum {
    WM_MOST_TEXT_BYTES = 4 << 20,
    WM_MOST_SBML_BYTES = 32 << 20,
    WM_MOST_NESTING = 200,
    WM_MOST_OPERATIONS = 1000000,
    WM_MOST_STATES = 2000,
    WM_TIME_UNIT_BYTES = 24,
    WM_FARTHEST_NEIGHBOUR = 8, /* in a rule on a grid */
};

/* Both count from 1, and a column counts characters. */
typedef struct {
    uint32_t line, column;
} wm_source_place;

typedef enum {
    WM_PUSH_NUMBER,
    WM_PUSH_SYMBOL,
    WM_PUSH_ARGUMENT,
    WM_PUSH_TIME,
    WM_USE_GRID,
    WM_USE_BUILTIN,
    WM_USE_FUNCTION
} wm_term_kind;

/* What only a rule on a grid has: functions of one argument that look at other cells. */
typedef enum {
    WM_GRID_SUM,
    WM_GRID_MEAN,
    WM_GRID_MIN,
    WM_GRID_MAX,
    WM_GRID_DDX,
    WM_GRID_DDY,
    WM_GRID_DDZ,
    WM_GRID_LAPLACIAN,
    WM_GRID_NEIGHBOUR, /* as in u[-1, 0] */
} wm_grid_function;

/* One item of a formula. It pushes a value on a stack, or replaces the top ones with a function of them. */
typedef struct {
    uint8_t kind;
    bool keeps_last; /* pushes its last argument again afterwards, as the first half of `a < b < c` does */
    uint32_t arguments;
    union {
        double number;
        struct {
            uint32_t index;    /* of a symbol, an argument or a builtin; or a wm_grid_function */
            int8_t offsets[3]; /* a neighbour's, in the array's order of axes */
        };
    };
    wm_source_place place;
} wm_term;

/* A run of terms. One with none is absent. */
typedef struct {
    uint32_t first, count;
} wm_formula;

typedef struct {
    uint32_t name;         /* where it begins in `names` */
    wm_source_place place; /* of its first appearance */
    wm_formula start;      /* its value at the start */
    wm_formula rule;       /* its value at all times, unless it has a `start` for that one */
    wm_formula slope;      /* or, in a rule of `next` steps, its next value */
    bool is_reaction;      /* its rule is its rate */

    bool is_species;
    bool is_boundary;     /* reactions leave it unchanged */
    bool is_amount;       /* its name means its amount, and not its concentration */
    uint32_t compartment; /* a symbol, or WM_NONE, as is the next */
    uint32_t conversion;  /* what turns a reaction's extent into its amount */

    wm_formula body; /* a function may share its name with a quantity */
    uint32_t arity;

    /* wm_model_finish fills these in. */
    bool is_state;    /* a reaction or a differential equation changes it */
    bool is_assigned; /* an event changes it */
    bool is_hidden;
    uint32_t
        amount; /* for a concentration in a compartment that changes, the hidden symbol that is integrated for it */
} wm_symbol;

/* A reaction makes or uses up `stoichiometry` of a species. */
typedef struct {
    uint32_t reaction, species;
    bool is_product;
    wm_formula stoichiometry;
} wm_participant;

typedef struct {
    uint32_t target;
    wm_formula value;
    wm_source_place place;
} wm_assignment;

typedef struct {
    wm_formula trigger;
    uint32_t first_assignment, assignment_count;
    bool may_fire_at_start;
    bool can_be_cancelled; /* by an event at the same time that makes its trigger false */
    bool reads_late;       /* its values are computed when its turn comes, and not when it is triggered */
} wm_model_event;

typedef enum {
    WM_TERMS,
    WM_SYMBOLS,
    WM_NAMES,
    WM_PARTICIPANTS,
    WM_ASSIGNMENTS,
    WM_EVENTS,
    WM_MODEL_PARTS
} wm_model_part;

typedef struct {
    wm_buffer parts[WM_MODEL_PARTS];
    wm_lookup lookup;
    const char *field; /* the input that errors blame */
    bool is_sbml;
    char time_unit[WM_TIME_UNIT_BYTES]; /* such as "min"; empty unless the model states one */

    /* For a rule on a grid, which has neighbours, totals and `next`, and no reactions or events. */
    int grid_rank; /* 0 for any other model */
    bool has_slopes, has_next;
} wm_model;

#define WM_MODEL_TERM(model, i) (WM_ITEMS(wm_term, (model)->parts[WM_TERMS]) + (i))
#define WM_MODEL_SYMBOL(model, i) (WM_ITEMS(wm_symbol, (model)->parts[WM_SYMBOLS]) + (i))
#define WM_MODEL_ASSIGNMENT(model, i) (WM_ITEMS(wm_assignment, (model)->parts[WM_ASSIGNMENTS]) + (i))
#define WM_MODEL_EVENT(model, i) (WM_ITEMS(wm_model_event, (model)->parts[WM_EVENTS]) + (i))
#define WM_SYMBOL_COUNT(model) WM_ITEM_COUNT(wm_symbol, (model)->parts[WM_SYMBOLS])
#define WM_EVENT_COUNT(model) WM_ITEM_COUNT(wm_model_event, (model)->parts[WM_EVENTS])

/* An empty one, which lasts as long as the arena. */
wm_status wm_model_open(wm_model **model, const char *field, wm_arena *arena, wm_error *err);
wm_status wm_model_check(const wm_model *model, wm_error *err);

/* Gives each species its slope from its reactions, and checks what can be checked without evaluating anything. */
wm_status wm_model_finish(wm_model *model, wm_error *err);

/* WM_NONE if there is no such symbol. */
uint32_t wm_model_find(const wm_model *model, wm_span name);

/* The same, but only if it is a quantity that the user may name. */
uint32_t wm_model_find_quantity(const wm_model *model, wm_span name);

/* Finds it, or adds it. Pointers to symbols do not outlast this. */
wm_status wm_model_name(wm_model *model, wm_span name, wm_source_place place, uint32_t *symbol, wm_error *err);

const char *wm_symbol_name(const wm_model *model, uint32_t symbol);

/* Whether the user gave it a formula that holds at all times. */
bool wm_symbol_is_computed(const wm_symbol *symbol);

/* A formula is the terms that are added between these two. */
wm_formula wm_formula_begin(const wm_model *model);
wm_formula wm_formula_end(const wm_model *model, wm_formula begun);

void wm_model_add_term(wm_model *model, wm_term term);
void wm_model_add_number(wm_model *model, double number);
void wm_model_add_symbol(wm_model *model, uint32_t symbol, wm_source_place place);
void wm_model_add_builtin(wm_model *model, const char *name, uint32_t arguments, wm_source_place place);
void wm_model_add_copy(wm_model *model, wm_formula formula);

/* A model as bytes, and back into one that is empty. */
void wm_model_pack(const wm_model *model, wm_buffer *bytes);
wm_status wm_model_unpack(wm_model *model, wm_span bytes, wm_error *err);

/* Fails with WM_INVALID_INPUT, in words that begin with the place. */
#define wm_model_refuse(model, place, err, ...) (wm_model_error(model, place, err, __VA_ARGS__), WM_INVALID_INPUT)
void wm_model_error(const wm_model *model, wm_source_place place, wm_error *err, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Adds to a refusal the name that is spelled most like this one, of those that have a value, if any is near. */
void wm_model_suggest(const wm_model *model, const char *name, wm_error *err);
