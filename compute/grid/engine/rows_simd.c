/* The interpreter of rows, which decodes each instruction once for many cells, and the totals of segments.
 *
 * A float32 operation is the float64 one, rounded. For + - * / and sqrt that is float32's own result, and the compiler
 * knows it. */
#include "compute/cpu/simd.h"
#include "compute/formula/interpreter.h"
#include "compute/grid/engine/rows.h"

typedef float singles __attribute__((vector_size(WM_LANES * 8), may_alias));
typedef float half_of_singles __attribute__((vector_size(WM_LANES * 4), aligned(4), may_alias));
typedef double vec_at_a_single __attribute__((vector_size(WM_LANES * 8), aligned(4), may_alias)); /* as a tap may be */

WM_INLINE wm_vec double_library(wm_vec a, wm_vec b, uint32_t op)
{
    void (*function)(void) = WM_SIMD_NAME(wm_interpreter_ops).library[op];
    return wm_op_operands((int)op) == 1 ? ((wm_vec(*)(wm_vec))function)(a)
                                        : ((wm_vec(*)(wm_vec, wm_vec))function)(a, b);
}

static singles single_library(singles a, singles b, uint32_t op)
{
    singles result;
    for (int half = 0; half < 2; half++) {
        const wm_vec wide = double_library(__builtin_convertvector(((half_of_singles *)&a)[half], wm_vec),
                                           __builtin_convertvector(((half_of_singles *)&b)[half], wm_vec), op);
        ((half_of_singles *)&result)[half] = __builtin_convertvector(wide, half_of_singles);
    }
    return result;
}

/* An operand's values are a line after another, or for a number of the pool one line again and again. */
typedef struct {
    char *first;
    size_t stride;
} operand;

WM_INLINE operand locate(const wm_row_batch *batch, size_t slab, size_t byte, const wm_row_place *place)
{
    const bool is_in_slab = place->memory == WM_IN_SLAB;
    char *const *pointers = (char *const *)((const char *)batch + place->address.pointer);
    return (operand){pointers[is_in_slab ? slab : 0] + place->address.distance + (is_in_slab ? byte : 0),
                     place->memory == WM_IN_POOL ? 0 : WM_LINE_BYTES};
}

#define LINE(type, of) ((type *)((of).first + line * (of).stride))
#define EACH_LANE(type) _Pragma("omp simd") for (size_t lane = 0; lane < WM_LINE_BYTES / sizeof(type); lane++)

#define ARITHMETIC_OF(type, name)                                                                                     \
    for (size_t line = 0; line < lines; line++) {                                                                     \
        const type *a = LINE(type, of[0]), *b = LINE(type, of[1]), *c = LINE(type, of[2]);                            \
        EACH_LANE(type) LINE(type, to)[lane] = (type)wm_op_##name((double)a[lane], (double)b[lane], (double)c[lane]); \
    }

#define ARITHMETIC_CASE(name, operands, value) \
    case WM_OP_##name:                         \
        if (is_single)                         \
            ARITHMETIC_OF(float, name)         \
        else                                   \
            ARITHMETIC_OF(double, name)        \
        return;

WM_INLINE void operate(uint32_t op, operand to, const operand *of, size_t lines, bool is_single)
{
    switch (op) {
        // NOLINTNEXTLINE(bugprone-branch-clone): it cannot see into a loop that has a pragma
        WM_EACH_ARITHMETIC_OP(ARITHMETIC_CASE)
    default:
        break;
    }
    for (size_t line = 0; line < lines; line++) {
        for (size_t i = 0; i < WM_LINE_BYTES / sizeof(wm_vec); i++) {
            const wm_vec a = LINE(vec_at_a_single, of[0])[i], b = LINE(vec_at_a_single, of[1])[i];
            LINE(wm_vec, to)
            [i] = is_single ? (wm_vec)single_library((singles)a, (singles)b, op) : double_library(a, b, op);
        }
    }
}

/* Zero times a value is a zero, unless the value is not finite. This gathers the bits of such products. */
WM_INLINE wm_ivec add_nan_test(wm_ivec nan_bits, const char *values, size_t bytes, bool is_single)
{
    for (size_t byte = 0; byte < bytes; byte += sizeof(wm_vec)) {
        const wm_vec value = WM_VEC_AT(values + byte);
        nan_bits |= is_single ? (wm_ivec)((singles)value * 0) : (wm_ivec)(value * 0);
    }
    return nan_bits;
}

