/* A block is a fiber for each thread. A fiber runs until it must wait, and then one of those that can go on is drawn at
 * random, so code that lacks a barrier reads stale data, and a barrier that not all reach is found at once. The blocks
 * of a cooperative grid each have an OS thread; others run in turn, in shuffled order. */
#include "grid.h"

#include "cuda_runtime.h"
#include "fiber.h"

#include <condition_variable>
#include <mutex>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

namespace emulator
{
namespace
{

/* What the blocks of a launch share. */
class grid_state
{
  public:
    explicit grid_state(const launch_spec &of) : spec(of)
    {
    }

    const launch_spec &spec;

    /* Returns false if it can never complete. */
    bool meet()
    {
        std::unique_lock<std::mutex> held(lock);
        const unsigned mine = meetings;
        if (++arrived == spec.blocks) {
            arrived = 0;
            meetings++;
            changed.notify_all();
        }
        changed.wait(held, [&] { return meetings != mine || ended; });
        return meetings != mine;
    }

    void end_block(const std::string &why)
    {
        const std::lock_guard<std::mutex> held(lock);
        fault = fault.empty() ? why : fault;
        ended = true;
        changed.notify_all();
    }

    std::string fault;

  private:
    std::mutex lock;
    std::condition_variable changed;
    unsigned arrived = 0, meetings = 0;
    bool ended = false;
};

struct barrier {
    unsigned arrived = 0;
    int line = 0;
};

struct warp : barrier {
    uint64_t values[2][WARP] = {}; /* used in turn: a fast lane cannot be more than one exchange ahead */
    unsigned turn = 0;
};

/* This runs between any two shuffles of a thread, and is not what the sanitizers are here to check. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

class block
{
  public:
    static thread_local block *current;

    explicit block(grid_state &in) : grid(in), threads(in.spec.threads), home(fiber_of_thread())
    {
    }

    void run(unsigned index)
    {
        current = this;
        blockIdx = dim3(index);
        blockDim = dim3(threads);
        gridDim = dim3(grid.spec.blocks);
        random = (uint64_t{grid.spec.seed} << 32) + index;
        whole = {};
        std::fill_n(warps, stacks::MOST / WARP, warp{});
        for (unsigned thread = 0; thread < threads; thread++) {
            fibers[thread] = fiber_make(memory[thread], stacks::BYTES, enter);
            ready[thread] = thread;
        }
        ready_count = unfinished = threads;
        fault.clear();
        go_on(home, false);
        if (fault.empty() && unfinished > 0)
            fault = "deadlock: " + std::to_string(unfinished) +
                    " threads wait at a barrier or shuffle that others never reach";
        grid.end_block(fault.empty() ? fault : "block " + std::to_string(index) + ": " + fault);
    }

    UNCHECKED void yield()
    {
        ready[ready_count++] = threadIdx.x;
        go_on(fibers[threadIdx.x], false);
    }

    /* Returns true to the last to arrive, who must then call release. */
    UNCHECKED bool arrive(barrier &at, unsigned members, int line)
    {
        if (at.arrived > 0 && at.line != line) {
            fault = ", on lines " + std::to_string(at.line) + " and " + std::to_string(line);
            fail("threads wait at different barriers or shuffles");
        }
        at.line = line;
        if (++at.arrived == members)
            return true;
        go_on(fibers[threadIdx.x], false);
        return false;
    }

    UNCHECKED void release(barrier &at, unsigned first, unsigned members)
    {
        at.arrived = 0;
        for (unsigned thread = first; thread < first + members; thread++)
            ready[ready_count++] = thread;
        go_on(fibers[threadIdx.x], false);
    }

    void sync(int line, bool across_grid)
    {
        if (across_grid && !grid.spec.cooperative)
            fail("a grid sync in a launch that is not cooperative");
        if (!arrive(whole, threads, line))
            return;
        if (across_grid && !grid.meet())
            fail("deadlock: another block ended without reaching this grid sync");
        release(whole, 0, threads);
    }

    UNCHECKED const uint64_t *exchange(unsigned mask, uint64_t value, int line)
    {
        if (mask != ~0U)
            fail("only whole warps may shuffle here");
        const unsigned thread = threadIdx.x;
        warp &own = warps[thread / WARP];
        uint64_t *values = own.values[own.turn];
        values[thread % WARP] = value;
        if (arrive(own, WARP, line)) {
            own.turn ^= 1;
            release(own, thread / WARP * WARP, WARP);
        }
        return values;
    }

  private:
    grid_state &grid;
    const unsigned threads;
    stacks memory;
    fiber home, fibers[stacks::MOST];
    unsigned ready[stacks::MOST] = {}, ready_count = 0, unfinished = 0;
    barrier whole;
    warp warps[stacks::MOST / WARP];
    uint64_t random = 0;
    std::string fault;

    static void enter()
    {
        fiber_entered();
        current->grid.spec.kernel();
        current->unfinished--;
        current->go_on(current->fibers[threadIdx.x], true);
    }

    /* The fiber is abandoned, so the caller must hold nothing that needs freeing. */
    void fail(const char *why)
    {
        fault.insert(0, why);
        fiber_switch(fibers[threadIdx.x], home, true);
    }

    UNCHECKED void go_on(fiber &from, bool for_good)
    {
        if (ready_count == 0) {
            fiber_switch(from, home, for_good);
            return;
        }
        random = random * 6364136223846793005U + 1442695040888963407U;
        unsigned &drawn = ready[(random >> 32) * ready_count >> 32];
        threadIdx.x = drawn;
        drawn = ready[--ready_count];
        if (&from != &fibers[threadIdx.x])
            fiber_switch(from, fibers[threadIdx.x], for_good);
    }
};

thread_local block *block::current;

} // namespace

void block_barrier(int line)
{
    block::current->sync(line, false);
}

void grid_barrier()
{
    block::current->sync(-1, true);
}

void yield()
{
    block::current->yield();
}

UNCHECKED const uint64_t *exchange(unsigned mask, uint64_t value, int line)
{
    return block::current->exchange(mask, value, line);
}

std::string run_grid(const launch_spec &spec)
{
    grid_state grid(spec);
    std::vector<unsigned> order(spec.blocks);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(spec.seed));

    std::vector<std::thread> others;
    for (; spec.cooperative && order.size() > 1; order.pop_back())
        others.emplace_back([&grid, index = order.back()] { block(grid).run(index); });
    block own(grid);
    for (const unsigned index : order)
        own.run(index);
    block::current = nullptr;
    for (std::thread &other : others)
        other.join();
    return grid.fault;
}

} // namespace emulator
