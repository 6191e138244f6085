/* IEEE 754's 16-bit floats, which NPY and TIFF files may hold. */
#pragma once

#include <math.h>
#include <stdint.h>

/* It is exact, and exact again as a float. */
static inline double wm_float16_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31;
    const double fraction = bits & 1023;
    const double size = exponent == 31 ? (fraction > 0 ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}
