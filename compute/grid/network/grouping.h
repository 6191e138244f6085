/* Choosing a level's nodes. Within each block, groups merge in pairs for as long as the links between them are strong.
 * So two good conductors that only a poor one joins stay apart, and no group is ever in two pieces.
 *
 * These passes leave in `parent` each member's group, counted from 1 in its block, and in `firsts` the count of groups.
 */
#pragma once

#include "compute/grid/network/coarsening.h"

enum { WM_MERGING_ROUNDS = 4 };

/* The energy of a step between two groups, over what the smoother sees of it. If that is small, neither the smoother
 * nor one value for both can correct the step. This is the inverse of Notay's measure of an aggregate's quality; two
 * halves of a uniform cube have 1/3.
 *
 * In time, capacities act as ties whose size depends on the step, and this is the least over all steps. So a poor
 * conductor that stores much does not pin down a good one that stores little. */
WM_SHARED_INLINE float wm_merge_strength(float links, float diagonal_a, float diagonal_b, float tie_a, float tie_b,
                                         float capacity_a, float capacity_b)
{
    const float ties = tie_a > 0 && tie_b > 0 ? tie_a * (tie_b / (tie_a + tie_b)) : 0, both = capacity_a + capacity_b;
    const float of_a = (links + ties) / diagonal_a, of_b = (links + ties) / diagonal_b;
    return both > 0 ? WM_MIN(of_a, capacity_b / both) + WM_MIN(of_b, capacity_a / both) : of_a + of_b;
}

/* For a sample of the slots: each axis's share of the cell's links. */
enum { WM_AXIS_SAMPLE = 7 };

WM_SHARED_INLINE void weigh_axes(const wm_coarsening *a, wm_place at, wm_totals *totals)
{
    const size_t slot = (size_t)at.along[0] * WM_AXIS_SAMPLE;
    const float links[3] = {a->cells.links[0][slot], a->cells.links[1] ? a->cells.links[1][slot] : 0,
                            a->cells.links[2][slot]};
    const float all = links[0] + links[1] + links[2];
    WM_UNROLL
    for (int axis = 0; axis < 3; axis++)
        totals->sums[axis] += all > 0 ? links[axis] / all : 0;
}

/* A block of cells as a small dense network. A group is known by its first member; the others have a diagonal of 0. */
typedef struct {
    float links[WM_BLOCK_PLACES][WM_BLOCK_PLACES], diagonal[WM_BLOCK_PLACES], tie[WM_BLOCK_PLACES];
    int leader[WM_BLOCK_PLACES];
    float capacity[WM_BLOCK_PLACES];
} wm_cell_block;

/* Returns the leader of the merged group, or -1. */
WM_SHARED_INLINE int wm_merge_cells(wm_cell_block *b, int own, float least_strength)
{
    int best = -1;
    for (int other = 0; other < WM_BLOCK_PLACES; other++) {
        if (b->links[own][other] > 0) {
            const float strength = wm_merge_strength(b->links[own][other], b->diagonal[own], b->diagonal[other],
                                                     b->tie[own], b->tie[other], b->capacity[own], b->capacity[other]);
            best = strength > least_strength ? other : best;
            least_strength = WM_MAX(strength, least_strength);
        }
    }
    if (best < 0)
        return -1;
    const int kept = WM_MIN(own, best), gone = WM_MAX(own, best);
    for (int other = 0; other < WM_BLOCK_PLACES; other++) {
        b->links[other][kept] = b->links[kept][other] += b->links[gone][other];
        b->links[other][gone] = 0;
        b->leader[other] = b->leader[other] == gone ? kept : b->leader[other];
    }
    b->links[kept][kept] = 0;
    b->diagonal[kept] += b->diagonal[gone];
    b->tie[kept] += b->tie[gone];
    b->capacity[kept] += b->capacity[gone];
    b->diagonal[gone] = 0;
    return kept;
}

