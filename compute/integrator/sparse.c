#include "compute/integrator/sparse.h"

#include "compute/core/common.h"

#include <string.h>

/* A square of bits, with how many each line has among the lines that are still to be eliminated. */
typedef struct {
    uint64_t *bits;
    uint32_t *counts;
    size_t words; /* in a line */
} bit_matrix;

static uint64_t *line_of(const bit_matrix *m, uint32_t line)
{
    return m->bits + line * m->words;
}

static bool has(const uint64_t *line, uint32_t place)
{
    return line[place / 64] >> place % 64 & 1;
}

static void put(const bit_matrix *m, uint32_t line, uint32_t place)
{
    m->counts[line] += !has(line_of(m, line), place);
    line_of(m, line)[place / 64] |= 1ULL << place % 64;
}

/* Each line that the pivot's line in `across` names gains what the pivot's line in `m` has left. */
static void eliminate(const bit_matrix *m, const bit_matrix *across, uint32_t pivot, const uint64_t *left)
{
    for (size_t word = 0; word < m->words; word++) {
        for (uint64_t named = line_of(across, pivot)[word] & left[word]; named; named &= named - 1) {
            const uint32_t line = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(named);
            m->counts[line]--;
            for (size_t w = 0; w < m->words; w++) {
                const uint64_t gained = line_of(m, pivot)[w] & left[w] & ~line_of(m, line)[w];
                line_of(m, line)[w] |= gained;
                m->counts[line] += gained ? (uint32_t)__builtin_popcountll(gained) : 0;
            }
        }
    }
}

static wm_status list_entries(wm_lu_plan *plan, const bit_matrix *rows, wm_arena *arena, wm_error *err)
{
    const uint32_t size = plan->pattern.size;
    uint32_t *row_starts, *diagonals, *columns, count = 0;
    WM_TRY_ALLOC(arena, row_starts, size + 1, err);
    WM_TRY_ALLOC(arena, diagonals, size, err);
    WM_TRY_ALLOC(arena, columns, plan->pattern.entries, err);
    for (uint32_t row = 0; row < size; row++) {
        row_starts[row] = count;
        for (uint32_t column = 0; column < size; column++) {
            if (column == row)
                diagonals[row] = count;
            if (has(line_of(rows, plan->order[row]), plan->order[column]))
                columns[count++] = column;
        }
    }
    row_starts[size] = count;
    plan->pattern = (wm_lu_pattern){size, count, row_starts, diagonals, columns};
    return WM_OK;
}

wm_status wm_lu_plan_of(wm_lu_plan *plan, uint32_t size, const wm_matrix_place *places, size_t count, wm_poller *poller,
                        wm_arena *arena, wm_error *err)
{
    const size_t words = WM_CEIL_DIV(size, 64);
    uint64_t *bits = wm_arena_zeros(arena, (2 * size + 1) * words, sizeof *bits, err);
    uint32_t *numbers = wm_arena_zeros(arena, 4 * size, sizeof *numbers, err);
    if (!bits || !numbers)
        return WM_UNAVAILABLE;
    const bit_matrix rows = {bits, numbers, words}, columns = {bits + size * words, numbers + size, words};
    uint64_t *left = bits + 2 * size * words;
    uint32_t *order = numbers + 2 * size, *ranks = numbers + 3 * size;
    memset(left, 0xFF, words * sizeof *left);
    for (size_t i = 0; i < count + size; i++) {
        const wm_matrix_place place =
            i < count ? places[i] : (wm_matrix_place){(uint32_t)(i - count), (uint32_t)(i - count)};
        put(&rows, place.row, place.column);
        put(&columns, place.column, place.row);
    }

    *plan = (wm_lu_plan){{size}, order, ranks};
    for (uint32_t rank = 0; rank < size; rank++) {
        uint32_t pivot = 0, least = UINT32_MAX;
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t updates = has(left, i) ? (rows.counts[i] - 1) * (columns.counts[i] - 1) : UINT32_MAX;
            pivot = updates < least ? i : pivot;
            least = WM_MIN(least, updates);
        }
        order[rank] = pivot;
        ranks[pivot] = rank;
        plan->updates += least;
        plan->pattern.entries += rows.counts[pivot] + columns.counts[pivot] - 1;
        left[pivot / 64] &= ~(1ULL << pivot % 64);
        eliminate(&rows, &columns, pivot, left);
        eliminate(&columns, &rows, pivot, left);
        WM_TRY(wm_poll_status(poller, size, err));
    }
    return list_entries(plan, &rows, arena, err);
}

uint32_t wm_lu_entry(const wm_lu_pattern *pattern, uint32_t row, uint32_t column)
{
    uint32_t low = pattern->row_starts[row], high = pattern->row_starts[row + 1] - 1;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        low = pattern->columns[middle] < column ? middle + 1 : low;
        high = pattern->columns[middle] < column ? high : middle;
    }
    return low;
}
