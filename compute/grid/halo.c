#include "compute/grid/halo.h"

#include "compute/core/common.h"

struct wm_edge_mirrors {
    wm_host_room sent[2], received[2];
};

/* Some rows of a grid, where the run computes. */
typedef struct {
    char *data;
    size_t size;
} band;

/* Side 0 is towards row 0. */
static size_t rows_received(const wm_strip *strip, wm_halo halo, int side)
{
    const size_t beyond = side == 0 ? strip->own.begin : strip->rows - strip->own.end;
    return halo.wraps ? halo.rows : WM_MIN(halo.rows, beyond);
}

static band find_received(const wm_strip *strip, wm_halo halo, char *grid, int side)
{
    const size_t size = rows_received(strip, halo, side) * halo.row_bytes;
    return (band){side == 0 ? grid - size : grid + wm_rows_count(strip->own) * halo.row_bytes, size};
}

static band find_sent(const wm_strip *strip, wm_halo halo, char *grid, int side)
{
    const size_t own = wm_rows_count(strip->own);
    const size_t rows = rows_received(strip, halo, side) > 0 ? WM_MIN(halo.rows, own) : 0;
    return (band){side == 0 ? grid : grid + (own - rows) * halo.row_bytes, rows * halo.row_bytes};
}

/* Points the edges at the host's memory, and brings there the rows that are to be sent. */
static wm_status ready_edges(wm_run *run, const wm_strip *strip, wm_halo halo, char *grid,
                             struct wm_edge_mirrors *mirrors, wm_edges *edges, wm_error *err)
{
    for (int side = 0; side < 2; side++) {
        const band sent = find_sent(strip, halo, grid, side), received = find_received(strip, halo, grid, side);
        char *from = wm_run_host_mirror(run, &mirrors->sent[side], sent.data, sent.size, err);
        char *to = wm_run_host_mirror(run, &mirrors->received[side], received.data, received.size, err);
        if (!from || !to)
            return WM_UNAVAILABLE;
        WM_TRY(wm_run_copy_out(run, from, sent.data, sent.size, err));
        edges->sent[side] = (wm_span){from, sent.size};
        edges->received[side].data = to;
        edges->received[side].size = received.size;
    }
    return WM_OK;
}

static wm_status make_room(wm_halo_room *room, size_t grids, wm_arena *arena, wm_error *err)
{
    if (grids <= room->grids)
        return WM_OK;
    *room = (wm_halo_room){grids, wm_arena_zeros(arena, grids, sizeof *room->edges, err),
                           wm_arena_zeros(arena, grids, sizeof *room->mirrors, err)};
    return room->edges && room->mirrors ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_halo_renew(wm_run *run, const wm_strip *strip, wm_halo halo, void *const *grids, size_t count,
                        wm_halo_room *room, wm_error *err)
{
    if (wm_rows_count(strip->own) == 0)
        count = 0;
    WM_TRY(make_room(room, count, &run->arena, err));
    for (size_t i = 0; i < count; i++)
        WM_TRY(ready_edges(run, strip, halo, grids[i], &room->mirrors[i], &room->edges[i], err));
    WM_TRY(strip->links->trade(strip, halo, room->edges, count, err));
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < 2; side++) {
            const band received = find_received(strip, halo, grids[i], side);
            WM_TRY(wm_run_copy_in(run, received.data, room->edges[i].received[side].data, received.size, err));
        }
    }
    return WM_OK;
}
