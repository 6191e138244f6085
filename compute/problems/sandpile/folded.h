/* A patch as the CPU sweeps it. It is bit-sliced: it is cut into 16 by 16 tiles, and each of a vector's 256 bits
 * belongs to a different tile, so one instruction updates 256 cells. A cell's neighbours are the same bit of the
 * adjacent vectors.
 *
 * Every other tile along an axis is stored reversed, as if the patch were folded. So adjacent tiles meet in the same
 * vectors, and only at a tile's edge do bits move between positions. Both tiles hold the cells on a fold. The bits of a
 * 16-bit lane go down the tiles, and the lanes across. Of a patch that is symmetric about its diagonal only the vectors
 * with x <= y are swept: each of the others is the transpose of one of those. */
#pragma once

#include "compute/cpu/simd.h"
#include "compute/problems/sandpile/sweep.h"

enum { FOLDS = 16 };

typedef uint16_t bits __attribute__((vector_size(32)));

typedef struct {
    bits ones, twos;
} low_bits;

typedef struct {
    int last;             /* a tile's places go from 0 to this */
    int padding;          /* the place of the first cell beyond the patch, which must never topple; or -1 */
    bits real;            /* the tiles in which that place is some other cell */
    bits through, beside; /* the first tiles, if the patch has that kind of mirror */
} folded_axis;

typedef struct {
    folded_axis y, x;
    bool diagonal;
    ptrdiff_t half; /* a row has its red vectors in one half, and its black ones in the other */
    bits *tops;     /* with a ring, for the neighbours across the folds */
    low_bits *lows;
    bits *tally; /* for each place, a lane for each tile: the first row's topplings */
} folded;

static const bits EACH_BIT = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

static inline int last_place(int cells)
{
    return WM_MAX(WM_CEIL_DIV(cells - 1, FOLDS), 1);
}

static inline int cell_at(const folded_axis *axis, int tile, int place)
{
    return tile % 2 ? (tile + 1) * axis->last - place : tile * axis->last + place;
}

WM_INLINE ptrdiff_t vector_at(const folded *f, int y, int x)
{
    return (2 * y + ((y + x) & 1)) * f->half + (x >> 1);
}

WM_INLINE bits *top_at(const folded *f, int y, int x)
{
    return f->tops + vector_at(f, y, x);
}

static inline int row_end(const folded *f, int y)
{
    return (f->diagonal ? y : f->x.last) + 1;
}

#define EXCHANGE(v, span, keep, ...)                                                               \
    do {                                                                                           \
        const bits other_ = __builtin_shufflevector(v, v, __VA_ARGS__);                            \
        const bits early_ = (bits)((EACH_BIT & (keep)) != 0), kept_ = early_ ^ (uint16_t) ~(keep); \
        const bits moved_ = (other_ << (span)&early_) | (other_ >> (span) & ~early_);              \
        (v) = ((v)&kept_) | (moved_ & ~kept_);                                                     \
    } while (0)

/* What the cell on the diagonal of row `y` has above it, and the one of the row before has to its right. */
WM_INLINE void transpose_beside_diagonal(const folded *f, int y)
{
    bits v = *top_at(f, y, y - 1);
    EXCHANGE(v, 8, 0x00FF, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
    EXCHANGE(v, 4, 0x0F0F, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11);
    EXCHANGE(v, 2, 0x3333, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
    EXCHANGE(v, 1, 0x5555, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14);
    *top_at(f, y - 1, y) = v;
}

/* Fills the ring where the cells of row `y` from `first` will read it. At place 0, tiles 1 and 2 meet, and so on to 13
 * and 14; at the last place, tiles 0 and 1. */
WM_INLINE void fill_ring(const folded *f, int y, int first, int count)
{
    for (int i = 0; y == 0 && i < count; i++) {
        const bits in = top_at(f, 1, first)[i], own = top_at(f, 0, first)[i];
        top_at(f, -1, first)[i] = (in & 0xAAAA) << 1 | (in >> 1 & 0x2AAA) | (in & f->y.through) | (own & f->y.beside);
    }
    for (int i = 0; y == f->y.last && i < count; i++) {
        const bits in = top_at(f, y - 1, first)[i];
        top_at(f, y + 1, first)[i] = (in & 0x5555) << 1 | (in >> 1 & 0x5555);
    }
    if (first == 0) {
        const bits in = *top_at(f, y, 1), within = (bits)((EACH_BIT & 0x7FFE) != 0);
        const bits met = __builtin_shufflevector(in, in, 0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 15);
        *top_at(f, y, -1) = (met & (within | f->x.through)) | (*top_at(f, y, 0) & f->x.beside);
    }
    if (first + 2 * (count - 1) == f->x.last) {
        const bits in = *top_at(f, y, f->x.last - 1);
        *top_at(f, y, f->x.last + 1) =
            __builtin_shufflevector(in, in, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14);
    }
}

/* Topplings are counted as they are pulled. A diagonal patch keeps its first column in place of its first row. */
WM_INLINE void count_first_row(const folded *f, int y, int first)
{
    if (f->diagonal && first == 1)
        f->tally[y] -= (bits)((EACH_BIT & (*top_at(f, y, 0))[0]) != 0);
    for (int x = 1 - first; !f->diagonal && y == 0 && x <= f->x.last; x += 2)
        f->tally[x] += *top_at(f, 0, x) & 1;
}

/* Updates the cells of one colour in one row of vectors. */
WM_INLINE void pull_row(const folded *f, int y, int colour)
{
    const int first = (y + colour) & 1, count = (row_end(f, y) - first + 1) >> 1;
    count_first_row(f, y, first);
    fill_ring(f, y, first, count);

    const ptrdiff_t pitch = 2 * f->half, at = (2 * y + colour) * f->half;
    const bits *others = f->tops + (2 * y + 1 - colour) * f->half, *beside = others + first;
    bits *tops = f->tops + at, left = beside[-1];
    low_bits *lows = f->lows + at;
    for (ptrdiff_t i = 0; i < count; i++) {
        const bits up = others[i - pitch], down = others[i + pitch], right = beside[i];
        bits ones = lows[i].ones, twos = lows[i].twos, top;
        WM_PULL_GRAINS(bits, ones, twos, top, up, down, left, right);
        lows[i].ones = ones;
        lows[i].twos = twos;
        tops[i] = top;
        left = right;
    }

    for (int i = 0; y == f->y.padding && i < count; i++)
        tops[i] &= f->y.real;
    if (f->x.padding >= 0 && (f->x.padding & 1) == first && f->x.padding >> 1 < count)
        tops[f->x.padding >> 1] &= f->x.real;
    if (f->diagonal && colour == 1 && y > 0)
        transpose_beside_diagonal(f, y);
}
