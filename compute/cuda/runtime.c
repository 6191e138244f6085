#include "compute/cuda/runtime.h"

#include <string.h>

/* The errors that only a new process cures, by their numbers in driver_types.h: older toolkits lack some names. */
static bool is_sticky(int code)
{
    return code == 214 || code == 226 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) ||
           code == 721 || code == 810 || code == 911;
}

/* Another program has the card to itself (46), a daemon of the driver's has yet to
 * start (802, 807), or the driver is being upgraded (803). */
bool wm_cuda_is_transient(int code)
{
    return code == 46 || code == 802 || code == 803 || code == 807;
}

wm_status wm_cuda_check(cudaError_t code, const char *doing, wm_error *err)
{
    if (code == cudaSuccess)
        return WM_OK;
    cudaGetLastError();
    if (code == cudaErrorMemoryAllocation)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "the GPU is out of memory");
    const wm_status status = is_sticky((int)code)              ? WM_DEVICE_FAULT
                             : wm_cuda_is_transient((int)code) ? WM_UNAVAILABLE
                                                               : WM_INTERNAL;
    return wm_fail(err, status, NULL, "%.*s failed: %s", (int)strcspn(doing, "("), doing, cudaGetErrorString(code));
}
