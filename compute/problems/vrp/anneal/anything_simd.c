/* Annealing on the CPU, compiled for any day. */
#define COMPILED_USES WM_USES_ANYTHING
#include "compute/problems/vrp/anneal/anneal_cpu.h"

const wm_vrp_ops WM_SIMD_NAME(wm_vrp_anything_cpu) = {anneal, TEAMS, MOST_TRIALS};
