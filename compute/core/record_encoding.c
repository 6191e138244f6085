/* A record as bytes. What a release has written must always read: see docs/storage.md before changing this. */
#include "compute/core/common.h"
#include "compute/core/record.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the encoding is the machine's own byte order");

static const char magic[] = "wmrecord";
enum { MAGIC_BYTES = sizeof magic - 1, GIVEN = 1, MAIN = 2, HIDDEN = 4 };

typedef struct {
    wm_sink *sink;
    void *context;
    size_t offset;
} writer;

static void put(writer *w, const void *bytes, size_t size)
{
    if (w->sink && size)
        w->sink(w->context, bytes, size);
    w->offset += size;
}

static void put_byte(writer *w, unsigned value)
{
    put(w, &(uint8_t){(uint8_t)value}, 1);
}

static void put_count(writer *w, uint64_t count)
{
    put(w, &count, sizeof count);
}

static void put_text(writer *w, const char *text)
{
    put(w, text, strlen(text) + 1);
}

static void put_array(writer *w, const wm_array *array)
{
    static const char padding[WM_ALIGNMENT];
    put_byte(w, array->dtype);
    put_byte(w, (unsigned)array->rank);
    for (int axis = 0; axis < array->rank; axis++)
        put_count(w, array->shape[axis]);
    put(w, padding, WM_ROUND_UP(w->offset, WM_ALIGNMENT) - w->offset);
    put(w, array->data, wm_array_bytes(array));
}

static void put_value(writer *w, const wm_value *value)
{
    put_byte(w, value->kind);
    put_byte(w, (value->given ? GIVEN : 0) | (value->main ? MAIN : 0) | (value->hidden ? HIDDEN : 0));
    if (value->kind == WM_INTEGER || value->kind == WM_REAL) {
        put(w, &value->integer, sizeof value->integer);
    } else if (value->kind == WM_BOOLEAN) {
        put_byte(w, value->boolean);
    } else if (value->kind == WM_TEXT) {
        put_text(w, value->text);
    } else if (value->kind == WM_TEXTS) {
        put_count(w, value->texts.count);
        for (size_t i = 0; i < value->texts.count; i++)
            put_text(w, value->texts.items[i]);
    } else if (value->kind == WM_ARRAY) {
        put_array(w, &value->array);
    }
}

static size_t put_record(writer w, const wm_record *record)
{
    put(&w, magic, MAGIC_BYTES);
    put_count(&w, record->count);
    for (size_t i = 0; i < record->count; i++) {
        put_text(&w, record->entries[i].name);
        put_value(&w, &record->entries[i].value);
    }
    return w.offset;
}

void wm_record_write(const wm_record *record, wm_sink *sink, void *context)
{
    put_record((writer){.sink = sink, .context = context}, record);
}

size_t wm_record_bytes(const wm_record *record)
{
    return put_record((writer){0}, record);
}

/* Once `damaged` is set, every take gives something harmless. */
typedef struct {
    wm_span bytes;
    size_t offset;
    bool damaged;
} reader;

static const char *take(reader *r, size_t size)
{
    r->damaged |= size > r->bytes.size - r->offset;
    if (r->damaged)
        return NULL;
    r->offset += size;
    return r->bytes.data + r->offset - size;
}

static uint64_t take_number(reader *r, size_t size, uint64_t most)
{
    uint64_t number = 0;
    const char *bytes = take(r, size);
    if (bytes)
        memcpy(&number, bytes, size);
    r->damaged |= number > most;
    return r->damaged ? 0 : number;
}

static const char *take_text(reader *r)
{
    const char *text = take(r, strnlen(r->bytes.data + r->offset, r->bytes.size - r->offset) + 1);
    return text ? text : "";
}

static wm_array take_array(reader *r)
{
    wm_array array = {.dtype = (wm_dtype)take_number(r, 1, WM_DTYPE_COUNT - 1)};
    array.rank = (int)take_number(r, 1, WM_MAX_RANK);
    size_t bytes = wm_dtype_size(array.dtype);
    for (int axis = 0; axis < array.rank; axis++) {
        array.shape[axis] = take_number(r, 8, SIZE_MAX);
        r->damaged |= __builtin_mul_overflow(bytes, array.shape[axis], &bytes);
    }
    take(r, WM_ROUND_UP(r->offset, WM_ALIGNMENT) - r->offset);
    array.data = (void *)take(r, bytes);
    return array;
}

static wm_status take_value(reader *r, wm_value *value, wm_arena *arena, wm_error *err)
{
    const wm_kind kind = (wm_kind)take_number(r, 1, WM_KIND_COUNT - 1);
    const uint64_t flags = take_number(r, 1, GIVEN | MAIN | HIDDEN);
    *value = (wm_value){.kind = kind, .given = flags & GIVEN, .main = flags & MAIN, .hidden = flags & HIDDEN};
    if (kind == WM_INTEGER || kind == WM_REAL) {
        value->integer = (int64_t)take_number(r, 8, UINT64_MAX);
    } else if (kind == WM_BOOLEAN) {
        value->boolean = take_number(r, 1, 1);
    } else if (kind == WM_TEXT) {
        value->text = take_text(r);
    } else if (kind == WM_TEXTS) {
        const size_t count = take_number(r, 8, r->bytes.size);
        const char **items = wm_arena_alloc(arena, count, sizeof *items, err);
        if (!items)
            return WM_UNAVAILABLE;
        for (size_t i = 0; i < count; i++)
            items[i] = take_text(r);
        value->texts = (wm_texts){items, count};
    } else if (kind == WM_ARRAY) {
        value->array = take_array(r);
    }
    return WM_OK;
}

wm_status wm_record_read(wm_record *record, wm_span bytes, wm_arena *arena, wm_error *err)
{
    reader r = {.bytes = bytes, .damaged = !wm_span_starts(bytes, magic)};
    take(&r, MAGIC_BYTES);
    record->count = take_number(&r, 8, WM_MAX_FIELDS);
    for (size_t i = 0; i < record->count; i++) {
        record->entries[i].name = take_text(&r);
        WM_TRY(take_value(&r, &record->entries[i].value, arena, err));
    }
    if (r.damaged || r.offset != bytes.size)
        return wm_fail(err, WM_INTERNAL, NULL, "the job's stored data is damaged near byte %zu", r.offset);
    return WM_OK;
}
