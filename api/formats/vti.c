#include "api/formats/vti.h"

#include "compute/core/common.h"
#include "compute/core/group.h"
#include "compute/core/number.h"

#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the head says LittleEndian");

enum { AXES = 3 }; /* of VTK's grids and vectors, even flat ones */

static const char *const type_names[WM_DTYPE_COUNT] = {
    [WM_FLOAT64] = "Float64", [WM_FLOAT32] = "Float32", [WM_INT64] = "Int64", [WM_INT32] = "Int32",
    [WM_UINT32] = "UInt32",   [WM_UINT8] = "UInt8",     [WM_BOOL] = "UInt8"};

static const wm_array *find_list(const wm_record *result, const char *name)
{
    const wm_value *value = wm_record_find(result, name);
    return value && value->kind == WM_ARRAY && value->array.rank == 1 ? &value->array : NULL;
}

wm_vti_form wm_vti_form_of(const wm_record *result, const struct wm_entry *entry)
{
    const wm_array *array = &entry->value.array;
    const wm_array *spacing = find_list(result, "spacing"), *times = find_list(result, "times");
    const bool is_frames = wm_group_is_frames(entry->name);
    const size_t rank = (size_t)array->rank, axes = spacing ? spacing->shape[0] : rank - is_frames;
    if (axes < 2 || axes > AXES || wm_array_count(array) == 0)
        return WM_VTI_NONE;
    if (is_frames)
        return WM_VTI_HISTORY;
    if (rank != axes + 1)
        return rank == axes ? WM_VTI_SCALARS : WM_VTI_NONE;
    if (strcmp(entry->name, "history") == 0)
        return times && times->shape[0] == array->shape[0] ? WM_VTI_HISTORY : WM_VTI_NONE;
    return array->shape[0] == axes ? WM_VTI_VECTORS : WM_VTI_NONE;
}

static void write_number(wm_buffer *out, double number)
{
    char text[WM_NUMBER_BYTES];
    wm_buffer_append(out, text, (size_t)(wm_number_write(text, number) - text));
}

/* As the value of an attribute in double quotes. */
static void write_escaped(wm_buffer *out, const char *text)
{
    for (; *text; text++) {
        char reference[8];
        snprintf(reference, sizeof reference, strchr("&<>\"", *text) ? "&#%d;" : "%c", *text);
        wm_buffer_text(out, reference);
    }
}

/* Such as "history_07 (time 0.35)". The zeros keep the names in order where a program sorts them. */
static void write_block_name(wm_buffer *out, const wm_vti_file *file, const char *name, const wm_array *times,
                             size_t block)
{
    write_escaped(out, name);
    if (file->form != WM_VTI_HISTORY)
        return;
    char text[64];
    const int digits = snprintf(text, sizeof text, "%zu", file->blocks - 1);
    snprintf(text, sizeof text, "_%0*zu", WM_MIN(digits, 20), block);
    wm_buffer_text(out, text);
    if (!times)
        return;
    snprintf(text, sizeof text, " (time %.9g)", wm_array_get(times, block));
    wm_buffer_text(out, text);
}

/* `axis` counts from x, among the grid's `axes`. */
static double spacing_along(const wm_record *result, int axis, int axes)
{
    const wm_value *spacing = wm_record_find(result, "spacing");
    const wm_array *list = find_list(result, "spacing");
    if (spacing && spacing->kind == WM_REAL)
        return spacing->real;
    return list && axis < axes ? wm_array_get(list, (size_t)(axes - 1 - axis)) : 1;
}

/* An extent counts the cells' corners, so a flat grid has "0 0" for z. */
static void write_grid(wm_buffer *out, const wm_vti_file *file, const wm_record *result)
{
    const int rank = file->values.rank, axes = rank - (file->form != WM_VTI_SCALARS);
    const size_t *shape = file->values.shape;
    char extent[80];
    snprintf(extent, sizeof extent, "0 %zu 0 %zu 0 %zu", shape[rank - 1], shape[rank - 2],
             axes == AXES ? shape[rank - 3] : 0);
    wm_buffer_text(out, "  <ImageData WholeExtent=\"");
    wm_buffer_text(out, extent);
    wm_buffer_text(out, "\" Origin=\"0 0 0\" Spacing=\"");
    for (int axis = 0; axis < AXES; axis++) {
        wm_buffer_text(out, axis ? " " : "");
        write_number(out, spacing_along(result, axis, axes));
    }
    wm_buffer_text(out, "\">\n    <Piece Extent=\"");
    wm_buffer_text(out, extent);
    wm_buffer_text(out, "\">\n");
}

