/* A published instance, as the readers of VRPLIB and Solomon files build it: the table `stops`, and extras that fill
 * the other fields where the request leaves them out. */
#pragma once

#include "compute/problems/vrp/input/columns.h"

/* A table whose columns are made as they are asked for. Start it with `declared` and `rows`. */
typedef struct {
    const wm_field *declared;
    size_t rows;
    wm_column columns[WM_MAX_COLUMNS]; /* in the order of `declared`; those not made yet have no name */
} wm_instance_table;

/* The cells of a column, which start blank. NULL if there is no memory. */
double *wm_instance_numbers(wm_instance_table *table, int column, wm_arena *arena, wm_error *err);
const char **wm_instance_texts(wm_instance_table *table, int column, wm_arena *arena, wm_error *err);

/* Names the stops by their numbers in the file, which count up from `first`. */
wm_status wm_instance_number_stops(wm_instance_table *stops, size_t first, wm_arena *arena, wm_error *err);

wm_status wm_instance_close(const wm_instance_table *table, wm_value *value, wm_arena *arena, wm_error *err);

/* Makes pickups and deliveries of the numbered stops, as Li and Lim list them. Each `load` is the amount collected, or
 * minus the amount delivered. `partners` has, `stride` apart, the number of each row's pickup and then of its delivery,
 * of which one or both are 0. */
wm_status wm_instance_pair_stops(wm_instance_table *stops, const double *partners, size_t stride, size_t first,
                                 wm_arena *arena, wm_error *err);

/* Gives the file's value for a field. */
wm_status wm_instance_offer(wm_reading *stops, const char *field, wm_value value, wm_arena *arena, wm_error *err);

/* Fills those fields, but for any that the request's own make pointless: a `fleet` replaces the file's vehicles, and a
 * matrix its distances. */
wm_status wm_instance_fill_fields(wm_reading *stops, wm_readings *readings, wm_arena *arena, wm_error *err);
