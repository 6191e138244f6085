/* Parsing a reaction, such as `A + 2 B -> C; k*A*B`. */
#pragma once

#include "compute/formula/model/scanner.h"

bool wm_reaction_at_arrow(const wm_scanner *s);
bool wm_reaction_at_species(const wm_scanner *s);

/* Starts after the label and its colon. For a reaction with no name, `label` has a place and no text. */
wm_status wm_reaction_read(wm_scanner *s, wm_lexeme label, wm_error *err);
