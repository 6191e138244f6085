/* Annealing on the GPU, compiled for any day. */
#define COMPILED_USES WM_USES_ANYTHING
#define KEEPS_SUBROUTINES
#include "compute/problems/vrp/anneal/anneal.cuh"

const wm_vrp_ops wm_vrp_anything_cuda = {anneal, TEAMS, MOST_TRIALS};
