extern "C" {
#include "compute/problems/cavity/viscous.h"
}

#define STENCIL(part) WM_VISCOUS_##part
#include "compute/grid/relax_cuda.cuh"

namespace
{

/* With two fields, a thread's registers hold seven rows. While each tile can have a multiprocessor of an H100 to
 * itself, halos cost nothing, and short tiles and deep passes are the quickest. Beyond that a thin halo is. */
void choose_kernel(job *j, const wm_relax_stencil *stencil)
{
    constexpr int multiprocessors = 132;
    use_kernel<false, 4>(j);
    if (j->args.tiles > multiprocessors)
        use_kernel<false, 7>(j);
    if (j->args.tiles > multiprocessors)
        use_kernel<false, 7>(j, 6);
}

} // namespace

extern "C" const wm_relax_ops wm_viscous_cuda = RELAX_OPS;
