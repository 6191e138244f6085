#include "api/formats/date.h"

#include <time.h>

static void put_digits(char *end, int number)
{
    for (; number > 0; number /= 10)
        *--end = (char)('0' + number % 10);
}

/* By hand, since four calls of strftime and snprintf would be a tenth of a tiny job's whole cost. */
wm_date wm_date_of(int64_t us)
{
    struct tm parts;
    if (us <= 0 || !gmtime_r(&(time_t){us / 1000000}, &parts) || parts.tm_year + 1900 > 9999)
        return (wm_date){""};
    wm_date date = {"0000-00-00T00:00:00.000Z"};
    put_digits(date.text + 4, parts.tm_year + 1900);
    put_digits(date.text + 7, parts.tm_mon + 1);
    put_digits(date.text + 10, parts.tm_mday);
    put_digits(date.text + 13, parts.tm_hour);
    put_digits(date.text + 16, parts.tm_min);
    put_digits(date.text + 19, parts.tm_sec);
    put_digits(date.text + 23, (int)(us / 1000 % 1000));
    return date;
}
