/* Sizes as people read them, for messages. */
#pragma once

#include <stdio.h>

typedef struct {
    char text[32];
} wm_size_phrase;

static inline wm_size_phrase wm_size_of(double bytes)
{
    wm_size_phrase phrase;
    const int unit = (bytes >= 0x1p20) + (bytes >= 0x1p30);
    snprintf(phrase.text, sizeof phrase.text, "%.1f %ciB", bytes / (1 << 10 * (unit + 1)), "KMG"[unit]);
    return phrase;
}
