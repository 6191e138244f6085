/* Annealing on the CPU, compiled for days on a plane with one kind of load and no other rule. */
#define COMPILED_USES WM_LOADS_ONLY
#include "compute/problems/vrp/anneal/anneal_cpu.h"

const wm_vrp_ops WM_SIMD_NAME(wm_vrp_loads_cpu) = {anneal, TEAMS, MOST_TRIALS};
