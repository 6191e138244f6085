/* Random numbers that depend only on a key and an index, so that any thread on either device can draw any of them. */
#pragma once

#include "compute/core/common.h"

/* Number `index` of a random sequence, by SplitMix64. */
WM_SHARED unsigned long long wm_split_mix(unsigned long long key, unsigned long long index)
{
    unsigned long long z = key + (index + 1) * 0x9E3779B97F4A7C15ULL;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL;
    return z ^ z >> 31;
}

/* The same, strictly between 0 and 1. */
WM_SHARED double wm_random_share(unsigned long long key, unsigned long long index)
{
    return ((double)(long long)(wm_split_mix(key, index) >> 12) + 0.5) / 4503599627370496.0;
}
