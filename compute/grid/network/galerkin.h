/* Building a level from its groups. A node's links, tie and capacity are the sums of its members', which is the
 * Galerkin product for an answer that is constant on each node. A block's thread alone writes to the lists of its
 * nodes.
 *
 * The lists get room by an upper bound, are filled, and are then packed, since gaps would slow every cycle. */
#pragma once

#include "compute/grid/network/coarsening.h"

/* For each node, until its lists are filled: the room that each needs. */
WM_SHARED_INLINE wm_word *wm_list_room(const wm_node_level *level, int list)
{
    return (wm_word *)(list == WM_ACROSS ? level->smoothed : level->applied);
}

WM_SHARED_INLINE wm_word *wm_child_counts(const wm_node_level *level)
{
    return (wm_word *)level->answers[0];
}

/* These two turn `counts` into running sums, a thread to a tile. Between them the host does that to `tile_counts`. */
WM_SHARED_INLINE void count_tile(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    uint32_t sum = 0;
    for (int i = at.along[0] * a->tile; i < WM_MIN((at.along[0] + 1) * a->tile, a->count); i++)
        sum += a->counts[i];
    a->tile_counts[at.along[0]] = sum;
}

WM_SHARED_INLINE void sum_tile(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    uint32_t sum = a->tile_counts[at.along[0]];
    for (int i = at.along[0] * a->tile; i < WM_MIN((at.along[0] + 1) * a->tile, a->count); i++) {
        const uint32_t count = a->counts[i];
        a->counts[i] = sum;
        sum += count;
    }
}

/* On the first level no node needs more room than there are nodes in its own block and the six beside it. */
WM_SHARED_INLINE void wm_limit_room(const wm_coarsening *a, wm_place block)
{
    const wm_node_level *level = &a->level;
    const uint32_t *own = level->firsts + wm_block_index(level->extent, block);
    uint32_t across = 0, within = own[1] - own[0] - 1;
    WM_UNROLL
    for (int link = 0; link < 6; link++) {
        const int axis = link / 2, extent = level->extent.along[axis];
        const bool is_edge = block.along[axis] == (link % 2 ? 0 : extent - 1);
        if (is_edge && (extent == 1 || !a->cells.wraps[axis]))
            continue;
        wm_place beside = block;
        beside.along[axis] = is_edge ? extent - 1 - block.along[axis] : block.along[axis] + (link % 2 ? -1 : 1);
        const uint32_t *other = level->firsts + wm_block_index(level->extent, beside);
        if (is_edge && extent % 2 == 1)
            within += other[1] - other[0];
        else
            across += other[1] - other[0];
    }
    for (uint32_t node = own[0]; node < own[1]; node++) {
        wm_list_room(level, WM_ACROSS)[node] = WM_MIN(wm_list_room(level, WM_ACROSS)[node], across);
        wm_list_room(level, WM_WITHIN)[node] = WM_MIN(wm_list_room(level, WM_WITHIN)[node], within);
    }
}

/* These two turn the groups' numbers into nodes, and find the room for their lists. */
WM_SHARED_INLINE void number_cells(const wm_coarsening *a, wm_place block, wm_totals *totals)
{
    const wm_node_level *level = &a->level;
    const int before = (int)level->firsts[wm_block_index(level->extent, block)] - 1;
    uint32_t outer_faces = 0;
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++)
        outer_faces += level->extent.along[axis] == 1 ? 0 : level->halvings[axis] == 0 ? 2 : 1;
    for (int member = 0; member < wm_member_count(level); member++) {
        wm_place at;
        int *parent = a->cells.parent +
                      (wm_member_place(level, a->cells.extent, block, member, &at) ? wm_cell_slot(&a->cells, at) : 0);
        if (!*parent)
            continue;
        *parent += before;
        wm_list_room(level, WM_ACROSS)[*parent] += outer_faces;
        wm_list_room(level, WM_WITHIN)[*parent] += 6;
        wm_child_counts(level)[*parent] += wm_colour_of(at) == WM_RED;
    }
    wm_limit_room(a, block);
}

