#include "tests/support/images.h"

#include <stdlib.h>
#include <string.h>
#include <tiff.h>
#define ZLIB_CONST
#include <zlib.h>

enum { MOST_UNPACKED = 16 << 20, MOST_TAGS = 16 };

const wm_field as_labels[] = {
    {"image", .kind = WM_ARRAY, .flags = WM_MAIN | WM_LABELS, .ranks = WM_RANK(2) | WM_RANK(3)}, {0}};
const wm_field as_numbers[] = {{"image", .kind = WM_ARRAY, .flags = WM_MAIN, .ranks = WM_RANK(2) | WM_RANK(3)}, {0}};
const wm_field as_flat_numbers[] = {{"image", .kind = WM_ARRAY, .flags = WM_MAIN, .ranks = WM_RANK(2)}, {0}};

static wm_span keep(wm_buffer *file)
{
    const size_t size = file->size;
    return (wm_span){wm_arena_adopt(test_arena(), file, &(wm_error){0}), size};
}

static void append_png_bytes(png_structp png, png_bytep bytes, size_t size)
{
    wm_buffer_append(png_get_io_ptr(png), bytes, size);
}

static void flush_nothing(png_structp png)
{
}

wm_span png_of(png_sketch sketch)
{
    wm_buffer file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append_png_bytes, flush_nothing);
    png_set_IHDR(png, info, (png_uint_32)sketch.width, (png_uint_32)sketch.height, sketch.bits, sketch.type,
                 sketch.is_interlaced, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_gAMA(png, info, 0.7);
    if (sketch.type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, sketch.palette, 1 << sketch.bits);
    if (sketch.alphas || sketch.transparent)
        png_set_tRNS(png, info, sketch.alphas, sketch.alphas ? 1 << sketch.bits : 0, sketch.transparent);
    png_write_info(png, info);
    png_set_packing(png);

    const size_t in_row = sketch.width * png_get_channels(png, info);
    png_bytep row = (png_bytep)zeros(in_row);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--) {
        for (size_t y = 0; y < sketch.height; y++) {
            for (size_t i = 0; i < in_row; i++) {
                if (sketch.bits == 16)
                    png_save_uint_16(row + 2 * i, sketch.samples[y * in_row + i]);
                else
                    row[i] = (png_byte)sketch.samples[y * in_row + i];
            }
            png_write_row(png, row);
        }
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return keep(&file);
}

typedef struct {
    uint16_t tag, type;
    uint32_t count, value;
} tiff_entry;

static int compare_tags(const void *a, const void *b)
{
    return ((const tiff_entry *)a)->tag - ((const tiff_entry *)b)->tag;
}

static void set_entry(tiff_entry *entries, uint16_t *count, tiff_entry entry)
{
    uint16_t at = 0;
    while (at < *count && entries[at].tag != entry.tag)
        at++;
    entries[at] = entry;
    *count = (uint16_t)WM_MAX(*count, at + 1);
}

/* Appends what the directory points to, then the directory, then the data. `*link` is where the file has the offset of
 * its next directory. */
