/* Seeded properties: whatever is written, in any dress, reads back to the same bits. */
#include "api/formats/array_text.h"
#include "api/formats/npy.h"
#include "tests/support/decode.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

TestSuite(round_trips, .timeout = 120);

enum { SEEDS = 400 };

static uint64_t state;

static uint64_t draw(uint64_t below)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 32) % below;
}

/* Any finite bits, or the plainer numbers that people have. None is 0, which could begin pandas's header. */
static double any_number(void)
{
    const uint64_t bits = draw(1ULL << 32) << 32 | draw(1ULL << 32);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    if (draw(2) && isfinite(number) && number != 0)
        return number;
    return (double)(1 + draw(100000)) / (draw(2) ? 1 : -64);
}

static wm_array any_array(uint64_t seed, int most_rank)
{
    state = seed;
    wm_array array = {WM_FLOAT64, 1 + (int)draw((uint64_t)most_rank), {2 + draw(9), 2 + draw(9), 1 + draw(4)}};
    double *cells = array.data = zeros(wm_array_count(&array));
    for (size_t i = 0; i < wm_array_count(&array); i++)
        cells[i] = any_number();
    return array;
}

static void gzip(wm_buffer *bytes)
{
    wm_buffer packed = {0};
    z_stream z = {.next_in = (Bytef *)bytes->data, .avail_in = (uInt)bytes->size};
    cr_assert_eq(deflateInit2(&z, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    z.avail_out = (uInt)deflateBound(&z, bytes->size);
    z.next_out = (Bytef *)wm_buffer_reserve(&packed, z.avail_out);
    cr_assert_eq(deflate(&z, Z_FINISH), Z_STREAM_END);
    packed.size = z.total_out;
    deflateEnd(&z);
    wm_buffer_free(bytes);
    *bytes = packed;
}

/* Frees the file. */
static void assert_reads_back(wm_buffer *file, const wm_array *array, uint64_t seed)
{
    if (draw(4) == 0)
        gzip(file);
    wm_buffer form = {0};
    wm_buffer_text(&form, "--edge\r\nContent-Disposition: form-data; name=table\r\n\r\n");
    wm_buffer_append(&form, file->data, file->size);
    wm_buffer_text(&form, "\r\n--edge--\r\n");
    const request requests[] = {{{file->data, file->size}},
                                {{form.data, form.size}, "multipart/form-data; boundary=edge"}};
    for (size_t i = 0; i < WM_COUNT(requests); i++) {
        const wm_array got = decode(requests[i]).table.array;
        cr_assert(wm_array_same_shape(&got, array) && memcmp(got.data, array->data, wm_array_bytes(array)) == 0,
                  "seed %d: %.*s", (int)seed, (int)file->size, file->data);
    }
    wm_buffer_free(&form);
    wm_buffer_free(file);
}

Test(round_trips, our_own_json_npy_and_csv)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const wm_array array = any_array(seed, 3);
        const wm_npy_header header = wm_npy_header_of(&array);
        wm_buffer file = {0};
        wm_array_write_json(&file, &array, (wm_interrupt){0});
        assert_reads_back(&file, &array, seed);
        wm_buffer_append(&file, header.bytes, header.size);
        wm_buffer_append(&file, array.data, wm_array_bytes(&array));
        assert_reads_back(&file, &array, seed);

        const wm_array merged = {WM_FLOAT64, 2, {array.shape[0] * array.shape[1], array.shape[2]}, array.data};
        if (array.rank < 3 || array.shape[2] > 1) {
            wm_array_write_csv(&file, &array, (wm_interrupt){0});
            assert_reads_back(&file, array.rank == 3 ? &merged : &array, seed);
        }
    }
}

typedef struct {
    const char *separator, *line_end, *quote;
    bool decimal_comma, header, labels;
} dress;

static void write_row(wm_buffer *file, const dress *d, const char *label, const double *cells, size_t count)
{
    wm_buffer_text(file, d->labels ? label : "");
    for (size_t i = 0; i < count; i++) {
        char text[64];
        if (cells)
            snprintf(text, sizeof text, "%s%.17g%s", d->quote, cells[i], d->quote);
        else
            snprintf(text, sizeof text, "%sc%zu%s", d->quote, i, d->quote);
        if (d->decimal_comma && strchr(text, '.'))
            *strchr(text, '.') = ',';
        wm_buffer_text(file, i > 0 || d->labels ? d->separator : "");
        wm_buffer_text(file, text);
    }
    wm_buffer_text(file, d->line_end);
    wm_buffer_text(file, draw(8) || (count == 1 && !d->labels) ? "" : d->line_end); /* there it is a missing value */
}

static void widen_to_utf16(wm_buffer *file, bool big_first)
{
    wm_buffer wide = {0};
    for (size_t i = 0; i < file->size; i++)
        wm_buffer_append(&wide, (char[]){0, file->data[i], 0} + !big_first, 2);
    wm_buffer_free(file);
    *file = wide;
}

Test(round_trips, a_table_in_any_dress)
{
    static const char *const separators[] = {";", "\t", ",", ", ", "  "}, *const line_ends[] = {"\n", "\r\n", "\r"};
    static const char *const titles[] = {"", "# saved; by a, script", "Results", "\"Run 4, day 2; final\""};
    for (uint64_t seed = 0; seed < (uint64_t)5 * SEEDS; seed++) {
        const wm_array array = any_array(seed, 2);
        const size_t columns = array.rank == 2 ? array.shape[1] : array.shape[0],
                     separator = draw(WM_COUNT(separators));
        const dress d = {
            separators[separator], line_ends[draw(3)], draw(4) ? "" : "\"", separator < 2 && draw(2), draw(2), draw(2)};
        wm_buffer file = {0};
        wm_buffer_text(&file, titles[draw(WM_COUNT(titles))]);
        wm_buffer_text(&file, d.line_end);
        if (d.header)
            write_row(&file, &d, draw(2) ? "name" : "", NULL, columns);
        for (size_t first = 0; first < wm_array_count(&array); first += columns)
            write_row(&file, &d, "site", (const double *)array.data + first, columns);
        if (draw(4) == 0)
            widen_to_utf16(&file, draw(2));
        assert_reads_back(&file, &array, seed);
    }
}

Test(round_trips, gzip_may_be_in_pieces_but_not_cut_off_or_past_the_limit)
{
    wm_buffer first = {0}, second = {0}, large = {0};
    wm_buffer_text(&first, "1,2\n");
    wm_buffer_text(&second, "3,4\n");
    gzip(&first);
    gzip(&second);
    wm_buffer_append(&first, second.data, second.size);
    const sample got = decode((request){{first.data, first.size}});
    assert_cells(&got.table, 2, 2, CELLS(1, 2, 3, 4));
    assert_refused((request){{first.data, first.size - 3}}, WM_MALFORMED, "", "cut off");
    first.data[first.size - 6] ^= 1;
    assert_refused((request){{first.data, first.size}}, WM_MALFORMED, "", "incorrect data check");

    wm_buffer_append(&large, zeros(1 << 18), 2 << 20);
    gzip(&large);
    assert_refused((request){{large.data, large.size}}, WM_TOO_LARGE, "", "--max-body");
    wm_buffer_free(&first);
    wm_buffer_free(&second);
    wm_buffer_free(&large);
}
