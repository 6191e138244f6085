#include "compute/cpu/subnormals.h"

#ifdef __aarch64__
#include <fpu_control.h>

enum { FLUSH = 1 << 24 }; /* FPCR's flush-to-zero bit, which covers operands and results alike */

unsigned wm_float_mode(void)
{
    fpu_control_t mode = 0;
    _FPU_GETCW(mode);
    return mode;
}

void wm_float_mode_set(unsigned mode)
{
    _FPU_SETCW(mode);
}
#else
#include <pmmintrin.h>

enum { FLUSH = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON };

unsigned wm_float_mode(void)
{
    return _mm_getcsr();
}

void wm_float_mode_set(unsigned mode)
{
    _mm_setcsr(mode);
}
#endif

unsigned wm_subnormals_flush(void)
{
    const unsigned mode = wm_float_mode();
    wm_float_mode_set(mode | FLUSH);
    return mode;
}