WM_SHARED_INLINE void number_nodes(const wm_coarsening *a, wm_place block, wm_totals *totals)
{
    const wm_node_level *level = &a->level;
    const int index = wm_block_index(level->extent, block), red_blocks = wm_blocks_of_colour(level->extent);
    const wm_block_nodes nodes = wm_nodes_in(a, block);
    int *parents = a->finer.parent;
    WM_FOR_OWNED_NODES (node, &a->finer, nodes, index)
        parents[node] += parents[node] ? (int)level->firsts[index] - 1 : 0;
    WM_FOR_OWNED_NODES (node, &a->finer, nodes, index) {
        if (!parents[node])
            continue;
        uint32_t across = 0, within = 0;
        WM_FOR_NODE_LINKS (at, &a->finer, node) {
            const int to = a->finer.to[at], other = (int)wm_owners(&a->finer)[to] - 1;
            const bool is_across = (other < red_blocks) != (index < red_blocks);
            across += to && is_across;
            within += to && !is_across && (other != index || parents[to] != parents[node]);
        }
        wm_list_room(level, WM_ACROSS)[parents[node]] += across;
        wm_list_room(level, WM_WITHIN)[parents[node]] += within;
        wm_child_counts(level)[parents[node]]++;
    }
}

/* Leaves the room for each of a slice's lists in place of its start, and the counts of children at 0. */
WM_SHARED_INLINE void size_slice(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    const wm_node_level *level = &a->level;
    const int first = at.along[0] * WM_SLICE;
    uint32_t across = 0, within = 0, children = 0;
    for (int node = first; node < first + WM_SLICE; node++) {
        across = WM_MAX(across, wm_list_room(level, WM_ACROSS)[node]);
        within = WM_MAX(within, wm_list_room(level, WM_WITHIN)[node]);
        children = WM_MAX(children, wm_child_counts(level)[node]);
        wm_child_counts(level)[node] = 0;
    }
    a->loose.starts[wm_list_index(first, WM_ACROSS)] = WM_MIN(across, (uint32_t)level->count);
    a->loose.starts[wm_list_index(first, WM_WITHIN)] = WM_MIN(within, (uint32_t)level->count);
    level->child_starts[at.along[0]] = children;
}

/* A long list is a hash table, so that a node with thousands of neighbours does not take their square. */
WM_SHARED_INLINE void wm_add_link(const wm_coarsening *a, int from, int to, float conductance)
{
    enum { LONGEST_SEARCHED = 128 };
    const int list = (from < a->level.reds) == (to < a->level.reds) ? WM_WITHIN : WM_ACROSS;
    const uint32_t *starts = a->loose.starts + wm_list_index(from, list), room = starts[1] - starts[0];
    uint32_t entry = starts[0] + (room > LONGEST_SEARCHED ? (uint32_t)to * 2654435761U % room : 0);
    while (a->loose.to[wm_entry_of(from, entry)] != 0 && a->loose.to[wm_entry_of(from, entry)] != to)
        entry = entry + 1 == starts[1] ? starts[0] : entry + 1;
    a->loose.to[wm_entry_of(from, entry)] = to;
    a->loose.conductance[wm_entry_of(from, entry)] += conductance;
}

WM_SHARED_INLINE void wm_add_member(const wm_node_level *level, int node, const float *tie, const float *capacity,
                                    int member, bool is_child)
{
    level->tie[node] += tie[member];
    if (capacity)
        level->capacity[node] += capacity[member];
    if (is_child)
        level->children[wm_entry_of(node, level->child_starts[node / WM_SLICE] + wm_child_counts(level)[node]++)] =
            member;
}

/* Most of a face's links join the same two nodes, so for each direction those are added up before they are entered. */
WM_SHARED_INLINE void join_cells(const wm_coarsening *a, wm_place block, wm_totals *totals)
{
    const wm_cell_level *cells = &a->cells;
    int from[6] = {0}, to[6] = {0};
    float sums[6] = {0};
    for (int member = 0; member < wm_member_count(&a->level); member++) {
        wm_place at;
        const int slot = wm_member_place(&a->level, cells->extent, block, member, &at) ? wm_cell_slot(cells, at) : 0;
        const int node = cells->parent[slot];
        if (!node)
            continue;
        wm_add_member(&a->level, node, cells->tie, cells->capacity, slot, wm_colour_of(at) == WM_RED);
        WM_UNROLL
        for (int i = 0; i < 6; i++) {
            const wm_link link = wm_cell_link(cells, at, slot, i / 2, i % 2 == 0);
            const int other = cells->parent[link.to];
            if (other == node || link.conductance == 0)
                continue;
            if (from[i] && (from[i] != node || to[i] != other)) {
                wm_add_link(a, from[i], to[i], sums[i]);
                sums[i] = 0;
            }
            from[i] = node;
            to[i] = other;
            sums[i] += link.conductance;
        }
    }
    WM_UNROLL
    for (int i = 0; i < 6; i++)
        if (from[i])
            wm_add_link(a, from[i], to[i], sums[i]);
}

