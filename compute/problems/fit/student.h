#pragma once

#include <stddef.h>

/* How many standard errors a 95% interval reaches to each side: the 97.5% point of Student's t. `freedom` is at
 * least 1. */
double wm_student_quantile(size_t freedom);
