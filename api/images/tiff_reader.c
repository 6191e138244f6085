/* The file is gone through twice. A survey of its directories finds the array's shape, and refuses all that can be
 * refused without unpacking anything. Then each page is unpacked into its place. */
#include "api/images/tiff_reader.h"

#include "api/images/tiff_blocks.h"
#include "api/images/tiff_description.h"
#include "api/images/tiff_pixel_size.h"

typedef struct {
    wm_tiff_page first;
    wm_tiff_description description;
    wm_pixel_size pixel_size;
    wm_image_size size;
    size_t thumbnails, largest_block_bytes;
    bool has_plain_slices; /* the pages after the first have no directories */

    wm_pixels pixels;
    size_t pages_read;
    wm_buffer scratch;
} stack;

typedef wm_status directory_step(wm_tiff_file *file, stack *s, wm_error *err);

static wm_status visit_directories(const wm_image_reader *reader, wm_span bytes, directory_step *step, stack *s,
                                   wm_error *err)
{
    wm_tiff_file file;
    wm_status status = wm_tiff_open(&file, reader, bytes, err);
    for (bool has_ended = false; status == WM_OK && !has_ended;) {
        status = step(&file, s, err);
        if (status == WM_OK)
            status = wm_tiff_next_directory(&file, &has_ended, err);
    }
    wm_tiff_close(&file);
    return status;
}

static wm_status check_like_first(const wm_tiff_file *file, const wm_tiff_page *page, const wm_tiff_page *first,
                                  wm_error *err)
{
    const wm_pixel_format a = page->format, b = first->format;
    if (page->height != first->height || page->width != first->width)
        return wm_image_refuse(file->reader, err,
                               "page %zu is %zu by %zu pixels, but the first is %zu by %zu; a stack's pages must be of "
                               "one size",
                               file->directory, page->height, page->width, first->height, first->width);
    if (a.model != b.model || a.type != b.type || a.bits != b.bits || a.has_alpha != b.has_alpha ||
        page->zero_is_white != first->zero_is_white)
        return wm_image_refuse(file->reader, err,
                               "page %zu has another type of pixel than the first; save them all as one type",
                               file->directory);
    return WM_OK;
}

static wm_status begin_survey(const wm_tiff_file *file, const wm_tiff_page *page, stack *s, wm_error *err)
{
    WM_TRY(wm_tiff_read_description(file, page, &s->description, err));
    s->pixel_size = wm_tiff_read_pixel_size(file, s->description.is_imagej);
    s->first = *page;
    s->size = (wm_image_size){0, page->height, page->width};
    s->pixels.format = page->format;
    s->pixels.is_lookup_table = s->description.is_imagej && page->format.model == WM_PIXELS_PALETTE;
    return wm_pixels_check_size(&s->pixels, (wm_image_size){1, page->height, page->width, page->unpacked_bytes}, err);
}

static wm_status survey_directory(wm_tiff_file *file, stack *s, wm_error *err)
{
    if (wm_tiff_is_thumbnail(file)) {
        s->thumbnails++;
        return WM_OK;
    }
    wm_tiff_page page;
    WM_TRY(wm_tiff_describe_page(file, &page, err));
    WM_TRY(s->size.pages == 0 ? begin_survey(file, &page, s, err) : check_like_first(file, &page, &s->first, err));
    WM_TRY(wm_tiff_check_blocks(file, &page, &s->largest_block_bytes, err));
    s->has_plain_slices = file->directory == 1 && TIFFLastDirectory(file->tiff) && s->description.slices > 1 &&
                          wm_tiff_has_plain_slices(file, &page, s->description.slices);
    const size_t pages = s->has_plain_slices ? s->description.slices : 1;
    s->size.pages += pages;
    s->size.unpacked_bytes += (double)pages * page.unpacked_bytes;
    return WM_OK;
}

static wm_status check_page_count(const wm_image_reader *reader, const stack *s, wm_error *err)
{
    const size_t pages = s->size.pages, slices = s->description.slices;
    if (pages == 0)
        return wm_image_refuse(reader, err, "is a TIFF file whose pages are all marked as thumbnails");
    if (pages < slices)
        return wm_image_malformed(reader, err,
                                  "the TIFF file is cut off, or is part of a stack: its description has %zu slices, "
                                  "and it has pages for %zu",
                                  slices, pages);
    if (slices > 1 && pages > slices)
        return wm_image_refuse(reader, err,
                               "is a TIFF file of %zu pages that describes a stack of %zu; save one stack in a file",
                               pages, slices);
    return WM_OK;
}

static wm_status read_directory(wm_tiff_file *file, stack *s, wm_error *err)
{
    if (wm_tiff_is_thumbnail(file))
        return WM_OK;
    wm_tiff_page page;
    WM_TRY(wm_tiff_describe_page(file, &page, err));
    if (page.format.model == WM_PIXELS_PALETTE)
        WM_TRY(wm_tiff_read_palette(file, &s->pixels, err));
    if (s->has_plain_slices)
        return wm_tiff_read_plain_slices(file, &page, &s->pixels, &s->scratch, err);
    return wm_tiff_read_page(file, &page, s->pages_read++, &s->pixels, &s->scratch, err);
}

static wm_status report(const wm_image_reader *reader, const stack *s, wm_error *err)
{
    if (s->thumbnails > 0)
        WM_TRY(wm_image_set_aside(reader, err, "%zu thumbnail%s", s->thumbnails, s->thumbnails > 1 ? "s" : ""));
    if (s->first.zero_is_white)
        WM_TRY(
            wm_image_set_aside(reader, err, "the tag that shows 0 as white: the levels are read as they are stored"));
    return wm_pixel_size_report(reader, s->pixel_size, err);
}

wm_status wm_tiff_read(const wm_image_reader *reader, wm_span bytes, wm_error *err)
{
    stack s = {.pixels = {reader}, .scratch = {.meter = reader->arena->meter}};
    WM_TRY(visit_directories(reader, bytes, survey_directory, &s, err));
    WM_TRY(check_page_count(reader, &s, err));
    WM_TRY(wm_pixels_begin(&s.pixels, s.size, err));
    const wm_meter *meter = reader->arena->meter;
    if (meter && !meter->take(meter->owner, s.largest_block_bytes)) /* libtiff's copy of the block that it is at */
        return wm_fail_memory(err);
    const wm_status status = visit_directories(reader, bytes, read_directory, &s, err);
    wm_buffer_free(&s.scratch);
    WM_TRY(status);
    WM_TRY(wm_pixels_finish(&s.pixels, err));
    return report(reader, &s, err);
}
