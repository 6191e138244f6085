/* The data of the minimum 1-tree of a sparse graph under penalties. A team builds it, by build_one_tree() in
 * one_tree_cpu.h or one_tree.cuh. */
#pragma once

#include "compute/problems/tsp/graph.h"

#define WM_NO_KEY INT64_MAX

enum { WM_NO_EDGE = -1 };

/* A link is an edge that the tree is free to take: neither fixed nor ruled out. */
typedef struct {
    int64_t key; /* of its cost */
    int32_t u, v;
} wm_tree_link;

/* All that a team reads and writes. Fixed edges are contracted: the tree spans the parts that they leave. */
typedef struct {
    const wm_edge *edges; /* those that keys number */
    wm_tree_link *links;  /* between parts, in any order */
    wm_tree_link *spokes; /* at the hub */
    int32_t *active;      /* the vertices that still need an edge, in any order */
    int link_count, spoke_count, active_count;
    int32_t *part; /* for each vertex */
    int8_t *need;
    int64_t *penalty;
    int vertices, parts;

    int pinned; /* an edge whose key is replaced, to try the tree with or without it; or WM_NO_EDGE */
    int64_t pinned_key;

    int32_t *chosen; /* the tree's edges, in any order: `parts` - 1 links, and then as many spokes as the hub needs */
    int32_t *excess; /* for each active vertex: its edges in the tree, less its need */

    /* Working memory. */
    int64_t *least;          /* for each part, and two more */
    int32_t *leader, *label; /* for each part, and for each vertex */
    wm_tree_link *rest;      /* on the CPU: for each link */
    int32_t *across;         /* on the CPU: for each edge */
    int32_t *found;          /* on the GPU: one */
} wm_one_tree;

WM_SHARED int64_t wm_key_of(int64_t weight, int edge)
{
    return weight * WM_MOST_EDGES + edge;
}

WM_SHARED int wm_key_edge(int64_t key)
{
    return (int)(key & (WM_MOST_EDGES - 1));
}

WM_SHARED int64_t wm_key_weight(int64_t key)
{
    return key >> WM_EDGE_BITS;
}

WM_SHARED int64_t wm_link_key(const wm_one_tree *t, wm_tree_link link)
{
    const int64_t key = link.key + wm_key_of(t->penalty[link.u] + t->penalty[link.v], 0);
    return wm_key_edge(link.key) == t->pinned ? t->pinned_key : key;
}

WM_SHARED int wm_one_tree_size(const wm_one_tree *t)
{
    return t->parts - 1 + t->need[t->vertices - 1];
}
