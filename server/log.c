#include "server/log.h"

#include "compute/core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

void wm_log(const char *format, ...)
{
    char when[32], message[1024];
    struct tm date;
    strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &date));
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    wm_text_clean(message);
    fprintf(stderr, "%s %s\n", when, message);
}
