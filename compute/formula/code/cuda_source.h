/* The back end that writes CUDA source. The text holds only our own names and whole numbers. */
#pragma once

#include "compute/formula/code/code.h"

/* The first so many numbers of the pool are the kernel's parameters, so a model with other values has the same source.
 * Any more are written into it, as their bits. */
enum { WM_KERNEL_POOL = 400 };

/* Writes each program, none of which may have a CALL, as
 *
 *     __device__ void wm_program_N(wm_slots frame, const double *pool)
 *
 * The text before must define wm_slots, whose [slot] is one of the caller's. A program that the code lacks is empty. */
void wm_write_cuda_programs(wm_buffer *text, const wm_code *code);

void wm_buffer_format(wm_buffer *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
