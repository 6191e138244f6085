/* Stand-in for CUB's WarpScan. */
#pragma once

#include "cuda_runtime.h"

namespace cub
{

template <typename T>
struct WarpScan {
    struct TempStorage {
        T before[emulator::WARP + 1];
    };

    explicit WarpScan(TempStorage &storage) : before(storage.before)
    {
    }

    void InclusiveSum(T value, T &sum, int line = __builtin_LINE())
    {
        const emulator::lanes<T> all(~0U, value, line);
        sum = 0;
        for (int from = 0, own = emulator::lane(); from <= own; from++)
            sum += all[from];
    }

    /* Lane 0 does the work for all. */
    template <typename Then>
    void ExclusiveScan(T value, T &prefix, T none, Then then, T &total, int line = __builtin_LINE())
    {
        before[emulator::lane() + 1] = value;
        __syncwarp(~0U, line);
        if (emulator::lane() == 0) {
            before[0] = none;
            for (int lane = 1; lane <= emulator::WARP; lane++)
                before[lane] = then(before[lane - 1], before[lane]);
        }
        __syncwarp(~0U, line);
        prefix = before[emulator::lane()];
        total = before[emulator::WARP];
        __syncwarp(~0U, line);
    }

  private:
    T *before;
};

} // namespace cub
