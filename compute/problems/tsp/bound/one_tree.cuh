/* Building a 1-tree on the GPU, by Boruvka's algorithm: members take links, and lower their two components' lightest
 * keys atomically. Keys are all different, so the tree is the CPU's. The barriers of its few rounds bound its speed. */
#pragma once

#include "compute/routing/team.cuh"

extern "C" {
#include "compute/problems/tsp/bound/one_tree.h"
}

namespace
{

/* A component is named after one of its parts. Each but the lesser of a pair that chose each other follows its link. */
TEAM_FUNCTION void follow_lightest(const wm_one_tree *t)
{
    FOR_SHARE (c, t->parts) {
        const int64_t key = t->least[c];
        const bool chose = key != WM_NO_KEY;
        const int edge = chose ? wm_key_edge(key) : wm_key_edge(t->links->key);
        const int other = chose ? t->label[t->edges[edge].u] ^ t->label[t->edges[edge].v] ^ c : c;
        const bool follows = (t->least[other] != key) | (other < c);
        t->leader[c] = follows ? other : c;
        if (follows)
            t->chosen[team_add(t->found, 1)] = edge;
    }
    team_sync();
}

/* Members shorten the paths for each other as they go. Whatever one reads is a component further on, so any order is
 * right. compute-sanitizer's racecheck reports these accesses, which race on purpose. */
TEAM_FUNCTION int last_leader(volatile int32_t *leader, int component)
{
    int ahead = leader[component];
    for (int further = leader[ahead]; further != ahead; further = leader[ahead])
        leader[component] = ahead = further;
    return ahead;
}

TEAM_FUNCTION void choose_spokes(const wm_one_tree *t)
{
    int64_t *lightest = t->least + t->parts;
    FOR_SHARE (i, t->spoke_count)
        team_lower(lightest, wm_link_key(t, t->spokes[i]));
    team_sync();
    FOR_SHARE (i, t->spoke_count) {
        const int64_t key = wm_link_key(t, t->spokes[i]);
        team_lower(lightest + 1, key > lightest[0] ? key : WM_NO_KEY);
    }
    team_sync();
    FOR_SHARE (i, 2)
        t->chosen[t->parts - 1 + i] = wm_key_edge(lightest[i]);
    team_sync();
}

/* Fills `chosen`. Returns false if the links do not join the parts. The hub must have as many spokes as it needs. */
TEAM_FUNCTION bool build_one_tree(const wm_one_tree *t)
{
    if (t->link_count < t->parts - 1)
        return false;
    team_sync();
    FOR_SHARE (i, t->active_count)
        t->label[t->active[i]] = t->active[i] == t->vertices - 1 ? 0 : t->part[t->active[i]];
    FOR_SHARE (c, t->parts + 2)
        t->least[c] = WM_NO_KEY;
    if (team_leads())
        *t->found = 0;
    team_sync();
    for (int joined = 0; joined < t->parts - 1;) {
        FOR_SHARE (i, t->link_count) {
            const wm_tree_link link = t->links[i];
            const int a = t->label[link.u], b = t->label[link.v];
            const int64_t key = wm_link_key(t, link);
            if (a != b) {
                team_lower(t->least + a, key);
                team_lower(t->least + b, key);
            }
        }
        team_sync();
        follow_lightest(t);
        if (*t->found == joined)
            return false;
        joined = *t->found;
        FOR_SHARE (i, t->active_count)
            t->label[t->active[i]] = last_leader(t->leader, t->label[t->active[i]]);
        FOR_SHARE (c, t->parts)
            t->least[c] = WM_NO_KEY;
        team_sync();
    }
    choose_spokes(t);
    return true;
}

} // namespace