WM_SHARED_INLINE void group_cells(const wm_coarsening *a, wm_place block, wm_totals *totals)
{
    const wm_cell_level *cells = &a->cells;
    const int members = wm_member_count(&a->level);
    wm_cell_block b = {{{0}}, {0}, {0}, {0}, {0}};
    int slots[WM_BLOCK_PLACES];
    float weakest = INFINITY, heaviest = 0;
    for (int member = 0; member < members; member++) {
        wm_place at;
        slots[member] = wm_member_place(&a->level, cells->extent, block, member, &at) ? wm_cell_slot(cells, at) : 0;
        if (!slots[member])
            continue;
        float all = 0;
        WM_UNROLL
        for (int axis = 0, step = 1; axis < 3; step <<= a->level.halvings[axis], axis++) {
            const float down = wm_cell_link(cells, at, slots[member], axis, false).conductance;
            all += down + wm_cell_link(cells, at, slots[member], axis, true).conductance;
            if (at.along[axis] & ((1 << a->level.halvings[axis]) - 1)) {
                b.links[member][member - step] = b.links[member - step][member] = down;
                weakest = WM_MIN(weakest, down);
            }
        }
        b.tie[member] = cells->tie[slots[member]];
        b.capacity[member] = cells->capacity ? cells->capacity[slots[member]] : 0;
        b.diagonal[member] = all > 0 ? all + b.tie[member] : 0;
        b.leader[member] = all > 0 ? member : -1;
        heaviest = WM_MAX(heaviest, b.diagonal[member]);
    }

    const bool is_uniform = 2 * weakest > a->least_strength * heaviest;
    for (int round = 0, grown = !is_uniform; grown && round < WM_MERGING_ROUNDS; round++) {
        grown = 0;
        for (int member = 0; member < members; member++) {
            const int merged =
                b.diagonal[member] > 0 && !(grown >> member & 1) ? wm_merge_cells(&b, member, a->least_strength) : -1;
            grown |= merged >= 0 ? 1 << merged : 0;
        }
    }

    int numbers[WM_BLOCK_PLACES], count = 0;
    for (int member = 0; member < members; member++) {
        if (!slots[member] || b.leader[member] < 0)
            continue;
        const int leader = is_uniform ? 0 : b.leader[member];
        numbers[member] = leader == member ? ++count : numbers[leader];
        cells->parent[slots[member]] = numbers[member];
    }
    a->level.firsts[wm_block_index(a->level.extent, block)] = (uint32_t)count;
}

WM_SHARED_INLINE void place_nodes(const wm_coarsening *a, wm_place block, wm_totals *totals)
{
    const wm_block_nodes nodes = wm_nodes_in(a, block);
    WM_FOR_BLOCK_NODES (node, nodes)
        wm_owners(&a->finer)[node] = (uint32_t)wm_block_index(a->level.extent, block) + 1;
}

/* A boundary between large blocks is one on every finer level too, so the slivers that it cuts off good conductors
 * would never merge, and would soon outnumber the other nodes. So a node that is hardly linked within its new block
 * asks to follow its strongest link, to a host in another. */
WM_SHARED_INLINE wm_word *wm_wished_hosts(const wm_node_level *finer)
{
    return (wm_word *)finer->applied;
}

/* It also makes the node a group of its own. */
WM_SHARED_INLINE void choose_host(const wm_coarsening *a, wm_place place, wm_totals *totals)
{
    const int node = place.along[0];
    const wm_word *owners = wm_owners(&a->finer);
    float links = 0, inside = 0, strongest = 0;
    int host = 0;
    WM_FOR_NODE_LINKS (at, &a->finer, node) {
        const float conductance = a->finer.conductance[at];
        links += conductance;
        inside += owners[a->finer.to[at]] == owners[node] ? conductance : 0;
        host = conductance > strongest ? a->finer.to[at] : host;
        strongest = WM_MAX(conductance, strongest);
    }
    const float tie = a->finer.tie[node], capacity = a->finer.capacity ? a->finer.capacity[node] : 0;
    const wm_node_group alone = {links > 0 ? node : 0, 0, node, -1, links + tie, tie, capacity, 0, 0};
    a->groups[node] = alone;
    const bool is_sliver = inside < 0.15F * links && strongest > 0.35F * (links + tie);
    const bool would_pin_host = a->finer.capacity && a->finer.capacity[host] < 0.15F * capacity;
    wm_wished_hosts(&a->finer)[node] =
        is_sliver && !would_pin_host && owners[host] != owners[node] ? (uint32_t)host : 0;
}

/* A host stays where it is. Of two that wish for each other, the first moves. */
WM_SHARED_INLINE bool wm_follows(const wm_node_level *finer, uint32_t node)
{
    const wm_word *wishes = wm_wished_hosts(finer);
    const uint32_t host = wishes[node];
    return host && (!wishes[host] || (wishes[host] == node && node < host));
}

