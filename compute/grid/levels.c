#include "compute/grid/levels.h"

#include <assert.h>

/* The left padding of one plane is the right ring of the one before. A pitch of many cache lines would put every plane
 * in one cache set. */
static wm_level level_of(int rows, int columns, int planes)
{
    const int pitch = WM_ROUND_UP(wm_quads(columns), WM_GRID_PAD) + WM_GRID_PAD;
    return (wm_level){NULL, rows, columns, pitch + (pitch % 64 == 0 ? WM_GRID_PAD : 0), planes};
}

static size_t floats_in(const wm_level *level)
{
    return ((size_t)wm_quads(level->rows) + 2) * (size_t)level->planes * (size_t)level->pitch + 2 * WM_GRID_PAD;
}

/* A CPU keeps one for each row of quads, and a GPU one for each 1024 quads. */
static size_t partials_for(int rows, int columns)
{
    return WM_GRID_SUMS *
           WM_MAX((size_t)wm_quads(rows), (size_t)wm_quads(rows) * (size_t)level_of(rows, columns, 1).pitch / 1024 + 1);
}

static size_t lay_out(wm_hierarchy *h, int rows, int columns, int count, int first_planes, int planes)
{
    size_t floats = 0;
    assert(count <= WM_MOST_LEVELS);
    for (h->count = 0; h->count < count; h->count++, rows = wm_quads(rows), columns = wm_quads(columns)) {
        h->levels[h->count] = level_of(rows, columns, h->count == 0 ? first_planes : planes);
        floats += floats_in(&h->levels[h->count]);
    }
    return floats;
}

double wm_hierarchy_bytes(int rows, int columns, int count, int first_planes, int planes)
{
    wm_hierarchy h;
    return 4 * (double)lay_out(&h, rows, columns, count, first_planes, planes) +
           8 * (double)partials_for(rows, columns);
}

wm_status wm_hierarchy_open(wm_run *run, wm_hierarchy *h, int rows, int columns, int count, int first_planes,
                            int planes, wm_error *err)
{
    float *memory = wm_run_zeros(run, lay_out(h, rows, columns, count, first_planes, planes), sizeof *memory, err);
    h->sums = wm_run_zeros(run, WM_GRID_SUMS, sizeof(double), err);
    h->partials = wm_run_alloc(run, partials_for(rows, columns), sizeof(double), err);
    if (!memory || !h->sums || !h->partials)
        return err->status;
    for (wm_level *level = h->levels; level < h->levels + count; memory += floats_in(level), level++)
        level->data = memory + (ptrdiff_t)level->planes * level->pitch + WM_GRID_PAD;
    return WM_OK;
}

/* A copy for each row would be slow if the rows are short, so then the whole level goes at once. */
void wm_state_planes(wm_state_pass *pass, const wm_level *level, int first, int count)
{
    enum { LEAST_ROW_BYTES = 16 << 10 };
    const size_t rows = (size_t)wm_quads(level->rows), pitch = (size_t)level->pitch;
    const size_t stride = (size_t)level->planes * pitch, row_bytes = (size_t)count * pitch * sizeof(float);
    if (row_bytes < LEAST_ROW_BYTES)
        wm_state_memory(pass, level->data, rows * stride * sizeof(float));
    else
        for (size_t y = 0; y < rows; y++)
            wm_state_memory(pass, level->data + y * stride + (size_t)first * pitch, row_bytes);
}

static void flush(wm_program *program)
{
    if (program->status == WM_OK)
        program->status =
            program->engine->perform(program->run, program->context, program->steps, program->count, program->err);
    program->count = 0;
}

wm_grid_step *wm_program_add(wm_program *program, int op, int level)
{
    if (program->count == WM_MOST_STEPS)
        flush(program);
    wm_grid_step *step = &program->steps[program->count++];
    *step = (wm_grid_step){(uint8_t)op, (uint8_t)level, 1, 0, WM_NO_SUM, WM_NO_SUM, WM_NO_SUM, 1};
    return step;
}

wm_status wm_program_finish(wm_program *program)
{
    flush(program);
    WM_TRY(program->status);
    WM_TRY(wm_run_checkpoint(program->run, program->state, program->progress, program->err));
    return wm_run_copy_out(program->run, program->sums, program->context->sums, sizeof program->sums, program->err);
}
