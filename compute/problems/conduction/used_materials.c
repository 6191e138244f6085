#include "compute/problems/conduction/used_materials.h"

#include "compute/core/listing.h"
#include "compute/problems/conduction/label.h"

enum { NO_ROW = -1, MANY_LABELS = 8 };

static int find_row(const wm_conditions *conditions, int64_t label)
{
    for (size_t low = 0, high = conditions->material_count; low < high;) {
        const size_t middle = (low + high) / 2;
        const int row = conditions->by_label[middle];
        if (conditions->materials[row].label == label)
            return row;
        if (conditions->materials[row].label < label)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_ROW;
}

static inline int64_t label_at(const wm_array *image, size_t cell)
{
    if (image->dtype == WM_UINT8)
        return ((const uint8_t *)image->data)[cell];
    return image->dtype == WM_INT32 ? (int64_t)((const int32_t *)image->data)[cell]
                                    : (int64_t)((const uint32_t *)image->data)[cell];
}

/* Counts the different labels that have no row, but stops at MANY_LABELS. */
static int count_unlisted(const wm_conditions *conditions, const wm_array *image)
{
    int64_t found[MANY_LABELS];
    int count = 0;
    for (size_t cell = 0, cells = wm_array_count(image); cell < cells && count < MANY_LABELS; cell++) {
        const int64_t label = label_at(image, cell);
        bool is_old = cell > 0 && label == label_at(image, cell - 1);
        for (int i = 0; i < count && !is_old; i++)
            is_old = found[i] == label;
        if (!is_old && find_row(conditions, label) == NO_ROW)
            found[count++] = label;
    }
    return count;
}

/* Pillow and matplotlib read a colour picture as bytes, with its RGB or RGBA along the last axis. */
static bool may_be_channels(const wm_array *image)
{
    return image->rank == 3 && image->dtype == WM_UINT8 && (image->shape[2] == 3 || image->shape[2] == 4);
}

static wm_status refuse_unlisted(const wm_conditions *conditions, const wm_array *image, int64_t label, wm_error *err)
{
    size_t count = 0, first = 0;
    while (label_at(image, first) != label)
        first++;
    for (size_t cell = first, cells = wm_array_count(image); cell < cells; cell++)
        count += label_at(image, cell) == label;
    wm_error_set(err, WM_INVALID_INPUT, "materials",
                 "has no row for the label %lld, which %zu cell%s of the image %s %s", (long long)label, count,
                 count == 1 ? "" : "s", count == 1 ? "has, at" : "have, the first at",
                 wm_array_place_phrase(image, first).text);
    const int grey = label > 0 && label <= UINT8_MAX ? find_row(conditions, label * WM_GREY_COLOUR) : NO_ROW;
    if (may_be_channels(image))
        wm_error_append(err,
                        ". The image was read as a 3-D part, %zu cells wide. If that axis holds a picture's colours, "
                        "send the PNG file itself",
                        image->shape[2]);
    else if (grey != NO_ROW)
        wm_error_append(err, ". In a grey file the label is the level, so write %lld in place of %s", (long long)label,
                        conditions->materials[grey].label_text);
    else if (count_unlisted(conditions, image) == MANY_LABELS)
        wm_error_append(err,
                        ". At least %d other labels have none. If this is a scan, segment it first, so that each "
                        "material has one level. If it is a drawing with smoothed outlines, save it in colour",
                        MANY_LABELS - 1);
    return WM_INVALID_INPUT;
}

static wm_status use_label(const wm_conditions *conditions, const wm_array *image, int64_t label, wm_material_set *used,
                           wm_error *err)
{
    const int row = find_row(conditions, label);
    if (row == NO_ROW)
        return refuse_unlisted(conditions, image, label, err);
    used->bits[row / 64] |= UINT64_C(1) << row % 64;
    return WM_OK;
}

static wm_status use_bytes(const wm_conditions *conditions, const wm_array *image, wm_material_set *used, wm_error *err)
{
    const uint8_t *cells = image->data;
    bool is_seen[UINT8_MAX + 1] = {false};
    for (size_t cell = 0, count = wm_array_count(image); cell < count; cell++)
        is_seen[cells[cell]] = true;
    for (int label = 0; label <= UINT8_MAX; label++)
        if (is_seen[label])
            WM_TRY(use_label(conditions, image, label, used, err));
    return WM_OK;
}

/* A small hash table of the labels met lately spares nearly every cell a search. */
static wm_status use_words(const wm_conditions *conditions, const wm_array *image, wm_material_set *used, wm_error *err)
{
    enum { HASH_BITS = 10 };
    const uint32_t *cells = image->data, golden_ratio = 0x9E3779B1;
    uint32_t recent[1 << HASH_BITS];
    for (size_t i = 0; i < 1 << HASH_BITS; i++)
        recent[i] = cells[0];
    WM_TRY(use_label(conditions, image, label_at(image, 0), used, err));
    for (size_t cell = 1, count = wm_array_count(image); cell < count; cell++) {
        uint32_t *slot = &recent[cells[cell] * golden_ratio >> (32 - HASH_BITS)];
        if (*slot == cells[cell])
            continue;
        *slot = cells[cell];
        WM_TRY(use_label(conditions, image, label_at(image, cell), used, err));
    }
    return WM_OK;
}

wm_status wm_materials_find_used(const wm_conditions *conditions, const wm_array *image, wm_material_set *used,
                                 wm_error *err)
{
    return (image->dtype == WM_UINT8 ? use_bytes : use_words)(conditions, image, used, err);
}
