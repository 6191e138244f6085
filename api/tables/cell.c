#include "api/tables/cell.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

enum { LONGEST_NUMBER = 400 };

static const char NO_BREAK_SPACE[] = "\xC2\xA0", NARROW_SPACE[] = "\xE2\x80\xAF", MINUS_SIGN[] = "\xE2\x88\x92";

/* Moves past the first of the prefixes that begins `text`, if one does. NULL ends the list. */
static bool take_any(wm_span *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (text->size > 0 && text->data[0] == **prefixes && wm_span_starts(*text, *prefixes)) {
            *text = wm_span_from(*text, strlen(*prefixes));
            return true;
        }
    }
    return false;
}

#define TAKE(text, ...) take_any(text, (const char *const[]){__VA_ARGS__, NULL})

static bool is_no_break_space(const char *two_bytes)
{
    return memcmp(two_bytes, NO_BREAK_SPACE, 2) == 0;
}

static wm_span trim(wm_span text)
{
    const char *start = text.data, *end = start + text.size;
    while (start < end && (isspace((unsigned char)*start) || (end - start > 1 && is_no_break_space(start))))
        start += *start == NO_BREAK_SPACE[0] ? 2 : 1;
    while (start < end && (isspace((unsigned char)end[-1]) || (end - start > 1 && is_no_break_space(end - 2))))
        end -= end[-1] == NO_BREAK_SPACE[1] ? 2 : 1;
    return (wm_span){start, (size_t)(end - start)};
}

/* Copies the groups of three digits that begin `text`, without what separates them, and counts them. */
static size_t take_groups(wm_span *text, char mark, char **to)
{
    size_t groups = 0;
    for (wm_span rest = *text; TAKE(&rest, mark == ',' ? "." : ",", " ", "'", "’", NO_BREAK_SPACE, NARROW_SPACE) &&
                               wm_leading_digits(rest) == 3;
         groups++) {
        *to = mempcpy(*to, rest.data, 3);
        *text = rest = wm_span_from(rest, 3);
    }
    return groups;
}

/* Rewrites what from_chars cannot read before calling it: grouped thousands, a decimal comma, a Unicode minus and
 * Fortran's exponent letter D. */
wm_number_form wm_text_cell_number(wm_span text, char mark, double *value)
{
    char plain[LONGEST_NUMBER], *to = plain;
    if (text.size == 0 || text.size >= sizeof plain)
        return WM_NOT_A_NUMBER;
    if (text.data[0] == '-' || text.data[0] == '+') {
        *to++ = text.data[0];
        text = wm_span_from(text, 1);
    } else if (text.data[0] == MINUS_SIGN[0] && TAKE(&text, MINUS_SIGN)) {
        *to++ = '-';
    }
    const size_t leading = wm_leading_digits(text);
    const bool may_be_grouped = leading >= 1 && leading <= 3 && text.data[0] != '0';
    to = mempcpy(to, text.data, leading);
    text = wm_span_from(text, leading);
    const char grouper = text.size > 0 ? text.data[0] : mark;
    const size_t groups = may_be_grouped && grouper != mark ? take_groups(&text, mark, &to) : 0;
    if (groups > 0 && text.size > 0 && text.data[0] != mark)
        return WM_NOT_A_NUMBER;
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        const bool fortran = (c == 'D' || c == 'd') && i + 1 < text.size && strchr("+-", text.data[i + 1]);
        if (c == '.' && mark != '.')
            return WM_NOT_A_NUMBER;
        *to++ = (char)(c == mark ? '.' : fortran ? 'e' : c);
    }
    if (!wm_word_number((wm_span){plain, (size_t)(to - plain)}, value))
        return WM_NOT_A_NUMBER;
    /* 1,200 may have a decimal comma, and 1 200 may be two numbers. */
    const bool doubtful = grouper == ' ' || (groups == 1 && text.size == 0 && (grouper == ',' || grouper == '.'));
    return groups > 0 && doubtful ? WM_PERHAPS_GROUPED : WM_PLAIN_NUMBER;
}

/* Translations of #N/A are short, and most have a slash. */
bool wm_text_cell_is_error(wm_span text)
{
    if (text.size < 3 || text.data[0] != '#')
        return false;
    size_t hashes = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (islower((unsigned char)text.data[i]) || text.data[i] == ' ')
            return false;
        hashes += text.data[i] == '#';
    }
    const char last = text.data[text.size - 1];
    return hashes == text.size || last == '!' || last == '?' || (text.size <= 6 && memchr(text.data, '/', text.size)) ||
           wm_span_is(text, "#NV") || wm_span_is(text, "#NB");
}

