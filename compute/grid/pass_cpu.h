/* Passes on the CPU; see pass.h. The file that includes this names the type of their arguments `wm_pass_arguments`. */
#pragma once

#include "compute/grid/pass.h"

/* The arguments are copied, so that the compiler knows that no store changes them. */
#define WM_DEFINE_PASS(name, keeps_totals)                                                        \
    static wm_totals name##_tile(const void *arguments, wm_place size, size_t first, size_t end)  \
    {                                                                                             \
        const wm_pass_arguments copy = *(const wm_pass_arguments *)arguments;                     \
        wm_totals totals = wm_no_totals();                                                        \
        while (first < end) {                                                                     \
            const wm_place start = wm_place_of(size, (unsigned)first);                            \
            const int count = (int)WM_MIN(end - first, (size_t)(size.along[0] - start.along[0])); \
            for (int x = start.along[0]; x < start.along[0] + count; x++)                         \
                name(&copy, (wm_place){{x, start.along[1], start.along[2]}}, &totals);            \
            first += (size_t)count;                                                               \
        }                                                                                         \
        return totals;                                                                            \
    }                                                                                             \
    static wm_status name##_pass(wm_run *run, const void *arguments, wm_box box, wm_error *err)   \
    {                                                                                             \
        return wm_pass_on_cpu(run, name##_tile, arguments, box, err);                             \
    }
