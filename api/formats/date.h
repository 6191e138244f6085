#pragma once

#include <stdint.h>

typedef struct {
    char text[sizeof "0000-00-00T00:00:00.000Z"];
} wm_date;

/* RFC 3339 in UTC, from microseconds since 1970. Empty for 0, and for a year that has no four digits. */
wm_date wm_date_of(int64_t us);
