/* The CPU's interpreter, which is the reference for every other back end. */
#pragma once

#include "compute/cpu/level.h"
#include "compute/formula/instruction.h"

/* On the CPU, so many lanes' frames are interleaved at every vector level: slot s of lane l is at [s * 8 + l]. */
enum { WM_FRAME_LANES = 8 };

/* Does a program's CALL, for `lanes` lanes beginning with the one that `frame` points at. */
typedef void wm_callee(const void *context, uint32_t number, double *frame, int lanes);

typedef struct {
    /* Runs a program in the first `lanes` lanes. What it does to the others is of no meaning. */
    void (*interpret)(const wm_instruction *program, const double *pool, double *frame, int lanes, wm_callee *callee,
                      const void *context);
    int lanes;                         /* in one of this level's vectors */
    void (*library[WM_OP_CALL])(void); /* the library's function on such vectors, for each operation that has one */
} wm_interpreter;

WM_SIMD_DECLARE(wm_interpreter, wm_interpreter_ops);

/* One operation on one lane. */
double wm_op_value(wm_op op, double a, double b, double c);
