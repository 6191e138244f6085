/* Building a 1-tree on one CPU thread, by Boruvka's algorithm. Each round drops the links that have come to lie within
 * a component. Nothing branches on the data, since no such branch could be predicted. */
#pragma once

#include "compute/problems/tsp/bound/one_tree.h"
#include "compute/routing/team_cpu.h"

/* Joins each component to the one that its lightest link leads to, numbers the new ones in `label`, and returns their
 * count; or 0 if one has no link. */
WM_INLINE int merge_components(const wm_one_tree *t, int count)
{
    int32_t *restrict leader = t->leader, *restrict label = t->label, *restrict chosen = t->chosen + t->parts - count;
    int merged = 0;
    for (int c = 0; c < count; c++) {
        if (t->least[c] == WM_NO_KEY)
            return 0;
        const int edge = wm_key_edge(t->least[c]), other = t->across[edge] ^ c;
        const int leads = (t->least[other] == t->least[c]) & (c < other);
        leader[c] = other ^ (-leads & (other ^ c));
        label[c] = merged;
        chosen[c - merged] = edge;
        merged += leads;
    }
    for (int moved = 1; moved;) {
        moved = 0;
        for (int c = 0; c < count; c++) {
            const int further = leader[leader[leader[c]]];
            moved |= further ^ leader[further];
            leader[c] = further;
        }
    }
    for (int c = 0; c < count; c++)
        label[c] = label[leader[c]];
    return merged;
}

/* Links go in batches, all read before any is written: a load may have to wait for the address of every store before
 * it. */
enum { BATCH = 4 };

WM_INLINE void offer_links(const wm_one_tree *t, const wm_tree_link *links, int count)
{
    wm_tree_link batch[BATCH];
    WM_UNROLL
    for (int i = 0; i < count; i++)
        batch[i] = links[i];
    WM_UNROLL
    for (int i = 0; i < count; i++) {
        t->across[wm_key_edge(batch[i].key)] = batch[i].u ^ batch[i].v;
        team_lower(t->least + batch[i].u, batch[i].key);
        team_lower(t->least + batch[i].v, batch[i].key);
    }
}

/* Writes those that still join two components at `kept`, and returns where they end. */
WM_INLINE wm_tree_link *relabel_links(const wm_one_tree *t, const wm_tree_link *links, int count, wm_tree_link *kept)
{
    wm_tree_link batch[BATCH];
    WM_UNROLL
    for (int i = 0; i < count; i++)
        batch[i] = (wm_tree_link){links[i].key, t->label[links[i].u], t->label[links[i].v]};
    WM_UNROLL
    for (int i = 0; i < count; i++) {
        *kept = batch[i];
        kept += batch[i].u != batch[i].v;
    }
    return kept;
}

WM_INLINE bool span_parts(const wm_one_tree *tree)
{
    const wm_one_tree t = *tree;
    wm_tree_link *end = t.rest + t.link_count;
    for (int i = 0; i < t.link_count; i++)
        t.rest[i] = (wm_tree_link){wm_link_key(&t, t.links[i]), t.part[t.links[i].u], t.part[t.links[i].v]};
    for (int count = t.parts; count > 1;) {
        wm_tree_link *link = t.rest, *kept = t.rest;
        for (int c = 0; c < count; c++)
            t.least[c] = WM_NO_KEY;
        for (; end - link >= BATCH; link += BATCH)
            offer_links(&t, link, BATCH);
        for (; link < end; link++)
            offer_links(&t, link, 1);
        count = merge_components(&t, count);
        if (count <= 1)
            return count;
        for (link = t.rest; end - link >= BATCH; link += BATCH)
            kept = relabel_links(&t, link, BATCH, kept);
        for (; link < end; link++)
            kept = relabel_links(&t, link, 1, kept);
        end = kept;
    }
    return true;
}

/* Fills `chosen`. Returns false if the links do not join the parts. The hub must have as many spokes as it needs. */
TEAM_FUNCTION bool build_one_tree(const wm_one_tree *t)
{
    if (!span_parts(t))
        return false;
    int64_t first = WM_NO_KEY, second = WM_NO_KEY;
    for (int i = 0; i < t->spoke_count; i++) {
        const int64_t key = wm_link_key(t, t->spokes[i]);
        second = WM_MIN(second, WM_MAX(first, key));
        first = WM_MIN(first, key);
    }
    t->chosen[t->parts - 1] = wm_key_edge(first);
    t->chosen[t->parts] = wm_key_edge(second);
    return true;
}
