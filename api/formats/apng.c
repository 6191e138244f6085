/* The file's ordinary image, which a viewer that cannot animate shows, is a copy of the last frame. The animation
 * follows it, and loops for ever. A pixel is one byte, its place in a palette.
 *
 * Each frame fills the whole image and is one chunk, so that the web page can cut the file into still pictures. */
#include "api/formats/apng.h"

#include "api/picture/grid.h"
#include "compute/core/common.h"

#include <string.h>
#include <zlib.h>

/* A loop lasts about LOOP_MS, if that leaves each frame a time within the bounds. The last frame stays longer. */
enum { LOOP_MS = 6000, SHORTEST_FRAME_MS = 30, LONGEST_FRAME_MS = 500, FINAL_PAUSE_MS = 1000 };

enum { COLOUR_TYPE_PALETTE = 3, FILTER_UP = 2, MATCH_BITS = 12 };

typedef struct {
    wm_pixel pixel; /* 0 if there is none yet */
    uint8_t place;
} match;

typedef struct {
    wm_buffer *out;
    wm_poller *poller;
    wm_grid_plot plot;
    wm_colour palette[WM_GRID_PLOT_COLOURS];
    match matches[1 << MATCH_BITS]; /* a cache of the nearest colours in the palette */
    uint8_t *above, *rows;          /* the places of one row; and the whole frame, filtered */
    z_stream deflater;
    uint32_t sequence; /* the next number of those that the animation's chunks bear */
} writer;

/* Most significant byte first. */
static void put_number(uint8_t *to, uint32_t number, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        to[i] = (uint8_t)(number >> 8 * (bytes - 1 - i));
}

static void add_number(wm_buffer *out, uint32_t number, size_t bytes)
{
    uint8_t encoded[sizeof number];
    put_number(encoded, number, bytes);
    wm_buffer_append(out, encoded, bytes);
}

/* Returns where the chunk's type lies, for end_chunk. */
static size_t begin_chunk(wm_buffer *out, const char *type)
{
    add_number(out, 0, 4);
    const size_t start = out->size;
    wm_buffer_text(out, type);
    return start;
}

/* Fills in the length before the type, and adds the checksum. */
static void end_chunk(wm_buffer *out, size_t start)
{
    if (out->failed)
        return;
    uint8_t *type = (uint8_t *)out->data + start;
    put_number(type - 4, (uint32_t)(out->size - start - 4), 4);
    add_number(out, (uint32_t)crc32_z(0, type, out->size - start), 4);
}

static void add_chunk(wm_buffer *out, const char *type, const void *bytes, size_t size)
{
    const size_t start = begin_chunk(out, type);
    wm_buffer_append(out, bytes, size);
    end_chunk(out, start);
}

static void add_head(writer *w)
{
    uint8_t header[13] = {[8] = 8, [9] = COLOUR_TYPE_PALETTE}, control[8] = {0}; /* 0 plays is for ever */
    put_number(header, (uint32_t)w->plot.canvas.width, 4);
    put_number(header + 4, (uint32_t)w->plot.canvas.height, 4);
    put_number(control, (uint32_t)w->plot.frames, 4);
    wm_buffer_text(w->out, "\x89PNG\r\n\x1A\n");
    add_chunk(w->out, "IHDR", header, sizeof header);
    add_chunk(w->out, "acTL", control, sizeof control);
    add_chunk(w->out, "sRGB", &(uint8_t){0}, 1);
    add_chunk(w->out, "PLTE", w->palette, sizeof w->palette);
}

/* The bytes left at 0 put the frame in the corner, and have it replace the one before. */
static void add_frame_control(writer *w, size_t frame)
{
    const size_t frames = w->plot.frames;
    const size_t delay_ms = WM_MAX(WM_MIN(LOOP_MS / frames, LONGEST_FRAME_MS), SHORTEST_FRAME_MS);
    uint8_t control[26] = {0};
    put_number(control, w->sequence++, 4);
    put_number(control + 4, (uint32_t)w->plot.canvas.width, 4);
    put_number(control + 8, (uint32_t)w->plot.canvas.height, 4);
    put_number(control + 20, (uint32_t)(delay_ms + (frame + 1 == frames ? FINAL_PAUSE_MS : 0)), 2);
    put_number(control + 22, 1000, 2);
    add_chunk(w->out, "fcTL", control, sizeof control);
}

