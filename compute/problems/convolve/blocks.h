/* One stage over a rectangle of a CPU's tile, a block of cells at a time, with the block's sums in registers. It is
 * included once for each type: define CELL, and NAMED to give that type's functions their names. */

typedef CELL NAMED(vector) __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(CELL)), may_alias));

WM_INLINE void NAMED(add_run)(NAMED(vector) sums[BLOCK_ROWS][BLOCK_VECTORS], const CELL *from, const CELL *weights,
                              int length)
{
    __asm__("" : "+r"(from)); /* or each row's address is worked out beforehand, and kept on the stack */
    WM_UNROLL
    for (int row = 0; row < BLOCK_ROWS + length - 1; row++) {
        WM_UNROLL
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            NAMED(vector) cells = ((const NAMED(vector) *)(from + row * (PITCH_BYTES / sizeof(CELL))))[v];
            WM_IN_REGISTER(cells);
            WM_UNROLL
            for (int i = 0; i < length; i++) {
                if (row - i >= 0 && row - i < BLOCK_ROWS) {
                    NAMED(vector) sum = sums[row - i][v] + cells * weights[i];
                    WM_IN_REGISTER(sum);
                    sums[row - i][v] = sum;
                }
            }
        }
    }
}

/* Adds a group of runs to a block, or if it is the first sets the block to it. Returns the next group. */
WM_INLINE const placed_run *NAMED(add_group)(CELL *to, const CELL *from, const placed_run *run, bool first)
{
    NAMED(vector) sums[BLOCK_ROWS][BLOCK_VECTORS] = {0};
    const placed_run *end = run + run->group;
    WM_UNROLL
    for (int length = WM_LONGEST_RUN; length > 0; length--)
        for (; run < end && run->length == length; run++)
            NAMED(add_run)(sums, from + run->offset, run->NAMED(weights), length);
    WM_UNROLL
    for (int row = 0; row < BLOCK_ROWS; row++) {
        NAMED(vector) *out = (NAMED(vector) *)(to + row * (PITCH_BYTES / sizeof(CELL)));
        WM_UNROLL
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            if (!first)
                sums[row][v] += out[v];
            out[v] = sums[row][v];
        }
    }
    return end;
}

/* It rounds the rectangle up to whole blocks. */
static __attribute__((noinline)) void NAMED(filter_blocks)(void *to, const void *from, int rows, int columns,
                                                           const placed_run *runs, int count)
{
    const ptrdiff_t pitch = PITCH_BYTES / sizeof(CELL);
    for (ptrdiff_t y = 0; y < rows; y += BLOCK_ROWS) {
        for (ptrdiff_t at = y * pitch; at < y * pitch + columns; at += BLOCK_BYTES / sizeof(CELL)) {
            const placed_run *run = NAMED(add_group)((CELL *)to + at, (const CELL *)from + at, runs, true);
            while (run < runs + count)
                run = NAMED(add_group)((CELL *)to + at, (const CELL *)from + at, run, false);
        }
    }
}

/* The same for a whole 3 by 3 kernel, whose weights also fit in registers. */
static __attribute__((noinline)) void NAMED(filter_nine)(void *to, const void *from, int rows, int columns,
                                                         const placed_run *runs, int count)
{
    const ptrdiff_t pitch = PITCH_BYTES / sizeof(CELL);
    CELL weights[3][3];
    for (int i = 0; i < 9; i++)
        weights[i / 3][i % 3] = runs[i % 3].NAMED(weights)[i / 3];
    for (ptrdiff_t y = 0; y < rows; y += BLOCK_ROWS) {
        for (ptrdiff_t at = y * pitch; at < y * pitch + columns; at += VECTOR_BYTES / sizeof(CELL)) {
            NAMED(vector) sums[BLOCK_ROWS];
            WM_UNROLL
            for (int row = 0; row < BLOCK_ROWS + 2; row++) {
                WM_UNROLL
                for (int q = 0; q < 3; q++) {
                    NAMED(vector) cells = *(const NAMED(vector) *)((const CELL *)from + at + (row - 1) * pitch + q - 1);
                    WM_IN_REGISTER(cells);
                    WM_UNROLL
                    for (int p = WM_MAX(row + 1 - BLOCK_ROWS, 0); p <= WM_MIN(row, 2); p++) {
                        NAMED(vector) sum = cells * weights[p][q];
                        if (p + q > 0)
                            sum += sums[row - p];
                        WM_IN_REGISTER(sum);
                        sums[row - p] = sum;
                    }
                }
                if (row >= 2)
                    *(NAMED(vector) *)((CELL *)to + at + (row - 2) * pitch) = sums[row - 2];
            }
        }
    }
}

#undef CELL
#undef NAMED
