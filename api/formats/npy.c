#include "api/formats/npy.h"

#include "api/formats/float16.h"
#include "compute/core/common.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, TRANSPOSE_BLOCK = 32, LONGEST_EMPTY_SIDE = 4096, EXTENDED_BYTES = 16 };

bool wm_npy_detect(wm_span bytes)
{
    return wm_span_starts(bytes, magic);
}

/* What follows `key` and its colon in the header, which is a Python dictionary. Empty if the key is not there. */
static wm_span value_of(wm_span header, const char *key)
{
    const char *found = memmem(header.data, header.size, key, strlen(key));
    wm_span after = wm_span_from(header, found ? (size_t)(found - header.data) : header.size);
    wm_span_split(&after, ':');
    return wm_span_trim(after);
}

static bool read_count(wm_span digits, size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < digits.size; i++)
        if (!isdigit((unsigned char)digits.data[i]) || __builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, digits.data[i] - '0', count))
            return false;
    return digits.size > 0;
}

static wm_status read_type(wm_span value, const char *field, wm_npy_layout *l, wm_error *err)
{
    if (value.size == 0)
        return wm_fail(err, WM_MALFORMED, field, "the NPY header, from byte 10, has no descr");
    const char quote = value.data[0];
    value = wm_span_from(value, 1);
    const wm_span type = wm_span_split(&value, quote);
    if (quote != '[' && type.size >= 3 && read_count(wm_span_from(type, 2), &l->size)) {
        l->swapped = type.data[0] == '>';
        l->kind = type.data[1];
        const bool usual = l->size == 1 || l->size == 2 || l->size == 4 || l->size == 8;
        l->array.dtype = l->kind == 'b' ? WM_BOOL : l->kind != 'f' ? WM_INT64 : l->size == 4 ? WM_FLOAT32 : WM_FLOAT64;
        if ((l->kind == 'b' && l->size == 1) || ((l->kind == 'i' || l->kind == 'u') && usual) ||
            (l->kind == 'f' && l->size > 1 && (usual || l->size == EXTENDED_BYTES)))
            return WM_OK;
    }
    if (quote == '[')
        return wm_fail(err, WM_INVALID_INPUT, field, "is a structured NPY array; send a plain array of numbers");
    return wm_fail(err, WM_INVALID_INPUT, field, "has the NPY type %.*s; it must be real, integer or boolean",
                   WM_QUOTE(type));
}

static wm_status read_shape(wm_span value, const char *field, wm_array *array, wm_error *err)
{
    if (!wm_span_starts(value, "(") || !memchr(value.data, ')', value.size))
        return wm_fail(err, WM_MALFORMED, field, "the NPY header, from byte 10, has no shape");
    value = wm_span_from(value, 1);
    for (wm_span sides = wm_span_trim(wm_span_split(&value, ')')); sides.size > 0; sides = wm_span_trim(sides)) {
        wm_span side = wm_span_trim(wm_span_split(&sides, ','));
        side.size -= side.size > 0 && side.data[side.size - 1] == 'L'; /* as Python 2 wrote it */
        if (array->rank == WM_MAX_RANK)
            return wm_fail(err, WM_INVALID_INPUT, field, "has more than %d dimensions", WM_MAX_RANK);
        if (!read_count(side, &array->shape[array->rank++]))
            return wm_fail(err, WM_MALFORMED, field, "the NPY header, from byte 10, has '%.*s' in its shape",
                           WM_QUOTE(side));
    }
    return WM_OK;
}

