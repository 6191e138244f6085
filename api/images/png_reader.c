/* libpng is asked for the rows as they are stored, with none of its conversions, and takes its memory from the
 * request's arena. It reports a failure by a long jump, so the functions that call it own nothing. */
#include "api/images/png_reader.h"

#include "api/images/pixels.h"

#include <png.h>
#include <string.h>

/* A chunk is its data's length, a name, the data and a checksum. */
enum { SIGNATURE_BYTES = 8, CHUNK_NAME_AT = 4, CHUNK_DATA_AT = 8, CHUNK_FRAME_BYTES = 12 };

typedef struct {
    const wm_image_reader *reader;
    wm_span unread;
    wm_error failure; /* the first cause of libpng's failing; its status is WM_OK until then */
    wm_pixels pixels;
} png_source;

/* Finds what libpng would find only after unpacking the image, or not at all. */
static wm_status check_chunks(const wm_image_reader *reader, wm_span file, wm_error *err)
{
    if (file.size >= SIGNATURE_BYTES && png_sig_cmp((png_const_bytep)file.data, 0, SIGNATURE_BYTES) != 0)
        return wm_image_malformed(reader, err,
                                  "the PNG file has had its line ends changed, as if it were text; with curl, send it "
                                  "by --data-binary or -F");
    for (size_t at = SIGNATURE_BYTES; at + CHUNK_FRAME_BYTES <= file.size;) {
        const png_const_bytep chunk = (png_const_bytep)file.data + at;
        const size_t data_bytes = png_get_uint_32(chunk);
        at += CHUNK_FRAME_BYTES + data_bytes;
        if (at > file.size)
            break;
        if (memcmp(chunk + CHUNK_NAME_AT, "IEND", 4) == 0)
            return WM_OK;
        if (memcmp(chunk + CHUNK_NAME_AT, "acTL", 4) == 0 && data_bytes >= 4 &&
            png_get_uint_32(chunk + CHUNK_DATA_AT) > 1)
            return wm_image_refuse(reader, err, "is an animated PNG; save one frame, or for 3-D a TIFF stack");
        WM_TRY(wm_poll_status(reader->poller, 1, err));
    }
    return wm_image_malformed(reader, err, "the PNG file is cut off after %zu bytes", file.size);
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size)
{
    png_source *source = png_get_io_ptr(png);
    if (size > source->unread.size)
        png_error(png, "it ends too soon");
    if (wm_poll_status(source->reader->poller, size, &source->failure) != WM_OK)
        png_longjmp(png, 1);
    memcpy(bytes, source->unread.data, size);
    source->unread = wm_span_from(source->unread, size);
}

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    png_source *source = png_get_mem_ptr(png);
    return wm_arena_alloc(source->reader->arena, size, 1, &source->failure);
}

static void leave_to_arena(png_structp png, png_voidp memory)
{
}

static void note_error(png_structp png, png_const_charp message)
{
    png_source *source = png_get_error_ptr(png);
    if (source->failure.status == WM_OK)
        (void)wm_image_malformed(source->reader, &source->failure, "the PNG file is damaged: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
}

/* The palette, and what the tRNS chunk makes transparent: some of the palette, or else one grey or colour. */
static void read_colours(png_structp png, png_infop info, wm_pixels *pixels)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    png_color_16p transparent = NULL;
    int colour_count = 0, alpha_count = 0;
    const bool has_transparency = png_get_tRNS(png, info, &alphas, &alpha_count, &transparent);
    if (pixels->format.model == WM_PIXELS_PALETTE) {
        png_get_PLTE(png, info, &colours, &colour_count);
        pixels->palette_size = (size_t)colour_count;
        for (int i = 0; i < colour_count; i++) {
            pixels->palette[i].colour = (uint32_t)(colours[i].red << 16 | colours[i].green << 8 | colours[i].blue);
            pixels->palette[i].is_transparent = i < alpha_count && alphas[i] != 255;
        }
    } else if (has_transparency) {
        const bool is_grey = pixels->format.model == WM_PIXELS_GREY;
        pixels->has_transparent = true;
        pixels->transparent[0] = is_grey ? transparent->gray : transparent->red;
        pixels->transparent[1] = transparent->green;
        pixels->transparent[2] = transparent->blue;
    }
}

