#include "api/tables/clock_time.h"

#include "api/tables/duration.h"

#include <string.h>

enum { LONGEST_TIME = 40 /* bytes */, HOUR_MIN = 60, NOON_MIN = 12 * HOUR_MIN };

static bool take_ending(wm_span *text, const char *ending)
{
    const size_t size = strlen(ending);
    if (text->size <= size || !wm_span_is(wm_span_from(*text, text->size - size), ending))
        return false;
    *text = wm_span_trim((wm_span){text->data, text->size - size});
    return true;
}

/* Takes AM or PM off the end, and says where that half of the day begins. Newer software puts a narrow no-break space
 * before it. */
static bool take_half_of_day(wm_span *text, double *start_min)
{
    const bool is_am = take_ending(text, "am") || take_ending(text, "a.m.");
    if (!is_am && !take_ending(text, "pm") && !take_ending(text, "p.m."))
        return false;
    *start_min = is_am ? 0 : NOON_MIN;
    if (!take_ending(text, "\xE2\x80\xAF"))
        take_ending(text, "\xC2\xA0");
    return true;
}

/* Reads hours, and perhaps one of `marks` and two digits of minutes. */
static bool read_hours_and_minutes(wm_span text, const char *marks, double *minutes)
{
    const size_t digits = wm_leading_digits(text);
    const wm_span rest = wm_span_from(text, digits);
    double hours = 0;
    if (digits == 0 || digits > 3 || !wm_text_cell_number((wm_span){text.data, digits}, '.', &hours))
        return false;
    *minutes = hours * HOUR_MIN;
    if (rest.size == 0)
        return true;
    if (rest.size != 3 || !rest.data[0] || !strchr(marks, rest.data[0]) ||
        wm_leading_digits(wm_span_from(rest, 1)) != 2 || rest.data[1] > '5')
        return false;
    *minutes += 10 * (rest.data[1] - '0') + (rest.data[2] - '0');
    return true;
}

static bool read_with_seconds_or_units(wm_span text, double *minutes)
{
    double seconds = 0;
    const wm_duration_form form = wm_duration_read(text, &seconds);
    *minutes = seconds / 60;
    return form == WM_DURATION_CLOCK || form == WM_DURATION_ONE_UNIT;
}

bool wm_clock_time_read(wm_span text, double *minutes)
{
    double half_min = 0;
    if (text.size > LONGEST_TIME || wm_leading_digits(text) == text.size)
        return false;
    if (!take_half_of_day(&text, &half_min))
        return read_hours_and_minutes(text, ":hH", minutes) || read_with_seconds_or_units(text, minutes);
    if (!read_hours_and_minutes(text, ":.", minutes) &&
        !(memchr(text.data, ':', text.size) && read_with_seconds_or_units(text, minutes)))
        return false;
    if (*minutes < 0 || *minutes >= NOON_MIN + HOUR_MIN)
        return false;
    *minutes += half_min - (*minutes >= NOON_MIN ? NOON_MIN : 0);
    return true;
}

static bool is_end_of_window(wm_span text)
{
    double minutes = 0;
    text = wm_span_trim(text);
    return wm_clock_time_read(text, &minutes) || (text.size <= 5 && read_hours_and_minutes(text, ".", &minutes)) ||
           (text.size == 4 && wm_leading_digits(text) == 4 && text.data[0] <= '2' && text.data[2] <= '5');
}

bool wm_is_time_window(wm_span text)
{
    static const char *const joints[] = {"-", "–", "—", " to ", NULL};
    const char *comma = memchr(text.data, ',', text.size); /* before a second window */
    text.size = comma ? (size_t)(comma - text.data) : text.size;
    for (const char *const *joint = joints; *joint && text.size <= 2 * (size_t)LONGEST_TIME; joint++) {
        const char *at = memmem(text.data, text.size, *joint, strlen(*joint));
        const size_t before = at ? (size_t)(at - text.data) : 0;
        if (at && is_end_of_window((wm_span){text.data, before}) &&
            is_end_of_window(wm_span_from(text, before + strlen(*joint))))
            return true;
    }
    return false;
}

/* True of 2024-05-01 08:30, 1/5/2024 and 1.5.2024. */
static bool begins_with_date(wm_span text)
{
    const wm_span first = wm_span_from(text, wm_leading_digits(text));
    if (first.size == 0 || !first.data[0] || !strchr("-/.", first.data[0]))
        return false;
    const wm_span second = wm_span_from(first, 1 + wm_leading_digits(wm_span_from(first, 1)));
    return second.size > 1 && second.data[0] == first.data[0];
}

const char *wm_time_cell_read(const wm_text_cell *cell, double *minutes)
{
    const wm_span text = cell->text;
    *minutes = cell->value;
    if (cell->kind == WM_CELL_NUMBER && text.size == 4 && wm_leading_digits(text) == 4 && text.data[0] == '0' &&
        cell->value >= 100)
        return "which may be a clock time or a number of minutes; write it with a colon, or without its first 0";
    if (cell->kind == WM_CELL_NUMBER || (cell->kind == WM_CELL_NUMBER_LIKE && wm_clock_time_read(text, minutes)))
        return NULL;
    if (begins_with_date(text))
        return "which has a date; a plan is for one day, so give only the time, such as 8:30";
    if (wm_is_time_window(text))
        return "which is a window; put its two ends in separate columns, such as earliest and latest";
    return "not a number or a clock time such as 8:30 or 2:15 PM";
}
