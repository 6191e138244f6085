#include "mpi/array_file.h"

#include "api/formats/gzip.h"
#include "compute/core/common.h"
#include "compute/core/field.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_HEADER = 12 + 65535 }; /* only a structured array's is longer */

static wm_status describe(wm_array_file *file, wm_span start, size_t file_bytes, wm_error *err)
{
    const char *name = file->field.name, *path = wm_path_tail(file->path.text);
    if (wm_gzip_detect(start))
        return wm_fail(err, WM_MALFORMED, name, "%s is compressed, so it cannot be read in strips; gunzip it", path);
    if (!wm_npy_detect(start))
        return wm_fail(err, WM_MALFORMED, name, "%s is not an NPY file; save the array with numpy.save", path);
    wm_error cause;
    const wm_status status = wm_npy_describe(start, file_bytes, NULL, &file->layout, &cause);
    return status == WM_OK ? WM_OK : wm_fail(err, status, name, "%s: %s", path, cause.detail);
}

wm_status wm_array_file_open(wm_array_file *file, wm_error *err)
{
    const char *name = file->field.name, *path = file->path.text;
    struct stat about;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* or a pipe would wait for a writer */
    if (file->descriptor < 0 || fstat(file->descriptor, &about) != 0)
        return wm_fail_file(err, name, "read", path);
    if (!S_ISREG(about.st_mode))
        return wm_fail(err, WM_INVALID_INPUT, name, "%s is not a plain file", wm_path_tail(path));
    char start[LONGEST_HEADER];
    const size_t size = WM_MIN((size_t)about.st_size, sizeof start);
    if (!wm_read_at(file->descriptor, start, size, 0))
        return wm_fail_file(err, name, "read", path);
    return describe(file, (wm_span){start, size}, (size_t)about.st_size, err);
}

void wm_array_file_close(wm_array_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

/* The rows as a file of only them would hold them: one run of bytes, or in Fortran order one for each cell of a row. */
static bool read_cells(const wm_array_file *file, wm_rows rows, char *cells)
{
    const wm_npy_layout *l = &file->layout;
    const size_t row_cells = wm_array_count(&l->array) / l->array.shape[0], runs = l->by_columns ? row_cells : 1;
    const size_t row_bytes = l->by_columns ? l->size : l->size * row_cells, run_bytes = wm_rows_count(rows) * row_bytes;
    for (size_t run = 0; run < runs; run++)
        if (!wm_read_at(file->descriptor, cells + run * run_bytes, run_bytes,
                        l->header_bytes + (run * l->array.shape[0] + rows.begin) * row_bytes))
            return false;
    return true;
}

/* The field's check counts rows from the first that it was shown. Its word for them depends on the array's rank. */
static void renumber_row(wm_error *err, int rank, size_t first_row)
{
    const char *word = rank == 1 ? "value " : rank == 2 ? "row " : "plane ";
    const wm_error local = *err;
    const wm_span fault = wm_span_from(wm_span_of(local.detail), strlen(local.field) + strlen(": "));
    if (!wm_span_starts(fault, word))
        return;
    char *rest = NULL;
    const size_t row = strtoull(fault.data + strlen(word), &rest, 10);
    wm_error_set(err, local.status, local.field, "%s%zu%s", word, first_row + row, rest);
}

static wm_status read_checked(const wm_array_file *file, wm_rows rows, wm_value *value, wm_arena *arena, wm_error *err)
{
    wm_npy_layout part = file->layout;
    part.array.shape[0] = wm_rows_count(rows);
    const size_t bytes = wm_array_count(&part.array) * part.size;
    char *cells = NULL;
    WM_TRY_ALLOC(arena, cells, bytes, err);
    if (!read_cells(file, rows, cells))
        return wm_fail_file(err, file->field.name, "read", file->path.text);
    wm_reading reading = {.name = file->field.name};
    WM_TRY(wm_npy_convert(part, (wm_span){cells, bytes}, &file->field, NULL, arena, &reading, err));
    const wm_status status = wm_field_check(&file->field, &reading, value, arena, err);
    if (status != WM_OK)
        renumber_row(err, part.array.rank, rows.begin);
    return status;
}

static wm_status keep(wm_array made, wm_array *array, wm_arena *arena, wm_error *err)
{
    *array = made;
    WM_TRY(wm_array_alloc(array, arena, err));
    memcpy(array->data, made.data, wm_array_bytes(array));
    return WM_OK;
}

wm_status wm_array_file_read(const wm_array_file *file, wm_rows rows, wm_array *array, wm_arena *arena, wm_error *err)
{
    wm_arena scratch = {0};
    wm_value value;
    wm_status status = read_checked(file, rows, &value, &scratch, err);
    if (status == WM_OK)
        status = keep(value.array, array, arena, err);
    wm_arena_free(&scratch);
    return status;
}