WM_INLINE bool interpret(const wm_row_batch *batch, const wm_row_code *rows, bool is_single)
{
    wm_ivec nan_bits = {0};
    for (size_t slab = 0; slab < batch->slabs; slab++) {
        for (size_t row = 0; row < batch->rows; row++) {
            const size_t first = batch->first_byte + row * rows->pitch_bytes, end = first + batch->row_bytes;
            for (size_t byte = first; byte < end; byte += WM_INTERPRETED_BYTES) {
                for (const wm_row_instruction *at = rows->instructions; at->op != WM_OP_RETURN; at++) {
                    const operand of[3] = {locate(batch, slab, byte, &at->places[0]),
                                           locate(batch, slab, byte, &at->places[1]),
                                           locate(batch, slab, byte, &at->places[2])};
                    operate(at->op, locate(batch, slab, byte, &at->places[3]), of,
                            WM_MIN(end - byte, WM_INTERPRETED_BYTES) / WM_LINE_BYTES, is_single);
                }
            }
            for (int result = 0; result < wm_program_results(rows->program); result++)
                nan_bits = add_nan_test(nan_bits, batch->results[slab] + result * rows->plane_bytes + first,
                                        batch->row_bytes, is_single);
        }
    }
    int64_t exponents = 0;
    for (int lane = 0; lane < WM_LANES; lane++)
        exponents |= nan_bits[lane];
    return (exponents & 0x4000000040000000) != 0; /* an exponent's top bit in either type, which no zero has */
}

static bool interpret_doubles(const wm_row_batch *batch, const wm_row_code *rows)
{
    return interpret(batch, rows, false);
}

static bool interpret_singles(const wm_row_batch *batch, const wm_row_code *rows)
{
    return interpret(batch, rows, true);
}

/* All stores but the first and the last are aligned. */
static void copy(char *to, const char *from, size_t bytes)
{
    typedef char bytes_vector __attribute__((vector_size(sizeof(wm_vec)), aligned(1), may_alias));
    if (bytes < sizeof(wm_vec)) {
        memcpy(to, from, bytes);
        return;
    }
    const size_t last = bytes - sizeof(wm_vec);
    *(bytes_vector *)to = *(const bytes_vector *)from;
    for (size_t at = -(uintptr_t)to % sizeof(wm_vec); at < last; at += sizeof(wm_vec)) {
        wm_vec cells = (wm_vec) * (const bytes_vector *)(from + at);
        WM_IN_REGISTER(cells);
        *(bytes_vector *)(to + at) = (bytes_vector)cells;
    }
    *(bytes_vector *)(to + last) = *(const bytes_vector *)(from + last);
}

WM_INLINE double combine(double total, double term, bool is_greatest)
{
    return is_greatest ? wm_op_MAX(total, term, 0) : total + term;
}

WM_INLINE double total_of(const void *terms, int count, bool is_greatest, bool is_single)
{
    double lanes[WM_SEGMENT_LANES];
    for (int lane = 0; lane < WM_SEGMENT_LANES; lane++)
        lanes[lane] = is_greatest ? -INFINITY : 0;
#define TERM(i) (is_single ? (double)((const float *)terms)[i] : ((const double *)terms)[i])
    int first = 0;
    for (; first + WM_SEGMENT_LANES <= count; first += WM_SEGMENT_LANES) {
#pragma omp simd
        for (int lane = 0; lane < WM_SEGMENT_LANES; lane++)
            lanes[lane] = combine(lanes[lane], TERM(first + lane), is_greatest);
    }
    for (int lane = 0; first + lane < count; lane++)
        lanes[lane] = combine(lanes[lane], TERM(first + lane), is_greatest);
    for (int half = WM_SEGMENT_LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            lanes[lane] = combine(lanes[lane], lanes[lane + half], is_greatest);
    return lanes[0];
}

static double total_of_doubles(const void *terms, int count, bool is_greatest)
{
    return is_greatest ? total_of(terms, count, true, false) : total_of(terms, count, false, false);
}

static double total_of_singles(const void *terms, int count, bool is_greatest)
{
    return is_greatest ? total_of(terms, count, true, true) : total_of(terms, count, false, true);
}

const wm_row_level WM_SIMD_NAME(wm_row_levels) = {
    {interpret_doubles, interpret_singles}, copy, {total_of_doubles, total_of_singles}, (void (*)(void))single_library};