static bool has_letter_or_digit(wm_span text)
{
    while (text.size > 0 && !isalnum((unsigned char)text.data[0])) {
        if (TAKE(&text, "–", "—", MINUS_SIGN, "…", "∞"))
            continue;
        if ((unsigned char)text.data[0] >= 0x80)
            return true;
        text = wm_span_from(text, 1);
    }
    return text.size > 0;
}

static bool is_placeholder(wm_span text)
{
    enum { WORD_BYTES = 16 };
    static const char words[][WORD_BYTES] = {
        "na",    "nd",    "nm",      "nr",   "nan",    "nat",      "ka",      "none",      "nil",
        "null",  "blank", "pending", "tbd",  "tbc",    "missing",  "unknown", "undefined", "undetermined",
        "empty", "error", "err",     "fail", "failed", "invalid",  "lod",     "loq",       "bdl",
        "bql",   "blq",   "trace",   "over", "ovrflw", "overflow", "nodata",  "novalue"};
    static const char *const beginnings[] = {"<", ">", "≤", "≥", "=", "not ", "below ", "above ", "err:"};
    if (text.data[0] == '#' || text.data[0] == '%')
        return wm_text_cell_is_error(text);
    for (size_t i = 0; i < WM_COUNT(beginnings); i++)
        if (tolower((unsigned char)text.data[0]) == (unsigned char)beginnings[i][0] &&
            text.size >= strlen(beginnings[i]) && strncasecmp(text.data, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    char letters[WORD_BYTES] = "";
    size_t count = 0;
    for (size_t i = 0; i < text.size && count < sizeof letters; i++)
        if (!strchr("./ ()_-*", text.data[i]))
            letters[count++] = (char)tolower((unsigned char)text.data[i]);
    /* Without their dots and slashes, the shortest are also units and names: nM, Nr, Ka. */
    const bool short_and_bare = count == 2 && text.size == 2 && !wm_span_is(text, "nd");
    for (size_t i = 0; i < WM_COUNT(words) && count > 1 && !short_and_bare; i++)
        if (memcmp(letters, words[i], WORD_BYTES) == 0)
            return true;
    return !has_letter_or_digit(text);
}

static bool begins_as_number(wm_span text)
{
    while (
        text.size > 0 && !isalnum((unsigned char)text.data[0]) &&
        TAKE(&text, "-", "+", ".", ",", "(", "~", "'", "*", " ", "$", "€", "£", "¥", "±", "≈", "–", "－", MINUS_SIGN))
        continue;
    TAKE(&text, "ca. ", "approx. ", "about ");
    UChar32 first = 0;
    int32_t at = 0;
    if (text.size > 0)
        U8_NEXT((const uint8_t *)text.data, at, (int32_t)WM_MIN(text.size, U8_MAX_LENGTH), first);
    return u_isdigit(first); /* of any script */
}

static bool is_number(wm_span text, wm_decimal decimal, double *value)
{
    if (!decimal.mark)
        return wm_text_cell_number(text, '.', value) || wm_text_cell_number(text, ',', value);
    return wm_text_cell_number(text, decimal.mark, value) >= (decimal.groups ? WM_PERHAPS_GROUPED : WM_PLAIN_NUMBER);
}

/* A long cell is classified by its first characters. */
static wm_span head_of(wm_span text)
{
    size_t size = WM_MIN(text.size, LONGEST_NUMBER);
    while (size < text.size && size > 1 && U8_IS_TRAIL(text.data[size]))
        size--;
    return (wm_span){text.data, size};
}

/* Whether a number, a boolean or a word for a missing value can begin so. Most text is spared those three tests. */
static bool may_begin_value(char first)
{
    const int letter = first | 0x20; /* of inf, nan, null, true and false */
    return (first >= '+' && first <= '9') || first == MINUS_SIGN[0] || letter == 'i' || letter == 'n' ||
           letter == 't' || letter == 'f';
}

wm_text_cell wm_text_cell_of(wm_span text, bool quoted, wm_decimal decimal)
{
    wm_text_cell cell = {WM_CELL_WORD, NAN, trim(text), quoted};
    double value = NAN;
    bool boolean = false;
    const bool may_be_value = cell.text.size > 0 && may_begin_value(cell.text.data[0]);
    if (cell.text.size == 0) {
        cell.kind = WM_CELL_EMPTY;
    } else if (may_be_value && (is_number(cell.text, decimal, &value) || wm_word_missing(cell.text, &value))) {
        cell.kind = isfinite(value) ? WM_CELL_NUMBER : WM_CELL_MISSING;
        cell.value = value;
    } else if (may_be_value && wm_word_boolean(cell.text, &boolean)) {
        cell.kind = WM_CELL_BOOLEAN;
        cell.value = boolean;
    } else if (is_placeholder(head_of(cell.text))) {
        cell.kind = WM_CELL_PLACEHOLDER;
    } else if (begins_as_number(head_of(cell.text))) {
        cell.kind = WM_CELL_NUMBER_LIKE;
    }
    return cell;
}

bool wm_text_cell_has_long_word(const wm_text_cell *cell)
{
    size_t letters = 0;
    for (size_t i = 0; i < cell->text.size && letters <= 4; i++)
        letters += isalpha((unsigned char)cell->text.data[i]) != 0;
    return cell->kind == WM_CELL_NUMBER_LIKE && letters > 4;
}

/* Removes a hemisphere's letter from either end of the text and returns its sign, or returns 0 if there is none. */
static int take_hemisphere(wm_span *text, const char *hemispheres)
{
    for (int side = 0; side < 2 && text->size > 1; side++) {
        const bool leads = toupper((unsigned char)text->data[0]) == hemispheres[side];
        if (leads || toupper((unsigned char)text->data[text->size - 1]) == hemispheres[side]) {
            *text = trim((wm_span){text->data + leads, text->size - 1});
            return side == 0 ? 1 : -1;
        }
    }
    return 0;
}

/* Either mark is decimal here, since no angle has thousands. */
static bool take_angle_part(wm_span *text, double *value)
{
    size_t size = wm_leading_digits(*text);
    const char mark = size < text->size && text->data[size] == ',' ? ',' : '.';
    if (size < text->size && text->data[size] == mark)
        size += 1 + wm_leading_digits(wm_span_from(*text, size + 1));
    const bool found = wm_text_cell_number((wm_span){text->data, size}, mark, value) == WM_PLAIN_NUMBER;
    *text = wm_span_trim(wm_span_from(*text, size));
    return found;
}

bool wm_text_cell_angle(wm_span text, const char *hemispheres, double *degrees)
{
    int sign = take_hemisphere(&text, hemispheres);
    if (sign == 0)
        sign = TAKE(&text, "-", MINUS_SIGN) ? -1 : 1;
    double minutes = 0, seconds = 0;
    if (!take_angle_part(&text, degrees))
        return false;
    const bool has_minutes = TAKE(&text, "° ", "°", "º ", "º") && text.size > 0;
    if (has_minutes && !(*degrees == floor(*degrees) && take_angle_part(&text, &minutes) &&
                         TAKE(&text, "' ", "'", "′ ", "′", "’ ", "’")))
        return false;
    if (has_minutes && text.size > 0 &&
        !(minutes == floor(minutes) && take_angle_part(&text, &seconds) && TAKE(&text, "\"\"", "\"", "''", "″", "”")))
        return false;
    *degrees = sign * (*degrees + minutes / 60 + seconds / 3600);
    return text.size == 0 && minutes < 60 && seconds <= 60;
}

wm_text_list wm_text_list_open(const wm_arena *arena)
{
    return (wm_text_list){.bytes.meter = arena->meter};
}

void wm_text_list_add(wm_text_list *list, const wm_text_cell *cell)
{
    char *to = wm_buffer_reserve(&list->bytes, cell->text.size + 1);
    if (!to)
        return;
    for (size_t i = 0; i < cell->text.size; i++) {
        const char c = cell->text.data[i], next = (char)(i + 1 < cell->text.size ? cell->text.data[i + 1] : '\0');
        *to++ = (char)(iscntrl((unsigned char)c) ? ' ' : c);
        i += (cell->quoted && c == '"' && next == '"') || (c == '\r' && next == '\n');
    }
    *to++ = '\0';
    list->bytes.size = (size_t)(to - list->bytes.data);
    list->count++;
}

wm_status wm_text_list_close(wm_text_list *list, wm_texts *texts, wm_arena *arena, wm_error *err)
{
    *texts = (wm_texts){0};
    if (list->count == 0 && !list->bytes.failed)
        return WM_OK;
    const char *text = wm_arena_adopt(arena, &list->bytes, err), **items;
    if (!text)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(arena, items, list->count, err);
    for (size_t i = 0; i < list->count; i++, text += strlen(text) + 1)
        items[i] = text;
    *texts = (wm_texts){items, list->count};
    return WM_OK;
}