static wm_status read_header(wm_span bytes, const char *field, wm_npy_layout *l, wm_error *err)
{
    const uint8_t *start = (const uint8_t *)bytes.data;
    if (bytes.size < 12 || start[MAGIC_BYTES] < 1 || start[MAGIC_BYTES] > 3)
        return wm_fail(err, WM_MALFORMED, field, "the NPY file is cut off, or byte 6 is not a version from 1 to 3");
    const size_t prefix = start[MAGIC_BYTES] == 1 ? 10 : 12;
    size_t size = 0;
    memcpy(&size, start + 8, prefix - 8);
    if (size > bytes.size - prefix)
        return wm_fail(err, WM_MALFORMED, field, "the NPY file ends at byte %zu, inside its header", bytes.size);
    const wm_span header = {bytes.data + prefix, size};
    l->header_bytes = prefix + size;
    WM_TRY(read_type(value_of(header, "descr"), field, l, err));
    WM_TRY(read_shape(value_of(header, "shape"), field, &l->array, err));
    l->by_columns = l->array.rank > 1 && wm_span_starts(value_of(header, "fortran_order"), "True");
    return WM_OK;
}

/* x86-64's long double, which is read by hand because the server's own may be another type. */
typedef struct {
    uint64_t mantissa; /* with its leading bit */
    uint16_t sign_and_exponent, padding[3];
} extended;

enum { EXPONENT_MASK = 0x7FFF, EXPONENT_BIAS = 16383 };

static double extended_value(extended x)
{
    const double size = ldexp((double)x.mantissa, (x.sign_and_exponent & EXPONENT_MASK) - EXPONENT_BIAS - 63);
    return x.sign_and_exponent >> 15 ? -size : size;
}

typedef union {
    char bytes[EXTENDED_BYTES];
    uint64_t bits;
    float single;
    double real;
    extended extended;
} raw_cell;

static inline raw_cell cell_at(const wm_npy_layout *l, const char *from)
{
    raw_cell cell = {{0}};
    for (size_t i = 0; i < l->size; i++)
        cell.bytes[i] = from[l->swapped ? l->size - 1 - i : i];
    return cell;
}

static bool is_within_float64(uint16_t sign_and_exponent)
{
    return abs((sign_and_exponent & EXPONENT_MASK) - EXPONENT_BIAS) <= 1074;
}

/* NPY has one type name, f16, for x86-64's 80-bit long double and for Arm's IEEE quadruple, whose exponent lies in the
 * bytes that x86-64 leaves as padding. This returns false only if the data are surely x86-64's: either some non-zero
 * cell has no exponent there, or so many cells are well-formed 80-bit numbers that quadruples would look so by chance
 * less than once in 10^8 times. */
static bool may_be_quadruple(const wm_npy_layout *l, wm_span data)
{
    enum { CONVINCING_BITS = 27, NEAR_ONE = 64 };
    size_t with_exponent = 0, unlikely_bits = 0;
    bool all_extended = true;
    for (size_t at = 0; at < data.size; at += EXTENDED_BYTES) {
        const extended x = cell_at(l, data.data + at).extended;
        const bool zero = x.mantissa == 0 && (x.sign_and_exponent & EXPONENT_MASK) == 0;
        const bool has_exponent = x.padding[2] & EXPONENT_MASK;
        if (!has_exponent && !zero)
            return false;
        with_exponent += has_exponent;
        /* By chance, one in 2^9 has a leading bit and so small an exponent, and one in 2^5 is in float64's range. */
        const bool near_one = abs((x.sign_and_exponent & EXPONENT_MASK) - EXPONENT_BIAS) < NEAR_ONE;
        unlikely_bits += zero ? 0 : near_one ? 9 : is_within_float64(x.sign_and_exponent) ? 5 : 0;
        all_extended &= zero || x.mantissa >> 63;
    }
    return with_exponent > 0 && !(all_extended && unlikely_bits >= CONVINCING_BITS);
}

