/* The back end that writes CUDA source. The text holds only our own names and whole numbers. */
#pragma once

#include "compute/formula/code/code.h"

typedef struct {
    bool is_single; /* slots and the pool are floats, so each operation is rounded to that */

    /* The first so many numbers of the pool are the kernel's parameters, so a model with other values has the same
     * source. Any more are written into it, as their bits. The uniforms must be among the first. */
    uint32_t parameters;
} wm_cuda_form;

/* Writes a program, which may have no CALL, as
 *
 *     __device__ void wm_program_N(wm_slots frame, const double *pool)
 *
 * The text before must define wm_slots, whose [slot] is one of the caller's. A program that the code lacks is empty. */
void wm_write_cuda_program(wm_buffer *text, const wm_code *code, int number, wm_cuda_form form);

/* The parts of that. Slots from `first_variable` on are variables, named as t7 is, and the others are in `frame`. For a
 * program that the code lacks, the first writes an empty one whole, and returns false. */
bool wm_begin_cuda_program(wm_buffer *text, const wm_code *code, int number, uint32_t first_variable,
                           wm_cuda_form form);
void wm_write_cuda_instruction(wm_buffer *text, const wm_code *code, const wm_instruction *instruction,
                               uint32_t first_variable, wm_cuda_form form);

void wm_buffer_format(wm_buffer *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
