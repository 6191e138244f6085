/* The operators and functions that models may use, under one set of names for both languages. */
#pragma once

#include "compute/formula/dag.h"

typedef struct wm_builtin {
    const char *name;
    uint32_t least, most; /* arguments */
    wm_expr (*build)(wm_dag *dag, wm_op op, const wm_expr *arguments, uint32_t count);
    wm_op op;
    bool draws; /* it takes two random numbers between 0 and 1 after its own arguments */
} wm_builtin;

extern const wm_builtin wm_builtins[];

/* Its place in the table, or WM_NONE. */
uint32_t wm_builtin_find(wm_span name);
