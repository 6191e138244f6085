/* What the passes that build a level are given, and the list of them. grouping.h and galerkin.h have the passes. */
#pragma once

#include "compute/grid/network/levels.h"

/* A node's scratch while its block is grouped. All but the first two are kept for the node that leads a group. */
typedef struct {
    int leader, next_member;
    int last_member;
    int round; /* in which the group last grew */
    float diagonal, tie, capacity;
    float shared; /* its links to the group that is choosing a partner */
    int next_neighbour;
} wm_node_group;

typedef struct {
    wm_cell_level cells;
    wm_node_level finer;  /* unless the finer level is the cells */
    wm_node_level level;  /* the one that is being built */
    float least_strength; /* of the links between two groups that may merge; see wm_merge_strength */
    float shift;
    wm_node_group *groups;

    /* The level's lists while they are filled. They are laid out as its own, but with room to spare. */
    struct {
        uint32_t *starts;
        int *to;
        float *conductance;
    } loose;

    /* For running sums. */
    uint32_t *counts, *tile_counts;
    int count, tile;
} wm_coarsening;

// clang-format off
#define WM_COARSENING_PASSES(each)                                                                          \
    each(weigh_axes, true) each(group_cells, false) each(place_nodes, false) each(choose_host, false)       \
    each(follow_host, false) each(group_nodes, false)                                                       \
    each(count_tile, false) each(sum_tile, false) each(number_cells, false) each(number_nodes, false)       \
    each(size_slice, false) each(join_cells, false) each(join_nodes, false) each(trim_slice, false) \
    each(pack_node, false)         \
    each(invert_node, true) each(raise_marks, false) each(lower_marks, false)
// clang-format on

typedef struct {
    WM_COARSENING_PASSES(WM_DECLARE_PASS)
} wm_coarsening_passes;

extern const wm_coarsening_passes wm_coarsening_on_cpu, wm_coarsening_on_gpu;

enum { WM_BLOCK_PLACES = 8 };

/* A block's members are numbered along the first axis, then the second, then the third. */
WM_SHARED_INLINE int wm_member_count(const wm_node_level *level)
{
    return 1 << (level->halvings[0] + level->halvings[1] + level->halvings[2]);
}

/* The member's place in the finer lattice. Returns false if that has no such place. */
WM_SHARED_INLINE bool wm_member_place(const wm_node_level *level, wm_place finer_extent, wm_place block, int member,
                                      wm_place *at)
{
    bool is_inside = true;
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        at->along[axis] = (block.along[axis] << level->halvings[axis]) + (member & ((1 << level->halvings[axis]) - 1));
        member >>= level->halvings[axis];
        is_inside &= at->along[axis] < finer_extent.along[axis];
    }
    return is_inside;
}

/* The finer level's nodes in a block: those from `first` up to `end`, for each member. */
typedef struct {
    int first[WM_BLOCK_PLACES], end[WM_BLOCK_PLACES];
} wm_block_nodes;

WM_SHARED_INLINE wm_block_nodes wm_nodes_in(const wm_coarsening *a, wm_place block)
{
    wm_block_nodes nodes = {{0}, {0}};
    wm_place at;
    for (int member = 0; member < wm_member_count(&a->level); member++) {
        if (wm_member_place(&a->level, a->finer.extent, block, member, &at)) {
            nodes.first[member] = (int)a->finer.firsts[wm_block_index(a->finer.extent, at)];
            nodes.end[member] = (int)a->finer.firsts[wm_block_index(a->finer.extent, at) + 1];
        }
    }
    return nodes;
}

#define WM_FOR_BLOCK_NODES(node, nodes)                         \
    for (int member_ = 0; member_ < WM_BLOCK_PLACES; member_++) \
        for (int node = (nodes).first[member_]; node < (nodes).end[member_]; node++)

/* The nodes that the block of this index is made from: its own, but for those that have moved out, and their followers.
 */
#define WM_FOR_OWNED_NODES(node, finer, nodes, index)                                       \
    WM_FOR_BLOCK_NODES (host_, nodes)                                                       \
        for (int node = wm_owners(finer)[host_] == (uint32_t)(index) + 1 ? host_ : 0; node; \
             node = (int)wm_followers(finer)[node])

/* `at` is each place in `to` and `conductance` for the node, padding included. */
#define WM_FOR_NODE_LINKS(at, level, node)                                         \
    for (size_t at = wm_entry_of(node, (level)->starts[wm_list_index(node, 0)]),   \
                end_ = wm_entry_of(node, (level)->starts[wm_list_index(node, 2)]); \
         at < end_; at += WM_SLICE)

/* While a level is built, this vector of the finer one has the index of each node's new block, plus 1. */
WM_SHARED_INLINE wm_word *wm_owners(const wm_node_level *finer)
{
    return (wm_word *)finer->residual;
}

/* And this one has, for each node, a list of those that have moved to its block to join it. */
WM_SHARED_INLINE wm_word *wm_followers(const wm_node_level *finer)
{
    return (wm_word *)finer->smoothed;
}

WM_SHARED_INLINE void wm_set_bits(wm_word *word, uint32_t bits)
{
#ifdef __CUDA_ARCH__
    atomicOr((unsigned *)word, bits);
#else
    if (bits & ~__atomic_load_n(word, __ATOMIC_RELAXED))
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}
