#include "compute/core/picture_sets.h"

#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A band comes from at most so many sets, evenly spread, and all bands together from about so many values. */
static const size_t MOST_SETS = 2000, MOST_VALUES = 4000000, LEAST_SETS = 100;

static const size_t MOST_SORTED_SETS = 1000000;

/* The median, and then a picture's bands. */
static const double SHARES[] = {0.5, 0.025, 0.25, 0.75, 0.975};

enum { LEGEND_BYTES = 48, TEXT_BYTES = 400 };

typedef struct {
    double value; /* of the constant that the sets are sorted by */
    size_t set;
} ranked_set;

/* Sets that are drawn as one line: those from `first` on in an order. */
typedef struct {
    size_t first, count;
} group;

typedef struct {
    const wm_picture_sets *sets;
    size_t varying;               /* how many constants are not the same in every set */
    const wm_swept_constant *key; /* of those, the one that takes the fewest values; or NULL */
    size_t key_values;            /* how many, counted no further than one past WM_MOST_LISTED_SETS */
    ranked_set *order;            /* NULL for the sets' own */
    group *groups;
    size_t group_count;
} sweep;

static size_t count_values(const double *values, size_t count)
{
    double seen[WM_MOST_LISTED_SETS + 1];
    size_t distinct = 0;
    for (size_t i = 0; i < count && distinct < WM_COUNT(seen); i++) {
        size_t at = 0;
        while (at < distinct && seen[at] != values[i])
            at++;
        seen[at] = values[i];
        distinct += at == distinct;
    }
    return distinct;
}

static sweep sweep_of(const wm_picture_sets *sets)
{
    sweep s = {sets};
    for (size_t i = 0; i < sets->constant_count; i++) {
        const size_t values = count_values(sets->constants[i].values, sets->count);
        s.varying += values > 1;
        if (values > 1 && (!s.key || values < s.key_values)) {
            s.key = &sets->constants[i];
            s.key_values = values;
        }
    }
    return s;
}

static bool has_few_values(const sweep *s)
{
    return s->key && s->key_values <= WM_MOST_LISTED_SETS && s->sets->count <= MOST_SORTED_SETS;
}

static int compare_ranked(const void *left, const void *right)
{
    const ranked_set *a = left, *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value) : (a->set > b->set) - (a->set < b->set);
}

/* A group for each value of the key, in rising order. */
static wm_status group_by_key(sweep *s, wm_arena *arena, wm_error *err)
{
    const size_t count = s->sets->count;
    WM_TRY_ALLOC(arena, s->order, count, err);
    WM_TRY_ALLOC(arena, s->groups, has_few_values(s) ? s->key_values : count, err);
    for (size_t set = 0; set < count; set++)
        s->order[set] = (ranked_set){s->key->values[set], set};
    qsort(s->order, count, sizeof *s->order, compare_ranked);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || s->order[i].value != s->order[i - 1].value)
            s->groups[s->group_count++] = (group){i, 0};
        s->groups[s->group_count - 1].count++;
    }
    return WM_OK;
}

static wm_status group_evenly(sweep *s, size_t groups, wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, s->groups, groups, err);
    for (const size_t size = s->sets->count / groups; s->group_count < groups; s->group_count++)
        s->groups[s->group_count] = (group){s->group_count * size, size};
    return WM_OK;
}

/* Fills `sorted` with one cell of `count` of the group's sets. */
static void sort_cell(const sweep *s, group g, size_t cell, size_t count, double *sorted)
{
    const size_t cells = s->sets->places * s->sets->quantities.count;
    for (size_t i = 0; i < count; i++) {
        /* Steps of the golden ratio do not fall in with the period of a sweep over a grid. */
        const size_t at =
            g.first + (count == g.count ? i : (size_t)(fmod((double)i * 0.6180339887498949, 1) * (double)g.count));
        sorted[i] = s->sets->values[(s->order ? s->order[at].set : at) * cells + cell];
    }
    if (count > 1)
        wm_sort_reals(sorted, count);
}

