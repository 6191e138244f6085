/* One operation of a program. */
#pragma once

#include "compute/formula/ops.h"

#include <stdint.h>

/* An operand with this bit is a place in the pool. Any other is a slot. */
#define WM_POOLED 0x80000000U

/* Only COPY writes the caller's slots. */
typedef struct {
    uint32_t op;
    uint32_t result; /* a slot, or what a CALL calls */
    uint32_t operands[3];
} wm_instruction;
