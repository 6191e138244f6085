#include "api/images/tiff_blocks.h"

#include "compute/core/common.h"

#include <string.h>

/* libtiff cannot be interrupted within a block. It can unpack a strip row by row, more slowly, unless the page has
 * several planes; and any other block takes about a second at the most. */
enum { LARGEST_WHOLE_STRIP_BYTES = 4 << 20, LARGEST_BLOCK_BYTES = 256 << 20, BLOCK_WORK = 100 };

static double block_bytes(const wm_tiff_page *page)
{
    return (double)page->row_bytes * (double)page->block_height;
}

static bool is_read_by_rows(const wm_tiff_page *page)
{
    return !page->is_tiled && page->planes == 1 && block_bytes(page) > LARGEST_WHOLE_STRIP_BYTES;
}

static size_t blocks_in_plane(const wm_tiff_page *page)
{
    return WM_CEIL_DIV(page->height, page->block_height) * WM_CEIL_DIV(page->width, page->block_width);
}

/* A plane's last strip may be short, where tiles never are. */
static size_t bytes_of_block(const wm_tiff_page *page, size_t block)
{
    const size_t top = block % blocks_in_plane(page) * page->block_height;
    return page->row_bytes * (page->is_tiled ? page->block_height : WM_MIN(page->block_height, page->height - top));
}

wm_status wm_tiff_check_blocks(wm_tiff_file *file, const wm_tiff_page *page, size_t *largest, wm_error *err)
{
    if (!is_read_by_rows(page) && block_bytes(page) > LARGEST_BLOCK_BYTES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, file->reader->field->name,
                       "is a TIFF file with %s of %.0f bytes; save it with ones of at most %d",
                       page->is_tiled ? "tiles" : "strips", block_bytes(page), LARGEST_BLOCK_BYTES);
    for (size_t block = 0; block < page->planes * blocks_in_plane(page); block++) {
        const uint64_t offset = TIFFGetStrileOffset(file->tiff, (uint32_t)block);
        const uint64_t size = TIFFGetStrileByteCount(file->tiff, (uint32_t)block);
        wm_poll(file->reader->poller, 1);
        WM_TRY(wm_tiff_status(file, true, err));
        if (offset > file->bytes.size || size > file->bytes.size - offset)
            return wm_tiff_refuse_cut_off(file, err);
        if (offset == 0 || size < (page->compression == COMPRESSION_NONE ? bytes_of_block(page, block) : 1))
            return wm_image_malformed(file->reader, err, "the TIFF file is damaged at page %zu: %s %zu lacks data",
                                      file->directory, page->is_tiled ? "tile" : "strip", block + 1);
        *largest = WM_MAX(*largest, size);
    }
    return WM_OK;
}

/* Unpacks `size` bytes: the block, or the row, whose first pixel is at (top, left). */
static wm_status unpack(wm_tiff_file *file, const wm_tiff_page *page, size_t top, size_t left, size_t plane,
                        uint8_t *to, size_t size, wm_error *err)
{
    const size_t block = plane * blocks_in_plane(page) +
                         top / page->block_height * WM_CEIL_DIV(page->width, page->block_width) +
                         left / page->block_width;
    const tmsize_t wanted = (tmsize_t)size;
    if (page->compression != COMPRESSION_NONE)
        memset(to, 0, size); /* so that no fault of a decoder's can show what the memory held before */
    wm_tiff_allow(file, size + BLOCK_WORK);
    const bool succeeded = is_read_by_rows(page) ? TIFFReadScanline(file->tiff, to, (uint32_t)top, 0) == 1
                           : page->is_tiled ? TIFFReadEncodedTile(file->tiff, (uint32_t)block, to, wanted) == wanted
                                            : TIFFReadEncodedStrip(file->tiff, (uint32_t)block, to, wanted) == wanted;
    wm_poll(file->reader->poller, size + BLOCK_WORK);
    return wm_tiff_status(file, succeeded, err);
}

