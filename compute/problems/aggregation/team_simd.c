/* stepper.h's team on the CPU. Threads share the tiles; the scans across runs, a hundredth of the work, are serial. */
#include "compute/core/clock.h"
#include "compute/cpu/parallel.h"
#include "compute/cpu/subnormals.h"
#include "compute/problems/aggregation/integrate_cpu.h"
#include "compute/problems/aggregation/joining.h"
#include "compute/problems/aggregation/links.h"
#include "compute/problems/aggregation/tasks.h"

#define WM_TEAM_FOR(team, i, begin, end) for (int i = (begin), last_##i = (end); i < last_##i; i++)
#define WM_TEAM_DECIDE(statement) \
    do {                          \
        statement;                \
    } while (0)

#define FOR_EACH_RUN(team)                                           \
    for (int tile = 0; tile < (team)->control->window.tiles; tile++) \
        WM_UNROLL                                                    \
    for (int place = 0; place < WM_PITCH; place++)

typedef struct {
    const wm_team *team;
    const wm_orders *orders;
    int shares;
} shared_orders;

WM_INLINE wm_runs runs_at(const wm_team *team, int tile, int place)
{
    return wm_runs_at(team->control, team->space, team->memory, tile, place);
}

static void perform_tiles(const wm_team *team, const wm_orders *orders, int begin, int end)
{
    for (int tile = begin; tile < end; tile++) {
        const wm_runs runs = runs_at(team, tile, 0);
        wm_runs_perform(&runs, orders);
    }
}

static void perform_share(void *context, size_t share, int thread)
{
    const shared_orders *e = context;
    const int tiles = e->team->control->window.tiles;
    perform_tiles(e->team, e->orders, tiles * (int)share / e->shares, tiles * ((int)share + 1) / e->shares);
}

static void wm_team_perform(const wm_team *team, const wm_orders *orders)
{
    const wm_window *window = &team->control->window;
    const int threads = team->alone ? wm_run_threads(team->run, 1.5e-9 * wm_window_cells(*window)) : 1;
    if (threads > 1)
        wm_parallel_for(threads, (size_t)threads, perform_share, &(shared_orders){team, orders, threads});
    else
        perform_tiles(team, orders, 0, window->tiles);
}

static wm_sums wm_team_link(const wm_team *team, int vector)
{
    wm_sums sums = {0, 0};
    FOR_EACH_RUN (team) {
        const wm_runs run = runs_at(team, tile, place);
        const wm_neighbours near = wm_neighbours_of(team->control, team->space, team->memory, tile, place);
        wm_link_vector(&run, &near, vector, &sums);
    }
    return sums;
}

static void wm_team_link_factor(const wm_team *team)
{
    double state[3] = {0, 0, 1};
    FOR_EACH_RUN (team) {
        const wm_runs run = runs_at(team, tile, place);
        wm_link_factor(&run, state);
    }
}

static wm_sums wm_team_link_solve(const wm_team *team, int group)
{
    double down[2] = {0, 0}, up[2] = {0, 0};
    FOR_EACH_RUN (team) {
        const wm_runs run = runs_at(team, tile, place);
        const wm_neighbours near = wm_neighbours_of(team->control, team->space, team->memory, tile, place);
        wm_link_down(&run, group, down);
        if (group == WM_OF_BORDER)
            wm_link_alpha(&run, &near);
    }
    FOR_EACH_RUN (team) {
        const wm_runs run = runs_at(team, team->control->window.tiles - 1 - tile, WM_PITCH - 1 - place);
        wm_link_up(&run, group, up);
    }
    return (wm_sums){down[WM_TAU], up[1]};
}

static wm_measures wm_team_measures(const wm_team *team)
{
    wm_measures all = wm_measures_of_none();
    FOR_EACH_RUN (team) {
        const wm_runs run = runs_at(team, tile, place);
        all = wm_measures_merge(all, wm_measures_of(&run));
    }
    return all;
}

static void wm_team_join(const wm_team *team, const wm_joining *joining)
{
    WM_SIMD_NAME(wm_joining_cpu).join(team->run, joining);
}

static void wm_team_sync(const wm_team *team)
{
}

#include "compute/problems/aggregation/stepper.h"

static bool work(wm_team *team, double until_s)
{
    /* Ahead of the longest filaments the state fades into subnormal numbers, which are slow and mean nothing. */
    const unsigned mode = wm_subnormals_flush();
    for (int cells = 0; wm_step_is_busy(team->control);) {
        wm_step(team);
        cells += wm_window_cells(team->control->window) + 100;
        if (cells > 10000 && (cells = 0, wm_clock_s() >= until_s))
            break;
    }
    wm_float_mode_set(mode);
    return wm_step_is_busy(team->control);
}

const wm_team_code WM_SIMD_NAME(wm_team_cpu) = {work};
