#include "mpi/request.h"

#include "api/decode_value.h"
#include "api/formats/unicode.h"
#include "compute/core/words.h"
#include "mpi/text_file.h"

#include <string.h>

/* The server would take anything else for the main array alone. */
static wm_status check_object(wm_span *body, const char *path, wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_unicode_to_utf8(body, NULL, arena, err));
    if (wm_span_starts(wm_span_trim(wm_skip_mark(*body)), "{"))
        return WM_OK;
    return wm_fail(err, WM_MALFORMED, NULL, "%s is not a JSON object: it does not begin with {", wm_path_tail(path));
}

static wm_status read_body(wm_mpi_request *request, const char *path, wm_readings *readings, wm_error *err)
{
    const wm_field *fields = request->solver->problem->inputs;
    wm_input_body body = {.most_bytes = WM_LONGEST_TEXT_FILE};
    request->paths[request->path_count++] = path;
    WM_TRY(wm_text_file_share(request->team, NULL, path, &body.bytes, &request->arena, err));
    WM_TRY(check_object(&body.bytes, path, &request->arena, err));
    const wm_status status = wm_decode_body(body, fields, readings, &request->arena, err);

    /* The server's words for a group that is no object offer an NPZ file, which cannot be read in strips. */
    const wm_field *blamed = status == WM_OK ? NULL : wm_fields_find(fields, err->field);
    if (blamed && blamed->kind == WM_GROUP && strstr(err->detail, "an NPZ file"))
        return wm_fail(err, status, blamed->name, "must be a JSON object of arrays, or of the paths of NPY files");
    return status;
}

/* Resolves the path that the reading holds, and notes it as an input's. */
static wm_status find_file(wm_mpi_request *request, const wm_reading *reading, wm_path *path, wm_error *err)
{
    const char *given = reading->value.text;
    if (!*given)
        return wm_fail(err, WM_INVALID_INPUT, reading->name, "is an empty path");
    request->paths[request->path_count++] = path->text;
    return wm_path_join(path, *given == '/' ? "" : request->folder, given, err);
}

/* Every rule or model has an equals sign, so one line without it can only be a path. */
static bool is_path(const char *text)
{
    return *text && !strpbrk(text, "=\n");
}

/* Puts the file's text in the place of its path, as the server would read that file in a form. */
static wm_status read_text(wm_mpi_request *request, const wm_field *field, wm_reading *reading, wm_error *err)
{
    wm_path *path = NULL;
    wm_span bytes;
    WM_TRY_ALLOC(&request->arena, path, 1, err);
    WM_TRY(find_file(request, reading, path, err));
    WM_TRY(wm_text_file_share(request->team, field->name, path->text, &bytes, &request->arena, err));

    wm_readings read = {0};
    wm_decoder decoder = {request->solver->problem->inputs, &read, &request->arena,
                          .inflation_room = WM_LONGEST_TEXT_FILE};
    wm_content content;
    WM_TRY(wm_content_unpack(&decoder, field, bytes, &content, err));
    WM_TRY(wm_decode_content(&decoder, field, content, false, err));
    *reading = read.first->reading;
    return WM_OK;
}

/* Ranks that cut different grids would send each other rows that do not fit. */
static wm_status check_same_file(wm_ranks *team, const wm_array_file *file, wm_error *err)
{
    wm_array first = file->layout.array;
    WM_TRY(wm_ranks_share(team, &first, sizeof first, err));
    if (wm_array_same_shape(&first, &file->layout.array))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, file->field.name, "%s is %s here, but %s for rank 0",
                   wm_path_tail(file->path.text), wm_array_shape_phrase(&file->layout.array).text,
                   wm_array_shape_phrase(&first).text);
}

/* Puts an array with no cells in the place of the path, for the field table to judge by its rank alone. */
static wm_status open_array(wm_mpi_request *request, const wm_field *field, wm_reading *reading, wm_error *err)
{
    wm_array_file *file = NULL;
    WM_TRY_ALLOC(&request->arena, file, 1, err);
    *file = (wm_array_file){.field = *field, .descriptor = -1};
    request->arrays[request->array_count++] = file;
    WM_TRY(find_file(request, reading, &file->path, err));
    WM_TRY(wm_array_file_open(file, err));
    WM_TRY(check_same_file(request->team, file, err));

    wm_array stand_in = file->layout.array;
    if (stand_in.rank == 0)
        return wm_fail(err, WM_INVALID_INPUT, field->name, "%s holds one number, not an array",
                       wm_path_tail(file->path.text));
    stand_in.dtype = wm_field_dtype(field, stand_in.dtype);
    if (field->ranks & WM_RANK(stand_in.rank))
        stand_in.shape[0] = 0;
    reading->value = wm_array_value(stand_in);
    return WM_OK;
}

/* From a member's whole name, such as grids.u. */
static const char *member_name(const wm_field *group, const char *name)
{
    return name + strlen(group->name) + 1;
}

