#include "compute/problems/conduction/results.h"

#include "compute/core/field.h"

#include <string.h>

/* Many strips keep a GPU busy, but their tallies should take no more than a byte for each cell. */
static size_t strip_cells(size_t cells, size_t media)
{
    return WM_MAX(WM_MAX(cells >> 17, 256), media * sizeof(wm_medium_tally));
}

double wm_finishing_bytes(size_t cells, size_t media)
{
    const size_t strips = WM_CEIL_DIV(cells, strip_cells(cells, media));
    return (double)(strips * media * sizeof(wm_medium_tally));
}

wm_status wm_part_finish(wm_part_system *system, double *field, wm_medium_tally *tallies, wm_error *err)
{
    wm_run *run = system->run;
    wm_part_pass *pass = &system->pass;
    const size_t media = (size_t)pass->medium_count, each = strip_cells(system->layout.cells, media);
    const size_t strips = WM_CEIL_DIV(system->layout.cells, each), bytes = strips * media * sizeof *tallies;
    const wm_run_mark mark = wm_run_take_mark(run);
    wm_medium_tally *of_strips;
    WM_TRY_ALLOC(&run->arena, of_strips, strips * media, err);
    if (!(pass->tallies = wm_run_mirror(run, of_strips, bytes, err)))
        return err->status;
    pass->strip_cells = (int)each;
    pass->out = field;
    WM_TRY((WM_OPS(run, wm_part_on_cpu, wm_part_on_gpu))
               ->finish_strip(run, pass, wm_row_of(strips, 5e-9 * (double)each, NULL), err));
    WM_TRY(wm_run_copy_out(run, of_strips, pass->tallies, bytes, err));

    memcpy(tallies, of_strips, media * sizeof *tallies);
    for (const wm_medium_tally *one = of_strips + media; one < of_strips + strips * media;) {
        for (wm_medium_tally *all = tallies; all < tallies + media; all++, one++)
            *all = (wm_medium_tally){all->sum + one->sum, all->cells + one->cells, WM_MIN(all->least, one->least),
                                     WM_MAX(all->most, one->most)};
    }
    return wm_run_release(run, mark, WM_OK, err);
}

wm_status wm_part_find_flux(wm_part_system *system, double *flux, wm_error *err)
{
    for (int axis = 0; axis < 3; axis++)
        system->pass.flux_places[axis] = system->layout.shape.rank - 1 - system->layout.axes[axis];
    system->pass.out = flux;
    return WM_PASS(system, find_flux, 25e-9, NULL, err);
}

/* A table that is filled a row at a time. Its columns of text come first. */
typedef struct {
    wm_column *columns;
    size_t texts, width, rows;
} table;

static wm_status open_table(table *t, const char *const *names, size_t texts, size_t most_rows, wm_arena *arena,
                            wm_error *err)
{
    *t = (table){.texts = texts};
    while (names[t->width])
        t->width++;
    WM_TRY_ALLOC(arena, t->columns, t->width, err);
    for (size_t i = 0; i < t->width; i++) {
        void *cells = wm_arena_alloc(arena, most_rows, sizeof(double), err);
        if (!cells)
            return WM_UNAVAILABLE;
        t->columns[i] =
            i < texts ? (wm_column){names[i], .texts = {cells}} : (wm_column){names[i], {WM_FLOAT64, 1, {0}, cells}};
    }
    return WM_OK;
}

typedef struct {
    const char *texts[2];
    double numbers[4];
} table_row;

static void add_row(table *t, table_row row)
{
    for (size_t i = 0; i < t->texts; i++)
        ((const char **)t->columns[i].texts.items)[t->columns[i].texts.count++] = row.texts[i];
    for (size_t i = t->texts; i < t->width; i++)
        ((double *)t->columns[i].numbers.data)[t->columns[i].numbers.shape[0]++] = row.numbers[i - t->texts];
    t->rows++;
}

static wm_value value_of(const table *t)
{
    return wm_table_value((wm_table){t->rows, t->width, t->columns});
}

wm_status wm_part_tabulate(const wm_part_system *system, const wm_medium_tally *tallies, wm_conduction_output *out,
                           wm_error *err)
{
    enum { CELLS_COLUMN = 2 };
    wm_arena *arena = &system->run->arena;
    const int count = system->pass.medium_count;
    table flows, regions;
    WM_TRY(open_table(&flows, WM_CHOICES("boundary", "flow"), 1, (size_t)count, arena, err));
    WM_TRY(
        open_table(&regions, WM_CHOICES("label", "name", "cells", "min", "mean", "max"), 2, (size_t)count, arena, err));
    for (int row = 0; row < count; row++) {
        const int i = row < WM_PART_SIDES ? 2 * wm_network_axis(&system->layout, row / 2) + row % 2 : row;
        const wm_medium *medium = wm_part_medium(system, i);
        const wm_medium_tally *t = &tallies[i];
        const double mean = fmin(fmax(t->sum / t->cells + system->pass.offset, t->least), t->most);
        if (medium->kind == WM_SOLID && t->cells > 0)
            add_row(&regions, (table_row){{medium->label_text, medium->name}, {t->cells, t->least, mean, t->most}});
        else if (medium->kind == WM_SOLID)
            add_row(&regions, (table_row){{medium->label_text, medium->name}, {0, NAN, NAN, NAN}});
        else if (medium->kind != WM_INSULATED && medium->kind != WM_PERIODIC)
            add_row(&flows, (table_row){{*medium->name ? medium->name : medium->label_text}, {t->sum}});
    }
    out->flows = value_of(&flows);
    if (system->pass.part.medium_of)
        out->regions = value_of(&regions);
    return wm_array_convert(&regions.columns[CELLS_COLUMN].numbers, WM_INT64, arena, err);
}

wm_status wm_part_warn_of_idle_sides(const wm_part_system *system, const wm_medium_tally *tallies, wm_error *err)
{
    for (int i = 0; i < WM_PART_SIDES; i++) {
        const wm_medium *side = wm_part_medium(system, i);
        const bool should_act =
            side->kind == WM_HELD || side->kind == WM_FLUX || (side->kind == WM_FLUID && side->h > 0);
        if (should_act && tallies[i].cells == 0)
            WM_TRY(wm_run_warn(system->run, err, WM_WARN_NO_EFFECT, "sides",
                               "%s made no difference, since no solved cell that conducts lies along it. If the image "
                               "has a margin there, crop it",
                               side->name));
    }
    return WM_OK;
}

wm_status wm_part_tabulate_effective(const wm_part_system *system, const double flows[3], wm_conduction_output *out,
                                     wm_error *err)
{
    static const char *const names[] = {"x", "y", "z"};
    table effective;
    WM_TRY(open_table(&effective, WM_CHOICES("axis", "conductivity", "tortuosity"), 1, 3, &system->run->arena, err));
    for (int users_axis = 0; users_axis < 3; users_axis++) {
        if (isnan(flows[users_axis]))
            continue;
        const int axis = wm_network_axis(&system->layout, users_axis);
        const double length = system->layout.size.along[axis], cells = (double)system->layout.cells;
        const double half_step = system->pass.part.half_steps[axis];
        const double whole = flows[users_axis] * 2 * half_step * length * length / cells;
        const double mean = system->survey.sums[axis] * half_step / cells;
        add_row(&effective, (table_row){{names[users_axis]}, {whole, whole > 0 ? mean / whole : NAN}});
    }
    out->effective = value_of(&effective);
    return WM_OK;
}
