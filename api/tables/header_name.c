#include "api/tables/header_name.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <string.h>

/* The length of the punctuation mark or space that begins the text, or 0 for a letter or digit. Outside ASCII, all but
 * the degree sign and the no-break space count as letters. */
static size_t symbol_bytes(wm_span text)
{
    const unsigned char first = (unsigned char)text.data[0];
    if (first < 0x80)
        return !isalnum(first);
    return wm_span_starts(text, "°") || wm_span_starts(text, "\xC2\xA0") ? 2 : 0;
}

/* Whether a new word starts here with no separator before it, as in "stopLat", "GPSLat" and "lat1". */
static bool begins_word(wm_span text, size_t at)
{
    const unsigned char before = (unsigned char)text.data[at - 1], here = (unsigned char)text.data[at];
    const bool lower_follows = at + 1 < text.size && islower((unsigned char)text.data[at + 1]);
    return !isdigit(before) != !isdigit(here) ||
           (isupper(here) && (islower(before) || (isupper(before) && lower_follows)));
}

/* Moves past a bracket and what it holds. A header that is all in brackets is a name, such as [lat]. */
static size_t take_unit(wm_span header, size_t at, wm_span *unit)
{
    const char *close = memchr(header.data + at, header.data[at] == '(' ? ')' : ']', header.size - at);
    if (!close || (at == 0 && close + 1 == header.data + header.size))
        return at + 1;
    *unit = wm_span_trim((wm_span){header.data + at + 1, (size_t)(close - header.data) - at - 1});
    return (size_t)(close - header.data) + 1;
}

wm_header_name wm_header_name_of(wm_span header)
{
    wm_header_name name = {.unit = {""}};
    size_t size = 0;
    bool in_word = false;
    if (header.size >= sizeof name.letters)
        return name;
    for (size_t at = 0; at < header.size;) {
        const char c = header.data[at];
        const size_t skipped = symbol_bytes(wm_span_from(header, at));
        if (skipped) {
            at = c == '(' || c == '[' ? take_unit(header, at, &name.unit) : at + skipped;
            in_word = false;
            continue;
        }
        if (!in_word || begins_word(header, at)) {
            if (name.words == WM_HEADER_NAME_WORDS)
                return (wm_header_name){.unit = {""}};
            name.starts[name.words++] = (unsigned char)size;
        }
        in_word = true;
        name.letters[size++] = (char)tolower((unsigned char)c);
        at++;
    }
    name.starts[name.words] = (unsigned char)size;
    return name;
}

bool wm_header_name_equals(const wm_header_name *a, const wm_header_name *b)
{
    return a->words > 0 && a->letters[0] == b->letters[0] && strcmp(a->letters, b->letters) == 0;
}

bool wm_header_names_agree(wm_span a, wm_span b)
{
    if (a.size > 0 && wm_span_equals(a, b))
        return true;
    const wm_header_name first = wm_header_name_of(a), second = wm_header_name_of(b);
    return wm_header_name_equals(&first, &second);
}

/* Whether the words from `first` to before `end` spell the name, which is in lower case. */
static bool spells(const wm_header_name *header, size_t first, size_t end, const char *name)
{
    size_t at = header->starts[first];
    for (; *name; name++)
        if (isalnum((unsigned char)*name) && (at == header->starts[end] || header->letters[at++] != *name))
            return false;
    return at == header->starts[end];
}

static size_t fit_of(const wm_header_name *header, const char *name, bool loosely)
{
    const size_t words = header->words;
    if (words == 0 ||
        (*name != header->letters[0] && *name != header->letters[header->starts[1]] && isalnum((unsigned char)*name)))
        return 0; /* every fit begins at the first word or at the second */
    if (spells(header, 0, words, name))
        return WM_EXACT_FIT;
    const bool fits = loosely && words > 1 &&
                      (spells(header, 1, words, name) || spells(header, 0, words - 1, name) ||
                       (words > 2 && spells(header, 1, words - 1, name)));
    return fits ? strlen(name) : 0;
}

