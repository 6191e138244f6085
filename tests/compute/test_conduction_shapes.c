/* Shapes that the solver lays out in different ways: padded rows, wraps, and axes in another order. */
#include "tests/support/parts.h"

TestSuite(conduction_shapes, .timeout = 300);

static const char *name_of(extent size)
{
    return formatted("x %zu, y %zu, z %zu", size.x, size.y, size.z);
}

/* No two axes or sides are alike in it, so none can stand for another. */
static part lopsided(extent size)
{
    static medium materials[2];
    materials[0] = LAYERED(1, 3, 0.2, .amount = 2);
    materials[1] = LAYERED(40, 7, 15, .amount = -1);
    part p = {painted(random_grid(size, 0, 2, 1), LIST(0, 1)),
              materials,
              WM_COUNT(materials),
              .spacing = {0.5, 0.8, 0.3},
              .sides = {HELD(1), FLUID(3, -2), FLUX(0.7), HELD(4)},
              .flux = true};
    if (size.z) {
        p.sides[FRONT] = FLUID(0.1, 9);
        p.sides[BACK] = FLUX(-0.4);
    }
    return p;
}

/* A row is padded to a multiple of 16 cells. With no padding, the slot before a row's first is a cell of another. The
 * other axes are short, so that the rows stay along x. */
Test(conduction_shapes, rows_with_and_without_padding)
{
    static const size_t lengths[] = {1, 2, 15, 16, 17, 32, 33};
    for (size_t i = 0; i < 4 * WM_COUNT(lengths); i++) {
        const size_t length = lengths[i / 4], others = WM_MIN(length, 4);
        const extent size = {length, others, i % 2 ? others : 0};
        const bool wraps = i / 2 % 2;
        part p = lopsided(size);
        if (wraps)
            p.sides[LEFT] = p.sides[RIGHT] = PERIODIC;
        p.spares_emulator = (length != 16 || !size.z) && (length != 17 || size.z) && length > 1;
        check_part(&p, NULL, formatted("%s%s", name_of(size), wraps ? ", periodic" : ""));
    }
}

/* The first six put the axes in each of their orders. */
Test(conduction_shapes, thin_parts)
{
    static const extent sizes[] = {{16, 2, 5}, {16, 5, 2}, {2, 16, 5}, {5, 16, 2}, {2, 5, 16},
                                   {5, 2, 16}, {3, 31},    {1, 300},   {300, 1},   {1, 1, 70},
                                   {1, 9, 14}, {6, 1, 33}, {14, 9, 1}, {2, 2500},  {2, 2, 500}};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        part p = lopsided(sizes[i]);
        p.spares_emulator = i < 4 || i > 7;
        check_part(&p, NULL, name_of(sizes[i]));

        const part sample = {p.cells, MATERIALS(LAYERED(1, 3, 0.2), LAYERED(40, 7, 15)), .spacing = {0.5, 0.8, 0.3},
                             .effective = "all", .spares_emulator = true};
        if (i < 12)
            check_part(&sample, NULL, formatted("%s, effective", name_of(sizes[i])));
    }
}

/* An odd size gets an extra layer of cells, and gives odd lattices further down. */
Test(conduction_shapes, each_axis_may_be_periodic_at_any_size)
{
    static const size_t lengths[] = {1, 2, 3, 6, 11};
    for (size_t i = 0; i < 5 * WM_COUNT(lengths); i++) {
        const size_t length = lengths[i / 5], axis = i % 5 % 3;
        const bool is_flat = i % 5 >= 3;
        const extent size = {axis == 0 ? length : 14, axis == 1 ? length : 7, is_flat ? 0 : axis == 2 ? length : 3};
        part p = lopsided(size);
        p.sides[2 * axis] = PERIODIC;
        p.sides[2 * axis + 1] = (medium){IS_INSULATED};
        p.spares_emulator = i % 6 != 0;
        check_part(&p, NULL, formatted("%s, periodic along %c", name_of(size), (int)('x' + axis)));
    }
}

Test(conduction_shapes, all_axes_may_be_periodic_at_once)
{
    static const extent sizes[] = {{7, 5, 3}, {8, 6, 4}, {2, 2, 2}, {3, 3, 3}, {13, 2, 9}, {21, 19}, {16, 24}};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        part p = {patches(sizes[i], LIST(0.5), 2), MATERIALS(SOLID(1, .amount = 1), SOLID(30), HELD(2)),
                  .sides = {[LEFT] = PERIODIC, [BOTTOM] = PERIODIC}, .flux = true, .spares_emulator = i > 0};
        p.sides[BACK].kind = sizes[i].z ? IS_PERIODIC : IS_INSULATED;
        cells_of(p.cells)[1] = 2;
        check_part(&p, NULL, name_of(sizes[i]));

        /* The axis that is measured is then not periodic. */
        cells_of(p.cells)[1] = 0;
        p.cells = painted(p.cells, LIST(1, 30));
        p.materials = NULL;
        p.material_count = 0;
        p.effective = "all";
        check_part(&p, NULL, formatted("%s, effective", name_of(sizes[i])));
    }
}

/* The wrap is all that joins the right half to anything held. */
Test(conduction_shapes, a_piece_is_connected_across_a_wrap)
{
    for (size_t length = 12; length <= 13; length++) {
        part p = {uniform_grid((extent){length, 3}, 0), MATERIALS(SOLID(1, .amount = 1), HELD(5), SOLID(0)),
                  .sides = {[RIGHT] = PERIODIC}};
        for (size_t y = 0; y < 3; y++) {
            cells_of(p.cells)[y * length + 4] = 1;
            cells_of(p.cells)[y * length + 5] = 2;
        }
        cr_assert_float_eq(flow_from(CHECK_PART(p), "1"), -3 * ((double)length - 2), 1e-3);
    }
}

Test(conduction_shapes, flat_and_long_cells)
{
    for (int thin_axes = 1; thin_axes <= 6; thin_axes++) {
        part p = {painted(patches((extent){11, 9, 7}, LIST(0.7), 3), LIST(1, 1000)),
                  .sides = {[TOP] = HELD(1), [BOTTOM] = FLUID(5, 0)}, .spares_emulator = thin_axes != 4};
        for (int axis = 0; axis < 3; axis++)
            p.spacing[axis] = thin_axes >> axis & 1 ? 0.01 : 1;
        check_part(&p, NULL, formatted("thin axes %d", thin_axes));
    }
}
