/* A record as bytes. What a release has written must always read: see docs/server/storage.md before changing this. */
#include "compute/core/common.h"
#include "compute/core/record.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the encoding is the machine's own byte order");

static const char magic[] = "wmrecord";
enum { MAGIC_BYTES = sizeof magic - 1, GIVEN = 1, MAIN = 2, HIDDEN = 4, SHARED = 8 };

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

static void put_texts(writer *w, wm_texts texts)
{
    put_count(w, texts.count);
    for (size_t i = 0; i < texts.count; i++)
        put_text(w, texts.items[i]);
}

/* `earlier` has the entries before the one that is being written, whose arrays it may share. */
static void put_table(writer *w, const wm_table *table, const wm_record *earlier)
{
    put_count(w, table->rows);
    put_count(w, table->width);
    for (const wm_column *column = table->columns; column < table->columns + table->width; column++) {
        const struct wm_entry *shared = wm_record_find_shared(earlier, &column->numbers);
        put_text(w, column->name);
        put_count(w, column->repeat);
        put_count(w, column->stride);
        put_count(w, column->offset);
        if (wm_column_is_text(column)) {
            put_byte(w, WM_TEXTS);
            put_texts(w, column->texts);
        } else if (shared) {
            put_byte(w, WM_INTEGER);
            put_count(w, (uint64_t)(shared - earlier->entries));
        } else {
            put_byte(w, WM_ARRAY);
            put_array(w, &column->numbers);
        }
    }
}

static void put_value(writer *w, const wm_value *value, const wm_record *earlier)
{
    const struct wm_entry *shared = value->kind == WM_ARRAY ? wm_record_find_shared(earlier, &value->array) : NULL;
    put_byte(w, value->kind);
    put_byte(w, (value->given ? GIVEN : 0) | (value->main ? MAIN : 0) | (value->hidden ? HIDDEN : 0) |
                    (shared ? SHARED : 0));
    if (shared) {
        put_count(w, (uint64_t)(shared - earlier->entries));
    } else if (value->kind == WM_INTEGER || value->kind == WM_REAL) {
        put(w, &value->integer, sizeof value->integer);
    } else if (value->kind == WM_BOOLEAN) {
        put_byte(w, value->boolean);
    } else if (value->kind == WM_TEXT) {
        put_text(w, value->text);
    } else if (value->kind == WM_TEXTS) {
        put_texts(w, value->texts);
    } else if (value->kind == WM_ARRAY) {
        put_array(w, &value->array);
    } else if (value->kind == WM_TABLE) {
        put_table(w, &value->table, earlier);
    }
}

static size_t put_record(writer w, const wm_record *record)
{
    put(&w, magic, MAGIC_BYTES);
    put_count(&w, record->count);
    for (size_t i = 0; i < record->count; i++) {
        put_text(&w, record->entries[i].name);
        put_value(&w, &record->entries[i].value, &(wm_record){i, record->entries});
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

double wm_value_stored_bytes(const wm_value *value)
{
    return value->kind == WM_ABSENT ? 0 : (double)wm_record_bytes(&(wm_record){1, &(struct wm_entry){"", *value}});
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

static wm_status take_texts(reader *r, wm_texts *texts, wm_arena *arena, wm_error *err)
{
    const size_t count = take_number(r, 8, r->bytes.size - r->offset);
    const char **items;
    WM_TRY_ALLOC(arena, items, count, err);
    for (size_t i = 0; i < count; i++)
        items[i] = take_text(r);
    *texts = (wm_texts){items, count};
    return WM_OK;
}

static wm_array take_shared_array(reader *r, const wm_record *earlier)
{
    const size_t index = take_number(r, 8, SIZE_MAX);
    r->damaged |= index >= earlier->count || earlier->entries[index].value.kind != WM_ARRAY;
    return r->damaged ? (wm_array){0} : earlier->entries[index].value.array;
}

static wm_status take_column(reader *r, const wm_record *earlier, wm_column *column, wm_arena *arena, wm_error *err)
{
    *column = (wm_column){.name = take_text(r)};
    column->repeat = take_number(r, 8, SIZE_MAX);
    column->stride = take_number(r, 8, SIZE_MAX);
    column->offset = take_number(r, 8, column->stride > 1 ? column->stride - 1 : 0);
    const wm_kind kind = (wm_kind)take_number(r, 1, WM_ARRAY);
    if (kind == WM_TEXTS)
        return take_texts(r, &column->texts, arena, err);
    if (kind == WM_ARRAY || kind == WM_INTEGER)
        column->numbers = kind == WM_ARRAY ? take_array(r) : take_shared_array(r, earlier);
    r->damaged |= column->numbers.rank == 0;
    return WM_OK;
}

static wm_status take_table(reader *r, const wm_record *earlier, wm_table *table, wm_arena *arena, wm_error *err)
{
    enum { LEAST_COLUMN_BYTES = 12 };
    table->rows = take_number(r, 8, SIZE_MAX);
    table->width = take_number(r, 8, (r->bytes.size - r->offset) / LEAST_COLUMN_BYTES);
    wm_column *columns;
    WM_TRY_ALLOC(arena, columns, table->width, err);
    for (size_t i = 0; i < table->width; i++) {
        WM_TRY(take_column(r, earlier, &columns[i], arena, err));
        r->damaged |= table->rows > 0 && wm_column_count(&columns[i]) == 0;
    }
    table->columns = columns;
    return WM_OK;
}

static wm_status take_value(reader *r, const wm_record *earlier, wm_value *value, wm_arena *arena, wm_error *err)
{
    const wm_kind kind = (wm_kind)take_number(r, 1, WM_TABLE);
    const uint64_t flags = take_number(r, 1, GIVEN | MAIN | HIDDEN | (kind == WM_ARRAY ? SHARED : 0));
    *value = (wm_value){.kind = kind, .given = flags & GIVEN, .main = flags & MAIN, .hidden = flags & HIDDEN};
    if (kind == WM_INTEGER || kind == WM_REAL) {
        value->integer = (int64_t)take_number(r, 8, UINT64_MAX);
    } else if (kind == WM_BOOLEAN) {
        value->boolean = take_number(r, 1, 1);
    } else if (kind == WM_TEXT) {
        value->text = take_text(r);
    } else if (kind == WM_TEXTS) {
        return take_texts(r, &value->texts, arena, err);
    } else if (kind == WM_ARRAY) {
        value->array = flags & SHARED ? take_shared_array(r, earlier) : take_array(r);
    } else if (kind == WM_TABLE) {
        return take_table(r, earlier, &value->table, arena, err);
    }
    return WM_OK;
}

wm_status wm_record_read(wm_record *record, wm_span bytes, wm_arena *arena, wm_error *err)
{
    enum { LEAST_ENTRY_BYTES = 3 };
    reader r = {.bytes = bytes, .damaged = !wm_span_starts(bytes, magic)};
    take(&r, MAGIC_BYTES);
    *record = (wm_record){.capacity = take_number(&r, 8, bytes.size / LEAST_ENTRY_BYTES)};
    WM_TRY_ALLOC(arena, record->entries, record->capacity, err);
    for (; record->count < record->capacity && !r.damaged; record->count++) {
        struct wm_entry *entry = &record->entries[record->count];
        entry->name = take_text(&r);
        WM_TRY(take_value(&r, record, &entry->value, arena, err));
    }
    if (r.damaged || r.offset != bytes.size)
        return wm_fail(err, WM_INTERNAL, NULL, "the job's stored data is damaged near byte %zu", r.offset);
    return WM_OK;
}
