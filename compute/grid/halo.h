/* Renewing the halos of a strip's grids, on either device. On a GPU the rows pass through the host. */
#pragma once

#include "compute/grid/strip.h"
#include "compute/run/run.h"

/* Host memory that is kept from one renewal to the next. It starts zeroed, and lives in the run's arena. */
typedef struct {
    size_t grids;
    wm_edges *edges;
    struct wm_edge_mirrors *mirrors;
} wm_halo_room;

/* Each of `grids` points to the strip's first own row, where the run computes. The `halo.rows` rows before it, and as
 * many after the strip's last, get the rows that they stand for, from whichever strips own those. Where the grid wraps,
 * that may be this strip, and a row may come more than once. Where it does not, rows beyond its ends are not touched,
 * and need not exist. A strip that owns no rows has no halo. The strip must have links, and every strip must call. */
wm_status wm_halo_renew(wm_run *run, const wm_strip *strip, wm_halo halo, void *const *grids, size_t count,
                        wm_halo_room *room, wm_error *err);