/* Until its block is grouped, a host's list of followers only shows that it has some. */
WM_SHARED_INLINE void follow_host(const wm_coarsening *a, wm_place place, wm_totals *totals)
{
    const uint32_t node = (uint32_t)place.along[0], host = wm_wished_hosts(&a->finer)[node];
    if (!wm_follows(&a->finer, node))
        return;
    wm_owners(&a->finer)[node] = wm_owners(&a->finer)[host];
    wm_set_bits(wm_followers(&a->finer) + host, 1);
}

/* The leader of the group that this one is linked to most strongly, if that is strong enough; else 0. */
WM_SHARED_INLINE int wm_best_partner(const wm_coarsening *a, int leader)
{
    wm_node_group *groups = a->groups;
    const wm_word *owners = wm_owners(&a->finer);
    int neighbours = 0, best = 0;
    for (int node = leader; node; node = groups[node].next_member) {
        WM_FOR_NODE_LINKS (at, &a->finer, node) {
            const int other = owners[a->finer.to[at]] == owners[leader] ? groups[a->finer.to[at]].leader : leader;
            if (other == leader)
                continue;
            if (groups[other].shared == 0) {
                groups[other].next_neighbour = neighbours;
                neighbours = other;
            }
            groups[other].shared += a->finer.conductance[at];
        }
    }
    float best_strength = a->least_strength;
    for (int other = neighbours; other; other = groups[other].next_neighbour) {
        const float strength =
            wm_merge_strength(groups[other].shared, groups[leader].diagonal, groups[other].diagonal, groups[leader].tie,
                              groups[other].tie, groups[leader].capacity, groups[other].capacity);
        best = strength > best_strength ? other : best;
        best_strength = WM_MAX(strength, best_strength);
        groups[other].shared = 0;
    }
    return best;
}

WM_SHARED_INLINE void wm_merge_nodes(wm_node_group *groups, int kept, int gone, int round)
{
    for (int node = gone; node; node = groups[node].next_member)
        groups[node].leader = kept;
    groups[groups[kept].last_member].next_member = gone;
    groups[kept].last_member = groups[gone].last_member;
    groups[kept].diagonal += groups[gone].diagonal;
    groups[kept].tie += groups[gone].tie;
    groups[kept].capacity += groups[gone].capacity;
    groups[kept].round = round;
}

WM_SHARED_INLINE void wm_take_followers(const wm_coarsening *a, int host)
{
    wm_word *followers = wm_followers(&a->finer);
    followers[host] = 0;
    WM_FOR_NODE_LINKS (at, &a->finer, host) {
        const int node = a->finer.to[at];
        if (wm_wished_hosts(&a->finer)[node] == (uint32_t)host && wm_follows(&a->finer, (uint32_t)node)) {
            followers[node] = followers[host];
            followers[host] = (uint32_t)node;
            wm_merge_nodes(a->groups, host, node, -1);
        }
    }
}

WM_SHARED_INLINE void group_nodes(const wm_coarsening *a, wm_place block, wm_totals *totals)
{
    const wm_block_nodes nodes = wm_nodes_in(a, block);
    const int index = wm_block_index(a->level.extent, block);
    const wm_word *owners = wm_owners(&a->finer);
    int left = 0, count = 0;
    WM_FOR_BLOCK_NODES (node, nodes) {
        if (owners[node] != (uint32_t)index + 1)
            continue;
        left += a->groups[node].leader != 0;
        if (wm_followers(&a->finer)[node])
            wm_take_followers(a, node);
    }
    for (int round = 0, before = 0; round < WM_MERGING_ROUNDS && left != before; round++) {
        before = left;
        WM_FOR_BLOCK_NODES (node, nodes) {
            const bool may_choose = left > 1 && owners[node] == (uint32_t)index + 1 && a->groups[node].leader == node &&
                                    a->groups[node].round < round;
            const int partner = may_choose ? wm_best_partner(a, node) : 0;
            if (partner) {
                wm_merge_nodes(a->groups, WM_MIN(partner, node), WM_MAX(partner, node), round);
                left--;
            }
        }
    }
    WM_FOR_BLOCK_NODES (node, nodes) {
        if (owners[node] != (uint32_t)index + 1 || a->groups[node].leader != node)
            continue;
        count++;
        for (int member = node; member; member = a->groups[member].next_member)
            a->finer.parent[member] = count;
    }
    a->level.firsts[index] = (uint32_t)count;
}
