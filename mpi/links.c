#include "mpi/links.h"

#include "compute/core/common.h"

#include <assert.h>

enum { HALO_TAG, SUM_TAG };

/* The part of the band that lies in `rows`. */
static wm_band overlap(wm_band band, wm_rows rows, size_t pitch)
{
    const wm_rows both = {WM_MAX(band.rows.begin, rows.begin), WM_MIN(band.rows.end, rows.end)};
    return both.begin < both.end ? (wm_band){both, band.cells + (both.begin - band.rows.begin) * pitch} : (wm_band){0};
}

/* Returns whether the peer's strip is in reach. Halos are equally deep, so two strips reach each other or neither. */
static bool swap_rows(const wm_ranks *team, const wm_strip *strip, const wm_edges *edges, MPI_Datatype row, int peer)
{
    if (peer < 0 || peer >= team->size)
        return false;
    const int side = peer > team->rank;
    const wm_strip other = wm_strip_cut(strip->rows, strip->depth, (size_t)peer, (size_t)team->size);
    const wm_band in = overlap(edges->received[side], other.own, edges->pitch);
    const wm_band out = overlap(edges->sent[side], other.held, edges->pitch);
    if (!in.cells)
        return false;
    assert(out.cells);
    MPI_Sendrecv(out.cells, (int)wm_rows_count(out.rows), row, peer, HALO_TAG, in.cells, (int)wm_rows_count(in.rows),
                 row, peer, HALO_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return true;
}

/* Goes outwards until no strip is in reach. At each distance, alternate runs of that many ranks turn opposite ways
 * first, so that every pair faces each other at once and no wait passes along the line. */
static void renew_field(const wm_ranks *team, const wm_strip *strip, const wm_edges *edges, MPI_Datatype row)
{
    for (int distance = 1;; distance++) {
        const int step = team->rank / distance % 2 == 0 ? distance : -distance;
        const bool first = swap_rows(team, strip, edges, row, team->rank + step);
        const bool second = swap_rows(team, strip, edges, row, team->rank - step);
        if (!first && !second)
            return;
    }
}

static wm_status trade(const wm_strip *strip, const wm_edges *edges, int fields, wm_error *err)
{
    wm_links *links = strip->owner;
    const double began_s = MPI_Wtime();
    WM_TRY(wm_ranks_meet(links->team, WM_OK, err));
    const double met_s = MPI_Wtime();

    MPI_Datatype row = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)edges->pitch, MPI_DOUBLE, &row);
    MPI_Type_commit(&row);
    for (int field = 0; field < fields; field++)
        renew_field(links->team, strip, &edges[field], row);
    MPI_Type_free(&row);

    links->traffic.exchanges++;
    links->traffic.wait_s += met_s - began_s;
    links->traffic.exchange_s += MPI_Wtime() - met_s;
    return WM_OK;
}

static wm_status add(const wm_strip *strip, double *sum, wm_error *err)
{
    wm_links *links = strip->owner;
    const double began_s = MPI_Wtime();
    WM_TRY(wm_ranks_add(links->team, sum, err));
    links->traffic.wait_s += MPI_Wtime() - began_s;
    return WM_OK;
}

static wm_status add_in_turn(const wm_strip *strip, const double *terms, size_t count, double *sum, wm_error *err)
{
    wm_links *links = strip->owner;
    const int rank = links->team->rank, last = links->team->size - 1;
    const double began_s = MPI_Wtime();
    WM_TRY(wm_ranks_meet(links->team, WM_OK, err));
    if (rank > 0)
        MPI_Recv(sum, 1, MPI_DOUBLE, rank - 1, SUM_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < count; i++)
        *sum += terms[i];
    if (rank < last)
        MPI_Send(sum, 1, MPI_DOUBLE, rank + 1, SUM_TAG, MPI_COMM_WORLD);
    MPI_Bcast(sum, 1, MPI_DOUBLE, last, MPI_COMM_WORLD);
    links->traffic.wait_s += MPI_Wtime() - began_s;
    return WM_OK;
}

static wm_status largest(const wm_strip *strip, double *values, size_t count, wm_error *err)
{
    wm_links *links = strip->owner;
    const double began_s = MPI_Wtime();
    WM_TRY(wm_ranks_meet(links->team, WM_OK, err));
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    links->traffic.wait_s += MPI_Wtime() - began_s;
    return WM_OK;
}

wm_strip wm_links_strip(wm_links *links, size_t rows, int depth)
{
    static const wm_strip_links by_mpi = {trade, add, add_in_turn, largest};
    wm_strip strip = wm_strip_cut(rows, depth, (size_t)links->team->rank, (size_t)links->team->size);
    strip.links = &by_mpi;
    strip.owner = links;
    return strip;
}
