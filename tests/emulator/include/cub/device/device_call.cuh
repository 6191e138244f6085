/* What the stand-ins for CUB's device-wide calls share: the query for scratch, and work in stream order. */
#pragma once

#include "cuda_runtime.h"

namespace emulator
{

inline cudaError_t device_call(void *scratch, size_t &bytes, size_t count, cudaStream_t stream,
                               std::function<void()> work)
{
    if (!scratch)
        bytes = count + 1;
    else if (bytes <= count)
        return cudaErrorInvalidValue;
    return scratch ? launch(std::move(work), dim3(1), dim3(1), 0, false, stream) : cudaSuccess;
}

} // namespace emulator
