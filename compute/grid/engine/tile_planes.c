#include "compute/grid/engine/tile_planes.h"

void wm_tile_range(const wm_tile *tile, int axis, int steps_left, int *from, int *to)
{
    const wm_domain *domain = &tile->cells->domain;
    const int overlap =
        wm_tiling_spans(&tile->pass->tiling, domain, axis) ? 0 : steps_left * tile->program->reach[axis];
    *from = tile->sides[axis].begin - overlap;
    *to = tile->sides[axis].end + overlap;
    wm_axis_clip(&domain->axes[axis], from, to);
}

static void list_ghosts(wm_tile *tile, int axis)
{
    const wm_axis *a = &tile->cells->domain.axes[axis];
    wm_tile_side *side = &tile->sides[axis];
    const int reach = tile->program->reach[axis];
    if (a->border == WM_WRAP && !wm_tiling_spans(&tile->pass->tiling, &tile->cells->domain, axis))
        return;
    for (int i = 0; i < 2 * reach; i++) {
        const int index = i < reach ? side->first - 1 - i : side->last_end + i - reach;
        const int cell = wm_border_cell(a->border, a->side, index);
        if (index >= 0 && index < a->side)
            continue;
        side->ghost[side->ghosts].to = index - side->first;
        side->ghost[side->ghosts].from = cell - side->first;
        side->ghost[side->ghosts++].is_cval = cell == WM_OUTSIDE;
    }
}

void wm_tile_place(wm_tile *tile, const wm_tile_pass *pass, size_t index)
{
    const wm_tiling *tiling = &pass->tiling;
    *tile = (wm_tile){pass, pass->engine->program, &pass->engine->pass};
    for (int axis = WM_X; axis >= WM_Z; index /= (size_t)tiling->counts[axis--]) {
        const wm_axis *a = &tile->cells->domain.axes[axis];
        wm_tile_side *side = &tile->sides[axis];
        side->begin = a->begin + (int)(index % (size_t)tiling->counts[axis]) * tiling->sides[axis];
        side->end = WM_MIN(side->begin + tiling->sides[axis], a->end);
        wm_tile_range(tile, axis, tile->cells->depth - 1, &side->first, &side->last_end);
        if (axis != WM_Z)
            list_ghosts(tile, axis);
    }
    tile->cell_bytes = wm_program_cell_bytes(tile->program);
    tile->trip_bytes = wm_row_trip_bytes(pass->engine->run, tile->program);
    tile->row_bytes = WM_ROUND_UP((size_t)(tile->sides[WM_X].last_end - tile->sides[WM_X].first) * tile->cell_bytes,
                                  tile->trip_bytes);
    tile->origin_bytes = (size_t)tile->program->reach[WM_Y] * tiling->pitch_bytes + WM_LINE_BYTES;
}

/* From a slab's start to a cell of a plane. */
static ptrdiff_t distance(const wm_tile *tile, int plane, int y, int x)
{
    const wm_tiling *tiling = &tile->pass->tiling;
    return (ptrdiff_t)((size_t)plane * tiling->plane_bytes + tile->origin_bytes) +
           (y - tile->sides[WM_Y].first) * (ptrdiff_t)tiling->pitch_bytes +
           (x - tile->sides[WM_X].first) * (ptrdiff_t)tile->cell_bytes;
}

void wm_tile_span(const wm_tile *tile, int steps_left, int y, size_t *first_byte, size_t *bytes)
{
    int from = 0, to = 0;
    wm_tile_range(tile, WM_X, steps_left, &from, &to);
    const int first = tile->sides[WM_X].first;
    const size_t skipped = (size_t)(from - first) * tile->cell_bytes / WM_LINE_BYTES * WM_LINE_BYTES;
    *bytes = WM_ROUND_UP((size_t)(to - first) * tile->cell_bytes - skipped, tile->trip_bytes);
    *first_byte = (size_t)distance(tile, 0, y, first) + WM_MIN(skipped, tile->row_bytes - *bytes);
}

static inline double get(const wm_tile *tile, const char *cells, long long index)
{
    return tile->program->is_single ? ((const float *)cells)[index] : ((const double *)cells)[index];
}

static inline void fill(const wm_tile *tile, char *cells, int from, int to, double value)
{
    if (tile->program->is_single)
        for (int i = from; i < to; i++)
            ((float *)cells)[i] = (float)value;
    else
        for (int i = from; i < to; i++)
            ((double *)cells)[i] = value;
}

