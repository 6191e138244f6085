/* Stand-in for CUB's DeviceMergeSort. */
#pragma once

#include "cub/device/device_call.cuh"

#include <vector>

namespace cub
{

struct DeviceMergeSort {
    template <typename Key, typename Value, typename Less>
    static cudaError_t StableSortPairs(void *scratch, size_t &bytes, Key *keys, Value *values, int count, Less less,
                                       cudaStream_t stream)
    {
        return emulator::device_call(scratch, bytes, count, stream, [=] {
            std::vector<std::pair<Key, Value>> pairs(count);
            for (int i = 0; i < count; i++)
                pairs[i] = {keys[i], values[i]};
            std::stable_sort(pairs.begin(), pairs.end(),
                             [&](const auto &a, const auto &b) { return less(a.first, b.first); });
            for (int i = 0; i < count; i++)
                std::tie(keys[i], values[i]) = pairs[i];
        });
    }
};

} // namespace cub
