/* Building up longer messages. */
#pragma once

#include "compute/core/error.h"

/* Adds to the end of a refusal's detail, cutting what was there if the room is short. */
void wm_error_append(wm_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A list of things, joined by commas. It starts zeroed, and ends in dots if it runs out of room. */
typedef struct {
    size_t count; /* of all that were added, shown or not */
    size_t shown;
    char text[300];
} wm_listing;

void wm_listing_add(wm_listing *listing, const char *format, ...) __attribute__((format(printf, 2, 3)));
