/* A hierarchy of grids for multigrid, and the programs of steps that work on it.
 *
 * Each level keeps every other row and column of the one before, whatever its size. A level is stored by quads of two
 * cells by two, with a plane of floats for each cell of the quad, so a loop over one colour has unit stride; and its
 * quads are the next level's cells. A ring of zeros surrounds each plane.
 *
 * A problem says what each of its operations does to one quad, once for both devices; see wm_grid_position.
 * program_cpu.h and program.cuh run lists of them. */
#pragma once

#include "compute/core/common.h"
#include "compute/run/checkpoint.h"

enum { WM_MOST_LEVELS = 32, WM_GRID_SUMS = 64, WM_GRID_PAD = 8, WM_NO_SUM = UINT8_MAX };

/* So many steps and a problem's context fit the parameters of one kernel. */
enum { WM_MOST_STEPS = 192 };

typedef struct {
    float *data;       /* plane 0 of quad (0, 0). The planes of one row of quads lie together */
    int rows, columns; /* of cells */
    int pitch, planes;
} wm_level;

/* The first member of a problem's context. Its pointers are in the memory of the run's device. */
typedef struct {
    wm_level levels[WM_MOST_LEVELS];
    int count;
    double *sums;     /* WM_GRID_SUMS of them, which steps write and later steps read */
    double *partials; /* the device's own, on the way to those */
} wm_hierarchy;

/* One operation over a level, `copies` times over. Copy k has the index `index + k`, leaves its sum in `sums[sum + k]`,
 * and has the factor `factor * sums[over + k] / sums[under]`, less whichever of those is WM_NO_SUM. */
typedef struct {
    uint8_t op, level, copies, index;
    uint8_t sum, over, under;
    double factor;
} wm_grid_step;

/* An operation's traits. It may read what earlier steps wrote up to one quad away, and writes only its own quad. */
enum {
    WM_EDGED = 1 << 0,   /* it must stay within the level; others also run over the padding, where all must stay 0 */
    WM_SUMMING = 1 << 1, /* it returns its quad's part of a sum */
    WM_WHOLE = 1 << 2,   /* it is no loop over quads, and one block does it */
};

enum { WM_WHOLE_THREADS = 512 }; /* in that block */

#define WM_ENUMERATE(op) op,

/* One quad, as an operation sees it. */
typedef struct {
    float *at;
    ptrdiff_t pitch, stride; /* between planes, and between rows */
    float *finer_row;        /* the same three for the finer level, at the start of this row's first cells */
    ptrdiff_t finer_pitch, finer_stride;
    int y, x; /* counted in quads */
    int rows, columns, level, index;
    double factor;
    bool is_last;        /* of the levels */
    bool may_be_at_edge; /* a constant false for inner quads on the CPU, so that their loop vectorises */
} wm_grid_position;

#ifdef __cplusplus
#define WM_QUAD_FUNCTION static __device__ __forceinline__
#else
#define WM_QUAD_FUNCTION static inline __attribute__((always_inline))
#endif

/* A plane, at a quad beside the position. */
#define WM_PLANE(s, plane, dy, dx) ((s)->at[(dy) * (s)->stride + (plane) * (s)->pitch + (dx)])

/* A plane of the finer level, at the quad that is this one's cell (y, dx). */
#define WM_FINER(s, plane, y, dx) \
    ((s)->finer_row[(y) * (s)->finer_stride + (plane) * (s)->finer_pitch + 2 * (ptrdiff_t)(s)->x + (dx)])

/* A field of four planes, at the cell that is (y, x) from the quad's first. */
#define WM_FIELD_AT(s, field, y, x) WM_PLANE(s, (field) + ((y)&1) * 2 + ((x)&1), (y) >> 1, (x) >> 1)

#define WM_EACH_CELL(y, x)      \
    WM_UNROLL                   \
    for (int y = 0; y < 2; y++) \
        WM_UNROLL               \
    for (int x = 0; x < 2; x++)

WM_SHARED int wm_quads(int cells)
{
    return (cells + 1) / 2;
}

WM_SHARED wm_grid_position wm_grid_position_at(const wm_hierarchy *h, int level, int y, int x)
{
    const wm_level *l = &h->levels[level], *finer = &h->levels[WM_MAX(level - 1, 0)];
    const ptrdiff_t stride = (ptrdiff_t)l->pitch * l->planes, finer_stride = (ptrdiff_t)finer->pitch * finer->planes;
    const wm_grid_position s = {l->data + y * stride + x,
                                l->pitch,
                                stride,
                                finer->data + (level > 0 ? 2 * finer_stride * y : 0),
                                finer->pitch,
                                finer_stride,
                                y,
                                x,
                                l->rows,
                                l->columns,
                                level,
                                0,
                                0,
                                level + 1 == h->count,
                                true};
    return s;
}

WM_SHARED bool wm_grid_has(const wm_grid_position *s, int y, int x)
{
    return !s->may_be_at_edge || (2 * s->y + y < s->rows && 2 * s->x + x < s->columns);
}

/* The cell's place in a plain array of the level's size. */
WM_SHARED ptrdiff_t wm_grid_offset(const wm_grid_position *s, int y, int x)
{
    return (ptrdiff_t)(2 * s->y + y) * s->columns + 2 * (ptrdiff_t)s->x + x;
}

WM_SHARED double wm_step_factor(const wm_grid_step *step, const double *sums, int copy)
{
    const double factor = step->over == WM_NO_SUM ? step->factor : step->factor * sums[step->over + copy];
    return step->under == WM_NO_SUM ? factor : sums[step->under] > 0 ? factor / sums[step->under] : 0;
}

/* What each device supplies for one problem's operations. It waits for nothing. */
typedef struct {
    wm_status (*perform)(wm_run *run, const wm_hierarchy *context, const wm_grid_step *steps, int count, wm_error *err);
} wm_grid_engine;

/* Steps that are gathered, so that a device can take several together. A failure sticks until wm_program_finish. */
typedef struct {
    wm_run *run;
    const wm_grid_engine *engine;
    const wm_hierarchy *context;
    wm_error *err;
    wm_status status;
    wm_progress progress;  /* reported at each finish */
    const wm_state *state; /* if not NULL, it may be saved at each finish */
    int count;
    wm_grid_step steps[WM_MOST_STEPS];
    double sums[WM_GRID_SUMS]; /* the host's copy, after wm_program_finish */
} wm_program;

/* `count` levels, the first with `first_planes` and the rest with `planes`. They start as zeros. */
double wm_hierarchy_bytes(int rows, int columns, int count, int first_planes, int planes);
wm_status wm_hierarchy_open(wm_run *run, wm_hierarchy *h, int rows, int columns, int count, int first_planes,
                            int planes, wm_error *err);

/* For a state's list: `count` planes of a level, from plane `first`. Its other planes may be overwritten. */
void wm_state_planes(wm_state_pass *pass, const wm_level *level, int first, int count);

/* Adds a step with one copy, no sums and a factor of 1, for the caller to adjust. */
wm_grid_step *wm_program_add(wm_program *program, int op, int level);

/* Performs what has been gathered, and fetches the sums. It is the only wait for the device. */
wm_status wm_program_finish(wm_program *program);
