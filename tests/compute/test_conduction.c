/* Steady conduction: answers that are known, and the reference's for every kind of side and material. */
#include "tests/support/fits.h"
#include "tests/support/parts.h"

#include <math.h>
#include <string.h>

TestSuite(conduction, .timeout = 300);

#define ACROSS .sides = {[LEFT] = HELD(1), [RIGHT] = HELD(0)}

/* Resistances of 1/2, 1/2 + 1/8 and 1/8 + 3/4 carry 20 / 2, in each of two rows. This checks the reference too. */
Test(conduction, a_wall_by_hand)
{
    const part wall = {matrix((const double[]){1, 4, 1, 4}, 2, 2),
                       .sides = {[LEFT] = HELD(30), [RIGHT] = FLUID(4.0 / 3, 10)}, .flux = true};
    const wm_record *got = CHECK_PART(wall);
    cr_assert_lt(worst_error(&output(got, "field")->array, (const double[]){25, 18.75, 25, 18.75}), 6e-5);
    cr_assert_lt(worst_error(&output(got, "flux")->array, (const double[]){0, 0, 0, 0, 10, 10, 10, 10}), 1e-4);
    cr_assert(fabs(flow_from(got, "left") - 20) < 2e-4 && fabs(flow_from(got, "right") + 20) < 2e-4);
}

Test(conduction, layers_give_their_harmonic_and_arithmetic_means)
{
    const double layers[] = {1, 1, 40, 40, 0.5, 7}, arithmetic = 89.5 / 6, harmonic = 6 / (4.05 + 1.0 / 7);
    for (size_t depth = 0; depth <= 3; depth += 3) {
        const extent size = {5, 6, depth};
        const part stack = {uniform_grid(size, 0), .spacing = {0.5, 0.2, 3}, .effective = "all"};
        for (size_t cell = 0; cell < cell_count(size); cell++)
            cells_of(stack.cells)[cell] = layers[cell / size.x % size.y];
        const double *wholes = column_in(CHECK_PART(stack), "effective", "conductivity");
        for (int axis = 0; axis < stack.cells.array.rank; axis++)
            cr_assert_float_eq(wholes[axis] / (axis == 1 ? harmonic : arithmetic), 1, 1e-5);
    }
}

/* The published value is on the cooled side, 0.2 m from the held one. */
Test(conduction, nafems_t4)
{
    const double k = 52, h = 750, step = 1.0 / 200;
    const part plate = {uniform_grid((extent){120, 200}, k), .spacing = {step, step},
                        .sides = {[BOTTOM] = HELD(100), [RIGHT] = FLUID(h, 0), [TOP] = FLUID(h, 0)}};
    const double *field = reals(solve(cpu(), "conduction", request_for(&plate)), "field");
    const double centre = (field[159 * 120 + 119] + field[160 * 120 + 119]) / 2;
    cr_assert_float_eq(centre / (1 + h * step / (2 * k)), 18.25, 0.01);
}

Test(conduction, every_kind_of_side_on_every_side)
{
    const medium kinds[SIDES] = {HELD(5), FLUX(4), FLUID(3, -1), HELD(-2), FLUX(-1.5), FLUID(0.2, 7)};
    for (int turn = 0; turn < 6; turn++) {
        const extent size = turn < 3 ? (extent){9, 7} : (extent){6, 5, 4};
        part p = {random_grid(size, 1, 10, 1), .source = wm_real(0.8), .spacing = {0.45, 0.2, 0.7}, .flux = true};
        for (int side = 0; side < 2 * p.cells.array.rank; side++)
            p.sides[side] = kinds[(side + turn) % SIDES];
        check_part(&p, NULL, formatted("turn %d", turn));
    }
}

