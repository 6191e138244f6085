/* Stand-in for CUB's WarpScan. */
#pragma once

#include "cuda_runtime.h"

namespace cub
{

template <typename T>
struct WarpScan {
    struct TempStorage {
    };

    explicit WarpScan(TempStorage &storage)
    {
    }

    void InclusiveSum(T value, T &sum, int line = __builtin_LINE())
    {
        const emulator::lanes<T> all(~0U, value, line);
        sum = 0;
        for (int from = 0, own = emulator::lane(); from <= own; from++)
            sum += all[from];
    }
};

} // namespace cub
