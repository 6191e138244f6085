/* CUDA source for a program that has more values on their way than a thread has registers. NVIDIA's compiler would
 * spill far more of them, and to local memory, which for many threads overflows the caches. Here the source itself says
 * what is spilled and when, so that the caller can keep those values in shared memory. */
#pragma once

#include "compute/formula/code/cuda_source.h"

/* As wm_write_cuda_program, in float64. wm_slots must have `load(slot)` and `store(slot, value)` for the caller's
 * slots, and `spill(place)`, a volatile place that can be assigned. Returns how many places the program uses. The first
 * ones are the busiest. */
uint32_t wm_write_spilling_program(wm_buffer *text, const wm_code *code, int number, wm_cuda_form form);