static wm_pixel_format format_of(png_structp png, png_infop info)
{
    const int type = png_get_color_type(png, info);
    const wm_colour_model model = type & PNG_COLOR_MASK_PALETTE ? WM_PIXELS_PALETTE
                                  : type & PNG_COLOR_MASK_COLOR ? WM_PIXELS_RGB
                                                                : WM_PIXELS_GREY;
    return (wm_pixel_format){model, WM_SAMPLES_UNSIGNED, png_get_bit_depth(png, info), type & PNG_COLOR_MASK_ALPHA};
}

/* The pixels of every so many rows and columns. An interlaced file has seven such passes, and any other has one. */
typedef struct {
    size_t first_row, row_step, first_column, column_step;
} pass;

static wm_status read_pass(png_structp png, pass p, uint8_t *row_bytes, wm_pixels *pixels, wm_error *err)
{
    const size_t height = pixels->cells.shape[0], width = pixels->cells.shape[1];
    if (p.first_column >= width)
        return WM_OK;
    const size_t count = (width - 1 - p.first_column) / p.column_step + 1;
    for (size_t y = p.first_row; y < height; y += p.row_step) {
        png_read_row(png, row_bytes, NULL);
        const wm_pixel_row row = {{row_bytes}, count, y * width + p.first_column, p.column_step};
        WM_TRY(wm_pixels_put_row(pixels, &row, err));
    }
    return WM_OK;
}

static wm_status read_rows(png_structp png, png_infop info, wm_pixels *pixels, wm_error *err)
{
    png_set_swap(png);
    png_read_update_info(png, info);
    uint8_t *row_bytes = wm_arena_zeros(pixels->reader->arena, png_get_rowbytes(png, info), 1, err);
    if (!row_bytes)
        return WM_UNAVAILABLE;
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE)
        return read_pass(png, (pass){0, 1, 0, 1}, row_bytes, pixels, err);
    for (unsigned i = 0; i < PNG_INTERLACE_ADAM7_PASSES; i++) {
        const pass p = {PNG_PASS_START_ROW(i), (size_t)PNG_PASS_ROW_OFFSET(i), PNG_PASS_START_COL(i),
                        (size_t)PNG_PASS_COL_OFFSET(i)};
        WM_TRY(read_pass(png, p, row_bytes, pixels, err));
    }
    return WM_OK;
}

static wm_status read_image(png_structp png, png_infop info, png_source *source, wm_error *err)
{
    wm_pixels *pixels = &source->pixels;
    png_set_read_fn(png, source, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* wm_pixels_begin has the limits */
    /* Passes over all but the pixels and their colours, so that no compressed text or profile is unpacked. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    pixels->format = format_of(png, info);
    read_colours(png, info, pixels);

    const size_t height = png_get_image_height(png, info), width = png_get_image_width(png, info);
    const double unpacked_bytes = (double)height * (double)png_get_rowbytes(png, info);
    WM_TRY(wm_pixels_begin(pixels, (wm_image_size){1, height, width, unpacked_bytes}, err));
    WM_TRY(read_rows(png, info, pixels, err));
    png_read_end(png, NULL);
    return wm_pixels_finish(pixels, err);
}

static wm_status try_read_image(png_structp png, png_infop info, png_source *source, wm_error *err)
{
    if (setjmp(png_jmpbuf(png)))
        return source->failure.status;
    return read_image(png, info, source, err);
}

wm_status wm_png_read(const wm_image_reader *reader, wm_span file, wm_error *err)
{
    WM_TRY(check_chunks(reader, file, err));
    png_source source = {reader, file, .pixels = {reader}};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &source, note_error, ignore_warning, &source,
                                               allocate, leave_to_arena);
    png_infop info = png_create_info_struct(png);
    const wm_status status = info ? try_read_image(png, info, &source, err) : wm_fail_memory(err);
    png_destroy_read_struct(&png, &info, NULL);
    if (source.failure.status == WM_OK)
        return status;
    *err = source.failure; /* even where libpng went on without the memory that it asked for */
    return err->status;
}
