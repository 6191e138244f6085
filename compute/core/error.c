#include "compute/core/error.h"

#include "compute/core/text.h"

#include <stdarg.h>
#include <stdio.h>

void wm_error_set(wm_error *err, wm_status status, const char *field, const char *format, ...)
{
    err->status = status;
    wm_text_copy(err->field, sizeof err->field, field ? field : "");
    const int used = *err->field ? snprintf(err->detail, sizeof err->detail, "%s: ", err->field) : 0;
    va_list args;
    va_start(args, format);
    vsnprintf(err->detail + used, sizeof err->detail - (size_t)used, format, args);
    va_end(args);
    wm_text_clean(err->field);
    wm_text_clean(err->detail);
}
