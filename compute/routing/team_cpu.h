/* A team of one CPU thread. Code that is written for a team also runs on the GPU, where team.cuh defines these names.
 *
 * Every member of a team calls every TEAM_FUNCTION, with the same arguments, and takes the same branches outside the
 * loops that are shared out. Each function returns with the team in step. */
#pragma once

#include "compute/cpu/simd.h"

#define TEAM_FUNCTION static inline
#define FOR_SHARE(i, count) for (int i = 0, i##_end = (count); (i) < i##_end; (i)++)
#define team_leads() true
#define team_sync() ((void)0)
#define team_sum(x) (x)
#define team_min(x) (x)

/* Atomic among the members. The first returns what was there. */
WM_INLINE int32_t team_add(int32_t *to, int32_t x)
{
    return (*to += x) - x;
}

WM_INLINE void team_count(int32_t *to, int32_t x)
{
    *to += x;
}

WM_INLINE void team_lower(int64_t *to, int64_t x)
{
    *to = WM_MIN(*to, x);
}
