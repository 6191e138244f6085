extern "C" {
#include "compute/problems/cavity/viscous.h"
}

#define STENCIL(part) WM_VISCOUS_##part
#include "compute/grid/relax_cuda.cuh"

namespace
{

/* With two fields, a thread's registers hold six rows. */
void choose_kernel(job *j, const wm_relax_stencil *stencil)
{
    use_kernel<false, 6>(j);
}

} // namespace

extern "C" const wm_relax_ops wm_viscous_cuda = RELAX_OPS;
