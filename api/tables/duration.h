/* One cell that holds a length of time as a clock shows it, or in words. */
#pragma once

#include "compute/core/text.h"

typedef enum {
    WM_NOT_A_DURATION,
    WM_DURATION_OUT_OF_RANGE, /* 1:75:00 */
    WM_DURATION_CLOCK,        /* 1:30:00, 0:00:05.5, 1.02:30:00, 1 day, 2:30:00, 1 h 30 min, 90 s */
    WM_DURATION_TWO_PARTS,    /* 1:30, which may be h:mm or m:ss */
    WM_DURATION_ONE_UNIT,     /* 5 min, which may be meant as the number 5 */
} wm_duration_form;

/* Sets `*seconds` for the last three forms. Two parts are read as minutes and seconds. */
wm_duration_form wm_duration_read(wm_span text, double *seconds);