/* The last two rows are not used. */
Test(conduction, every_kind_of_material)
{
    for (int rank = 2; rank <= 3; rank++) {
        const extent size = rank == 2 ? (extent){19, 14} : (extent){9, 7, 6};
        const part p = {patches(size, LIST(0.05, 0.25, 0.25, 0.15, 0.1, 0.05, 0.05, 0.05), 1),
                        MATERIALS(HELD(40, .name = "pipe"), SOLID(2, .amount = 30, .name = "brick"), LAYERED(9, 0.3, 2),
                                  SOLID(0.5, .amount = -4), FLUID(6, -5, .name = "air"), LAYERED(0, 3, 1), SOLID(0),
                                  FLUID(0, 9), HELD(12), HELD(1e9), SOLID(1e9)),
                        .spacing = {0.2, 0.05, 0.3},
                        .sides = {[LEFT] = HELD(0), [TOP] = FLUX(11), [RIGHT] = FLUID(2, 25)}, .flux = true};
        CHECK_PART(p);
    }
}

Test(conduction, a_source_number_and_a_flux_pass_over_cells_that_do_not_conduct)
{
    const part p = {matrix((const double[]){2, 2, 0, 0, 2, 0}, 2, 3), .source = wm_real(3), .spacing = {0.5, 2},
                    .sides = {[LEFT] = FLUX(7), [BOTTOM] = HELD(0)}};
    const wm_record *got = CHECK_PART(p);
    cr_assert_eq(flow_from(got, "left"), 7 * 2);
    cr_assert_float_eq(flow_from(got, "bottom"), -(7 * 2 + 3 * 3), 1e-4);
}

/* Each set of labels arrives in another type: bytes, int32 and uint32. */
Test(conduction, labels_of_any_size_in_any_order)
{
    const wm_value sets[] = {LIST(255, 0, 128), LIST(70000, -2147483648.0, -1), LIST(4294967295.0, 3, 2147483648.0)};
    for (size_t i = 0; i < WM_COUNT(sets); i++) {
        const part p = {painted(patches((extent){7, 5}, LIST(0.2, 0.4), 2), sets[i]),
                        MATERIALS(HELD(3), SOLID(1, .amount = 1), SOLID(20)), cells_of(sets[i]), ACROSS};
        check_part(&p, NULL, formatted("set %zu", i));
    }
}

Test(conduction, conductivities_in_float32)
{
    const extent size = {7, 5, 3};
    const part p = {with_dtype(random_grid(size, 0.01, 10, 3), WM_FLOAT32), .source = random_grid(size, -1, 1, 4),
                    ACROSS, .tolerance = 1e-8, .flux = true};
    CHECK_PART(p);
}

Test(conduction, hundreds_of_materials)
{
    enum { COUNT = 400 };
    medium materials[COUNT];
    const wm_value labels = vector(zeros(COUNT), COUNT);
    for (int i = 0; i < COUNT; i++) {
        materials[i] = i % 20 == 0 ? HELD(i) : i % 20 == 1 ? FLUID(i, -i) : SOLID(i, .amount = i % 7);
        cells_of(labels)[i] = i * 7919 % 100003;
    }
    const part p = {painted(random_grid((extent){31, 19}, 0, COUNT, 5), labels), materials, COUNT, cells_of(labels)};
    CHECK_PART(p);
}

/* A ring of conductivity 0 round 2 by 2 cells that conduct, at rows 3 and 4 and columns 8 and 9. */
static wm_value with_an_island(void)
{
    const wm_value k = uniform_grid((extent){12, 7}, 1);
    for (size_t y = 2; y <= 5; y++)
        for (size_t x = 7; x <= 10; x++)
            cells_of(k)[y * 12 + x] = x > 7 && x < 10 && y > 2 && y < 5 ? 9 : 0;
    return k;
}

Test(conduction, a_floating_part_is_not_solved_and_may_have_no_source)
{
    const part p = {with_an_island(), .source = uniform_grid((extent){12, 7}, 0),
                    .sides = {[LEFT] = HELD(8), [TOP] = FLUID(1, 5)}, .flux = true};
    cells_of(p.source)[14] = 9;
    const wm_record *got = CHECK_PART(p);
    cr_assert(reals(got, "field")[4 * 12 + 9] == 0 && wm_array_get(&output(got, "solved")->array, 4 * 12 + 9) == 0);

    cells_of(p.source)[4 * 12 + 9] = 1;
    FOR_EACH_DEVICE (d)
        assert_fails(d, "conduction", request_for(&p), WM_INVALID_INPUT, "conductivity", "row 4, column 9");
}

