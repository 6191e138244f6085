/* stepper.h's team on the GPU: a thread to a run, and a block to a tile. Each scan composes the runs' maps within their
 * tile and then across tiles, so it costs one sync of the grid, and its bits do not depend on the number of blocks. */
#pragma once

#include "compute/problems/aggregation/joining.cuh"

extern "C" {
#include "compute/problems/aggregation/links.h"
#include "compute/problems/aggregation/tasks.h"
}

constexpr int WM_LARGEST_MAP = 9;

/* Inlined, these would share one allocation of registers, and spill inside the loops. */
#define WM_APART static __device__ __attribute__((noinline))

struct wm_team {
    const wm_sweep *job;
    const wm_slot_layout *space;
    double *memory;
    wm_control *control; /* in shared memory. Each block has a copy, and makes the same decisions from the same bits */
    wm_blocks blocks;
    double *of_tiles; /* two sets of maps, used in turn, so that a scan need not wait for the last one's readers */
    int turn;
};

#define WM_TEAM_FOR(team, i, begin, end) \
    for (int i = (begin) + (team)->blocks.thread(), last_##i = (end); i < last_##i; i += (team)->blocks.threads())

#define WM_TEAM_DECIDE(statement) \
    do {                          \
        __syncthreads();          \
        if (threadIdx.x == 0) {   \
            statement;            \
        }                         \
        __syncthreads();          \
    } while (0)

WM_DEVICE void wm_team_sync(const wm_team *team)
{
    team->blocks.sync();
}

WM_APART void wm_team_perform(const wm_team *team, const wm_orders *orders)
{
    for (int tile = team->blocks.own; tile < team->control->window.tiles; tile += team->blocks.count) {
        const wm_runs run = wm_runs_at(team->control, team->space, team->memory, tile, static_cast<int>(threadIdx.x));
        wm_runs_perform(&run, orders);
    }
}

/* Calls `link(run, tile, entering)` with the maps of all the runs before it, composed; and returns that of them all. */
template <bool UPWARDS, typename Map, typename Read, typename Then, typename Link>
WM_DEVICE Map wm_team_scan(wm_team *team, const Map &none, Read read, Then then, Link link)
{
    static_assert(sizeof(Map) <= WM_LARGEST_MAP * sizeof(double));
    __shared__ Map before_tile;
    const int tiles = team->control->window.tiles, thread = static_cast<int>(threadIdx.x);
    const int place = UPWARDS ? WM_PITCH - 1 - thread : thread;
    const auto run_in = [&](int tile) { return wm_runs_at(team->control, team->space, team->memory, tile, place); };
    const auto rank_of = [&](int tile) { return UPWARDS ? tiles - 1 - tile : tile; };
    const bool alone = tiles == 1 && team->blocks.count == 1;
    Map all = none, before = none, unused = none;

    __syncthreads();
    if (!alone) {
        Map *of_tiles = reinterpret_cast<Map *>(team->of_tiles + (team->turn ^= 1) * WM_TEAM_THREADS * WM_LARGEST_MAP);
        for (int tile = team->blocks.own; tile < tiles; tile += team->blocks.count) {
            wm_block_scan(read(run_in(tile)), none, then, all);
            if (thread == 0)
                of_tiles[rank_of(tile)] = all;
        }
        team->blocks.sync();
        before = wm_block_scan(thread < tiles ? of_tiles[thread] : none, none, then, all);
    }
    for (int tile = team->blocks.own; tile < tiles; tile += team->blocks.count) {
        if (thread == rank_of(tile))
            before_tile = before;
        const wm_runs run = run_in(tile);
        const Map within = wm_block_scan(read(run), none, then, unused);
        __syncthreads();
        link(run, tile, tiles == 1 ? within : then(before_tile, within));
        __syncthreads();
    }
    return alone ? unused : all;
}

WM_DEVICE wm_neighbours wm_team_neighbours(const wm_team *team, int tile)
{
    return wm_neighbours_of(team->control, team->space, team->memory, tile, static_cast<int>(threadIdx.x));
}

WM_APART wm_sums wm_team_link(wm_team *team, int vector)
{
    return wm_team_scan<false>(
        team, wm_sums{0, 0},
        [](const wm_runs &run) {
            return wm_sums{WM_LINK(&run, WM_NUMBER), WM_LINK(&run, WM_MASS)};
        },
        [](wm_sums a, wm_sums b) {
            return wm_sums{a.number + b.number, a.mass + b.mass};
        },
        [&](const wm_runs &run, int tile, wm_sums above) {
            const wm_neighbours near = wm_team_neighbours(team, tile);
            wm_link_vector(&run, &near, vector, &above);
        });
}

/* A map of N values and a 1, by columns; the last column is what comes of zeros. */
template <int N, int COLUMNS>
struct wm_map {
    double of[COLUMNS][N];
};

WM_APART void wm_team_link_factor(wm_team *team)
{
    using map = wm_map<3, 3>;
    wm_team_scan<false>(
        team, map{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        [](const wm_runs &run) {
            map own;
            WM_UNROLL
            for (int i = 0; i < 9; i++)
                own.of[i / 3][i % 3] = WM_LINK(&run, WM_MAP + i);
            return own;
        },
        [](const map &first, const map &second) {
            map both;
            double size = DBL_MIN;
            WM_UNROLL
            for (int i = 0; i < 9; i++) {
                const double *column = first.of[i / 3];
                size += fabs(both.of[i / 3][i % 3] = second.of[0][i % 3] * column[0] + second.of[1][i % 3] * column[1] +
                                                     second.of[2][i % 3] * column[2]);
            }
            size = 1 / size;
            WM_UNROLL
            for (int i = 0; i < 9; i++)
                both.of[i / 3][i % 3] *= size;
            return both;
        },
        [](const wm_runs &run, int tile, map above) { wm_link_factor(&run, above.of[2]); });
}

WM_APART double wm_team_link_down(wm_team *team, int group)
{
    using map = wm_map<2, 3>;
    const map all = wm_team_scan<false>(
        team, map{{{1, 0}, {0, 1}, {0, 0}}},
        [&](const wm_runs &run) {
            return map{{{WM_LINK(&run, WM_PER_BETA + WM_BETA), WM_LINK(&run, WM_PER_BETA + WM_TAU)},
                        {WM_LINK(&run, WM_PER_TAU + WM_BETA), WM_LINK(&run, WM_PER_TAU + WM_TAU)},
                        {WM_LINK(&run, group + WM_BETA), WM_LINK(&run, group + WM_TAU)}}};
        },
        [](const map &first, const map &second) {
            map both;
            WM_UNROLL
            for (int i = 0; i < 6; i++) {
                const double linear =
                    second.of[0][i % 2] * first.of[i / 2][0] + second.of[1][i % 2] * first.of[i / 2][1];
                both.of[i / 2][i % 2] = i < 4 ? linear : linear + second.of[2][i % 2];
            }
            return both;
        },
        [&](const wm_runs &run, int tile, map above) {
            const wm_neighbours near = wm_team_neighbours(team, tile);
            wm_link_down(&run, group, above.of[2]);
            if (group == WM_OF_BORDER)
                wm_link_alpha(&run, &near);
        });
    return all.of[2][WM_TAU];
}

/* The mass passes through every map unchanged, so it has no column. */
WM_APART double wm_team_link_up(wm_team *team, int group)
{
    using map = wm_map<2, 2>;
    const map all = wm_team_scan<true>(
        team, map{{{1, 0}, {0, 0}}},
        [&](const wm_runs &run) {
            return map{{{WM_LINK(&run, WM_THROUGH), WM_LINK(&run, WM_CARRIED)},
                        {WM_LINK(&run, group + WM_CELL_END), WM_LINK(&run, group + WM_MASS_END)}}};
        },
        [](const map &first, const map &second) {
            const double through = second.of[0][0], carried = second.of[0][1];
            return map{{{through * first.of[0][0], first.of[0][1] + carried * first.of[0][0]},
                        {second.of[1][0] + through * first.of[1][0],
                         first.of[1][1] + (second.of[1][1] + carried * first.of[1][0])}}};
        },
        [&](const wm_runs &run, int tile, map below) { wm_link_up(&run, group, below.of[1]); });
    return all.of[1][1];
}

WM_DEVICE wm_sums wm_team_link_solve(wm_team *team, int group)
{
    const double number = wm_team_link_down(team, group);
    return {number, wm_team_link_up(team, group)};
}

WM_APART wm_measures wm_team_measures(wm_team *team)
{
    return wm_team_scan<false>(
        team, wm_measures_of_none(), [](const wm_runs &run) { return wm_measures_of(&run); },
        [](const wm_measures &a, const wm_measures &b) { return wm_measures_merge(a, b); },
        [](const wm_runs &run, int tile, const wm_measures &above) {});
}

WM_APART void wm_team_join(const wm_team *team, const wm_joining *joining)
{
    joining_by_blocks(*joining, team->blocks);
}
