/* Numbers to and from text, exactly and fast: C++'s from_chars and to_chars, lent to C. No locale applies. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { WM_NUMBER_BYTES = 32 }; /* room for anything that these print; none adds a terminator */

/* Reads the number at `begin` and returns its end, or `begin` if there is none. It takes what strtod does, less a
 * leading plus and hexadecimal. A number beyond the range of a double becomes an infinity or a zero. */
const char *wm_number_read(const char *begin, const char *end, double *number);

/* The shortest text that reads back the same. Whole numbers below 2^53 have no point or exponent. */
char *wm_number_write(char *to, double number);
char *wm_integer_write(char *to, int64_t integer);