Test(conduction, a_part_with_no_steady_state_is_refused)
{
    const wm_value cut = matrix((const double[]){1, 0, 1, 1, 0, 1}, 2, 3);
    const part heated = {cut, .sides = {[LEFT] = HELD(8), [RIGHT] = FLUX(1)}};
    const part insulator = {cut, MATERIALS(SOLID(0, .amount = 1), SOLID(1)), ACROSS};
    const part untouched = {cut, MATERIALS(SOLID(1), SOLID(0)), ACROSS}, uncooled = {cut, .sides = {FLUID(0, 1)}};
    FOR_EACH_DEVICE (d) {
        assert_fails(d, "conduction", request_for(&heated), WM_INVALID_INPUT, "conductivity", "row 1, column 3");
        assert_fails(d, "conduction", request_for(&insulator), WM_INVALID_INPUT, "image", "row 1, column 2");
        assert_fails(d, "conduction", request_for(&untouched), WM_INVALID_INPUT, "sides", "no cell that conducts");
        assert_fails(d, "conduction", request_for(&uncooled), WM_INVALID_INPUT, "sides", "held or cooled");
    }
}

/* The two halves meet at one corner, which carries nothing. */
Test(conduction, a_sample_that_nothing_crosses_has_exactly_0)
{
    part p = {random_grid((extent){15, 12}, 1, 2, 6), .effective = "all"};
    for (size_t y = 0; y < 12; y++)
        cells_of(p.cells)[y * 15 + 7 + y / 6] = 0;
    const double *wholes = column_in(CHECK_PART(p), "effective", "conductivity");
    cr_assert(wholes[0] == 0 && wholes[1] > 1);

    p.cells = uniform_grid((extent){3, 2, 2}, 0);
    cr_assert_eq(column_in(CHECK_PART(p), "effective", "conductivity")[2], 0);
}

Test(conduction, the_effective_conductivity_of_pores)
{
    for (int axis = 0; axis < 3; axis++) {
        part p = {patches((extent){9, 8, 7}, LIST(0.5), 7), MATERIALS(SOLID(0), LAYERED(2.5, 1, 4)),
                  .spacing = {1.5, 1, 2}, .effective = formatted("%c", 'x' + axis), .flux = true};
        p.sides[(2 * axis + 3) % SIDES] = PERIODIC;
        p.spares_emulator = axis < 2;
        check_part(&p, NULL, p.effective);
    }
}

/* A small residual says little here: each island can be far off with next to no flow. */
Test(conduction, islands_a_million_times_more_conductive)
{
    for (int rank = 2; rank <= 3; rank++) {
        const extent size = rank == 2 ? (extent){50, 41} : (extent){13, 10, 9};
        part p = {patches(size, LIST(0.15), 8), MATERIALS(SOLID(1), SOLID(1e-6)), ACROSS};
        const answer exact = exact_answer(&p);
        for (int digits = 3; digits <= 8; digits++) {
            p.tolerance = pow(10, -digits);
            p.spares_emulator = rank == 2 || digits != 8;
            check_part(&p, &exact, formatted("%d-D, tolerance %g", rank, p.tolerance));
        }
    }
}

/* It is ten million times further from the ambient than its ends are from each other. */
Test(conduction, a_weakly_cooled_part)
{
    const double biot = 1e-7;
    part p = {random_grid((extent){20, 12}, 1, 3, 9), .source = wm_real(1), .sides = {[RIGHT] = FLUID(biot / 20, 20)}};
    cr_assert_float_eq(flow_from(CHECK_PART(p), "right"), -240, 240e-5);

    p.source = (wm_value){0};
    p.sides[LEFT] = FLUID(3 * biot / 20, 100);
    CHECK_PART(p);
}

