#include "compute/problems/conduction/label.h"

#include "compute/core/words.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

wm_status wm_label_read(const char *text, int64_t *label, bool *is_colour, wm_error *err)
{
    const char *digits = text + (*text == '#' ? 1 : strncasecmp(text, "0x", 2) == 0 ? 2 : 0);
    *is_colour = digits > text && strlen(digits) == 6 && strspn(digits, "0123456789abcdefABCDEF") == 6;
    double number = 0;
    if (*is_colour)
        number = (double)strtol(digits, NULL, 16);
    else if (!wm_word_number(wm_span_of(text), &number) || number != floor(number) || number < INT32_MIN ||
             number > UINT32_MAX)
        return wm_fail(err, WM_INVALID_INPUT, "materials",
                       "a row has the label \"%.60s\"; a label is a whole number of up to 32 bits, or a colour with "
                       "six digits such as #ff8000",
                       text);
    *label = (int64_t)number;
    return WM_OK;
}
