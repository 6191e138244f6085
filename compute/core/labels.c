#include "compute/core/labels.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The length of what R, pandas, MATLAB or a spreadsheet puts before the number of an unnamed column. */
static size_t counting_prefix(const char *label)
{
    static const char *const prefixes[] = {"Unnamed: ", "column ", "column_", "column", "col_", "col",
                                           "field_",    "field",   "Var",     "...",    "V",    "X"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncasecmp(label, prefixes[i], strlen(prefixes[i])) == 0)
            return strlen(prefixes[i]);
    return 0;
}

bool wm_labels_only_count(wm_texts labels)
{
    unsigned long long start = 0;
    for (size_t i = 0; i < labels.count; i++) {
        const char *digits = labels.items[i] + counting_prefix(labels.items[i]);
        char *end = NULL;
        const unsigned long long number = strtoull(digits, &end, 10);
        start = i == 0 ? number : start;
        if (!isdigit((unsigned char)*digits) || *end || (start > 1 && digits == labels.items[i]) || number != start + i)
            return false;
    }
    return true;
}

/* R makes "Port Ash" into "Port.Ash", and "1010" into "X1010". */
static int compare_as_in_r(const char *a, const char *b)
{
    a += a[0] == 'X' && isdigit((unsigned char)a[1]);
    b += b[0] == 'X' && isdigit((unsigned char)b[1]);
    for (;; a++, b++) {
        const unsigned char x = (unsigned char)*a, y = (unsigned char)*b;
        const int left = x == ' ' || ispunct(x) ? '.' : tolower(x), right = y == ' ' || ispunct(y) ? '.' : tolower(y);
        if (left != right || !x)
            return left - right;
    }
}

/* Labels that R would make the same are next to each other, in the order of their own spelling. */
static int compare_places(const void *a, const void *b, void *labels)
{
    const char *x = ((const char **)labels)[*(const size_t *)a], *y = ((const char **)labels)[*(const size_t *)b];
    const int loosely = compare_as_in_r(x, y);
    return loosely ? loosely : strcmp(x, y);
}

static size_t *sorted_places(wm_texts labels, wm_arena *arena, wm_error *err)
{
    size_t *places = wm_arena_alloc(arena, labels.count, sizeof *places, err);
    for (size_t i = 0; places && i < labels.count; i++)
        places[i] = i;
    if (places)
        qsort_r(places, labels.count, sizeof *places, compare_places, (void *)labels.items);
    return places;
}

static bool same_in_order(wm_texts a, wm_texts b)
{
    for (size_t i = 0; i < a.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0)
            return false;
    return true;
}

wm_status wm_labels_match(wm_texts wanted, wm_texts given, const size_t **order, const char **stray, wm_arena *arena,
                          wm_error *err)
{
    *order = NULL;
    *stray = NULL;
    if (same_in_order(wanted, given))
        return WM_OK;
    const size_t *ours = sorted_places(wanted, arena, err), *theirs = sorted_places(given, arena, err);
    size_t *found = wm_arena_alloc(arena, wanted.count, sizeof *found, err);
    if (!ours || !theirs || !found)
        return WM_UNAVAILABLE;
    bool moves = false;
    for (size_t i = 0, j = 0; i < wanted.count; i++, j++) {
        const char *label = wanted.items[ours[i]];
        while (j < given.count && compare_as_in_r(given.items[theirs[j]], label) < 0)
            j++;
        const bool repeats = i > 0 && strcmp(label, wanted.items[ours[i - 1]]) == 0;
        if (repeats || j == given.count || compare_as_in_r(given.items[theirs[j]], label) != 0) {
            *stray = label;
            return WM_INVALID_INPUT;
        }
        found[ours[i]] = theirs[j];
        moves |= ours[i] != theirs[j];
    }
    *order = moves ? found : NULL;
    return WM_OK;
}

wm_status wm_array_reorder(wm_array *array, int axis, const size_t *order, wm_arena *arena, wm_error *err)
{
    const size_t rows = array->shape[0], columns = array->rank == 2 ? array->shape[1] : 1;
    const size_t size = wm_dtype_size(array->dtype);
    const char *from = array->data;
    WM_TRY(wm_array_alloc(array, arena, err));
    char *to = array->data;
    for (size_t row = 0; row < rows; row++) {
        if (axis == 0)
            to = mempcpy(to, from + order[row] * columns * size, columns * size);
        for (size_t column = 0; axis == 1 && column < columns; column++)
            to = mempcpy(to, from + (row * columns + order[column]) * size, size);
    }
    return WM_OK;
}

static wm_texts *labels_along(wm_reading *reading, int axis)
{
    return axis == 0 ? &reading->row_labels : &reading->column_labels;
}

/* Lists of different lengths are left to the problem's own check of shapes. */
static wm_status align(wm_reading *first, wm_reading *other, int axis, wm_arena *arena, wm_error *err)
{
    const wm_texts wanted = *labels_along(first, axis), given = *labels_along(other, axis);
    const char *things = axis == 0 ? "rows" : "columns", *stray = NULL;
    const size_t *order = NULL;
    if (wanted.count != given.count)
        return WM_OK;
    const wm_status status = wm_labels_match(wanted, given, &order, &stray, arena, err);
    if (stray && (wm_labels_only_count(wanted) || wm_labels_only_count(given)))
        return WM_OK;
    if (stray)
        return wm_fail(err, WM_INVALID_INPUT, other->name,
                       "its %s must have the same labels as those of %s, each once, but \"%.60s\" is missing or "
                       "repeated; correct the labels, or take them out of one file to pair the %s in order",
                       things, first->name, stray, things);
    if (status != WM_OK || !order)
        return status;
    WM_TRY(wm_array_reorder(&other->value.array, axis, order, arena, err));
    *labels_along(other, axis) = wanted;
    return wm_reading_set_aside(other, arena, err, "the order of its %s, for that of the same labels in %s", things,
                                first->name);
}

/* `first` is the reading whose order the others take, or NULL until there is one. */
static wm_status align_with_first(wm_reading **first, wm_reading *reading, int axis, wm_arena *arena, wm_error *err)
{
    if (labels_along(reading, axis)->count < 2)
        return WM_OK;
    if (*first)
        WM_TRY(align(*first, reading, axis, arena, err));
    /* Labels that only count are no guide for a third array. */
    if (!*first || wm_labels_only_count(*labels_along(*first, axis)))
        *first = reading;
    return WM_OK;
}

wm_status wm_labels_align(const wm_field *fields, wm_readings *readings, wm_arena *arena, wm_error *err)
{
    for (int axis = 0; axis < 2; axis++) {
        wm_reading *first = NULL;
        for (const wm_field *field = fields; field->name; field++) {
            wm_reading *reading =
                field->flags & (WM_ALIGNED | WM_LIST) ? wm_readings_find(readings, field->name) : NULL;
            if (!reading || (axis == 1 && field->columns))
                continue;
            WM_TRY(align_with_first(&first, reading, axis, arena, err));
            for (wm_reading_node *member = reading->members.first; member; member = member->next)
                WM_TRY(align_with_first(&first, &member->reading, axis, arena, err));
        }
    }
    return WM_OK;
}