/* Gives the picture each group's median and perhaps its bands: as lines of their own, or as one column. */
static wm_status summarise(const sweep *s, bool has_bands, bool as_columns, wm_picture *picture, wm_arena *arena,
                           wm_error *err)
{
    const size_t width = s->sets->quantities.count, places = s->sets->places, cells = places * width;
    const size_t plane = s->group_count * cells, planes = has_bands ? WM_COUNT(SHARES) : 1;
    const size_t most = has_bands ? WM_MIN(WM_MAX(MOST_VALUES / plane, LEAST_SETS), MOST_SETS) : 1;
    double *lines, *sorted;
    WM_TRY_ALLOC(arena, lines, planes * plane, err);
    WM_TRY_ALLOC(arena, sorted, most, err);
    for (size_t g = 0; g < s->group_count; g++) {
        const size_t count = WM_MIN(s->groups[g].count, most);
        for (size_t cell = 0; cell < cells; cell++) {
            sort_cell(s, s->groups[g], cell, count, sorted);
            const size_t at = as_columns ? cell * s->group_count + g : g * cells + cell % width * places + cell / width;
            for (size_t i = 0; i < planes; i++) {
                const double rank = SHARES[i] * (double)(count - 1), share = rank - floor(rank);
                lines[i * plane + at] = (1 - share) * sorted[(size_t)rank] + share * sorted[(size_t)ceil(rank)];
            }
        }
    }
    const size_t columns = as_columns ? s->group_count : places;
    picture->kind = WM_PICTURE_LINES;
    picture->values = (wm_array){WM_FLOAT64, 2, {plane / columns, columns}, lines};
    picture->bands = has_bands ? lines + plane : NULL;
    picture->line_labels = s->sets->quantities;
    return WM_OK;
}

static wm_status add_count_to_title(wm_picture *picture, const wm_picture_sets *sets, wm_arena *arena, wm_error *err)
{
    char title[TEXT_BYTES];
    snprintf(title, sizeof title, "%s, %zu %ss", picture->title, sets->count, sets->noun);
    picture->title = wm_arena_text(arena, wm_span_of(title), err);
    return picture->title ? WM_OK : WM_UNAVAILABLE;
}

static size_t first_set(const sweep *s, size_t g)
{
    return s->order ? s->order[s->groups[g].first].set : s->groups[g].first;
}

typedef struct {
    char text[32];
} numeral;

/* As 2e-7, where printf gives 2e-07. */
static numeral numeral_of(double value, int digits)
{
    numeral n;
    snprintf(n.text, sizeof n.text, "%.*g", fabs(value) >= 1 && fabs(value) < 1e6 ? WM_MAX(digits, 6) : digits, value);
    char *e = strchr(n.text, 'e');
    if (e)
        snprintf(e, sizeof n.text - (size_t)(e - n.text), "e%ld", strtol(e + 1, NULL, 10));
    return n;
}

/* The fewest, from 4, that tell apart the values in a legend. */
static int digits_for(const sweep *s, const double *values)
{
    int digits = 4;
    for (size_t i = 0; i < s->group_count; i++) {
        for (size_t k = 0; k < i; k++) {
            const double a = values[first_set(s, i)], b = values[first_set(s, k)];
            while (a != b && strcmp(numeral_of(a, digits).text, numeral_of(b, digits).text) == 0)
                digits++;
        }
    }
    return digits;
}

/* Adds "k = 2" to the label, unless that would leave it with several constants and too long. Says whether it did. */
static bool add_value(char label[static TEXT_BYTES], const sweep *s, const wm_swept_constant *constant, size_t g)
{
    const size_t used = strlen(label);
    const bool is_first = !strchr(label, '=');
    snprintf(label + used, TEXT_BYTES - used, "%s%.120s = %s%s%s",
             used == 0  ? ""
             : is_first ? ": "
                        : ", ",
             constant->name, numeral_of(constant->values[first_set(s, g)], digits_for(s, constant->values)).text,
             constant->unit ? " " : "", constant->unit ? constant->unit : "");
    const bool fits = is_first || strlen(label) <= LEGEND_BYTES;
    if (!fits)
        label[used] = '\0';
    return fits;
}

/* Returns how many constants had room. */
static size_t add_values(char label[static TEXT_BYTES], const sweep *s, size_t set)
{
    size_t added = 0;
    for (size_t i = 0; i < s->sets->constant_count; i++)
        if (count_values(s->sets->constants[i].values, s->sets->count) > 1)
            added += add_value(label, s, &s->sets->constants[i], set);
    return added;
}

