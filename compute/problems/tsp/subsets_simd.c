/* The table on the CPU. In numerical order every set comes after its subsets. The largest table takes about a
 * millisecond, which is too little to share among threads level by level. */
#include "compute/cpu/simd.h"
#include "compute/problems/tsp/subsets.h"

#include <string.h>

enum { VECTORS = WM_TABLE_WIDTH / WM_LANES };

static wm_status solve(wm_run *run, const wm_subset_table *table, wm_error *err)
{
    memcpy(table->rows, table->distance[table->others], sizeof table->distance[0]);
    for (unsigned set = 1; set < 1U << table->others; set++) {
        wm_vec row[VECTORS];
        WM_UNROLL
        for (int v = 0; v < VECTORS; v++)
            row[v] = (wm_vec){0} + (double)INFINITY;
        for (unsigned rest = set; rest; rest &= rest - 1) {
            const int city = __builtin_ctz(rest);
            const double path = wm_subsets_path(table, set, city);
            WM_UNROLL
            for (ptrdiff_t v = 0; v < VECTORS; v++)
                row[v] = wm_vec_min(row[v], path + WM_VEC_AT(table->distance[city] + v * WM_LANES));
        }
        WM_UNROLL
        for (size_t v = 0; v < VECTORS; v++)
            WM_VEC_AT(table->rows + (size_t)set * WM_TABLE_WIDTH + v * WM_LANES) = row[v];
    }
    wm_subsets_trace(table);
    return WM_OK;
}

const wm_subsets_ops WM_SIMD_NAME(wm_subsets_cpu) = {solve};
