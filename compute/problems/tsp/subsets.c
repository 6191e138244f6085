#include "compute/problems/tsp/subsets.h"

double wm_subsets_bytes(int stops)
{
    return ldexp(WM_TABLE_WIDTH * sizeof(double), stops - 1);
}

wm_status wm_subsets_solve(wm_run *run, const wm_cities *cities, int32_t *order, int64_t *nodes, wm_error *err)
{
    const int stops = wm_cities_stops(cities);
    int32_t tour[WM_MOST_TABLE_STOPS] = {0};
    wm_subset_table table = {.others = stops - 1,
                             .rows = wm_run_alloc(run, (size_t)wm_subsets_bytes(stops), 1, err),
                             .tour = wm_run_mirror(run, tour, sizeof tour, err)};
    if (!table.rows || !table.tour)
        return err->status;
    for (int from = 0; from < stops; from++)
        for (int to = 0; to < stops; to++)
            table.distance[from][to] = from == to ? 0 : wm_cities_leg(cities, from, to);
    *nodes = ((int64_t)table.others << table.others) / 2;
    WM_TRY(WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_subsets_cpu), wm_subsets_cuda)->solve(run, &table, err));
    WM_TRY(wm_run_copy_out(run, tour, table.tour, (size_t)stops * sizeof *tour, err));
    for (int i = 0; i < cities->count; i++)
        order[i] = tour[i + !cities->closed];
    return WM_OK;
}
