#include "api/tables/instrument_words.h"

#include "api/tables/header_name.h"
#include "compute/core/words.h"

#include <string.h>

/* As in "?????" and "--". */
static bool repeats_one_of(wm_span text, const char *marks)
{
    for (size_t i = 1; i < text.size; i++)
        if (text.data[i] != text.data[0])
            return false;
    return text.data[0] && strchr(marks, text.data[0]);
}

bool wm_cell_has_no_value(const wm_text_cell *cell)
{
    static const char *const absent[] = {"NA",      "N/A", "n.a.", "#N/A", "#NV",     "<NA>",   "NaN",
                                         "-NaN",    "NaT", "null", "None", "missing", "missed", "masked",
                                         "invalid", ".",   "–",    "—",    NULL};
    static const char *const saturated[] = {"OVRFLW", "OVER", "Overflow",  "OVF",    "OVFL",
                                            "#SAT",   "SAT",  "saturated", "Range?", NULL};
    if (cell->kind == WM_CELL_EMPTY || cell->kind == WM_CELL_NUMBER)
        return cell->kind == WM_CELL_EMPTY;
    return repeats_one_of(cell->text, "?-") || wm_word_is_among(cell->text, absent) ||
           wm_word_is_among(cell->text, saturated);
}

/* The letters and digits of ASCII alone. A degree sign is often spoilt by a wrong code page, as in "Temperature(¡C)".
 */
static wm_span ascii_letters(const char *letters, char *room)
{
    size_t size = 0;
    for (; *letters; letters++)
        if ((unsigned char)*letters < 0x80)
            room[size++] = *letters;
    return (wm_span){room, size};
}

static wm_span without_prefix(wm_span text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (wm_span_starts(text, *prefixes))
            return wm_span_from(text, strlen(*prefixes));
    return text;
}

static bool is_temperature(wm_span header, wm_span letters, wm_span unit)
{
    static const char *const places[] = {"chamber",  "plate",  "incubator", "reader",
                                         "internal", "actual", "sample",    NULL};
    static const char *const names[] = {"temperature", "temperatur", "temp", NULL};
    static const char *const degrees[] = {"T°", "Tº", "T¡", "T˚", "TÂ°", "T\xEF\xBF\xBD", "Tï¿½", "T? ", "T °", NULL};
    if (without_prefix(header, degrees).size < header.size) /* "T° 440,480" */
        return true;
    if (wm_span_is(letters, "t"))
        return unit.size > 0 && unit.data[unit.size - 1] == 'C';
    const wm_span name = without_prefix(letters, places), scale = without_prefix(name, names);
    return scale.size < name.size && wm_word_is_among(scale, WM_CHOICES("", "c", "degc", "celsius", "k", "f"));
}

static bool is_second_time(wm_span letters)
{
    const wm_span unit = without_prefix(without_prefix(letters, WM_CHOICES("elapsed", "clock", "date")),
                                        WM_CHOICES("timestamp", "time"));
    if (wm_word_is_among(unit, WM_CHOICES("sec", "seconds", "min", "minutes", "hr", "hours", "days")))
        return true;
    return unit.size < letters.size && wm_word_is_among(unit, WM_CHOICES("", "ms", "s", "h", "d", "elapsed"));
}

bool wm_header_is_bookkeeping(wm_span header)
{
    const wm_header_name name = wm_header_name_of(header);
    char room[WM_HEADER_NAME_BYTES];
    const wm_span letters = ascii_letters(name.letters, room);
    return is_temperature(header, letters, name.unit) || is_second_time(letters) ||
           wm_word_is_among(letters,
                            WM_CHOICES("cycle", "cyclenr", "cycleno", "cyclenumber", "kineticread", "content")) ||
           (wm_word_is_among(letters, WM_CHOICES("o2", "co2")) && memchr(header.data, '%', header.size));
}

bool wm_header_may_count_rows(wm_span header)
{
    const wm_header_name name = wm_header_name_of(header);
    return wm_header_is_index(header) ||
           wm_word_is_among(wm_span_of(name.letters),
                            WM_CHOICES("read", "reading", "readnumber", "measurement", "timepoint"));
}
