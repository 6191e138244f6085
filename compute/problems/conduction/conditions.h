/* The tables `materials` and `sides`, checked and compiled. */
#pragma once

#include "compute/formula/schedule.h"
#include "compute/problems/conduction/fields.h"

/* The low side and then the high side of x, y and z in turn. */
typedef enum {
    WM_PART_LEFT,
    WM_PART_RIGHT,
    WM_PART_TOP,
    WM_PART_BOTTOM,
    WM_PART_FRONT,
    WM_PART_BACK,
    WM_PART_SIDES
} wm_part_side;

enum { WM_MOST_MATERIALS = 65000, WM_NO_FORMULA = -1 };

/* What fills a cell, or lies beyond a side. A material is one of the first three kinds, and a side any but the first.
 */
typedef enum { WM_SOLID, WM_HELD, WM_FLUID, WM_FLUX, WM_INSULATED, WM_PERIODIC } wm_medium_kind;

/* Whether it ties the cells beside it to a value: its `held` or its `ambient`. */
static inline bool wm_medium_has_value(wm_medium_kind kind)
{
    return kind == WM_HELD || kind == WM_FLUID;
}

typedef struct {
    wm_medium_kind kind;
    int formula;            /* the place in the schedule of what gives `amount`, or WM_NO_FORMULA */
    double amount;          /* by its kind: source, held, ambient or flux. It is 0 where a formula gives it */
    double conductivity[3]; /* of a solid, along x, y and z. The last is NaN if it was not given */
    double capacity;        /* of a solid; 0 if it was not given */
    double h;               /* of a fluid */
    int64_t label;          /* of a material */
    const char *label_text; /* of a material: its label in digits, or as #rrggbb if the table wrote it so */
    const char *name;       /* a side's own, or the user's for a material, which may be "" */
} wm_medium;

typedef struct {
    /* Both sides of an axis are periodic, or neither is. */
    wm_medium sides[WM_PART_SIDES];

    const wm_medium *materials; /* in the table's order */
    const uint16_t *by_label;   /* their places, in order of label */
    size_t material_count;      /* 0 without a table */

    const wm_schedule *schedule; /* NULL without formulas */
    size_t formula_count;
} wm_conditions;

/* For messages: a side's name, or a material as in "label 3 (brick)". */
wm_phrase wm_medium_phrase(const wm_medium *medium);

/* The problem's `prepare`. Its product is a wm_conditions. */
wm_status wm_conditions_prepare(const void *sources, const void **product, wm_poller *poller, wm_arena *scratch,
                                wm_arena *arena, wm_error *err);