WM_SHARED_INLINE void join_nodes(const wm_coarsening *a, wm_place block, wm_totals *totals)
{
    const wm_node_level *finer = &a->finer;
    const wm_block_nodes nodes = wm_nodes_in(a, block);
    WM_FOR_OWNED_NODES (member, finer, nodes, wm_block_index(a->level.extent, block)) {
        const int node = finer->parent[member];
        if (!node)
            continue;
        wm_add_member(&a->level, node, finer->tie, finer->capacity, member, true);
        WM_FOR_NODE_LINKS (at, finer, member) {
            const int other = finer->parent[finer->to[at]];
            if (other && other != node)
                wm_add_link(a, node, other, finer->conductance[at]);
        }
    }
}

/* Leaves the length of each of a slice's lists in place of its start. */
WM_SHARED_INLINE void trim_slice(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    for (int list = 2 * at.along[0]; list < 2 * at.along[0] + 2; list++) {
        uint32_t lengths[WM_SLICE] = {0}, longest = 0;
        for (uint32_t entry = a->loose.starts[list]; entry < a->loose.starts[list + 1]; entry++) {
            WM_UNROLL
            for (int lane = 0; lane < WM_SLICE; lane++)
                lengths[lane] += a->loose.to[(size_t)entry * WM_SLICE + lane] != 0;
        }
        WM_UNROLL
        for (int lane = 0; lane < WM_SLICE; lane++)
            longest = WM_MAX(longest, lengths[lane]);
        a->level.starts[list] = longest;
    }
}

WM_SHARED_INLINE void pack_node(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    const int node = at.along[0];
    for (int list = wm_list_index(node, WM_ACROSS); list <= wm_list_index(node, WM_WITHIN); list++) {
        uint32_t packed = a->level.starts[list];
        for (uint32_t entry = a->loose.starts[list];
             entry < a->loose.starts[list + 1] && packed < a->level.starts[list + 1]; entry++) {
            a->level.to[wm_entry_of(node, packed)] = a->loose.to[wm_entry_of(node, entry)];
            a->level.conductance[wm_entry_of(node, packed)] = a->loose.conductance[wm_entry_of(node, entry)];
            packed += a->loose.to[wm_entry_of(node, entry)] != 0;
        }
    }
}

/* As WM_CELLS_INVERT, for a node. */
WM_SHARED_INLINE void invert_node(const wm_coarsening *a, wm_place place, wm_totals *totals)
{
    const wm_node_level *level = &a->level;
    const int node = place.along[0];
    float links[2] = {0, 0};
    WM_UNROLL
    for (int list = WM_ACROSS; list <= WM_WITHIN; list++)
        for (uint32_t entry = level->starts[wm_list_index(node, list)];
             entry < level->starts[wm_list_index(node, list) + 1]; entry++)
            links[list] += level->conductance[wm_entry_of(node, entry)];
    const float smoothed = links[WM_ACROSS] + (1 + WM_JACOBI_DAMPING) * links[WM_WITHIN];
    const float diagonal = smoothed + level->tie[node] + (level->capacity ? a->shift * level->capacity[node] : 0);
    level->inverse[node] = diagonal > 0 ? 1 / diagonal : 0;
    wm_note_most(totals, 0, smoothed * level->inverse[node]);
    wm_note_most(totals, 1, level->inverse[node]);
}

/* These two carry marks between `counts`, on a level whose parents are `finer.parent`, and the next level's residual.
 */
WM_SHARED_INLINE void raise_marks(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    const uint32_t marks = ((const wm_word *)a->counts)[at.along[0]];
    if (marks && a->finer.parent[at.along[0]])
        wm_set_bits((wm_word *)a->level.residual + a->finer.parent[at.along[0]], marks);
}

WM_SHARED_INLINE void lower_marks(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    ((wm_word *)a->counts)[at.along[0]] |= ((const wm_word *)a->level.residual)[a->finer.parent[at.along[0]]];
}
