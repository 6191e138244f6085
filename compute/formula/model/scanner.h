/* A model's text as words, numbers and signs. */
#pragma once

#include "compute/formula/model/model.h"

typedef enum { WM_WORD, WM_NUMERAL, WM_SIGN, WM_LINE_END, WM_TEXT_END } wm_lexeme_kind;

typedef struct {
    wm_lexeme_kind kind;
    wm_span text;
    double number;
    wm_source_place place;
} wm_lexeme;

/* A copy can be used to look ahead. */
typedef struct {
    wm_model *model;
    wm_poller *poller;
    wm_lexeme next; /* the first that has not been taken */
    wm_span rest;   /* what follows that */
    wm_source_place rest_place;
    int open_brackets;    /* within which the end of a line means nothing */
    bool is_lone_formula; /* the text is one formula and not a model, which changes the wording of refusals */
} wm_scanner;

wm_status wm_scanner_open(wm_scanner *s, wm_model *model, wm_span text, wm_poller *poller, wm_error *err);

/* Takes the next lexeme. */
wm_status wm_scanner_advance(wm_scanner *s, wm_error *err);

/* Takes a lexeme that cannot end a statement, such as an operator, and skips to the next line if that is indented. */
wm_status wm_scanner_continue(wm_scanner *s, wm_error *err);

/* Whether the next is this word or sign. */
bool wm_scanner_at(const wm_scanner *s, const char *text);

bool wm_scanner_at_statement_end(const wm_scanner *s);

/* The item of `texts` that is next, or NULL. NULL ends the list. */
const char *wm_scanner_among(const wm_scanner *s, const char *const *texts);

/* Takes it, or fails. */
wm_status wm_scanner_expect(wm_scanner *s, const char *sign, wm_error *err);

/* Fails on the next lexeme, saying what should have been there. */
wm_status wm_scanner_refuse(const wm_scanner *s, const char *expected, wm_error *err);
