#include "api/tables/duration.h"

#include "compute/core/common.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, LONGEST_DURATION = 60 /* bytes */ };

static bool take_mark(wm_span *text, char mark)
{
    const bool found = text->size > 0 && text->data[0] == mark;
    *text = wm_span_from(*text, found);
    return found;
}

/* Returns how many digits it took. */
static size_t take_whole(wm_span *text, double *value)
{
    size_t count = 0;
    for (*value = 0; count < text->size && isdigit((unsigned char)text->data[count]); count++)
        *value = 10 * *value + (text->data[count] - '0');
    *text = wm_span_from(*text, count);
    return count;
}

/* The digits after a decimal point or comma, or 0 if there are none. */
static double take_fraction(wm_span *text)
{
    wm_span rest = *text;
    double digits = 0;
    const size_t count = take_mark(&rest, '.') || take_mark(&rest, ',') ? take_whole(&rest, &digits) : 0;
    *text = count ? rest : *text;
    return digits / pow(10, (double)count);
}

/* The seconds in the unit whose name begins the text, or 0. */
static double take_unit(wm_span *text)
{
    static const struct {
        const char *names[5];
        double seconds;
    } units[] = {{{"d", "day", "days"}, DAY_S},
                 {{"h", "hr", "hrs", "hour", "hours"}, HOUR_S},
                 {{"m", "min", "mins", "minute", "minutes"}, MINUTE_S},
                 {{"s", "sec", "secs", "second", "seconds"}, 1}};
    const wm_span rest = wm_span_trim(*text);
    wm_span word = {rest.data, 0};
    while (word.size < rest.size && isalpha((unsigned char)rest.data[word.size]))
        word.size++;
    *text = wm_span_trim(wm_span_from(rest, word.size));
    for (size_t i = 0; i < WM_COUNT(units); i++)
        for (size_t j = 0; j < WM_COUNT(units[i].names) && units[i].names[j]; j++)
            if (wm_span_is(word, units[i].names[j]))
                return units[i].seconds;
    return 0;
}

/* Numbers with units that get smaller, as in "1 h 30 min". Software that rounds may write "0 h 60 min". */
static wm_duration_form read_words(wm_span text, double *seconds)
{
    double unit = INFINITY;
    size_t parts = 0;
    for (*seconds = 0; text.size > 0; parts++) {
        double count = 0;
        if (!take_whole(&text, &count))
            return WM_NOT_A_DURATION;
        count += take_fraction(&text);
        const double next = take_unit(&text);
        if (next == 0 || next >= unit)
            return WM_NOT_A_DURATION;
        unit = next;
        *seconds += count * unit;
    }
    return parts == 0 ? WM_NOT_A_DURATION : parts > 1 || unit == 1 ? WM_DURATION_CLOCK : WM_DURATION_ONE_UNIT;
}

/* Days before a clock: "1." as .NET writes them, "1 day, " as Python does, and "1 days " as pandas does. */
static bool take_days(wm_span *text, double *days)
{
    wm_span rest = *text;
    const bool found = take_whole(&rest, days) && (take_mark(&rest, '.') || take_unit(&rest) == DAY_S);
    if (!found) {
        *days = 0;
        return false;
    }
    take_mark(&rest, ',');
    *text = wm_span_trim(rest);
    return true;
}

static wm_duration_form read_clock(wm_span text, double *seconds)
{
    double days = 0, parts[3] = {0};
    const bool has_days = take_days(&text, &days);
    size_t count = 0;
    do {
        const size_t digits = take_whole(&text, &parts[count]);
        if (digits == 0 || (count > 0 && digits > 2))
            return WM_NOT_A_DURATION;
    } while (++count < 3 && take_mark(&text, ':'));
    const double fraction = take_fraction(&text);
    if (text.size > 0 || count == 1 || (has_days && count == 2))
        return WM_NOT_A_DURATION;
    if (parts[1] > 59 || parts[2] > 59 || (has_days && parts[0] > 23))
        return WM_DURATION_OUT_OF_RANGE;
    if (count == 2) {
        *seconds = parts[0] * MINUTE_S + parts[1] + fraction;
        return WM_DURATION_TWO_PARTS;
    }
    *seconds = days * DAY_S + parts[0] * HOUR_S + parts[1] * MINUTE_S + parts[2] + fraction;
    return WM_DURATION_CLOCK;
}

wm_duration_form wm_duration_read(wm_span text, double *seconds)
{
    if (text.size == 0 || text.size > LONGEST_DURATION)
        return WM_NOT_A_DURATION;
    const bool is_negative = take_mark(&text, '-');
    const bool has_colon = memchr(text.data, ':', text.size);
    if (is_negative && has_colon && memchr(text.data, ' ', text.size))
        return WM_NOT_A_DURATION; /* in Python's "-1 day, 23:59:00", only the days are negative */
    const wm_duration_form form = has_colon ? read_clock(text, seconds) : read_words(text, seconds);
    *seconds = is_negative ? 0 - *seconds : *seconds;
    return form;
}
