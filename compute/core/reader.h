/* A problem's own file formats. A field lists the readers that it takes, and they are tried before the common formats.
 */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/reading.h"

typedef struct {
    const char *name;
    const char *const *media_types, *const
                                        *endings; /* for schemas; NULL ends each list. Only the bytes tell a format */
    bool is_binary;

    /* Both get the file inflated. Unless the format is binary, it is UTF-8 with no byte order mark, and `recognises`
     * gets it without white space at either end. That one runs on every value of the field, so it looks only at the
     * start. */
    bool (*recognises)(wm_span file);

    /* The reading comes with the name of the field that the file was sent as. The reader gives it a value, and may give
     * it extras, or the name of another field. `poller` may be NULL. */
    wm_status (*read)(wm_span file, wm_reading *reading, wm_poller *poller, wm_arena *arena, wm_error *err);
} wm_reader;
