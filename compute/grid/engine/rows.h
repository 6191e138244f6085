/* A cell program on the CPU, over whole rows of a tile: as machine code at the levels that have a compiler, and else
 * interpreted. */
#pragma once

#include "compute/grid/engine/cell_program.h"
#include "compute/grid/engine/row_batch.h"
#include "compute/run/run.h"

typedef struct wm_row_code wm_row_code;

/* Returns whether any result is a NaN or an infinity, counting those in cells that are of no use to the tile. */
typedef bool wm_row_function(const wm_row_batch *batch, const wm_row_code *rows);

/* Where the cells of a named slot are: the offset in a wm_row_batch of their slab's pointer, and their distance from
 * the same cell of that slab's first plane. */
typedef struct {
    size_t pointer;
    ptrdiff_t distance;
} wm_slot_address;

typedef enum { WM_IN_POOL, WM_IN_FRAME, WM_IN_SLAB } wm_row_memory;

typedef struct {
    wm_row_memory memory;
    wm_slot_address address;
} wm_row_place;

/* An instruction as the interpreter takes it: its three operands, and then its result. */
typedef struct {
    uint32_t op;
    wm_row_place places[4];
} wm_row_instruction;

struct wm_row_code {
    const wm_cell_program *program;
    size_t pitch_bytes, plane_bytes;
    int fetched_lines; /* in each trip; 0 for none */
    wm_row_function *run;
    wm_row_instruction *instructions; /* if `run` interprets */
};

wm_slot_address wm_row_address(const wm_row_code *rows, uint32_t slot);

/* How many bytes of a row one trip computes, in this run. */
size_t wm_row_trip_bytes(const wm_run *run, const wm_cell_program *program);

/* Fills in `run`. The code lasts as long as the run's arena. */
wm_status wm_row_code_open(wm_row_code *rows, wm_run *run, wm_error *err);

/* A pool as a batch takes it: wm_row_pool_fill writes one, and wm_row_pool_set changes its first numbers. */
size_t wm_row_pool_bytes(const wm_cell_program *program);
void wm_row_pool_fill(const wm_cell_program *program, char *pool);
void wm_row_pool_set(const wm_cell_program *program, char *pool, const double *numbers, size_t count);

size_t wm_row_frame_bytes(const wm_cell_program *program);

/* The most that the code and a pass's pools take. */
size_t wm_row_code_bytes(const wm_cell_program *program);

/* One vector level's routines. Each pair is for float64 and then float32. */
typedef struct {
    wm_row_function *interpret[2];

    /* As memcpy, which for a row's length uses an instruction that is slow to start and ignores what was fetched. */
    void (*copy)(char *to, const char *from, size_t bytes);

    /* The sum or the greatest of one segment's terms. */
    double (*total[2])(const void *terms, int count, bool is_greatest);

    /* A library function of one or two vectors of float32, with the operation as its last argument. */
    void (*single_library)(void);
} wm_row_level;

WM_SIMD_DECLARE(wm_row_level, wm_row_levels);