/* Cells `from` to `to` of a stored row. Those that are stored in order are copied together. */
static void load_stored_row(const wm_tile *tile, char *cells, const char *row, int from, int to)
{
    const wm_axis *axis = &tile->cells->domain.axes[WM_X];
    for (int x = from, count; x < to; x += count) {
        long long place = 0;
        const bool is_stored = wm_axis_place(axis, x, &place);
        count = !wm_axis_has(axis, x)                     ? 1
                : axis->is_cut && axis->border == WM_WRAP ? to - x
                                                          : WM_MIN(to - x, axis->side - axis->begin - (int)place);
        if (count > 1)
            tile->pass->level->copy(cells + (size_t)(x - from) * tile->cell_bytes,
                                    row + place * (ptrdiff_t)tile->cell_bytes, (size_t)count * tile->cell_bytes);
        else
            fill(tile, cells, x - from, x - from + 1, is_stored ? get(tile, row, place) : tile->cells->domain.cval);
    }
}

static void load_row(const wm_tile *tile, char *cells, wm_cell_source source, int z, int y, int from, int to)
{
    const wm_domain *domain = &tile->cells->domain;
    long long place = 0;
    if (source.kind == WM_INDEX && source.number != WM_X) {
        fill(tile, cells, 0, to - from, wm_source_made(domain, source, z, y, 0));
    } else if (source.kind != WM_STORED) {
        for (int x = from; x < to; x++)
            fill(tile, cells, x - from, x - from + 1, wm_source_made(domain, source, z, y, x));
    } else if (wm_axis_place(&domain->axes[WM_Z], z, &place) && wm_axis_place(&domain->axes[WM_Y], y, &place)) {
        load_stored_row(tile, cells,
                        (const char *)tile->cells->grids[source.number] + place * (ptrdiff_t)tile->cell_bytes, from,
                        to);
    } else {
        fill(tile, cells, 0, to - from, domain->cval);
    }
}

void wm_tile_load(const wm_tile *tile, char *slab, int z, int first_source, int count)
{
    const int *reach = tile->program->reach;
    const wm_tile_side *rows = &tile->sides[WM_Y];
    const int from = tile->sides[WM_X].first - reach[WM_X], to = tile->sides[WM_X].last_end + reach[WM_X];
    for (int plane = 0; plane < count; plane++) {
        for (int y = rows->first - reach[WM_Y]; y < rows->last_end + reach[WM_Y]; y++) {
            char *cells = slab + distance(tile, plane, y, from);
            load_row(tile, cells, tile->program->sources[first_source + plane], z, y, from, to);

            /* The rest of the last trip is computed too. Values like the grid's keep that fast, and finite. */
            fill(tile, cells, to - from, (int)(tile->row_bytes / tile->cell_bytes) + 2 * reach[WM_X],
                 get(tile, cells, tile->sides[WM_X].last_end - 1 - from));
        }
    }
}

const char **wm_tile_list_memory(const wm_tile *tile, int z, bool of_results, const char **list, const char **end)
{
    const wm_cell_program *program = tile->program;
    const wm_axis *axes = tile->cells->domain.axes;
    const wm_tile_side *rows = &tile->sides[WM_Y], *columns = &tile->sides[WM_X];
    const int first_row = of_results ? rows->begin : rows->first - program->reach[WM_Y];
    const int end_row = of_results ? rows->end : rows->last_end + program->reach[WM_Y];
    const int first = WM_MAX(of_results ? columns->begin : columns->first, axes[WM_X].begin);
    const int cells = WM_MIN(of_results ? columns->end : columns->last_end, axes[WM_X].end) - first;
    const size_t fetched_bytes = (size_t)tile->pass->tiling.fetched_lines * WM_LINE_BYTES;
    const size_t bytes = (size_t)cells * tile->cell_bytes + WM_LINE_BYTES;
    for (int y = first_row; y < end_row; y++) {
        long long place = first - axes[WM_X].begin;
        if (!wm_axis_place(&axes[WM_Z], z, &place) || !wm_axis_place(&axes[WM_Y], y, &place))
            continue;
        for (int i = 0; i < (of_results ? program->stored : program->source_count); i++) {
            if (!of_results && program->sources[i].kind != WM_STORED)
                continue;
            const char *grid = of_results ? tile->cells->results[i] : tile->cells->grids[program->sources[i].number];
            for (size_t byte = 0; byte < bytes && list < end; byte += fetched_bytes)
                *list++ = grid + place * (ptrdiff_t)tile->cell_bytes + byte;
        }
    }
    return list;
}

void wm_tile_fill_outside(const wm_tile *tile, char *slab)
{
    fill(tile, slab, 0, (int)(tile->pass->tiling.slab_bytes / tile->cell_bytes), tile->cells->domain.cval);
}