static uint8_t find_nearest(const wm_colour *palette, wm_colour colour)
{
    int nearest = 0, least = INT32_MAX;
    for (int i = 0; i < WM_GRID_PLOT_COLOURS; i++) {
        const int red = palette[i].red - colour.red, green = palette[i].green - colour.green;
        const int blue = palette[i].blue - colour.blue, distance = red * red + green * green + blue * blue;
        nearest = distance < least ? i : nearest;
        least = WM_MIN(least, distance);
    }
    return (uint8_t)nearest;
}

static uint8_t place_in_palette(writer *w, wm_pixel pixel)
{
    match *known = &w->matches[pixel * 0x9E3779B1U >> (32 - MATCH_BITS)];
    if (known->pixel != pixel)
        *known = (match){pixel, find_nearest(w->palette, wm_pixel_colour(pixel))};
    return known->place;
}

/* Each byte is the difference from the pixel above, which is mostly 0 or small, since the palette is in order. */
static void filter_canvas(writer *w)
{
    const wm_canvas *canvas = &w->plot.canvas;
    const size_t width = (size_t)canvas->width;
    memset(w->above, 0, width);
    for (size_t y = 0; y < (size_t)canvas->height && !wm_poll(w->poller, width); y++) {
        const wm_pixel *pixels = canvas->pixels + y * width;
        uint8_t *row = w->rows + y * (width + 1), *above = w->above;
        *row++ = FILTER_UP;
        if (y > 0 && memcmp(pixels, pixels - width, width * sizeof *pixels) == 0) {
            memset(row, 0, width);
            continue;
        }
        for (size_t x = 0; x < width; x++) {
            const uint8_t place = place_in_palette(w, pixels[x]);
            row[x] = (uint8_t)(place - above[x]);
            above[x] = place;
        }
    }
}

static size_t filtered_bytes(const writer *w)
{
    return ((size_t)w->plot.canvas.width + 1) * (size_t)w->plot.canvas.height;
}

/* Draws the frame, and adds its compressed pixels to the chunk that has been begun. */
static void add_pixels(writer *w, size_t frame)
{
    wm_grid_plot_draw(&w->plot, frame, w->poller);
    filter_canvas(w);
    z_stream *z = &w->deflater;
    deflateReset(z);
    z->next_in = w->rows;
    z->avail_in = (uInt)filtered_bytes(w);
    z->avail_out = (uInt)deflateBound(z, z->avail_in);
    z->next_out = (Bytef *)wm_buffer_reserve(w->out, z->avail_out);
    if (!z->next_out || w->poller->stopped)
        return;
    w->out->failed |= deflate(z, Z_FINISH) != Z_STREAM_END;
    w->out->size += z->total_out;
}

static void add_file(writer *w)
{
    add_head(w);
    const size_t still = begin_chunk(w->out, "IDAT");
    add_pixels(w, w->plot.frames - 1);
    end_chunk(w->out, still);
    for (size_t frame = 0; frame < w->plot.frames && !w->out->failed && !w->poller->stopped; frame++) {
        add_frame_control(w, frame);
        const size_t start = begin_chunk(w->out, "fdAT");
        add_number(w->out, w->sequence++, 4);
        add_pixels(w, frame);
        end_chunk(w->out, start);
    }
    add_chunk(w->out, "IEND", "", 0);
}

wm_status wm_apng_write(wm_buffer *out, const wm_picture *picture, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    writer *w = wm_arena_zeros(arena, 1, sizeof *w, err);
    if (!w)
        return WM_UNAVAILABLE;
    w->out = out;
    w->poller = poller;
    WM_TRY(wm_grid_plot_open(&w->plot, picture, poller, arena, err));
    wm_grid_plot_colours(&w->plot, w->palette);
    WM_TRY_ALLOC(arena, w->above, w->plot.canvas.width, err);
    WM_TRY_ALLOC(arena, w->rows, filtered_bytes(w), err);
    if (deflateInit2(&w->deflater, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK)
        return wm_fail_memory(err);
    add_file(w);
    deflateEnd(&w->deflater);
    const wm_status drawn = wm_canvas_status(&w->plot.canvas, err);
    if (drawn == WM_OK && !out->failed && !poller->stopped)
        return WM_OK;
    wm_buffer_free(out);
    WM_TRY(drawn);
    WM_TRY(wm_poll_status(poller, 0, err));
    return wm_fail_memory(err);
}
