/* Annealing on the GPU, compiled for days on a plane with one kind of load and no other rule. */
#define COMPILED_USES WM_LOADS_ONLY
#include "compute/problems/vrp/anneal/anneal.cuh"

const wm_vrp_ops wm_vrp_loads_cuda = {anneal, TEAMS, MOST_TRIALS};
