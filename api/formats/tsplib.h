/* TSPLIB files of type TSP or ATSP. */
#pragma once

#include "api/interrupt.h"
#include "compute/core/reading.h"

typedef struct {
    wm_reading data; /* `distances` if they are explicit, and otherwise `coordinates` */
    /* What the file implies for another field: the `metric` of its coordinates, or beside distances a `display`
     * position for each city. Its name is NULL if there is none. */
    wm_reading implied;
} wm_tsplib;

/* Whether the text begins with one of the format's keywords. */
bool wm_tsplib_detect(wm_span text);

/* `field` is the name under which the file was sent, for messages. `poller` may be NULL. */
wm_status wm_tsplib_read(wm_span text, const char *field, wm_poller *poller, wm_arena *arena, wm_tsplib *file,
                         wm_error *err);
