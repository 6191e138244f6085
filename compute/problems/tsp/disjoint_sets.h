/* Disjoint sets: `parent[i]` leads to the member that names i's set, which is its own parent. */
#pragma once

#include <stdint.h>

static inline void wm_sets_start(int32_t *parent, int count)
{
    for (int i = 0; i < count; i++)
        parent[i] = i;
}

static inline int wm_sets_find(int32_t *parent, int i)
{
    while (parent[i] != i)
        i = parent[i] = parent[parent[i]];
    return i;
}