#define RENEW_COLUMNS(type)                                                                                \
    for (int i = 0; i < columns->ghosts; i++) {                                                            \
        const type cval = (type)tile->cells->domain.cval;                                                  \
        const ptrdiff_t to = columns->ghost[i].to, from = columns->ghost[i].from;                          \
        const bool is_cval = columns->ghost[i].is_cval;                                                    \
        for (size_t slab = 0; slab < count; slab++)                                                        \
            for (char *row = slabs[slab] + first, *end = row + bytes; row < end; row += pitch)             \
                ((type *)row)[to] = is_cval ? cval : ((type *)row)[from]; /* NOLINT(*macro-parentheses) */ \
    }

void wm_tile_renew_ghosts(const wm_tile *tile, char *const *slabs, size_t count, int first_row, int end_row)
{
    const wm_tile_side *rows = &tile->sides[WM_Y], *columns = &tile->sides[WM_X];
    const size_t pitch = tile->pass->tiling.pitch_bytes, bytes = (size_t)(end_row - first_row) * pitch;
    for (int plane = 0; rows->ghosts + columns->ghosts > 0 && plane < tile->program->fields; plane++) {
        const ptrdiff_t first = distance(tile, plane, first_row, columns->first);
        if (tile->program->is_single)
            RENEW_COLUMNS(float)
        else
            RENEW_COLUMNS(double)
        for (size_t slab = 0; rows->ghosts > 0 && slab < count; slab++) {
            char *origin = slabs[slab] + distance(tile, plane, rows->first, columns->first) - WM_LINE_BYTES;
            for (int i = 0; i < rows->ghosts; i++) {
                char *row = origin + rows->ghost[i].to * (ptrdiff_t)pitch;
                if (rows->ghost[i].is_cval)
                    fill(tile, row, 0, (int)(pitch / tile->cell_bytes), tile->cells->domain.cval);
                else
                    tile->pass->level->copy(row, origin + rows->ghost[i].from * (ptrdiff_t)pitch, pitch);
            }
        }
    }
}

int wm_tile_find_failure(const wm_tile *tile, const char *slab)
{
    const wm_tile_side *rows = &tile->sides[WM_Y], *columns = &tile->sides[WM_X];
    wm_array row = {tile->program->is_single ? WM_FLOAT32 : WM_FLOAT64, 1, {(size_t)(columns->end - columns->begin)}};
    for (int result = 0; result < wm_program_results(tile->program); result++) {
        for (int y = rows->begin; y < rows->end; y++) {
            row.data = (char *)slab + distance(tile, result, y, columns->begin);
            if (wm_array_find_non_finite(&row) < row.shape[0])
                return result;
        }
    }
    return -1;
}

static void total_row(const wm_tile *tile, const char *slab, int z, int y)
{
    const wm_cell_program *program = tile->program;
    const wm_domain *domain = &tile->cells->domain;
    const wm_axis *axes = domain->axes;
    const wm_tile_side *columns = &tile->sides[WM_X];
    const long long row = (long long)(z - axes[WM_Z].begin) * wm_axis_cells(&axes[WM_Y]) + y - axes[WM_Y].begin;
    double *partials = tile->cells->partials + row * WM_CEIL_DIV(wm_axis_cells(&axes[WM_X]), WM_SEGMENT_CELLS);
    for (int total = 0; total < program->totals; total++, partials += wm_domain_segments(domain))
        for (int x = columns->begin; x < columns->end; x += WM_SEGMENT_CELLS)
            partials[(x - axes[WM_X].begin) / WM_SEGMENT_CELLS] = tile->pass->level->total[program->is_single](
                slab + distance(tile, program->stored + total, y, x), WM_MIN(columns->end - x, WM_SEGMENT_CELLS),
                program->are_greatest >> total & 1);
}

void wm_tile_store(const wm_tile *tile, const char *slab, int z)
{
    const wm_axis *axes = tile->cells->domain.axes;
    const wm_tile_side *rows = &tile->sides[WM_Y], *columns = &tile->sides[WM_X];
    for (int y = rows->begin; y < rows->end; y++) {
        const long long place = (z - axes[WM_Z].begin) * axes[WM_Z].stride +
                                (y - axes[WM_Y].begin) * axes[WM_Y].stride + columns->begin - axes[WM_X].begin;
        for (int result = 0; result < tile->program->stored; result++)
            tile->pass->level->copy((char *)tile->cells->results[result] + (size_t)place * tile->cell_bytes,
                                    slab + distance(tile, result, y, columns->begin),
                                    (size_t)(columns->end - columns->begin) * tile->cell_bytes);
        if (tile->program->totals > 0)
            total_row(tile, slab, z, y);
    }
}
