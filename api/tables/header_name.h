/* Comparing a header with a column's name, without regard to letter case, spaces, punctuation or a unit in brackets. */
#pragma once

#include "compute/core/field.h"

enum { WM_HEADER_NAME_BYTES = 96, WM_HEADER_NAME_WORDS = 12 };

/* What comparing one header with a list of names costs, in the units of a wm_poller. */
enum { WM_HEADER_WORK = 16 };

/* "GPS Lat (deg)" has the words "gps" and "lat", and the unit "deg". One too long to be a name has no words. */
typedef struct {
    char letters[WM_HEADER_NAME_BYTES];             /* the words in lower case, with nothing between them */
    unsigned char starts[WM_HEADER_NAME_WORDS + 1]; /* where each word begins there, and where the last ends */
    size_t words;
    wm_span unit;
} wm_header_name;

wm_header_name wm_header_name_of(wm_span header);

/* Whether the two have the same words. One with no words matches nothing. */
bool wm_header_name_equals(const wm_header_name *a, const wm_header_name *b);

/* Whether two headers are the same text, or have the same words. */
bool wm_header_names_agree(wm_span a, wm_span b);

enum { WM_EXACT_FIT = 1000 };

/* WM_EXACT_FIT if the header is the column's name or one of its spellings. If it is that with a word before or after,
 * the length of that name, so that "vel x kms" fits `vx` better than `x`. Otherwise 0. */
size_t wm_header_name_fit(const wm_header_name *header, const wm_field *column);

/* Whether the header is one that numbers or names the rows: `id`, `index`, `#` and the like; or `name` or `label`. */
bool wm_header_is_index(wm_span header);
bool wm_header_is_name(wm_span header);

/* Whether it is `note`, `remark` or `comment`. */
bool wm_header_is_note(wm_span header);

/* Whether it is a date or a day, as in "Delivery date"; or `customer`, `recipient`, `stop` or the like. */
bool wm_header_is_date(wm_span header);
bool wm_header_is_customer(wm_span header);

/* Whether the text is only a unit, as in a row of them below a header. */
bool wm_header_is_unit(wm_span text);
