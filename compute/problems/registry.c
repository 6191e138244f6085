#include "compute/problems/registry.h"

#include "compute/run/problem.h"

#define DECLARE(name) extern const wm_problem name;
#define ADDRESS(name) &(name),

WM_EACH_PROBLEM(DECLARE)

const wm_problem *const wm_problems[] = {WM_EACH_PROBLEM(ADDRESS) NULL};
