/* Running one launch. */
#pragma once

#include <functional>
#include <string>

namespace emulator
{

struct launch_spec {
    std::function<void()> kernel;
    unsigned blocks, threads;
    bool cooperative;
    unsigned seed;
};

/* Returns what went wrong, or nothing. */
std::string run_grid(const launch_spec &spec);

} // namespace emulator
