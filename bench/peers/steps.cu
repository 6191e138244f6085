/* One step of each stencil, a thread to a cell, as cupy_code.py launches them. Grids are `side` cells square. */

extern "C" __global__ void jacobi_step(const double *__restrict__ old, double *__restrict__ next, int side)
{
    const size_t x = 1 + blockIdx.x * blockDim.x + threadIdx.x, y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    const size_t i = y * side + x, last = side - 1;
    if (x < last && y < last)
        next[i] = 0.25 * (old[i - side] + old[i + side] + old[i - 1] + old[i + 1]);
}

/* z follows p in each buffer. A cell beside a wall also sets the wall's z, so a step is one launch. */
extern "C" __global__ void viscous_step(const double *__restrict__ p, double *__restrict__ p_next, int side,
                                        double reynolds)
{
    const size_t x = 1 + blockIdx.x * blockDim.x + threadIdx.x, y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    const size_t i = y * side + x, last = side - 1, cells = static_cast<size_t>(side) * side;
    if (x >= last || y >= last)
        return;
    const size_t w = i - 1, e = i + 1, s = i - side, n = i + side;
    const double *z = p + cells, here = 0.25 * (p[w] + p[e] + p[s] + p[n] - z[i]);
    double *z_next = p_next + cells;
    p_next[i] = here;
    z_next[i] = 0.25 * (z[w] + z[e] + z[s] + z[n]) -
                reynolds / 16 * ((p[n] - p[s]) * (z[e] - z[w]) - (p[e] - p[w]) * (z[n] - z[s]));
    if (x == 1 || x == last - 1)
        z_next[x == 1 ? w : e] = 2 * (here - p[x == 1 ? w : e]);
    if (y == 1 || y == last - 1)
        z_next[y == 1 ? s : n] = 2 * (here - p[y == 1 ? s : n]);
}

/* Euler's step of length 1. v follows u in each buffer, and the edges wrap. */
extern "C" __global__ void gray_scott_step(const double *__restrict__ u, double *__restrict__ u_next, int side)
{
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const unsigned i = y * side + x, last = side - 1, cells = side * side;
    if (x > last || y > last)
        return;
    const unsigned w = x == 0 ? i + last : i - 1, e = x == last ? i - last : i + 1;
    const unsigned s = y == 0 ? i + last * side : i - side, n = y == last ? x : i + side;
    const double *v = u + cells, growth = u[i] * v[i] * v[i];
    double *v_next = u_next + cells;
    u_next[i] = u[i] + 0.16 * (u[w] + u[e] + u[s] + u[n] - 4 * u[i]) - growth + 0.035 * (1 - u[i]);
    v_next[i] = v[i] + 0.08 * (v[w] + v[e] + v[s] + v[n] - 4 * v[i]) + growth - (0.035 + 0.06) * v[i];
}
