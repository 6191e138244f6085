#include "mpi/request.h"

#include "api/decode.h"
#include "api/formats/unicode.h"
#include "compute/core/words.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_BODY = 1 << 30, PIECE_BYTES = 1 << 16 };

/* To its end, since it may be a pipe. */
static wm_status read_stream(FILE *file, const char *path, wm_buffer *body, wm_error *err)
{
    while (!feof(file)) {
        char *room = wm_buffer_reserve(body, PIECE_BYTES);
        if (!room)
            return wm_fail_memory(err);
        body->size += fread(room, 1, PIECE_BYTES, file);
        if (ferror(file))
            return wm_fail_file(err, NULL, "read", path);
        if (wm_npy_detect((wm_span){body->data, body->size}))
            return wm_fail(err, WM_MALFORMED, NULL, "%s is an NPY file; give a JSON request that names it",
                           wm_path_tail(path));
        if (body->size > LONGEST_BODY)
            return wm_fail(err, WM_TOO_LARGE, NULL, "%s is over 1 GiB; put its arrays in NPY files",
                           wm_path_tail(path));
    }
    return WM_OK;
}

static wm_status read_file(const char *path, wm_span *body, wm_arena *arena, wm_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return wm_fail_file(err, NULL, "read", path);
    wm_buffer bytes = {0};
    const wm_status status = read_stream(file, path, &bytes, err);
    fclose(file);
    if (status != WM_OK) {
        wm_buffer_free(&bytes);
        return status;
    }
    body->size = bytes.size;
    body->data = wm_arena_adopt(arena, &bytes, err);
    return body->data ? WM_OK : WM_UNAVAILABLE;
}

static wm_status share_body(wm_ranks *team, const char *path, wm_span *body, wm_arena *arena, wm_error *err)
{
    if (team->rank == 0)
        WM_TRY(read_file(path, body, arena, err));
    WM_TRY(wm_ranks_share(team, &body->size, sizeof body->size, err));
    if (team->rank > 0)
        WM_TRY_ALLOC(arena, body->data, body->size, err);
    return wm_ranks_share(team, (void *)body->data, body->size, err);
}

/* The server would take anything else for the main array alone. */
static wm_status check_object(wm_span *body, const char *path, wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_unicode_to_utf8(body, NULL, arena, err));
    if (wm_span_starts(wm_span_trim(wm_skip_mark(*body)), "{"))
        return WM_OK;
    return wm_fail(err, WM_MALFORMED, NULL, "%s is not a JSON object: it does not begin with {", wm_path_tail(path));
}

/* Ranks that cut different grids would send each other rows that do not fit. */
static wm_status check_same_file(wm_ranks *team, const wm_array_file *file, wm_error *err)
{
    wm_array first = file->layout.array;
    WM_TRY(wm_ranks_share(team, &first, sizeof first, err));
    if (wm_array_same_shape(&first, &file->layout.array))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, file->field->name, "%s is %s here, but %s for rank 0",
                   wm_path_tail(file->path.text), wm_array_shape_phrase(&file->layout.array).text,
                   wm_array_shape_phrase(&first).text);
}

/* Puts an array with no cells in the place of the path, for the field table to judge by its rank alone. */
static wm_status open_file(wm_mpi_request *request, wm_ranks *team, const wm_field *field, const char *folder,
                           wm_reading *reading, wm_error *err)
{
    if (!*reading->value.text)
        return wm_fail(err, WM_INVALID_INPUT, field->name, "is an empty path");
    wm_array_file *file = NULL;
    WM_TRY_ALLOC(&request->arena, file, 1, err);
    *file = (wm_array_file){.field = field, .descriptor = -1};
    request->files[field - request->solver->problem->inputs] = file;
    WM_TRY(wm_path_join(&file->path, *reading->value.text == '/' ? "" : folder, reading->value.text, err));
    WM_TRY(wm_array_file_open(file, err));
    WM_TRY(check_same_file(team, file, err));

    wm_array stand_in = file->layout.array;
    if (stand_in.rank == 0)
        return wm_fail(err, WM_INVALID_INPUT, field->name, "%s holds one number, not an array",
                       wm_path_tail(file->path.text));
    stand_in.dtype = field->dtype;
    if (field->ranks & WM_RANK(stand_in.rank))
        stand_in.shape[0] = 0;
    reading->value = wm_array_value(stand_in);
    return WM_OK;
}

static wm_status open_files(wm_mpi_request *request, wm_ranks *team, const char *path, wm_readings *readings,
                            wm_error *err)
{
    const char *slash = strrchr(path, '/');
    const char *folder = wm_arena_text(&request->arena, (wm_span){path, slash ? (size_t)(slash - path) + 1 : 0}, err);
    if (!folder)
        return WM_UNAVAILABLE;
    for (const wm_field *field = request->solver->problem->inputs; field->name; field++) {
        wm_reading *reading = wm_readings_find(readings, field->name);
        if (field->kind == WM_ARRAY && reading && reading->value.kind == WM_TEXT)
            WM_TRY(open_file(request, team, field, folder, reading, err));
    }
    return WM_OK;
}

wm_status wm_mpi_request_open(wm_mpi_request *request, wm_ranks *team, const wm_strip_solver *solver, const char *path,
                              wm_error *err)
{
    const wm_field *fields = solver->problem->inputs;
    wm_input_body body = {.most_bytes = LONGEST_BODY};
    wm_readings readings = {0};
    request->solver = solver;
    WM_TRY(share_body(team, path, &body.bytes, &request->arena, err));
    WM_TRY(check_object(&body.bytes, path, &request->arena, err));
    WM_TRY(wm_decode_body(body, fields, &readings, &request->arena, err));
    WM_TRY(open_files(request, team, path, &readings, err));
    WM_TRY(wm_fields_bind(fields, &readings, request->values, &request->arena, err));
    request->paths[0] = path;
    for (size_t i = 0, paths = 1; fields[i].name; i++) {
        if (!request->files[i])
            continue;
        wm_field_value(&fields[i], request->values)->array.shape[0] = request->files[i]->layout.array.shape[0];
        request->paths[paths++] = request->files[i]->path.text;
    }
    WM_TRY(solver->check(request->values, err));
    WM_TRY(solver->problem->check(request->values, &(wm_cost){0}, err));
    request->rows = solver->rows(request->values);
    return WM_OK;
}

/* The ranks meet after each file, so that the error is about the first bad cell of the first bad field. */
wm_status wm_mpi_request_read_rows(wm_mpi_request *request, wm_ranks *team, wm_rows rows, wm_record *input,
                                   wm_error *err)
{
    const wm_field *fields = request->solver->problem->inputs;
    for (size_t i = 0; fields[i].name; i++) {
        wm_value *value = wm_field_value(&fields[i], request->values);
        if (request->files[i])
            WM_TRY(wm_ranks_meet(team, wm_array_file_read(request->files[i], rows, &value->array, &request->arena, err),
                                 err));
        else if (value->kind == WM_ARRAY)
            value->array = wm_rows_of(value->array, rows);
    }
    return wm_fields_to_record(fields, request->values, input, &request->arena, err);
}

void wm_mpi_request_close(wm_mpi_request *request)
{
    for (size_t i = 0; i < WM_MPI_MAX_FIELDS; i++)
        if (request->files[i])
            wm_array_file_close(request->files[i]);
    wm_arena_free(&request->arena);
}
