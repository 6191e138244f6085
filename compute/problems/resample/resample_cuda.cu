/* Resampling on the GPU. It does a few operations for each byte, so the bus bounds it and the kernels are plain. */
#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/resample/disc.h"
}

namespace
{

constexpr int THREADS = 256, LEAST_FOR_A_WARP = 16;

/* Resizes one axis of an array that is `outer` by `from` by `inner`. */
struct axis_pass {
    const void *source;
    void *target;
    bool source_single, target_single;
    const wm_footprint *footprints;
    size_t outer, from, to, inner;
};

/* TEAM threads make one output cell: one, or a warp where a footprint is long and its cells lie close together. */
template <int TEAM>
__global__ void resize_axis(const __grid_constant__ axis_pass p)
{
    const size_t count = p.outer * p.to * p.inner;
    const int member = static_cast<int>(threadIdx.x) % TEAM;
    for (size_t cell = wm_thread_index() / TEAM; cell < count; cell += wm_thread_count() / TEAM) {
        const size_t line = cell / p.inner;
        const wm_footprint f = p.footprints[line % p.to];
        const size_t first = (line / p.to * p.from + f.first) * p.inner + cell % p.inner;
        double sum = -0.0; /* which keeps the sign of any zero that is added */
        for (int i = member; i < f.count; i += TEAM)
            sum += wm_footprint_weight(&f, i) *
                   wm_cell_get(p.source, static_cast<ptrdiff_t>(first + i * p.inner), p.source_single);
        for (int apart = TEAM / 2; apart > 0; apart /= 2)
            sum += __shfl_down_sync(WM_ALL_LANES, sum, apart);
        if (member == 0)
            wm_cell_set(p.target, static_cast<ptrdiff_t>(cell), sum, p.target_single);
    }
}

wm_status run_pass(wm_run *run, axis_pass p, wm_error *err)
{
    const bool by_warps = p.footprints[0].count >= LEAST_FOR_A_WARP && p.inner < WM_WARP;
    p.footprints = static_cast<const wm_footprint *>(wm_run_put(run, p.footprints, p.to * sizeof *p.footprints, err));
    if (!p.footprints)
        return err->status;
    const size_t threads = p.outer * p.to * p.inner * (by_warps ? WM_WARP : 1);
    return wm_launch(run->stream, by_warps ? resize_axis<WM_WARP> : resize_axis<1>,
                     {WM_CEIL_DIV(threads, THREADS), THREADS}, p, err);
}

/* The axis that shrinks more goes first, so the grid between the two is no larger than the larger of the others. */
wm_status resize(wm_run *run, const wm_resampling *job, wm_error *err)
{
    size_t sides[] = {static_cast<size_t>(job->from[0]), static_cast<size_t>(job->from[1])};
    const int first = job->to[0] * sides[1] <= job->to[1] * sides[0] ? 0 : 1;
    double *between = nullptr;
    WM_TRY_RUN_ALLOC(run, between, job->to[first] * sides[1 - first], err);
    for (int axis = first, turn = 0; turn < 2; axis = 1 - axis, turn++) {
        const axis_pass p = {turn ? between : job->source,
                             turn ? job->target : between,
                             !turn && job->single,
                             turn && job->single,
                             job->footprints[axis],
                             axis ? sides[0] : 1,
                             sides[axis],
                             static_cast<size_t>(job->to[axis]),
                             axis ? 1 : sides[1]};
        WM_TRY(run_pass(run, p, err));
        sides[axis] = p.to;
    }
    return WM_OK;
}

/* A thread makes a cell and its three mirror images. A warp has 8 columns of 4 rows, whose source cells lie together.
 */
constexpr int PATCH_COLUMNS = 8, PATCH_ROWS = THREADS / PATCH_COLUMNS;

WM_SHARED size_t count_patches(const wm_resampling &job)
{
    return static_cast<size_t>(WM_CEIL_DIV(wm_half_side(&job, 0), PATCH_ROWS)) *
           WM_CEIL_DIV(wm_half_side(&job, 1), PATCH_COLUMNS);
}

__device__ __forceinline__ double value_at(const wm_resampling &job, const wm_corners &c, bool flipped)
{
    double cells[2][2] = {};
    WM_UNROLL
    for (int i = 0; i < 4; i++) {
        const int plain = i / 2 ? c.lower : c.upper;
        const ptrdiff_t row = flipped ? wm_flipped_row(&job, plain) : plain;
        cells[i / 2][i % 2] =
            wm_cell_get(job.source, row * job.from[1] + c.column + i % 2 * wm_column_step(&job), job.single);
    }
    return WM_BILINEAR(cells[0], cells[1], c.down, c.across);
}

__global__ void draw_disc(const __grid_constant__ wm_resampling job)
{
    const size_t patches_across = WM_CEIL_DIV(wm_half_side(&job, 1), PATCH_COLUMNS);
    for (size_t patch = blockIdx.x; patch < count_patches(job); patch += gridDim.x) {
        const int down = static_cast<int>(patch / patches_across * PATCH_ROWS + threadIdx.x / PATCH_COLUMNS);
        const int across = static_cast<int>(patch % patches_across * PATCH_COLUMNS + threadIdx.x % PATCH_COLUMNS);
        if (down >= wm_half_side(&job, 0) || across >= wm_half_side(&job, 1))
            continue;
        const wm_polar polar = wm_polar_at(&job, down, across);
        WM_UNROLL
        for (int image = 3; image >= 0; image--) {
            const bool turned = image / 2, flipped = image % 2;
            const double value =
                polar.column < 0 ? job.fill : value_at(job, wm_corners_of(&job, turned, polar), flipped);
            wm_cell_set(job.target, wm_image_cell(&job, turned, flipped, down, across), value, job.single);
        }
    }
}

wm_status draw(wm_run *run, const wm_resampling *job, wm_error *err)
{
    return wm_launch(run->stream, draw_disc, {count_patches(*job), THREADS}, *job, err);
}

} // namespace

const wm_mapping_ops wm_resize_cuda = {resize}, wm_disc_cuda = {draw};