/* Reads `rows` rows of one block from each plane. `first_cell` is that of the pixel at (top, left). */
static wm_status read_block(wm_tiff_file *file, const wm_tiff_page *page, size_t top, size_t left, size_t rows,
                            size_t first_cell, wm_pixels *pixels, wm_buffer *scratch, wm_error *err)
{
    const size_t size = page->row_bytes * (page->is_tiled ? page->block_height : rows);
    if (!page->is_tiled && wm_pixels_are_cells(pixels)) {
        uint8_t *cells = (uint8_t *)pixels->cells.data + first_cell * wm_dtype_size(pixels->cells.dtype);
        return unpack(file, page, top, left, 0, cells, size, err);
    }
    uint8_t *bytes = (uint8_t *)wm_buffer_reserve(scratch, page->planes * size);
    if (!bytes)
        return wm_fail_memory(err);
    for (size_t plane = 0; plane < page->planes; plane++)
        WM_TRY(unpack(file, page, top, left, plane, bytes + plane * size, size, err));
    for (size_t y = 0; y < rows; y++) {
        wm_pixel_row row = {{0}, WM_MIN(page->block_width, page->width - left), first_cell + y * page->width, 1};
        for (size_t plane = 0; plane < page->planes; plane++)
            row.planes[plane] = bytes + plane * size + y * page->row_bytes;
        WM_TRY(wm_pixels_put_row(pixels, &row, err));
    }
    return WM_OK;
}

static void set_up_decoder(wm_tiff_file *file, const wm_tiff_page *page)
{
    /* The fax and PackBits decoders only warn of damage. That of LZW fails, and warns of harmless things. */
    file->warnings_are_errors = page->compression != COMPRESSION_LZW;
    /* Where a strip holds more rows than the page needs, libdeflate may leave out the last bytes of those that it does
     * need, and libtiff takes that for success. */
    if (page->compression == COMPRESSION_ADOBE_DEFLATE || page->compression == COMPRESSION_DEFLATE)
        TIFFSetField(file->tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
}

wm_status wm_tiff_read_page(wm_tiff_file *file, const wm_tiff_page *page, size_t slice, wm_pixels *pixels,
                            wm_buffer *scratch, wm_error *err)
{
    const size_t step = is_read_by_rows(page) ? 1 : page->block_height;
    set_up_decoder(file, page);
    for (size_t top = 0; top < page->height; top += step)
        for (size_t left = 0; left < page->width; left += page->block_width)
            WM_TRY(read_block(file, page, top, left, WM_MIN(step, page->height - top),
                              (slice * page->height + top) * page->width + left, pixels, scratch, err));
    return WM_OK;
}

bool wm_tiff_has_plain_slices(const wm_tiff_file *file, const wm_tiff_page *page, size_t slices)
{
    const uint64_t start = TIFFGetStrileOffset(file->tiff, 0), directory = TIFFCurrentDirOffset(file->tiff);
    const uint64_t end = directory > start ? directory : file->bytes.size;
    uint16_t bit_order = FILLORDER_MSB2LSB;
    TIFFGetField(file->tiff, TIFFTAG_FILLORDER, &bit_order);
    if (page->compression != COMPRESSION_NONE || page->is_tiled || page->planes > 1 || page->format.bits % 8 ||
        bit_order != FILLORDER_MSB2LSB)
        return false;
    for (size_t block = 1; block < blocks_in_plane(page); block++)
        if (TIFFGetStrileOffset(file->tiff, (uint32_t)block) != start + block * bytes_of_block(page, 0))
            return false;
    return page->unpacked_bytes * (double)slices <= (double)(end - start);
}

static void swap_bytes(uint8_t *bytes, size_t size, unsigned bits)
{
    const tmsize_t count = (tmsize_t)(size / (bits / 8));
    if (bits == 16)
        TIFFSwabArrayOfShort((uint16_t *)bytes, count);
    else if (bits == 24)
        TIFFSwabArrayOfTriples(bytes, count);
    else if (bits == 32)
        TIFFSwabArrayOfLong((uint32_t *)bytes, count);
    else if (bits == 64)
        TIFFSwabArrayOfLong8((uint64_t *)bytes, count);
}

wm_status wm_tiff_read_plain_slices(const wm_tiff_file *file, const wm_tiff_page *page, wm_pixels *pixels,
                                    wm_buffer *scratch, wm_error *err)
{
    const char *start = file->bytes.data + TIFFGetStrileOffset(file->tiff, 0);
    uint8_t *bytes = (uint8_t *)wm_buffer_reserve(scratch, page->row_bytes);
    if (!bytes)
        return wm_fail_memory(err);
    for (size_t y = 0; y < pixels->cells.shape[0] * page->height; y++) {
        memcpy(bytes, start + y * page->row_bytes, page->row_bytes);
        if (TIFFIsByteSwapped(file->tiff))
            swap_bytes(bytes, page->row_bytes, page->format.bits);
        WM_TRY(wm_pixels_put_row(pixels, &(wm_pixel_row){{bytes}, page->width, y * page->width, 1}, err));
    }
    return WM_OK;
}
