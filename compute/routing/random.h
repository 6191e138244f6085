/* Random numbers for searches, the same on both devices. Any number is a good first state. */
#pragma once

#include "compute/core/common.h"

#include <stdint.h>

/* Steele, Lea and Flood's SplitMix64. */
WM_SHARED uint64_t wm_random_next(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

WM_SHARED int wm_random_below(uint64_t *state, int count)
{
    return (int)((wm_random_next(state) >> 32) * (uint64_t)count >> 32);
}
