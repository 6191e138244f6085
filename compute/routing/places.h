/* The tables that describe where a route may go: a list of places, or a list of pairs with the distance between them.
 */
#pragma once

#include "compute/core/field.h"

extern const wm_field wm_place_columns[], wm_place_or_pair_columns[];

/* Turns a reading's table of places into an array with a row for each, labelled with their names. With latitudes it has
 * the latitude first, and `on_globe` is set. If that was set already, `x` is taken for the longitude. */
wm_status wm_places_to_array(wm_reading *reading, bool *on_globe, wm_arena *arena, wm_error *err);

/* If a CSV file's three columns begin with one that numbers the rows, makes that the labels. */
wm_status wm_places_take_numbering(wm_reading *reading, wm_arena *arena, wm_error *err);

/* Turns a reading that picks a place by its name into the place's index. A number is an index already, unless it could
 * only be a name. `names` may be empty. */
wm_status wm_places_look_up(wm_reading *pick, wm_texts names, wm_error *err);
