/* An outline is filled in from both of its edges, a pixel deep in each round. A round sees only what earlier rounds
 * have settled, so the order of its pixels does not matter. */
#include "compute/problems/conduction/outlines.h"

#include "compute/core/common.h"
#include "compute/core/listing.h"
#include "compute/problems/conduction/label.h"

#include <stdlib.h>
#include <string.h>

enum {
    WHITE = 0xFFFFFF,
    UNSETTLED = 1 << 24, /* marks a pixel that has no material yet */
    MOST_ROUNDS = 8,     /* what is further than this from every listed colour is shading or a photograph */
};

typedef struct {
    const wm_array *image; /* as it came */
    size_t rows, columns, cells;
    int64_t *labels; /* in order */
    size_t label_count;
    bool is_level[UINT8_MAX + 1]; /* a row has this label in digits, and no pixel has it */
} drawing;

typedef struct {
    size_t cell;
    int32_t colour; /* the one that it is to get, or UNSETTLED */
} blend;

static int compare_labels(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static wm_status list_labels(drawing *d, const wm_table *materials, wm_arena *arena, wm_error *err)
{
    const wm_texts texts = wm_table_column(materials, "label")->texts;
    d->label_count = texts.count;
    WM_TRY_ALLOC(arena, d->labels, texts.count, err);
    for (size_t i = 0; i < texts.count; i++) {
        bool is_colour = false;
        WM_TRY(wm_label_read(texts.items[i], &d->labels[i], &is_colour, err));
        if (!is_colour && d->labels[i] >= 0 && d->labels[i] <= UINT8_MAX)
            d->is_level[d->labels[i]] = true;
    }
    qsort(d->labels, texts.count, sizeof *d->labels, compare_labels);
    return WM_OK;
}

/* Counts the pixels whose colours have no row. With `blends`, it lists them too. */
static size_t find_unlisted(drawing *d, blend *blends)
{
    const int32_t *pixels = d->image->data;
    size_t count = 0;
    bool is_listed = false;
    for (size_t cell = 0; cell < d->cells; cell++) {
        const int64_t colour = pixels[cell];
        if (cell == 0 || colour != pixels[cell - 1]) {
            is_listed = bsearch(&colour, d->labels, d->label_count, sizeof colour, compare_labels) != NULL;
            if (colour <= UINT8_MAX)
                d->is_level[colour] = false;
        }
        if (!is_listed && blends)
            blends[count] = (blend){cell, UNSETTLED};
        count += !is_listed;
    }
    return count;
}

/* Whether the colour is a grey that the table seems to list by its level, as it would for a grey file. */
static bool is_listed_by_level(const drawing *d, int32_t colour)
{
    return colour % WM_GREY_COLOUR == 0 && d->is_level[colour / WM_GREY_COLOUR];
}

static wm_status refuse_colour(const drawing *d, size_t cell, const char *why, wm_error *err)
{
    const int32_t *pixels = d->image->data, colour = pixels[cell];
    size_t count = 0;
    for (size_t i = 0; i < d->cells; i++)
        count += pixels[i] == colour;
    wm_error_set(err, WM_INVALID_INPUT, "materials",
                 "has no row for the colour #%06x (label %d), which %zu cell%s of the image %s at %s", (unsigned)colour,
                 colour, count, count == 1 ? "" : "s", count == 1 ? "has," : "have, one of them",
                 wm_array_place_phrase(d->image, cell).text);
    if (is_listed_by_level(d, colour))
        wm_error_append(err,
                        ". The file is saved in colour, where a grey is a colour too, so write #%06x in place of %d",
                        (unsigned)colour, colour / WM_GREY_COLOUR);
    else
        wm_error_append(err, ". It is no smoothed outline, since %s", why);
    return WM_INVALID_INPUT;
}

/* The pixels of its plane that touch a pixel at a side or a corner. */
static int find_neighbours(const drawing *d, size_t cell, size_t neighbours[8])
{
    const size_t row = cell / d->columns % d->rows, column = cell % d->columns,
                 plane = cell - row * d->columns - column;
    int count = 0;
    for (size_t y = row - (row > 0); y < WM_MIN(row + 2, d->rows); y++)
        for (size_t x = column - (column > 0); x < WM_MIN(column + 2, d->columns); x++)
            if (y != row || x != column)
                neighbours[count++] = plane + y * d->columns + x;
    return count;
}

static bool is_middle_of_block(const drawing *d, size_t cell)
{
    const int32_t *pixels = d->image->data;
    size_t neighbours[8];
    int alike = 0;
    for (int i = 0, count = find_neighbours(d, cell, neighbours); i < count; i++)
        alike += pixels[neighbours[i]] == pixels[cell];
    return alike == 8;
}

static int32_t squared_distance(int32_t a, int32_t b)
{
    int32_t sum = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const int32_t difference = (a >> shift & 0xFF) - (b >> shift & 0xFF);
        sum += difference * difference;
    }
    return sum;
}

/* Of two colours that are equally near, the lower label wins. UNSETTLED if no neighbour has a material yet. */
static int32_t nearest_settled(const drawing *d, const int32_t *pixels, size_t cell)
{
    size_t neighbours[8];
    int32_t nearest = UNSETTLED, least = INT32_MAX;
    for (int i = 0, count = find_neighbours(d, cell, neighbours); i < count; i++) {
        const int32_t other = pixels[neighbours[i]], distance = squared_distance(other, pixels[cell]);
        if (other <= WHITE && (distance < least || (distance == least && other < nearest))) {
            nearest = other;
            least = distance;
        }
    }
    return nearest;
}

/* Returns how many are still unsettled, which it moves to the front of the list. */
static size_t settle_round(const drawing *d, int32_t *pixels, blend *blends, size_t count)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        blends[i].colour = nearest_settled(d, pixels, blends[i].cell);
    for (size_t i = 0; i < count; i++) {
        if (blends[i].colour == UNSETTLED)
            blends[left++] = blends[i];
        else
            pixels[blends[i].cell] = blends[i].colour;
    }
    return left;
}

wm_status wm_outlines_sharpen(wm_array *image, const wm_table *materials, size_t *changed, wm_arena *arena,
                              wm_error *err)
{
    drawing d = {image, image->shape[image->rank - 2], image->shape[image->rank - 1], wm_array_count(image)};
    WM_TRY(list_labels(&d, materials, arena, err));
    size_t count = *changed = find_unlisted(&d, NULL);
    if (count == 0)
        return WM_OK;
    blend *blends;
    WM_TRY_ALLOC(arena, blends, count, err);
    find_unlisted(&d, blends);
    const int32_t *original = image->data;
    for (size_t i = 0; i < count; i++)
        if (is_listed_by_level(&d, original[blends[i].cell]) || is_middle_of_block(&d, blends[i].cell))
            return refuse_colour(&d, blends[i].cell, "it fills a block of 3 by 3", err);

    wm_array sharp = *image;
    WM_TRY(wm_array_alloc(&sharp, arena, err));
    int32_t *pixels = memcpy(sharp.data, original, wm_array_bytes(image));
    for (size_t i = 0; i < count; i++)
        pixels[blends[i].cell] |= UNSETTLED;
    for (int round = 0; round < MOST_ROUNDS && count > 0; round++)
        count = settle_round(&d, pixels, blends, count);
    if (count > 0)
        return refuse_colour(&d, blends[0].cell, "no listed colour is near it", err);
    *image = sharp;
    return WM_OK;
}
