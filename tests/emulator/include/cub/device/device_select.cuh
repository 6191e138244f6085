/* Stand-in for CUB's DeviceSelect. */
#pragma once

#include "cub/device/device_call.cuh"

namespace cub
{

struct DeviceSelect {
    template <typename T, typename Flag, typename Count>
    static cudaError_t Flagged(void *scratch, size_t &bytes, T *items, Flag *flags, Count *kept, int64_t count,
                               cudaStream_t stream)
    {
        return emulator::device_call(scratch, bytes, count, stream, [=] {
            *kept = 0;
            for (int64_t i = 0; i < count; i++)
                if (flags[i])
                    items[(*kept)++] = items[i];
        });
    }
};

} // namespace cub
