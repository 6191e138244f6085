#include "mpi/links.h"

#include "compute/core/common.h"

enum { HALO_TAG, SUM_TAG };
enum { MESSAGE_BYTES = 4 << 20 }; /* MPI counts in ints, and a halo may be larger than one holds */

/* Sends to one rank while it receives from another. Either size may be 0, and its rank is then not used. */
static void shift_bytes(wm_span out, int to, char *in, size_t in_size, int from)
{
    for (size_t at = 0; at < out.size || at < in_size; at += MESSAGE_BYTES) {
        const size_t sent = WM_MIN(at, out.size), received = WM_MIN(at, in_size);
        const int sending = (int)WM_MIN(out.size - sent, MESSAGE_BYTES);
        const int receiving = (int)WM_MIN(in_size - received, MESSAGE_BYTES);
        MPI_Sendrecv(out.data + sent, sending, MPI_BYTE, sending ? to : MPI_PROC_NULL, HALO_TAG, in + received,
                     receiving, MPI_BYTE, receiving ? from : MPI_PROC_NULL, HALO_TAG, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}

/* The next rank with rows on this side of `rank`, going round from the last to the first. Side 0 is towards row 0. */
static int next_rank(const wm_links *links, int rank, int side)
{
    const int count = (int)WM_MIN((size_t)links->team->size, WM_CEIL_DIV(links->plan.rows, links->plan.grain));
    return (rank + (side == 0 ? count - 1 : 1)) % count;
}

static size_t bytes_owned(const wm_links *links, wm_halo halo, int rank)
{
    return wm_rows_count(wm_strip_share(links->plan, (size_t)rank, (size_t)links->team->size)) * halo.row_bytes;
}

/* Fills the halo on one side. In the nth round every strip receives from the nth strip on that side, and sends to the
 * nth on the other, until the strips that lie between are as deep as a halo. */
static void fill_side(const wm_links *links, wm_halo halo, const wm_edges *edges, int side)
{
    const int rank = links->team->rank;
    const size_t deepest = halo.rows * halo.row_bytes, wanted = edges->received[side].size;
    const wm_span edge = edges->sent[!side];
    size_t filled = 0, unsent = deepest; /* the second is the room that the next receiver has left for this strip */
    for (int from = rank, to = rank; filled < wanted || unsent > 0;) {
        from = next_rank(links, from, side);
        to = next_rank(links, to, !side);
        const bool went_round = side == 0 ? to <= rank : to >= rank;
        if (went_round && !halo.wraps)
            unsent = 0;
        const size_t in = WM_MIN(bytes_owned(links, halo, from), wanted - filled), out = WM_MIN(edge.size, unsent);
        shift_bytes((wm_span){edge.data + (side == 0 ? edge.size - out : 0), out}, to,
                    edges->received[side].data + (side == 0 ? wanted - filled - in : filled), in, from);
        filled += in;
        unsent -= WM_MIN(bytes_owned(links, halo, to), unsent);
    }
}

static wm_status trade(const wm_strip *strip, wm_halo halo, const wm_edges *edges, size_t grids, wm_error *err)
{
    wm_links *links = strip->owner;
    const double began_s = MPI_Wtime();
    WM_TRY(wm_ranks_meet(links->team, WM_OK, err));
    const double met_s = MPI_Wtime();

    for (size_t grid = 0; grid < grids; grid++)
        for (int side = 0; side < 2; side++)
            fill_side(links, halo, &edges[grid], side);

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

static wm_status reduce(const wm_strip *strip, void *values, size_t count, MPI_Datatype type, MPI_Op operation,
                        wm_error *err)
{
    wm_links *links = strip->owner;
    const double began_s = MPI_Wtime();
    WM_TRY(wm_ranks_meet(links->team, WM_OK, err));
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, type, operation, MPI_COMM_WORLD);
    links->traffic.wait_s += MPI_Wtime() - began_s;
    return WM_OK;
}

static wm_status largest(const wm_strip *strip, double *values, size_t count, wm_error *err)
{
    return reduce(strip, values, count, MPI_DOUBLE, MPI_MAX, err);
}

static wm_status least(const wm_strip *strip, uint64_t *key, wm_error *err)
{
    return reduce(strip, key, 1, MPI_UINT64_T, MPI_MIN, err);
}

wm_strip wm_links_strip(wm_links *links, int depth)
{
    static const wm_strip_links by_mpi = {trade, add, add_in_turn, largest, least};
    wm_strip strip = wm_strip_cut(links->plan, depth, (size_t)links->team->rank, (size_t)links->team->size);
    strip.links = &by_mpi;
    strip.owner = links;
    return strip;
}