/* The last block is the one that a viewer shows first. */
static void write_head(wm_buffer *out, const wm_vti_file *file, const wm_record *result, const char *name)
{
    const wm_array *times = find_list(result, "times");
    const bool is_vector = file->form == WM_VTI_VECTORS;
    wm_buffer_text(out,
                   "<?xml version=\"1.0\"?>\n"
                   "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n");
    write_grid(out, file, result);
    wm_buffer_text(out, is_vector ? "      <CellData Vectors=\"" : "      <CellData Scalars=\"");
    write_block_name(out, file, name, times, file->blocks - 1);
    wm_buffer_text(out, "\">\n");
    for (size_t block = 0; block < file->blocks; block++) {
        char rest[128];
        snprintf(rest, sizeof rest, "\" type=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%zu\"/>\n",
                 type_names[file->values.dtype], is_vector ? AXES : 1,
                 block * (size_t)(sizeof file->block_bytes + file->block_bytes));
        wm_buffer_text(out, "        <DataArray Name=\"");
        write_block_name(out, file, name, times, block);
        wm_buffer_text(out, rest);
    }
    wm_buffer_text(out, "      </CellData>\n    </Piece>\n  </ImageData>\n  <AppendedData encoding=\"raw\">\n_");
}

wm_status wm_vti_describe(const wm_record *result, const struct wm_entry *entry, wm_vti_file *file, wm_arena *arena,
                          wm_error *err)
{
    const wm_array *array = &entry->value.array;
    *file =
        (wm_vti_file){wm_vti_form_of(result, entry), *array, .tail = wm_span_of("\n  </AppendedData>\n</VTKFile>\n"),
                      .blocks = 1, .block_bytes = wm_array_bytes(array)};
    if (file->form == WM_VTI_NONE)
        return wm_fail(err, WM_NOT_FOUND, NULL,
                       "%s is not a grid of cells in 2-D or 3-D, which .vti needs; it comes as .npy, .json or .csv",
                       entry->name);
    if (file->form == WM_VTI_HISTORY)
        file->blocks = array->shape[0];
    if (file->form != WM_VTI_SCALARS)
        file->block_bytes = wm_array_bytes(array) / array->shape[0] * (file->form == WM_VTI_VECTORS ? AXES : 1);

    wm_buffer head = {.meter = arena->meter};
    write_head(&head, file, result, entry->name);
    file->head.size = head.size;
    file->head.data = wm_arena_adopt(arena, &head, err);
    return file->head.data ? WM_OK : WM_UNAVAILABLE;
}

size_t wm_vti_bytes(const wm_vti_file *file)
{
    return file->head.size + file->blocks * (sizeof file->block_bytes + file->block_bytes) + file->tail.size;
}

static size_t copy_from(wm_span bytes, size_t position, char *to, size_t room)
{
    const size_t size = WM_MIN(bytes.size - position, room);
    memcpy(to, bytes.data + position, size);
    return size;
}

/* The array has a plane for each component, x last. A vector in 2-D has 0 for z. */
static size_t interleave(const wm_vti_file *file, size_t position, char *to, size_t room)
{
    static const char zero[sizeof(double)];
    const size_t size = wm_dtype_size(file->values.dtype), planes = file->values.shape[0];
    const size_t plane_bytes = file->block_bytes / AXES, wanted = WM_MIN(file->block_bytes - position, room);
    size_t copied = 0;
    for (size_t number = position / size, skip = position % size; copied < wanted; number++, skip = 0) {
        const size_t axis = number % AXES;
        const char *from =
            axis < planes ? (const char *)file->values.data + (planes - 1 - axis) * plane_bytes + number / AXES * size
                          : zero;
        copied += copy_from((wm_span){from, size}, skip, to + copied, wanted - copied);
    }
    return copied;
}

/* Copies no further than the end of the head, size, block or tail that holds `position`. */
static size_t read_piece(const wm_vti_file *file, size_t position, char *to, size_t room)
{
    if (position < file->head.size)
        return copy_from(file->head, position, to, room);
    const wm_span size = {(const char *)&file->block_bytes, sizeof file->block_bytes};
    const size_t pitch = size.size + file->block_bytes, appended = position - file->head.size;
    if (appended >= file->blocks * pitch)
        return copy_from(file->tail, appended - file->blocks * pitch, to, room);
    if (appended % pitch < size.size)
        return copy_from(size, appended % pitch, to, room);
    if (file->form == WM_VTI_VECTORS)
        return interleave(file, appended - size.size, to, room);
    const wm_span block = {(const char *)file->values.data + appended / pitch * file->block_bytes, file->block_bytes};
    return copy_from(block, appended % pitch - size.size, to, room);
}

size_t wm_vti_read(const wm_vti_file *file, size_t position, char *to, size_t room)
{
    size_t copied = 0;
    while (copied < room && position + copied < wm_vti_bytes(file))
        copied += read_piece(file, position + copied, to + copied, room - copied);
    return copied;
}