static void append_page(wm_buffer *file, const tiff_sketch *page, size_t *link)
{
    tiff_entry entries[MOST_TAGS] = {{TIFFTAG_IMAGEWIDTH, TIFF_LONG, 1, page->width},
                                     {TIFFTAG_IMAGELENGTH, TIFF_LONG, 1, page->height},
                                     {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 1, 8},
                                     {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, 1, PHOTOMETRIC_MINISBLACK},
                                     {TIFFTAG_STRIPOFFSETS, TIFF_LONG, 1},
                                     {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, 1, (uint32_t)page->data.size}};
    uint16_t count = 6;
    if (page->description) {
        const uint32_t size = (uint32_t)strlen(page->description) + 1;
        entries[count++] = (tiff_entry){TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, size, (uint32_t)file->size};
        wm_buffer_append(file, page->description, size);
    }
    for (const tiff_tag *tag = page->tags; tag->tag; tag++) {
        const uint16_t type = tag->value <= UINT16_MAX ? TIFF_SHORT : TIFF_LONG;
        set_entry(entries, &count,
                  tag->shorts ? (tiff_entry){tag->tag, TIFF_SHORT, tag->value, (uint32_t)file->size}
                              : (tiff_entry){tag->tag, type, 1, tag->value});
        wm_buffer_append(file, tag->shorts, tag->shorts ? tag->value * sizeof *tag->shorts : 0);
    }
    memcpy(file->data + *link, &(uint32_t){(uint32_t)file->size}, sizeof(uint32_t));
    *link = file->size + sizeof count + count * sizeof *entries;
    set_entry(entries, &count, (tiff_entry){TIFFTAG_STRIPOFFSETS, TIFF_LONG, 1, (uint32_t)(*link + sizeof(uint32_t))});
    qsort(entries, count, sizeof *entries, compare_tags);
    wm_buffer_append(file, &count, sizeof count);
    wm_buffer_append(file, entries, count * sizeof *entries);
    wm_buffer_append(file, &(uint32_t){0}, sizeof(uint32_t));
    wm_buffer_append(file, page->data.data, page->data.size);
}

wm_span tiff_of(const tiff_sketch *pages, size_t count)
{
    wm_buffer file = {0};
    size_t link = 4;
    wm_buffer_append(&file, "II*\0\0\0\0\0", 8);
    for (size_t i = 0; i < count; i++)
        append_page(&file, &pages[i], &link);
    return keep(&file);
}

wm_status try_read_image(const wm_field *fields, wm_input_body body, wm_arena *arena, wm_reading *reading,
                         wm_error *err)
{
    /* A copy with nothing after it, so that the sanitizer sees a read past its end. */
    body.bytes.data = memcpy(wm_arena_alloc(test_arena(), body.bytes.size, 1, err), body.bytes.data, body.bytes.size);
    wm_readings readings = {0};
    WM_TRY(wm_decode_body(body, fields, &readings, arena, err));
    *reading = *wm_readings_find(&readings, "image");
    return WM_OK;
}

wm_reading read_image(const wm_field *fields, wm_span file)
{
    wm_reading reading;
    wm_error err;
    const wm_input_body body = {file, .most_bytes = MOST_UNPACKED};
    cr_assert_eq(try_read_image(fields, body, test_arena(), &reading, &err), WM_OK, "%s", err.detail);
    return reading;
}

void assert_image_refused(const wm_field *fields, wm_span file, wm_status status, const char *words)
{
    wm_reading reading;
    wm_error err = {0};
    const wm_input_body body = {file, .most_bytes = MOST_UNPACKED};
    cr_assert_eq(try_read_image(fields, body, test_arena(), &reading, &err), status, "expected \"%s\", got \"%s\"",
                 words, err.detail);
    cr_assert_str_eq(err.field, "image");
    cr_assert_not_null(strstr(err.detail, words), "\"%s\" lacks \"%s\"", err.detail, words);
}

static bool count_allocation(void *context, size_t bytes)
{
    call_counter *c = context;
    c->bytes += bytes;
    return ++c->calls != c->failing_call;
}

wm_status read_image_metered(wm_input_body body, call_counter *c, wm_error *err)
{
    wm_arena arena = {.meter = &(wm_meter){count_allocation, c}};
    const wm_status status = try_read_image(as_labels, body, &arena, &(wm_reading){0}, err);
    wm_arena_free(&arena);
    return status;
}

wm_span deflated(wm_span bytes, int window_bits)
{
    const size_t room = bytes.size + 1000;
    z_stream z = {.next_in = (const Bytef *)bytes.data,
                  .avail_in = (uInt)bytes.size,
                  .next_out = (Bytef *)zeros(room / 8 + 1),
                  .avail_out = (uInt)room};
    const char *start = (const char *)z.next_out;
    cr_assert_eq(deflateInit2(&z, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
    cr_assert_eq(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (wm_span){start, z.total_out};
}