/* Converts the cell at `from` to the array's dtype, as element `index`. */
static inline void convert_cell(const wm_npy_layout *l, const char *from, size_t index)
{
    const raw_cell cell = cell_at(l, from);
    void *data = l->array.data;
    const size_t unused = 64 - 8 * l->size;
    if (l->kind == 'b')
        ((uint8_t *)data)[index] = cell.bits != 0;
    else if (l->array.dtype == WM_UINT8)
        ((uint8_t *)data)[index] = (uint8_t)cell.bits;
    else if (l->kind == 'i' && l->array.dtype == WM_INT32)
        ((int32_t *)data)[index] = (int32_t)((int64_t)(cell.bits << unused) >> unused);
    else if (l->array.dtype == WM_UINT32)
        ((uint32_t *)data)[index] = (uint32_t)cell.bits;
    else if (l->kind == 'i' && l->array.dtype == WM_INT64)
        ((int64_t *)data)[index] = (int64_t)(cell.bits << unused) >> unused;
    else if (l->kind == 'i')
        ((double *)data)[index] = (double)((int64_t)(cell.bits << unused) >> unused);
    else if (l->kind == 'u' && l->array.dtype == WM_INT64)
        ((int64_t *)data)[index] = (int64_t)cell.bits;
    else if (l->kind == 'u')
        ((double *)data)[index] = (double)cell.bits;
    else if (l->array.dtype == WM_FLOAT32)
        ((float *)data)[index] = cell.single;
    else
        ((double *)data)[index] = l->size == 2   ? wm_float16_value((uint16_t)cell.bits)
                                  : l->size == 4 ? cell.single
                                  : l->size == 8 ? cell.real
                                                 : extended_value(cell.extended);
}

static void convert_by_rows(const wm_npy_layout *l, const char *data, wm_poller *poller)
{
    enum { BATCH_CELLS = 4096 };
    const size_t count = wm_array_count(&l->array);
    for (size_t first = 0; first < count && !wm_poll(poller, BATCH_CELLS); first += BATCH_CELLS)
        for (size_t i = first; i < WM_MIN(first + BATCH_CELLS, count); i++)
            convert_cell(l, data + i * l->size, i);
}

/* In blocks, so that both sides stay in cache. An array of more axes is one such transpose for each index of its middle
 * axes, which the file holds in the opposite order too. */
static void convert_by_columns(const wm_npy_layout *l, const char *data, wm_poller *poller)
{
    const size_t *shape = l->array.shape, rows = shape[0], columns = shape[l->array.rank - 1];
    const size_t second = l->array.rank > 2 ? shape[1] : 1, third = l->array.rank > 3 ? shape[2] : 1;
    const size_t middle = second * third;
    for (size_t m = 0; m < middle && !wm_poll(poller, 0); m++) {
        const size_t in_file = m % third * second + m / third;
        for (size_t top = 0; top < rows && !wm_poll(poller, 0); top += TRANSPOSE_BLOCK)
            for (size_t column = 0; column < columns && !wm_poll(poller, WM_MIN(rows, TRANSPOSE_BLOCK)); column++)
                for (size_t row = top; row < WM_MIN(top + TRANSPOSE_BLOCK, rows); row++)
                    convert_cell(l, data + ((column * middle + in_file) * rows + row) * l->size,
                                 (row * middle + m) * columns + column);
    }
}

static bool exceeds_int64(const wm_npy_layout *l, wm_span data)
{
    for (size_t at = l->swapped ? 0 : 7; l->kind == 'u' && l->size == 8 && at < data.size; at += 8)
        if (data.data[at] & 0x80)
            return true;
    return false;
}

/* An empty array can claim any length for its other axes, and loops over those would take almost for ever. */
static bool has_long_side(const wm_array *array)
{
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] > LONGEST_EMPTY_SIDE)
            return true;
    return false;
}

wm_status wm_npy_describe(wm_span start, size_t file_bytes, const char *field, wm_npy_layout *l, wm_error *err)
{
    *l = (wm_npy_layout){0};
    WM_TRY(read_header(start, field, l, err));
    const size_t data_bytes = file_bytes - l->header_bytes;
    double needed = (double)l->size;
    for (int axis = 0; axis < l->array.rank; axis++)
        needed *= (double)l->array.shape[axis];
    if (needed != (double)data_bytes)
        return wm_fail(err, WM_MALFORMED, field, "the NPY file has %zu bytes of data, but its shape, %s, needs %.0f",
                       data_bytes, wm_array_shape_phrase(&l->array).text, needed);
    if (needed == 0 && has_long_side(&l->array))
        return wm_fail(err, WM_INVALID_INPUT, field, "is empty: its shape is %s",
                       wm_array_shape_phrase(&l->array).text);
    return WM_OK;
}

