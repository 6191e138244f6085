/* Stand-in for CUB's WarpReduce. As there, only lane 0 gets the sum; the others get NaN, so that using it shows. */
#pragma once

#include "cuda_runtime.h"

#include <limits>

namespace cub
{

template <typename T>
struct WarpReduce {
    struct TempStorage {
    };

    explicit WarpReduce(TempStorage &storage)
    {
    }

    T Sum(T value, int line = __builtin_LINE())
    {
        const emulator::lanes<T> all(~0U, value, line);
        if (emulator::lane() != 0)
            return std::numeric_limits<T>::quiet_NaN();
        for (int from = 1; from < emulator::WARP; from++)
            value += all[from];
        return value;
    }
};

} // namespace cub