static bool has_any_word(const wm_header_name *header, const char *const *words)
{
    for (; words && *words; words++)
        for (size_t i = 0; i < header->words; i++)
            if (spells(header, i, i + 1, *words))
                return true;
    return false;
}

/* A spelling of one letter must stand alone: "x m" is not a mass. */
size_t wm_header_name_fit(const wm_header_name *header, const wm_field *column)
{
    size_t best = fit_of(header, column->name, true);
    for (const char *const *spelling = column->spellings; spelling && *spelling; spelling++) {
        const size_t fit = fit_of(header, *spelling, (*spelling)[1] != '\0');
        best = WM_MAX(best, fit);
    }
    for (const char *const *spelling = column->exact_spellings; spelling && *spelling; spelling++)
        if (fit_of(header, *spelling, false))
            return WM_EXACT_FIT;
    return best > 0 && best < WM_EXACT_FIT && has_any_word(header, column->unlike) ? 0 : best;
}

bool wm_header_is_index(wm_span header)
{
    const wm_field index = {"id", .spellings = WM_CHOICES("index", "rownames", "length")};
    const wm_field alone = {"idx", .spellings = WM_CHOICES("no", "nr", "row", "rowid", "fid", "objectid", "unnamed0")};
    const wm_header_name name = wm_header_name_of(header);
    return wm_span_is(header, "#") || wm_header_name_fit(&name, &index) > 0 ||
           wm_header_name_fit(&name, &alone) == WM_EXACT_FIT;
}

bool wm_header_is_name(wm_span header)
{
    const wm_field label = {"name", .spellings = WM_CHOICES("names", "label")};
    const wm_header_name name = wm_header_name_of(header);
    return wm_header_name_fit(&name, &label) > 0;
}

bool wm_header_is_note(wm_span header)
{
    const wm_field note = {"note", .spellings = WM_CHOICES("notes", "remark", "remarks", "comment", "comments")};
    const wm_header_name name = wm_header_name_of(header);
    return wm_header_name_fit(&name, &note) == WM_EXACT_FIT;
}

bool wm_header_is_date(wm_span header)
{
    const wm_field date = {"date", .spellings = WM_CHOICES("day", "weekday")};
    const wm_header_name name = wm_header_name_of(header);
    return wm_header_name_fit(&name, &date) > 0;
}

bool wm_header_is_customer(wm_span header)
{
    const wm_field customer = {"customer", .spellings = WM_CHOICES("client", "recipient", "consignee", "company",
                                                                   "stop", "place", "location", "site")};
    const wm_header_name name = wm_header_name_of(header);
    return wm_header_name_fit(&name, &customer) == WM_EXACT_FIT;
}

static bool is_listed(wm_span text, const char *const *list)
{
    while (*list && !wm_span_equals(text, wm_span_of(*list)))
        list++;
    return *list;
}

static bool is_simple_unit(wm_span text)
{
    static const char *const prefixes[] = {"", "p", "n", "u", "µ", "μ", "m", "c", "k", "M", "G"};
    static const char *const prefixed[] = {"m", "M", "g", "s", "L", "l",  "mol", "Pa", "K",
                                           "V", "A", "W", "N", "J", "Hz", "pc",  "yr", NULL};
    static const char *const others[] = {"%",     "$",   "€",       "£",       "°",    "°C",    "°F",  "°N",
                                         "°E",    "deg", "degrees", "degC",    "rad",  "sec",   "min", "h",
                                         "hours", "d",   "days",    "AU",      "au",   "a.u.",  "RFU", "bar",
                                         "ft",    "mi",  "miles",   "radians", "Msun", "count", "1",   NULL};
    for (size_t i = 0; i < WM_COUNT(prefixes); i++)
        if (wm_span_starts(text, prefixes[i]) && is_listed(wm_span_from(text, strlen(prefixes[i])), prefixed))
            return true;
    return is_listed(text, others);
}

bool wm_header_is_unit(wm_span text)
{
    if (text.size > 2 && strchr("([", text.data[0]) && strchr(")]", text.data[text.size - 1]))
        return true;
    wm_span below = text;
    const wm_span above = wm_span_split(&below, '/');
    return is_simple_unit(above) && (above.size == text.size || is_simple_unit(below));
}
