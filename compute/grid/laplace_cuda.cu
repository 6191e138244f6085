extern "C" {
#include "compute/grid/laplace.h"
}

#define STENCIL(part) WM_LAPLACE_##part
#include "compute/grid/relax_cuda.cuh"

namespace
{

/* Taller tiles lose less to their halos, but a small grid needs short ones to spread over the multiprocessors. */
void choose_kernel(job *j, const wm_relax_stencil *stencil)
{
    constexpr size_t tall_from_cells = 1 << 19;
    if (stencil->loaded)
        use_kernel<true, 8>(j);
    else if (j->args.grid.rows * j->args.grid.pitch < tall_from_cells)
        use_kernel<false, 8>(j);
    else
        use_kernel<false, 16>(j);
}

} // namespace

extern "C" const wm_relax_ops wm_laplace_cuda = RELAX_OPS;
