#include "compute/core/times.h"

#include <math.h>
#include <string.h>

wm_status wm_times_check(const wm_value *times, wm_value *t_end, wm_value *samples, size_t most, wm_error *err)
{
    if (!times->given)
        return t_end->given ? WM_OK : wm_fail(err, WM_INVALID_INPUT, "t_end", "is required unless times is given");
    if (t_end->given || samples->given)
        return wm_fail(err, WM_INVALID_INPUT, "times", "takes the place of t_end and samples; give one or the other");
    const double *list = times->array.data;
    const size_t count = times->array.shape[0];
    if (count < 1 || count > most)
        return wm_fail(err, WM_INVALID_INPUT, "times", "must have from 1 to %zu values, not %zu", most, count);
    for (size_t i = 1; i < count; i++)
        if (list[i] < list[i - 1])
            return wm_fail(err, WM_INVALID_INPUT, "times", "must never fall, but value %zu is %.15g after %.15g", i + 1,
                           list[i], list[i - 1]);
    *samples = wm_integer((int64_t)count);
    *t_end = wm_real(list[count - 1]);
    return WM_OK;
}

void wm_times_fill(double *to, size_t count, const wm_value *times, double start, double end)
{
    if (times->given) {
        memcpy(to, times->array.data, count * sizeof *to);
        return;
    }
    for (size_t i = 0; i < count; i++)
        to[i] = fmin(start + (double)i * ((end - start) / (double)(count - 1)), end);
    to[count - 1] = end;
}
