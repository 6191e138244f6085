#include "compute/formula/model/scanner.h"

#include "compute/core/common.h"
#include "compute/core/number.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

static const char *const pairs[] = {"->", "=>", ":=", "<=", ">=", "==", "!=", "&&", "||", "-|", "**"};

/* What a word processor or a web page leaves for a space. */
static const char NO_BREAK_SPACE[] = "\xC2\xA0";

static wm_span take(wm_scanner *s, size_t bytes)
{
    const wm_span taken = {s->rest.data, bytes};
    for (size_t i = 0; i < bytes; i++) {
        if (taken.data[i] == '\n')
            s->rest_place = (wm_source_place){s->rest_place.line + 1, 1};
        else
            s->rest_place.column += (taken.data[i] & 0xC0) != 0x80;
    }
    s->rest = wm_span_from(s->rest, bytes);
    return taken;
}

static size_t to_line_end(wm_span text)
{
    const char *end = memchr(text.data, '\n', text.size);
    return end ? (size_t)(end - text.data) : text.size;
}

/* How many bytes of white space or comment come first. Three dots join a line to the next. */
static wm_status measure_gap(const wm_scanner *s, size_t *bytes, wm_error *err)
{
    const wm_span rest = s->rest;
    const char first = rest.data[0];
    *bytes = 0;
    if (isspace((unsigned char)first)) {
        *bytes = first != '\n' || s->open_brackets > 0;
    } else if (wm_span_starts(rest, NO_BREAK_SPACE)) {
        *bytes = strlen(NO_BREAK_SPACE);
    } else if (first == '#' || wm_span_starts(rest, "//")) {
        *bytes = to_line_end(rest);
    } else if (wm_span_starts(rest, "...")) {
        const size_t line = to_line_end(rest);
        *bytes = wm_span_trim((wm_span){rest.data, line}).size == 3 ? WM_MIN(line + 1, rest.size) : 0;
    } else if (wm_span_starts(rest, "/*")) {
        const char *end = memmem(rest.data + 2, rest.size - 2, "*/", 2);
        if (!end)
            return wm_model_refuse(s->model, s->rest_place, err, "this comment is never closed with */");
        *bytes = (size_t)(end + 2 - rest.data);
    }
    return WM_OK;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static size_t measure_sign(wm_span rest)
{
    for (size_t i = 0; i < WM_COUNT(pairs); i++)
        if (rest.data[0] == pairs[i][0] && wm_span_starts(rest, pairs[i]))
            return 2;
    const size_t character = wm_utf8_length(rest);
    return WM_MAX(character, 1);
}

wm_status wm_scanner_advance(wm_scanner *s, wm_error *err)
{
    s->open_brackets += wm_scanner_at(s, "(") + wm_scanner_at(s, "[") - wm_scanner_at(s, ")") - wm_scanner_at(s, "]");
    for (size_t gap = 1; gap > 0 && s->rest.size > 0; take(s, gap))
        WM_TRY(measure_gap(s, &gap, err));
    const wm_span rest = s->rest;
    wm_lexeme next = {WM_TEXT_END, .place = s->rest_place};
    size_t bytes = 0;
    if (rest.size == 0) {
        bytes = 0;
    } else if (isdigit((unsigned char)rest.data[rest.data[0] == '.' && rest.size > 1])) {
        next.kind = WM_NUMERAL;
        bytes = (size_t)(wm_number_read(rest.data, rest.data + rest.size, &next.number) - rest.data);
        if (!isfinite(next.number))
            return wm_model_refuse(s->model, next.place, err, "this number is too large for float64");
    } else if (is_word_character(rest.data[0])) {
        next.kind = WM_WORD;
        while (bytes < rest.size && is_word_character(rest.data[bytes]))
            bytes++;
    } else {
        next.kind = rest.data[0] == '\n' ? WM_LINE_END : WM_SIGN;
        bytes = measure_sign(rest);
    }
    next.text = take(s, bytes);
    s->next = next;
    return wm_poll_status(s->poller, 1 + bytes, err);
}

wm_status wm_scanner_open(wm_scanner *s, wm_model *model, wm_span text, wm_poller *poller, wm_error *err)
{
    *s = (wm_scanner){model, poller, .rest = text, .rest_place = {1, 1}};
    return wm_scanner_advance(s, err);
}

wm_status wm_scanner_continue(wm_scanner *s, wm_error *err)
{
    const wm_scanner before = *s;
    WM_TRY(wm_scanner_advance(s, err));
    const wm_scanner plain = *s;
    while (s->next.kind == WM_LINE_END)
        WM_TRY(wm_scanner_advance(s, err));
    /* Only an indented line goes on from the last. Any other is a statement, and the last was left unfinished. */
    if (s->next.place.line > before.next.place.line && s->next.place.column == 1)
        *s = plain;
    return WM_OK;
}

bool wm_scanner_at(const wm_scanner *s, const char *text)
{
    return s->next.text.size > 0 && s->next.text.data[0] == text[0] && wm_span_equals(s->next.text, wm_span_of(text));
}

bool wm_scanner_at_statement_end(const wm_scanner *s)
{
    return s->next.kind == WM_LINE_END || s->next.kind == WM_TEXT_END || wm_scanner_at(s, ";") ||
           wm_scanner_at(s, "end");
}

const char *wm_scanner_among(const wm_scanner *s, const char *const *texts)
{
    while (*texts && !wm_scanner_at(s, *texts))
        texts++;
    return *texts;
}

wm_status wm_scanner_refuse(const wm_scanner *s, const char *expected, wm_error *err)
{
    const wm_lexeme *next = &s->next;
    if (next->kind == WM_LINE_END || next->kind == WM_TEXT_END)
        return wm_model_refuse(s->model, next->place, err, "expected %s, but the %s ends", expected,
                               next->kind == WM_LINE_END ? "line"
                               : s->is_lone_formula      ? "formula"
                               : s->model->grid_rank     ? "rule"
                                                         : "model");
    if (s->is_lone_formula && wm_scanner_at(s, ","))
        return wm_model_refuse(s->model, next->place, err,
                               "expected %s, not \",\"; numbers in a formula have a decimal point and no grouping",
                               expected);
    const char *hint = (unsigned char)next->text.data[0] >= 0x80
                           ? (s->is_lone_formula ? "; a formula is written in ASCII, with no units"
                                                 : "; outside comments, a model is written in ASCII")
                       : wm_scanner_at(s, "**")                           ? "; a power is written with ^"
                       : wm_scanner_at(s, "-|")                           ? "; interactions are not supported"
                       : wm_scanner_at(s, "&") || wm_scanner_at(s, "and") ? "; for both, write &&"
                       : wm_scanner_at(s, "|") || wm_scanner_at(s, "or")  ? "; for either, write ||"
                       : wm_scanner_at(s, ".")                            ? "; submodels are not supported"
                                                                          : "";
    return wm_model_refuse(s->model, next->place, err, "expected %s, not \"%.*s\"%s", expected, WM_QUOTE(next->text),
                           hint);
}

wm_status wm_scanner_expect(wm_scanner *s, const char *sign, wm_error *err)
{
    char quoted[16];
    if (wm_scanner_at(s, sign))
        return wm_scanner_advance(s, err);
    snprintf(quoted, sizeof quoted, "\"%s\"", sign);
    return wm_scanner_refuse(s, quoted, err);
}
