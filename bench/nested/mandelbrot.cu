/* Mandelbrot subdivision by dynamic parallelism, to time beside the flat queue: each rectangle's block launches its
 * children. It needs a real GPU: neither the emulator nor a PTX interpreter can run child launches.
 *
 *     nested-mandelbrot RE IM SPAN SIDE LIMIT FILE
 *
 * It writes the counts of the rows that are no mirror image to FILE, and prints the best of three times in seconds, the
 * copy to the host included. */
#include "compute/problems/mandelbrot/view.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace
{

constexpr int THREADS = 128;

__device__ unsigned failed_launches;

__device__ void count_pixel(const wm_view &view, int row, int column)
{
    const double a = wm_view_re(&view, column), b = wm_view_im(&view, row);
    double x = 0, y = 0, seen_x = 0, seen_y = 0;
    uint32_t count = 0;
    for (uint32_t step = wm_surely_inside(a, b) ? view.limit : 0; step < view.limit;) {
        WM_ORBIT_STEP(double, x, y, a, b);
        step++;
        count = WM_ORBIT_SIZE(x, y) > 4 ? step : 0;
        if (count > 0 || (x == seen_x && y == seen_y))
            break;
        if ((step & (step - 1)) == 0) {
            seen_x = x;
            seen_y = y;
        }
    }
    view.counts[wm_view_pixel(&view, row, column)] = count;
}

__global__ void count_lattice(const wm_view view)
{
    const size_t index = static_cast<size_t>(blockIdx.x) * THREADS + threadIdx.x;
    int row = 0, column = 0;
    if (index < wm_lattice_pixels(&view) && wm_lattice_pixel(&view, index, &row, &column))
        count_pixel(view, row, column);
}

/* A block takes a rectangle whose border is known. A child grid sees what its parent wrote before the launch. */
__global__ void subdivide(const wm_view view, int top, int left, int side)
{
    const int thread = static_cast<int>(threadIdx.x);
    const wm_rectangle r = wm_rectangle_at(&view, top + static_cast<int>(blockIdx.y) * side,
                                           left + static_cast<int>(blockIdx.x) * side, side);
    if (wm_rectangle_is_all_border(r))
        return;
    const uint32_t count = view.counts[wm_view_pixel(&view, r.top, r.left)];
    if (__syncthreads_and(wm_border_is_uniform(&view, r, thread, THREADS)) && wm_may_fill(&view, r, count)) {
        const int width = r.right - r.left - 1;
        for (int i = thread; i < (r.bottom - r.top - 1) * width; i += THREADS)
            view.counts[wm_view_pixel(&view, r.top + 1 + i / width, r.left + 1 + i % width)] = count;
        return;
    }
    for (int i = thread, row = 0, column = 0; i < wm_inner_pixels(side); i += THREADS)
        if (wm_inner_pixel(r, side, i, &row, &column))
            count_pixel(view, row, column);
    __syncthreads();
    if (thread == 0 && side > WM_LEAF_SIDE) {
        subdivide<<<dim3(2, 2), THREADS, 0, cudaStreamFireAndForget>>>(view, r.top, r.left, side / 2);
        if (cudaGetLastError() != cudaSuccess)
            atomicAdd(&failed_launches, 1);
    }
}

void require(bool holds, const char *what)
{
    if (holds)
        return;
    std::fprintf(stderr, "%s failed: %s\n", what, cudaGetErrorString(cudaGetLastError()));
    std::exit(EXIT_FAILURE);
}

double draw(const wm_view &view, std::vector<uint32_t> &counts)
{
    const auto began = std::chrono::steady_clock::now();
    const dim3 roots(wm_rectangles_along(view.columns, WM_ROOT_SIDE), wm_rectangles_along(view.rows, WM_ROOT_SIDE));
    count_lattice<<<static_cast<unsigned>(WM_CEIL_DIV(wm_lattice_pixels(&view), THREADS)), THREADS>>>(view);
    subdivide<<<roots, THREADS>>>(view, 0, 0, WM_ROOT_SIDE);
    require(cudaMemcpy(counts.data(), view.counts, counts.size() * sizeof counts[0], cudaMemcpyDeviceToHost) ==
                cudaSuccess,
            "a kernel");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

} // namespace

int main(int count, char **words)
{
    if (count != 7 || std::atoi(words[4]) < 4) {
        std::fputs("usage: nested-mandelbrot RE IM SPAN SIDE LIMIT FILE, with a SIDE of at least 4\n", stderr);
        return 2;
    }
    const int side = std::atoi(words[4]);
    wm_view view =
        wm_view_of(std::atof(words[1]), std::atof(words[2]), std::atof(words[3]), side, side, std::atoi(words[5]));
    std::vector<uint32_t> counts(static_cast<size_t>(view.rows) * side);

    /* Room for a launch from every rectangle that could make one, since they may all be pending at once. */
    const size_t launches = 2048 + counts.size() / (3 * WM_LEAF_SIDE * WM_LEAF_SIDE);
    require(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, launches) == cudaSuccess, "reserving launches");
    require(cudaMalloc(&view.counts, counts.size() * sizeof counts[0]) == cudaSuccess, "allocating");
    double best_s = draw(view, counts);
    for (int again = 0; again < 2; again++)
        best_s = fmin(best_s, draw(view, counts));

    unsigned failed = 0;
    require(cudaMemcpyFromSymbol(&failed, failed_launches, sizeof failed) == cudaSuccess, "counting failures");
    if (failed > 0) {
        std::fprintf(stderr, "%u child launches failed, with room for %zu\n", failed, launches);
        return EXIT_FAILURE;
    }
    std::FILE *file = std::fopen(words[6], "wb");
    require(file && std::fwrite(counts.data(), sizeof counts[0], counts.size(), file) == counts.size() &&
                std::fclose(file) == 0,
            "writing the counts");
    std::printf("%.9f\n", best_s);
    return 0;
}
