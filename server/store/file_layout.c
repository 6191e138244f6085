#include "server/store/file_layout.h"

#include "compute/core/common.h"
#include "server/store/hash.h"

#include <string.h>

wm_status wm_blob_damaged(wm_error *err)
{
    return wm_fail(err, WM_INTERNAL, NULL, "the job's stored data is missing or damaged; submit it again");
}

wm_status wm_blob_check_stop(const _Atomic int *stop, wm_error *err)
{
    const wm_status why = stop ? (wm_status)*stop : WM_OK;
    return why == WM_OK ? WM_OK : wm_fail(err, why, NULL, "the job was stopped while its data was on the way");
}

typedef void array_visitor(void *context, const wm_array *array);

/* In the order of their encoding. An array that a table's column shares with an earlier entry comes twice. */
static void visit_large_arrays(const wm_record *record, array_visitor *visit, void *context)
{
    for (const struct wm_entry *entry = record->entries; entry < record->entries + record->count; entry++) {
        const wm_value *value = &entry->value;
        if (value->kind == WM_ARRAY && wm_array_bytes(&value->array) >= WM_LARGE_ARRAY_BYTES)
            visit(context, &value->array);
        for (size_t i = 0; value->kind == WM_TABLE && i < value->table.width; i++) {
            const wm_column *column = &value->table.columns[i];
            if (!wm_column_is_text(column) && wm_array_bytes(&column->numbers) >= WM_LARGE_ARRAY_BYTES)
                visit(context, &column->numbers);
        }
    }
}

typedef struct {
    XXH3_state_t outline_hash, array_hash;
    const wm_blob_source *source;
    wm_file_sink *sink;
    void *context;
    wm_buffer trailer;
    size_t bytes;
    wm_status status;
    wm_error *err;
} writer;

/* In pieces, so that the sink finds in cache what the hash has just read. */
static wm_status pass_on(writer *w, bool is_outline, wm_span bytes)
{
    for (size_t done = 0; done < bytes.size; done += WM_FILE_PIECE_BYTES) {
        const wm_span piece = {bytes.data + done, WM_MIN(bytes.size - done, WM_FILE_PIECE_BYTES)};
        WM_TRY(wm_blob_check_stop(w->source->stop, w->err));
        XXH3_64bits_update(is_outline ? &w->outline_hash : &w->array_hash, piece.data, piece.size);
        WM_TRY(w->sink(w->context, is_outline, piece, w->err));
    }
    w->bytes += bytes.size;
    return WM_OK;
}

static void add_number(wm_buffer *trailer, uint64_t number)
{
    wm_buffer_append(trailer, &number, sizeof number);
}

static wm_status end_trailer(wm_buffer *trailer, wm_error *err)
{
    add_number(trailer, trailer->size / sizeof(uint64_t));
    return trailer->failed ? wm_fail_memory(err) : WM_OK;
}

typedef struct {
    const void *data;
    bool found;
} array_search;

static void match_array(void *context, const wm_array *array)
{
    array_search *search = context;
    search->found |= array->data == search->data;
}

/* The record's encoder hands over each array's cells whole, where they lie. */
static void take_bytes(void *context, const void *bytes, size_t size)
{
    writer *w = context;
    array_search search = {bytes};
    if (w->status != WM_OK)
        return;
    if (size >= WM_LARGE_ARRAY_BYTES)
        visit_large_arrays(w->source->record, match_array, &search);
    if (search.found)
        XXH3_64bits_reset(&w->array_hash);
    w->status = pass_on(w, !search.found, (wm_span){bytes, size});
    if (search.found)
        add_number(&w->trailer, XXH3_64bits_digest(&w->array_hash));
}

wm_status wm_file_write(const wm_blob_source *source, wm_file_sink *sink, void *context, wm_blob *blob, wm_error *err)
{
    writer w = {.source = source, .sink = sink, .context = context, .err = err};
    XXH3_64bits_reset(&w.outline_hash);
    wm_record_write(source->record, take_bytes, &w);
    if (w.status == WM_OK)
        w.status = end_trailer(&w.trailer, err);
    if (w.status == WM_OK)
        w.status = pass_on(&w, true, (wm_span){w.trailer.data, w.trailer.size});
    wm_buffer_free(&w.trailer);
    blob->bytes = w.bytes;
    blob->hash = XXH3_64bits_digest(&w.outline_hash);
    return w.status;
}