static wm_status open_members(wm_mpi_request *request, const wm_field *group, wm_readings members, wm_error *err)
{
    for (wm_reading_node *node = members.first; node; node = node->next) {
        if (node->reading.value.kind != WM_TEXT)
            continue;
        wm_field field;
        WM_TRY(wm_group_member_field(group, wm_span_of(member_name(group, node->reading.name)), &field, &request->arena,
                                     err));
        WM_TRY(open_array(request, &field, &node->reading, err));
    }
    return WM_OK;
}

static wm_status open_files(wm_mpi_request *request, wm_readings *readings, wm_error *err)
{
    for (const wm_field *field = request->solver->problem->inputs; field->name; field++) {
        wm_reading *reading = wm_readings_find(readings, field->name);
        const bool is_text = reading && reading->value.kind == WM_TEXT;
        if (reading && field->kind == WM_GROUP)
            WM_TRY(open_members(request, field, reading->members, err));
        else if (is_text && field->kind == WM_ARRAY)
            WM_TRY(open_array(request, field, reading, err));
        else if (is_text && (field->flags & WM_LONG_TEXT) && is_path(reading->value.text))
            WM_TRY(read_text(request, field, reading, err));
    }
    return WM_OK;
}

/* Gives the file's stand-in, which has been through the field table, the rows that the file has. */
static void restore_rows(wm_mpi_request *request, const wm_array_file *file)
{
    const wm_field *group = wm_group_of(request->solver->problem->inputs, file->field.name);
    wm_value *value = wm_field_value(&file->field, request->values);
    if (group)
        value = (wm_value *)wm_record_find(&value->group, member_name(group, file->field.name));
    value->array.shape[0] = file->layout.array.shape[0];
}

/* The steps of wm_problem_accept, with the solver's own check among them. */
static wm_status accept_readings(wm_mpi_request *request, wm_readings *readings, wm_error *err)
{
    const wm_problem *problem = request->solver->problem;
    wm_arena *arena = &request->arena;
    request->values = wm_fields_new_values(problem->inputs, arena, err);
    if (!request->values)
        return WM_UNAVAILABLE;
    if (problem->adopt)
        WM_TRY(problem->adopt(readings, arena, err));
    WM_TRY(wm_fields_bind(problem->inputs, readings, request->values, arena, err));
    for (size_t i = 0; i < request->array_count; i++)
        restore_rows(request, request->arrays[i]);
    if (problem->prepare)
        WM_TRY(wm_prepare_input(problem->prepare, problem->inputs, request->values, (wm_interrupt){0}, arena, err));
    WM_TRY(request->solver->check(request->values, err));
    return problem->check(request->values, &(wm_cost){0}, arena, err);
}

wm_status wm_mpi_request_open(wm_mpi_request *request, wm_ranks *team, const wm_strip_solver *solver, const char *path,
                              wm_error *err)
{
    const char *slash = strrchr(path, '/');
    request->solver = solver;
    request->team = team;
    request->folder = wm_arena_text(&request->arena, (wm_span){path, slash ? (size_t)(slash - path) + 1 : 0}, err);
    if (!request->folder)
        return WM_UNAVAILABLE;
    wm_readings readings = {0};
    WM_TRY(read_body(request, path, &readings, err));
    WM_TRY(open_files(request, &readings, err));
    WM_TRY(accept_readings(request, &readings, err));
    request->plan = solver->plan(request->values);
    return WM_OK;
}

static const wm_array_file *file_of(const wm_mpi_request *request, const char *name)
{
    for (size_t i = 0; i < request->array_count; i++)
        if (strcmp(request->arrays[i]->field.name, name) == 0)
            return request->arrays[i];
    return NULL;
}

/* A list of numbers, such as a shape, is stored as an array too. */
static bool is_grid(const wm_field *fields, const char *name)
{
    return wm_group_of(fields, name) || wm_fields_find(fields, name)->kind == WM_ARRAY;
}

/* The ranks meet after each file, so that the error is about the first bad cell of the first bad field. */
wm_status wm_mpi_request_read_rows(wm_mpi_request *request, wm_rows rows, wm_record *input, wm_error *err)
{
    const wm_field *fields = request->solver->problem->inputs;
    WM_TRY(wm_fields_to_record(fields, request->values, input, &request->arena, err));
    for (struct wm_entry *entry = input->entries; entry < input->entries + input->count; entry++) {
        const wm_array_file *file = file_of(request, entry->name);
        wm_array *array = &entry->value.array;
        if (file)
            WM_TRY(wm_ranks_meet(request->team, wm_array_file_read(file, rows, array, &request->arena, err), err));
        else if (is_grid(fields, entry->name))
            *array = wm_rows_of(*array, rows);
    }
    return WM_OK;
}

void wm_mpi_request_close(wm_mpi_request *request)
{
    for (size_t i = 0; i < request->array_count; i++)
        wm_array_file_close(request->arrays[i]);
    wm_arena_free(&request->arena);
}
