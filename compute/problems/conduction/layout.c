#include "compute/problems/conduction/layout.h"

/* The user's order is kept where it will do, since cells are then read in the order in which they lie. */
static void order_axes(const size_t sizes[3], int axes[3])
{
    enum { LONG_ROW = 96, MANY_PLANES = 32 };
    size_t least_waste = SIZE_MAX;
    for (int axis = 0; axis < 3; axis++) {
        const size_t waste = sizes[axis] >= LONG_ROW ? 0 : 6 * WM_ROUND_UP(sizes[axis], 16) / sizes[axis] - 6;
        if (waste < least_waste) {
            least_waste = waste;
            axes[0] = axis;
        }
    }
    const int inner = axes[0] == 0 ? 1 : 0, outer = axes[0] == 2 ? 1 : 2;
    const bool swaps = sizes[outer] < WM_MIN(sizes[inner], MANY_PLANES);
    axes[1] = swaps ? outer : inner;
    axes[2] = swaps ? inner : outer;
}

wm_part_layout wm_part_layout_of(const wm_conduction_input *in)
{
    const wm_conditions *conditions = in->conditions.product;
    const wm_array *grid = in->image.kind == WM_ARRAY ? &in->image.array : &in->conductivity.array;
    const int rank = grid->rank;
    wm_part_layout layout = {{WM_FLOAT64, rank, {grid->shape[0], grid->shape[1], rank == 3 ? grid->shape[2] : 0}},
                             wm_array_count(grid)};
    const size_t sizes[3] = {grid->shape[rank - 1], grid->shape[rank - 2], rank == 3 ? grid->shape[0] : 1};
    const size_t strides[3] = {1, sizes[0], sizes[0] * sizes[1]};
    order_axes(sizes, layout.axes);
    for (int i = 0; i < 3; i++) {
        const int axis = layout.axes[i];
        layout.size.along[i] = (int)sizes[axis];
        layout.strides[i] = (int)strides[axis];
        layout.wraps[i] = sizes[axis] > 1 && conditions->sides[2 * axis].kind == WM_PERIODIC;
        layout.spacing[i] = axis >= rank                   ? 1
                            : in->spacing.kind == WM_ARRAY ? wm_array_get(&in->spacing.array, (size_t)(rank - 1 - axis))
                                                           : in->spacing.real;
    }
    return layout;
}

int wm_network_axis(const wm_part_layout *layout, int users_axis)
{
    return layout->axes[0] == users_axis ? 0 : layout->axes[1] == users_axis ? 1 : 2;
}
