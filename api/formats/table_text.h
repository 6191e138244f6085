/* A result's tables as text. Each function appends to `out`, which is marked failed if memory runs out or
 * the writer is interrupted. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/table.h"

/* An object of equal lists. A missing cell is null. */
void wm_table_write_json(wm_buffer *out, const wm_table *table, wm_interrupt interrupt);

/* With a header. A missing cell is empty, and a text that a spreadsheet would run as a formula gets an apostrophe. */
void wm_table_write_csv(wm_buffer *out, const wm_table *table, wm_interrupt interrupt);

/* Whether the table has the columns `lat` and `lon`, which GeoJSON needs. */
bool wm_table_has_places(const wm_table *table);

/* A point for each row, with its other cells as properties, and then a line through the points in order. A table
 * with a text column `vehicle` is a fleet's plan: it has a line for each run of rows with one vehicle, and its points
 * keep `lat` and `lon` among their properties. */
void wm_table_write_geojson(wm_buffer *out, const wm_table *table, wm_interrupt interrupt);
