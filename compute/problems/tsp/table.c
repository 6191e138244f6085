#include "compute/problems/tsp/table.h"

double wm_tour_table_bytes(int cities)
{
    return ldexp(WM_TABLE_WIDTH * sizeof(double), cities - 1);
}

wm_status wm_tour_by_table(wm_run *run, const wm_cities *cities, wm_tour *tour, int64_t *nodes, wm_error *err)
{
    wm_table table = {.others = cities->count - 1,
                      .rows = wm_run_alloc(run, (size_t)wm_tour_table_bytes(cities->count), 1, err),
                      .tour = wm_run_mirror(run, tour, sizeof *tour, err)};
    if (!table.rows || !table.tour)
        return err->status;
    for (int from = 0; from < cities->count; from++)
        for (int to = 0; to < cities->count; to++)
            table.distance[from][to] = cities->distance[from][to];
    *nodes = ((int64_t)table.others << table.others) / 2;
    WM_TRY(WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_table_cpu), wm_table_cuda)->solve(run, &table, err));
    return wm_run_fetch(run, tour, table.tour, (size_t)cities->count * sizeof *tour->order, err);
}