/* Errors are measured against the range and the largest flow, and here those are 0. */
Test(conduction, no_range_or_no_flow)
{
    const extent size = {23, 11};
    const part level = {random_grid(size, 1, 100, 10), .sides = {[LEFT] = HELD(0.1), [BOTTOM] = FLUID(2, 0.1)}};
    cr_assert_eq(flow_from(CHECK_PART(level), "left"), 0);

    const part sheet = {random_grid((extent){40, 1}, 1, 100, 11), .sides = {[TOP] = HELD(1), [BOTTOM] = HELD(0.3)}};
    CHECK_PART(sheet);

    const part dipole = {painted(patches(size, LIST(0.5), 1), LIST(1, 1e6)), .source = uniform_grid(size, 0),
                         .sides = {[LEFT] = FLUID(0.01, 1)}, .spares_emulator = true};
    cells_of(dipole.source)[30] = 1;
    cells_of(dipole.source)[200] = -1;
    CHECK_PART(dipole);
}

Test(conduction, any_offset_and_any_units)
{
    static const struct {
        double offset, value, conductivity, length;
    } units[] = {{-1e9, 1, 1, 1}, {101325, 1e-3, 1, 1}, {0, 1e-20, 1e-25, 1e-9}, {0, 1e100, 1e90, 1e12}};
    for (size_t i = 0; i < WM_COUNT(units); i++) {
        const double offset = units[i].offset, u = units[i].value, k = units[i].conductivity, step = units[i].length;
        const part p = {patches((extent){11, 9, 3}, LIST(0.6, 0.33, 0.03), 12),
                        MATERIALS(SOLID(k, .amount = 0.01 * u * k / (step * step)), SOLID(300 * k), SOLID(0),
                                  FLUID(0.5 * k / step, offset + u / 4)),
                        .spacing = {step, step, step}, .sides = {[LEFT] = HELD(offset + u), [RIGHT] = HELD(offset)},
                        .spares_emulator = i % 3 != 0};
        check_part(&p, NULL, formatted("units %zu", i));
    }
}

/* This is far beyond the contrast that is promised. Some such parts can be solved, and the others must say so. */
Test(conduction, a_job_that_cannot_reach_its_tolerance_fails)
{
    int failures = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        const wm_value k = painted(patches((extent){16, 16}, LIST(0.6), seed), LIST(1, 1e20));
        wm_record result;
        wm_error err;
        if (try_solve(cpu(), "conduction", request_for(&(part){k, .effective = "x"}), &result, &err) == WM_OK) {
            const double exact = -exact_answer(&(part){k, ACROSS}).flows[RIGHT];
            cr_assert_float_eq(*column_in(&result, "effective", "conductivity") / exact, 1, 1e-4, "seed %d", (int)seed);
            continue;
        }
        cr_assert(err.status == WM_NOT_CONVERGED && strstr(err.detail, "too far apart"), "%s", err.detail);
        failures++;
    }
    cr_assert_gt(failures, 0);
}

Test(conduction, a_conductance_that_float32_cannot_hold_is_a_failure)
{
    const part p = {painted(patches((extent){16, 16}, LIST(0.6), 1), LIST(1e-40, 1)), ACROSS};
    assert_fails(cpu(), "conduction", request_for(&p), WM_NOT_CONVERGED, "tolerance", "over 1e25 times");
}

Test(conduction, numbers_beyond_float64_are_a_failure)
{
    const part huge = {uniform_grid((extent){3, 3, 3}, 1e300), .spacing = {1e9, 1e9, 1e9}, ACROSS};
    const part hot = {uniform_grid((extent){3, 3}, 1e-200), .source = wm_real(1e200), ACROSS};
    FOR_EACH_DEVICE (d) {
        assert_fails(d, "conduction", request_for(&huge), WM_DIVERGED, "", "use other units");
        assert_fails(d, "conduction", request_for(&hot), WM_DIVERGED, "", "use other units");
    }
}
