#include "compute/core/listing.h"

#include "compute/core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wm_error_append(wm_error *err, const char *format, ...)
{
    char more[200];
    va_list args;
    va_start(args, format);
    vsnprintf(more, sizeof more, format, args);
    va_end(args);
    const size_t size = strlen(more) + 1;
    memcpy(err->detail + strnlen(err->detail, sizeof err->detail - size), more, size);
    wm_text_clean(err->detail);
}

void wm_listing_add(wm_listing *listing, const char *format, ...)
{
    static const char more[] = ", ...";
    if (listing->shown < listing->count++)
        return;
    char item[128];
    va_list args;
    va_start(args, format);
    vsnprintf(item, sizeof item, format, args);
    va_end(args);
    char *end = strchr(listing->text, 0);
    const size_t room = sizeof listing->text - (size_t)(end - listing->text);
    if (2 + strlen(item) + sizeof more > room)
        memcpy(end, more, sizeof more);
    else
        snprintf(end, room, "%s%s", listing->shown++ ? ", " : "", item);
}
