#include "compute/grid/pass_cpu.h"
#include "compute/problems/conduction/result_passes.h"
#include "compute/problems/conduction/system_passes.h"
#include "compute/problems/conduction/time_passes.h"

typedef wm_part_pass wm_pass_arguments;
WM_PART_PASSES(WM_DEFINE_PASS)

const wm_part_passes wm_part_on_cpu = {WM_PART_PASSES(WM_LIST_PASS)};
