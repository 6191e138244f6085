/* Parsing the names that a model's statements define. */
#pragma once

#include "compute/formula/model/scanner.h"

/* Takes a word that is not reserved. */
wm_status wm_name_read(wm_scanner *s, wm_lexeme *word, wm_error *err);

/* Takes a name, with the $ of a boundary species if it has one, and finds or adds its symbol. */
wm_status wm_symbol_read(wm_scanner *s, uint32_t *symbol, wm_error *err);

/* Fails on a reserved word that was used as a name. */
wm_status wm_name_refuse_reserved(const wm_scanner *s, wm_lexeme word, wm_error *err);
