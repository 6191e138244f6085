/* A running sum that keeps what each addition rounds away (Neumaier's compensated sum). It is about as good as one in
 * twice the precision, and unlike a long double it rounds alike on every processor. It starts zeroed. */
#pragma once

#include <math.h>

typedef struct {
    double rounded, lost;
} wm_sum;

static inline void wm_sum_add(wm_sum *sum, double term)
{
    const double next = sum->rounded + term;
    sum->lost += fabs(sum->rounded) >= fabs(term) ? (sum->rounded - next) + term : (term - next) + sum->rounded;
    sum->rounded = next;
}

static inline double wm_sum_value(wm_sum sum)
{
    return sum.rounded + sum.lost;
}