/* A set that has no name goes by its number, unless its constants say all. */
static void label_set(char label[static TEXT_BYTES], const sweep *s, size_t set)
{
    const wm_picture_sets *sets = s->sets;
    const char *name = sets->names.count > 0 ? sets->names.items[set] : "";
    wm_text_copy(label, TEXT_BYTES / 2, name);
    if ((add_values(label, s, set) == s->varying && s->varying > 0) || *name)
        return;
    snprintf(label, TEXT_BYTES, "%s %lld", sets->noun, sets->numbers ? (long long)sets->numbers[set] : (long long)set);
    add_values(label, s, set);
}

static wm_status label_groups(const sweep *s, wm_texts *legend, wm_arena *arena, wm_error *err)
{
    const char **labels;
    WM_TRY_ALLOC(arena, labels, s->group_count, err);
    for (size_t g = 0; g < s->group_count; g++) {
        char label[TEXT_BYTES] = "";
        if (s->order)
            add_value(label, s, s->key, g);
        else
            label_set(label, s, g);
        if (!(labels[g] = wm_arena_text(arena, wm_span_of(label), err)))
            return WM_UNAVAILABLE;
    }
    *legend = (wm_texts){labels, s->group_count};
    return WM_OK;
}

wm_status wm_picture_sets_legend(const wm_picture_sets *sets, wm_texts *legend, wm_arena *arena, wm_error *err)
{
    sweep s = sweep_of(sets);
    WM_TRY(group_evenly(&s, sets->count, arena, err));
    return label_groups(&s, legend, arena, err);
}

const char *wm_picture_label(const char *name, const char *unit, wm_arena *arena, wm_error *err)
{
    char text[TEXT_BYTES];
    snprintf(text, sizeof text, unit ? "%.120s (%s)" : "%.120s", name, unit);
    return wm_arena_text(arena, wm_span_of(text), err);
}

/* The key's name and unit, and its value in each group. */
static wm_status describe_key(const sweep *s, const char **label, const double **values, wm_arena *arena, wm_error *err)
{
    double *each;
    WM_TRY_ALLOC(arena, each, s->group_count, err);
    for (size_t g = 0; g < s->group_count; g++)
        each[g] = s->key->values[first_set(s, g)];
    *values = each;
    *label = wm_picture_label(s->key->name, s->key->unit, arena, err);
    return *label ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_picture_sets_as_lines(wm_picture *picture, const wm_picture_sets *sets, wm_arena *arena, wm_error *err)
{
    sweep s = sweep_of(sets);
    const bool has_panels = sets->count > 1 && sets->quantities.count <= WM_MOST_PANELS;
    const bool are_few = has_panels && sets->count <= WM_MOST_LISTED_SETS;
    const bool is_grouped = has_panels && !are_few && has_few_values(&s);
    const bool is_coloured =
        has_panels && !are_few && !is_grouped && s.varying == 1 && sets->count <= WM_MOST_COLOURED_SETS;
    WM_TRY(is_grouped || is_coloured ? group_by_key(&s, arena, err)
                                     : group_evenly(&s, are_few ? sets->count : 1, arena, err));
    const bool has_bands = is_grouped ? s.varying > 1 : sets->count > 1 && s.group_count == 1;
    WM_TRY(summarise(&s, has_bands, false, picture, arena, err));
    if (has_bands)
        WM_TRY(add_count_to_title(picture, sets, arena, err));
    if (is_coloured)
        return describe_key(&s, &picture->colour_label, &picture->curve_values, arena, err);
    return are_few || is_grouped ? label_groups(&s, &picture->curve_labels, arena, err) : WM_OK;
}

wm_status wm_picture_sets_against_constant(wm_picture *picture, const wm_picture_sets *sets, wm_arena *arena,
                                           wm_error *err)
{
    sweep s = sweep_of(sets);
    if ((s.varying == 1 && sets->count <= MOST_SORTED_SETS) || has_few_values(&s)) {
        WM_TRY(group_by_key(&s, arena, err));
        picture->x.is_swept = true;
        WM_TRY(describe_key(&s, &picture->x.label, &picture->x_values, arena, err));
        return summarise(&s, s.varying > 1 && s.group_count < sets->count, true, picture, arena, err);
    }
    picture->x.label = sets->noun;
    return wm_picture_sets_as_lines(picture, &(wm_picture_sets){1, sets->count, sets->quantities, sets->values}, arena,
                                    err);
}