/* Goes through a record that was read from `file`, and hashes what lies between its large arrays. */
typedef struct {
    XXH3_state_t hash;
    const char *file;
    size_t offset;
    wm_buffer arrays; /* of wm_large_array */
} outline_walk;

static void step_over(void *context, const wm_array *array)
{
    outline_walk *walk = context;
    const wm_large_array large = {(size_t)((const char *)array->data - walk->file), wm_array_bytes(array)};
    if (large.start < walk->offset)
        return;
    XXH3_64bits_update(&walk->hash, walk->file + walk->offset, large.start - walk->offset);
    walk->offset = large.start + large.bytes;
    wm_buffer_append(&walk->arrays, &large, sizeof large);
}

/* The record's reader is safe on any bytes, so it can find the outline before that has been checked. */
static wm_status walk_outline(outline_walk *walk, wm_span record_bytes, wm_loaded *loaded, wm_error *err)
{
    WM_TRY(wm_record_read(&loaded->record, record_bytes, &loaded->arena, err));
    walk->file = record_bytes.data;
    XXH3_64bits_reset(&walk->hash);
    visit_large_arrays(&loaded->record, step_over, walk);
    XXH3_64bits_update(&walk->hash, walk->file + walk->offset, record_bytes.size - walk->offset);
    loaded->array_count = walk->arrays.size / sizeof(wm_large_array);
    if (loaded->array_count == 0 && !walk->arrays.failed)
        return WM_OK;
    loaded->arrays = wm_arena_adopt(&loaded->arena, &walk->arrays, err);
    return loaded->arrays ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_file_parse(wm_loaded *loaded, wm_error *err)
{
    const wm_span file = loaded->mapping;
    uint64_t count = UINT64_MAX;
    if (file.size >= sizeof count)
        memcpy(&count, file.data + file.size - sizeof count, sizeof count);
    if (count >= file.size / sizeof count)
        return wm_blob_damaged(err);
    const size_t trailer_bytes = (count + 1) * sizeof count;
    const char *trailer = file.data + file.size - trailer_bytes;

    outline_walk walk = {0};
    WM_TRY(walk_outline(&walk, (wm_span){file.data, file.size - trailer_bytes}, loaded, err));
    XXH3_64bits_update(&walk.hash, trailer, trailer_bytes);
    if (XXH3_64bits_digest(&walk.hash) != loaded->blob.hash || loaded->array_count != count)
        return wm_blob_damaged(err);
    for (size_t i = 0; i < count; i++)
        memcpy(&loaded->arrays[i].hash, trailer + i * sizeof count, sizeof count);
    return WM_OK;
}

wm_status wm_file_check_array(const wm_loaded *loaded, const wm_large_array *array, wm_error *err)
{
    XXH3_state_t hash = {0};
    XXH3_64bits_reset(&hash);
    for (size_t done = 0; done < array->bytes; done += WM_FILE_PIECE_BYTES) {
        WM_TRY(wm_blob_check_stop(loaded->stop, err));
        XXH3_64bits_update(&hash, loaded->mapping.data + array->start + done,
                           WM_MIN(array->bytes - done, WM_FILE_PIECE_BYTES));
    }
    return XXH3_64bits_digest(&hash) == array->hash ? WM_OK : wm_blob_damaged(err);
}

wm_status wm_file_make_trailer(wm_span record_bytes, wm_buffer *trailer, uint64_t *hash, wm_error *err)
{
    wm_loaded loaded = {0};
    outline_walk walk = {0};
    const wm_status status = walk_outline(&walk, record_bytes, &loaded, err);
    for (size_t i = 0; status == WM_OK && i < loaded.array_count; i++)
        add_number(trailer, XXH3_64bits(record_bytes.data + loaded.arrays[i].start, loaded.arrays[i].bytes));
    wm_arena_free(&loaded.arena);
    WM_TRY(status);
    WM_TRY(end_trailer(trailer, err));
    XXH3_64bits_update(&walk.hash, trailer->data, trailer->size);
    *hash = XXH3_64bits_digest(&walk.hash);
    return WM_OK;
}
