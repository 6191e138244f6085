#include "compute/problems/vrp/input/header_unit.h"

#include "compute/core/common.h"
#include "compute/core/field.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <strings.h>

static const struct {
    wm_unit_use use;
    const char *base;
    double size;
    const char *names[8];
} units[] = {
    {WM_UNIT_OF_TIME, "min", 1.0 / 60, {"s", "sec", "secs", "second", "seconds"}},
    {WM_UNIT_OF_TIME, "min", 1, {"m", "min", "mins", "minute", "minutes"}},
    {WM_UNIT_OF_TIME, "min", 60, {"h", "hr", "hrs", "hour", "hours", "hourly"}},
    {WM_UNIT_OF_TIME, "min", 1440, {"d", "days"}},
    {WM_UNIT_OF_LENGTH, "km", 0.001, {"m", "metre", "metres", "meter", "meters"}},
    {WM_UNIT_OF_LENGTH, "km", 1, {"km", "kms", "kilometre", "kilometres", "kilometer", "kilometers"}},
    {WM_UNIT_OF_LENGTH, "km", 1.609344, {"mi", "mile", "miles"}},
    {WM_UNIT_OF_LENGTH, "km", 0.0003048, {"ft", "feet"}},
    {WM_UNIT_OF_LOAD, "kg", 0.001, {"g", "gram", "grams"}},
    {WM_UNIT_OF_LOAD, "kg", 1, {"kg", "kgs", "kilo", "kilos", "kilogram", "kilograms"}},
    {WM_UNIT_OF_LOAD, "kg", 1000, {"t", "tonne", "tonnes"}},
    {WM_UNIT_OF_LOAD, "kg", 0.45359237, {"lb", "lbs", "pound", "pounds"}},
    {WM_UNIT_OF_LOAD, "L", 1, {"l", "litre", "litres", "liter", "liters"}},
    {WM_UNIT_OF_LOAD, "L", 1000, {"m3", "m³", "cbm"}},
    /* There are several sizes of ton and of gallon. */
    {WM_UNIT_OF_LOAD, "tons", 1, {"ton", "tons"}},
    {WM_UNIT_OF_LOAD, "gallons", 1, {"gal", "gallon", "gallons"}},
    {WM_UNIT_OF_LOAD, "pallets", 1, {"pallet", "pallets"}},
    {WM_UNIT_OF_LOAD, "pieces", 1, {"pcs", "piece", "pieces", "unit", "units", "items"}},
};

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80;
}

/* Takes the last word off the text. One also begins where a letter follows a digit, or a capital a small letter. */
static wm_span take_last_word(wm_span *text)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t end = text->size;
    while (end > 0 && !is_in_word(text->data[end - 1]))
        end--;
    size_t start = end - (end > 0);
    while (start > 0 && is_in_word(text->data[start - 1]) && !(isdigit(bytes[start - 1]) && !isdigit(bytes[start])) &&
           !(islower(bytes[start - 1]) && isupper(bytes[start])))
        start--;
    text->size = start;
    return (wm_span){text->data + start, end - start};
}

static wm_unit unit_named(wm_span word, wm_unit_use use)
{
    for (size_t i = 0; i < WM_COUNT(units); i++)
        if (units[i].use == use && wm_word_is_among(word, units[i].names))
            return (wm_unit){wm_span_of(units[i].base), units[i].size};
    return (wm_unit){0};
}

/* What a header has in brackets, unless that is only a remark. */
static wm_unit unknown_unit(const char *header)
{
    const char *open = strpbrk(header, "([");
    const wm_span text = open ? wm_span_trim((wm_span){open + 1, strcspn(open + 1, ")]")}) : wm_span_of("");
    const bool is_remark = wm_word_is_among(text, WM_CHOICES("", "max", "total", "net", "gross", "each", "optional"));
    return is_remark ? (wm_unit){0} : (wm_unit){text, 1};
}

/* A single letter counts only at the end, since "Driver's latest" is not in seconds. "24 h" is a kind of clock. */
wm_unit wm_header_unit(const char *header, wm_unit_use use)
{
    wm_span rest = wm_span_of(header), word = take_last_word(&rest);
    for (bool is_last = true; word.size > 0; is_last = false) {
        const wm_span before = take_last_word(&rest);
        wm_unit unit = is_last || word.size > 1 ? unit_named(word, use) : (wm_unit){0};
        unit.size *= wm_span_is(before, "100") ? 100 : wm_span_is(before, "1000") ? 1000 : 1;
        if (unit.base.size && !wm_word_is_among(before, WM_CHOICES("12", "24")))
            return unit;
        word = before;
    }
    return use == WM_UNIT_OF_LOAD ? unknown_unit(header) : (wm_unit){0};
}

bool wm_units_convert(wm_unit a, wm_unit b)
{
    return a.base.size == b.base.size && strncasecmp(a.base.data, b.base.data, a.base.size) == 0;
}