/* The narrowest dtype that holds every integer of the file's type. */
static wm_dtype narrow_dtype(const wm_npy_layout *l)
{
    return l->size > 4 ? WM_INT64 : l->kind == 'i' ? WM_INT32 : l->size == 1 ? WM_UINT8 : WM_UINT32;
}

/* Whether the file's cells are those of the array as they stand. A boolean that is true may be any byte but 0. */
static bool needs_no_conversion(const wm_npy_layout *l, wm_span bytes)
{
    if (l->swapped || l->by_columns || l->size != wm_dtype_size(l->array.dtype))
        return false;
    unsigned char bits = 0;
    for (size_t i = 0; l->kind == 'b' && i < bytes.size; i++)
        bits |= (unsigned char)bytes.data[i];
    return bits <= 1 && (l->kind == 'f' || l->array.dtype != WM_FLOAT64);
}

wm_status wm_npy_convert(wm_npy_layout l, wm_span bytes, const wm_field *field, wm_poller *poller, wm_arena *arena,
                         wm_reading *reading, wm_error *err)
{
    if (l.size == EXTENDED_BYTES && may_be_quadruple(&l, bytes))
        return wm_fail(
            err, WM_INVALID_INPUT, field->name,
            "may hold the long doubles of an Arm host, which NPY does not tell from x86's; save it as float64");
    if (l.array.dtype == WM_INT64 && (field->flags & WM_LABELS))
        l.array.dtype = narrow_dtype(&l);
    if (l.kind != 'b' && (wm_field_dtype(field, l.array.dtype) != l.array.dtype || exceeds_int64(&l, bytes)))
        l.array.dtype = WM_FLOAT64;

    const bool ready = needs_no_conversion(&l, bytes);
    if (bytes.size == 0 || (ready && (uintptr_t)bytes.data % l.size == 0)) {
        l.array.data = (void *)bytes.data;
    } else {
        WM_TRY(wm_array_alloc(&l.array, arena, err));
        if (ready)
            memcpy(l.array.data, bytes.data, bytes.size);
        else if (l.by_columns)
            convert_by_columns(&l, bytes.data, poller);
        else
            convert_by_rows(&l, bytes.data, poller);
    }
    reading->value = wm_array_value(l.array);
    return wm_poll_status(poller, 0, err);
}

wm_status wm_npy_read(wm_span bytes, const wm_field *field, wm_poller *poller, wm_arena *arena, wm_reading *reading,
                      wm_error *err)
{
    wm_npy_layout l;
    WM_TRY(wm_npy_describe(bytes, bytes.size, field->name, &l, err));
    return wm_npy_convert(l, wm_span_from(bytes, l.header_bytes), field, poller, arena, reading, err);
}

wm_npy_header wm_npy_header_of(const wm_array *array)
{
    static const char *const types[WM_DTYPE_COUNT] = {
        [WM_FLOAT64] = "<f8", [WM_FLOAT32] = "<f4", [WM_INT64] = "<i8", [WM_INT32] = "<i4",
        [WM_UINT32] = "<u4",  [WM_UINT8] = "|u1",   [WM_BOOL] = "|b1"};
    wm_npy_header header = {"\x93NUMPY\x01", 10};
    char *text = header.bytes;
    const size_t room = sizeof header.bytes;
    size_t at = header.size;
    at += (size_t)snprintf(text + at, room - at, "{'descr': '%s', 'fortran_order': False, 'shape': (",
                           types[array->dtype]);
    for (int axis = 0; axis < array->rank; axis++)
        at += (size_t)snprintf(text + at, room - at, axis ? ", %zu" : "%zu", array->shape[axis]);
    at += (size_t)snprintf(text + at, room - at, array->rank == 1 ? ",), }" : "), }");
    header.size = WM_ROUND_UP(at + 1, 64);
    memset(text + at, ' ', header.size - at);
    text[header.size - 1] = '\n';
    text[8] = (char)(header.size - 10);
    return header;
}
