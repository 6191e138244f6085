/* Arithmetic on subnormal numbers can be a hundred times slower than on others. A solver for which they mean nothing
 * has its thread treat them as zero. */
#pragma once

/* A thread's floating-point mode. */
unsigned wm_float_mode(void);
void wm_float_mode_set(unsigned mode);

/* Makes this thread treat subnormal numbers as zero, and returns the mode to go back to. */
unsigned wm_subnormals_flush(void);
