/* The orders in which to try the stops of one shipment. In each, every stop comes later than its `after`. A small
 * shipment is tried in all its orders, and a larger one in a few likely ones. */
#pragma once

#include "compute/problems/vrp/day.h"

typedef struct {
    const wm_day *day;
    int32_t *stops; /* the present order */
    int count;
    int given;       /* how many orders there have been */
    bool *is_placed; /* for each row of the day; all false between calls */
} wm_orders;

wm_status wm_orders_open(wm_orders *orders, const wm_day *day, wm_arena *arena, wm_error *err);

/* Sets the first order of the shipment with this root. */
void wm_orders_begin(wm_orders *orders, int32_t root);

/* Moves on to another order, if there is one to try. */
bool wm_orders_next(wm_orders *orders);

/* Whether every possible order comes in turn. */
bool wm_orders_are_all(const wm_orders *orders);
