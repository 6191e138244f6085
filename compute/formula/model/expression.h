/* Parsing one formula of a model's text. */
#pragma once

#include "compute/formula/model/scanner.h"

/* The function whose body is being read. */
typedef struct {
    const wm_span *names;
    uint32_t count;
} wm_parameters;

/* `parameters` is NULL outside a function. */
wm_status wm_expression_read(wm_scanner *s, const wm_parameters *parameters, wm_formula *formula, wm_error *err);

/* The wm_grid_function that the word names, or WM_NONE, as it always is in a model that is no rule on a grid. */
uint32_t wm_grid_function_find(const wm_model *model, wm_span word);

/* Whether the word is the language's own, and so can name nothing else. */
bool wm_word_is_reserved(wm_span word);
