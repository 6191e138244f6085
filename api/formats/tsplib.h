/* TSPLIB files of type TSP or ATSP. */
#pragma once

#include "api/interrupt.h"
#include "compute/core/array.h"

typedef struct {
    wm_array array;     /* the distances; or the coordinates, if there is a metric */
    const char *metric; /* in lower case; NULL for explicit distances */
    wm_array display;   /* where to draw each city; its data is NULL unless explicit distances came with that */
} wm_tsplib;

/* Whether the text begins with one of the format's keywords. */
bool wm_tsplib_detect(wm_span text);

wm_status wm_tsplib_read(wm_span text, const char *field, wm_poller *poller, wm_arena *arena, wm_tsplib *file,
                         wm_error *err);
