/* The legs that any improvement cuts are numbered in order of position. Cut c has the ends 2c and 2c + 1, which are
 * each other's partners until an improvement that cuts it is taken. */
#include "compute/problems/tsp/heuristic/splice.h"

#include <stdlib.h>
#include <string.h>

enum { UNCUT = -1 };

wm_status wm_splicer_open(wm_splicer *splicer, int vertices, wm_arena *arena, wm_error *err)
{
    splicer->vertices = vertices;
    WM_TRY_ALLOC(arena, splicer->stretches, vertices, err);
    WM_TRY_ALLOC(arena, splicer->cuts, vertices, err);
    WM_TRY_ALLOC(arena, splicer->cut_at, vertices, err);
    WM_TRY_ALLOC(arena, splicer->partner, 2 * vertices, err);
    WM_TRY_ALLOC(arena, splicer->weight, 2 * vertices, err);
    memset(splicer->cut_at, UNCUT, (size_t)vertices * sizeof *splicer->cut_at);
    return WM_OK;
}

static void number_cuts(wm_splicer *s, const wm_improvement *improvements, int count, const wm_added_edge *added_edges)
{
    s->cut_count = 0;
    for (const wm_improvement *w = improvements; w < improvements + count; w++) {
        for (int i = 0; i < 2 * w->added_count; i++) {
            const int position = added_edges[w->first_added + i / 2].ends[i % 2] / 2;
            if (s->cut_at[position] == UNCUT)
                s->cuts[s->cut_count++] = position;
            s->cut_at[position] = 0;
        }
    }
    qsort(s->cuts, (size_t)s->cut_count, sizeof *s->cuts, wm_indices_compare);
    for (int end = 0; end < 2 * s->cut_count; end++) {
        s->cut_at[s->cuts[end / 2]] = end / 2;
        s->partner[end] = end ^ 1;
    }
}

static int end_of(const wm_splicer *s, const wm_added_edge *added, int side)
{
    return 2 * s->cut_at[added->ends[side] / 2] + added->ends[side] % 2;
}

/* The other end of the run of the tour that lies between two cuts. */
static int far_end(const wm_splicer *s, int end)
{
    return wm_wrapped(end + 2 * (end & 1) - 1, 2 * s->cut_count);
}

static bool is_whole(const wm_splicer *s, int end)
{
    return s->partner[end] == (end ^ 1);
}

/* Makes the improvement's added edges, unless one of its legs is cut already. */
static bool apply(wm_splicer *s, const wm_improvement *improvement, const wm_added_edge *all)
{
    const wm_added_edge *added_edges = all + improvement->first_added;
    for (int i = 0; i < 2 * improvement->added_count; i++)
        if (!is_whole(s, end_of(s, added_edges + i / 2, i % 2)))
            return false;
    for (int i = 0; i < 2 * improvement->added_count; i++) {
        s->partner[end_of(s, added_edges + i / 2, i % 2)] = end_of(s, added_edges + i / 2, 1 - i % 2);
        s->weight[end_of(s, added_edges + i / 2, i % 2)] = added_edges[i / 2].weight;
    }
    return true;
}

static void undo(wm_splicer *s, const wm_improvement *improvement, const wm_added_edge *all)
{
    for (int i = 0; i < 2 * improvement->added_count; i++) {
        const int end = end_of(s, all + improvement->first_added + i / 2, i % 2);
        s->partner[end] = end ^ 1;
    }
}

static bool is_one_cycle(const wm_splicer *s)
{
    int runs = 1;
    for (int end = s->partner[far_end(s, 0)]; end != 0; end = s->partner[far_end(s, end)])
        runs++;
    return runs == s->cut_count;
}

static int position_of(const wm_splicer *s, int end)
{
    return wm_wrapped(s->cuts[end / 2] + end % 2, s->vertices);
}

static void list_stretches(wm_splicer *s, int start)
{
    for (int first = start, offset = 0; offset < s->vertices;) {
        int last = far_end(s, first);
        while (is_whole(s, last))
            last = far_end(s, last ^ 1);
        const int step = first % 2 ? 1 : -1;
        const int length = wm_wrapped((position_of(s, last) - position_of(s, first)) * step, s->vertices) + 1;
        s->stretches[s->stretch_count++] = (wm_stretch){position_of(s, first), step, offset, length, s->weight[last]};
        offset += length;
        first = s->partner[last];
    }
}

int64_t wm_splice(wm_splicer *s, const wm_improvement *improvements, int count, const wm_added_edge *added_edges)
{
    int64_t gain = 0;
    number_cuts(s, improvements, count, added_edges);
    for (int i = 0; i < count; i++) {
        const bool applied = apply(s, improvements + i, added_edges);
        s->taken[i] = applied && is_one_cycle(s);
        if (applied && !s->taken[i])
            undo(s, improvements + i, added_edges);
        gain += s->taken[i] ? improvements[i].gain : 0;
    }
    int start = 1; /* the order of an improvement's added edges may vary, and must not show */
    while (is_whole(s, start))
        start += 2;
    s->stretch_count = 0;
    list_stretches(s, start);
    for (int cut = 0; cut < s->cut_count; cut++)
        s->cut_at[s->cuts[cut]] = UNCUT;
    return gain;
}
