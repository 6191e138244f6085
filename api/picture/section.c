#include "api/picture/section.h"

#include "api/picture/line.h"
#include "compute/core/common.h"

#include <float.h>

/* How to find a slice's cells in an array. */
typedef struct {
    size_t first, row_stride, column_stride;
} placement;

typedef struct {
    const wm_array *values;
    const wm_picture_part *part;
    size_t rows, columns, components, component_stride;
    placement in_values, in_regions;
} slice;

const char *const wm_axis_names[WM_AXES] = {"z", "y", "x"};

const wm_section wm_section_cuts[WM_AXES] = {
    {WM_AXIS_Z, WM_AXIS_Y, WM_AXIS_X}, {WM_AXIS_X, WM_AXIS_Y, WM_AXIS_Z}, {WM_AXIS_Y, WM_AXIS_Z, WM_AXIS_X}};

wm_part_grid wm_part_grid_of(const wm_picture *picture)
{
    const wm_array *values = &picture->values;
    wm_part_grid grid = {.cells[WM_AXIS_Z] = 1, .is_flat = picture->part->spacing[2] == 0};
    const int rank = grid.is_flat ? 2 : 3;
    grid.components = values->rank > rank ? values->shape[0] : 0;
    for (int i = 0; i < rank; i++) {
        grid.cells[WM_AXES - rank + i] = values->shape[values->rank - rank + i];
        grid.spacing[WM_AXES - rank + i] = picture->part->spacing[i];
    }
    return grid;
}

static slice slice_of(const wm_section *section, const wm_picture *picture)
{
    const wm_part_grid grid = wm_part_grid_of(picture);
    const size_t *cells = grid.cells, strides[WM_AXES] = {cells[WM_AXIS_Y] * cells[WM_AXIS_X], cells[WM_AXIS_X], 1};
    const size_t count = cells[WM_AXIS_Z] * strides[WM_AXIS_Z], rows = cells[section->down];
    const size_t columns = cells[section->across];
    slice s = {&picture->values, picture->part, rows, columns, grid.components, count};
    s.in_values =
        (placement){cells[section->cut] / 2 * strides[section->cut], strides[section->down], strides[section->across]};
    s.in_regions = section->down < section->across ? (placement){0, columns, 1} : (placement){0, 1, rows};
    for (wm_axis earlier = WM_AXIS_Z; earlier < section->cut; earlier++)
        s.in_regions.first += cells[(earlier + 1) % WM_AXES] * cells[(earlier + 2) % WM_AXES];
    return s;
}

static size_t index_of(placement p, size_t row, size_t column)
{
    return p.first + row * p.row_stride + column * p.column_stride;
}

static bool is_solved(const slice *s, size_t row, size_t column)
{
    return !s->part->solved || s->part->solved[index_of(s->in_values, row, column)];
}

static double value_at(const slice *s, size_t row, size_t column)
{
    const size_t index = index_of(s->in_values, row, column);
    double value = wm_picture_cell(s->values, index);
    for (size_t i = 1; i < s->components; i++)
        value = fmin(hypot(value, wm_picture_cell(s->values, index + i * s->component_stride)), DBL_MAX);
    return value;
}

/* A number that differs between two cells if an outline parts them. Labels have at most 32 bits, so it is exact. */
static double kind_at(const slice *s, size_t row, size_t column)
{
    const wm_array *regions = s->part->regions;
    return 2 * (regions ? wm_array_get(regions, index_of(s->in_regions, row, column)) : 0) + is_solved(s, row, column);
}

/* Returns how many cells it read. */
static size_t take_sample(wm_section *section, const slice *s, size_t sample_row, size_t sample_column)
{
    const size_t top = wm_piece_start(sample_row, section->rows, s->rows);
    const size_t bottom = wm_piece_start(sample_row + 1, section->rows, s->rows);
    const size_t left = wm_piece_start(sample_column, section->columns, s->columns);
    const size_t right = wm_piece_start(sample_column + 1, section->columns, s->columns);
    const size_t count = (bottom - top) * (right - left), sample = sample_row * section->columns + sample_column;
    const double weight = 0.5 / (double)count; /* so that the sum cannot overflow */
    double sum = 0, weights = 0;
    wm_scale range = WM_NO_RANGE;
    uint8_t outlines = 0;
    for (size_t row = top; row < bottom; row++) {
        double kind = kind_at(s, row, left);
        for (size_t column = left; column < right; column++) {
            const double next = column + 1 < s->columns ? kind_at(s, row, column + 1) : kind;
            outlines |= next != kind ? WM_OUTLINE_RIGHT : 0;
            outlines |= row + 1 < s->rows && kind_at(s, row + 1, column) != kind ? WM_OUTLINE_BELOW : 0;
            kind = next;
            if (!is_solved(s, row, column))
                continue;
            const double value = value_at(s, row, column);
            range = (wm_scale){WM_MIN(range.from, value), WM_MAX(range.to, value)};
            sum += weight * value;
            weights += weight;
        }
    }
    section->range = (wm_scale){fmin(section->range.from, range.from), fmax(section->range.to, range.to)};
    section->outlines[sample] = outlines;
    section->values[sample] =
        is_solved(s, (top + bottom) / 2, (left + right) / 2) ? fmin(fmax(sum / weights, range.from), range.to) : NAN;
    return count;
}

wm_status wm_section_sample(wm_section *section, const wm_picture *picture, wm_poller *poller, wm_arena *arena,
                            wm_error *err)
{
    const slice s = slice_of(section, picture);
    section->rows = WM_MIN(s.rows, (size_t)section->height);
    section->columns = WM_MIN(s.columns, (size_t)section->width);
    section->range = WM_NO_RANGE;
    WM_TRY_ALLOC(arena, section->values, section->rows * section->columns, err);
    WM_TRY_ALLOC(arena, section->outlines, section->rows * section->columns, err);
    for (size_t row = 0; row < section->rows; row++)
        for (size_t column = 0; column < section->columns; column++)
            WM_TRY(wm_poll_status(poller, take_sample(section, &s, row, column), err));
    return WM_OK;
}
