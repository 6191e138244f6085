/* Checks each row by itself and against the other rows. What depends on the rest of the request is left to `check`. */
#include "compute/problems/conduction/conditions.h"

#include "compute/core/common.h"
#include "compute/core/words.h"
#include "compute/formula/time/timed_formula.h"
#include "compute/problems/conduction/label.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const side_names[WM_PART_SIDES] = {"left", "right", "top", "bottom", "front", "back"};

wm_phrase wm_medium_phrase(const wm_medium *medium)
{
    wm_phrase phrase;
    if (medium->label_text)
        snprintf(phrase.text, sizeof phrase.text, *medium->name ? "label %s (%.60s)" : "label %s%s", medium->label_text,
                 medium->name);
    else
        wm_text_copy(phrase.text, sizeof phrase.text, medium->name);
    return phrase;
}

/* Reads one row of either table into `medium`. */
typedef struct {
    const char *field;
    const wm_table *table;
    size_t row;
    wm_medium *medium;

    wm_timed_formula *formulas;
    size_t formula_count;
    wm_poller *poller;
    wm_arena *scratch, *arena;
} row_reader;

#define refuse_row(r, err, format, ...) \
    wm_fail(err, WM_INVALID_INPUT, (r)->field, "%s " format, wm_medium_phrase((r)->medium).text, __VA_ARGS__)

/* Empty if it is not given. */
static const char *text_in(const row_reader *r, const char *name)
{
    const wm_column *column = wm_table_column(r->table, name);
    return column ? column->texts.items[r->row] : "";
}

/* NaN if it is not given. */
static double number_in(const row_reader *r, const char *name)
{
    const wm_column *column = wm_table_column(r->table, name);
    return column ? wm_array_get(&column->numbers, r->row) : NAN;
}

/* The first of these columns in which the row has a value, or NULL, which also ends the list. */
static const char *first_given(const row_reader *r, const char *const *names)
{
    for (; *names; names++) {
        const wm_column *column = wm_table_column(r->table, *names);
        if (column && (wm_column_is_text(column) ? *text_in(r, *names) != '\0' : !isnan(number_in(r, *names))))
            break;
    }
    return *names;
}

#define FIRST_GIVEN(r, ...) first_given(r, (const char *const[]){__VA_ARGS__, NULL})

static wm_status read_number(const row_reader *r, const char *name, double *number, wm_error *err)
{
    *number = number_in(r, name);
    return isinf(*number) ? refuse_row(r, err, "has an infinite %s; it must be a finite number", name) : WM_OK;
}

/* What else the text could mean in a spreadsheet than it does as a formula, or NULL: accounts write -5 as (5), and
 * 20-25 is a range. */
static const char *other_meaning(wm_span text)
{
    double first = 0, second = 0;
    if (text.data[0] == '(' && text.data[text.size - 1] == ')' &&
        wm_word_number(wm_span_trim((wm_span){text.data + 1, text.size - 2}), &first) && first > 0)
        return "a negative number";
    const wm_span before = wm_span_split(&text, '-');
    return wm_word_number(before, &first) && wm_word_number(text, &second) && first < second ? "a range" : NULL;
}

/* A formula that does not depend on the time is just a number. */
static wm_status read_amount(row_reader *r, const char *name, wm_error *err)
{
    const char *text = text_in(r, name);
    double number = 0;
    if (!*text || (wm_word_number(wm_span_of(text), &number) && isfinite(number))) {
        r->medium->amount = number;
        return WM_OK;
    }
    if (!r->medium->label_text && wm_span_is(wm_span_of(text), "insulated"))
        return refuse_row(r, err, "has \"%s\" as its %s; leave that blank, since a side with no values is insulated",
                          text, name);
    const char *other = other_meaning(wm_span_of(text));
    if (other)
        return refuse_row(r, err, "has \"%.60s\" as its %s, which may be a formula or %s; write one plain number", text,
                          name, other);
    char place[160];
    snprintf(place, sizeof place, "%s of %s", name, wm_medium_phrase(r->medium).text);
    const wm_timed_formula formula = {text, r->field, wm_arena_text(r->scratch, wm_span_of(place), err)};
    if (!formula.place)
        return WM_UNAVAILABLE;
    bool is_constant = false;
    WM_TRY(wm_timed_formula_check(&formula, &is_constant, &r->medium->amount, r->poller, r->scratch->meter, err));
    if (!is_constant) {
        r->medium->formula = (int)r->formula_count;
        r->formulas[r->formula_count++] = formula;
    }
    return WM_OK;
}

static wm_status read_fluid(row_reader *r, wm_error *err)
{
    const bool has_h = FIRST_GIVEN(r, "h");
    if (!has_h || !FIRST_GIVEN(r, "ambient"))
        return refuse_row(r, err, "has %s; a fluid needs both", has_h ? "h but no ambient" : "ambient but no h");
    WM_TRY(read_number(r, "h", &r->medium->h, err));
    return read_amount(r, "ambient", err);
}

static wm_status read_solid(row_reader *r, wm_error *err)
{
    static const char *const along[] = {"conductivity_x", "conductivity_y", "conductivity_z", NULL};
    wm_medium *solid = r->medium;
    const char *directed = first_given(r, along);
    const bool is_isotropic = FIRST_GIVEN(r, "conductivity");
    if (is_isotropic && directed)
        return refuse_row(r, err, "has both conductivity and %s; give the first alone, or one for each axis", directed);
    for (int axis = 0; axis < 3; axis++) {
        const char *name = directed ? along[axis] : "conductivity";
        WM_TRY(read_number(r, name, &solid->conductivity[axis], err));
        if (axis < 2 && isnan(solid->conductivity[axis]))
            return refuse_row(r, err, "is a solid with no %s", name);
    }
    WM_TRY(read_number(r, "capacity", &solid->capacity, err));
    solid->capacity = isnan(solid->capacity) ? 0 : solid->capacity;
    return read_amount(r, "source", err);
}

/* `evidence` has, for each kind, a column that makes the row one of that kind, or NULL. With none the kind is left. */
static wm_status read_kind(row_reader *r, const char *const evidence[WM_PERIODIC + 1], const char *kinds, wm_error *err)
{
    const char *found = NULL;
    for (int kind = 0; kind <= WM_PERIODIC; kind++) {
        if (!evidence[kind])
            continue;
        if (found)
            return refuse_row(r, err, "has both %s and %s, but must be just one of these: %s", found, evidence[kind],
                              kinds);
        found = evidence[kind];
        r->medium->kind = (wm_medium_kind)kind;
    }
    switch (r->medium->kind) {
    case WM_SOLID:
        return found ? read_solid(r, err) : refuse_row(r, err, "has no values, but must be one of these: %s", kinds);
    case WM_FLUID:
        return read_fluid(r, err);
    case WM_HELD:
    case WM_FLUX:
        return read_amount(r, r->medium->kind == WM_HELD ? "held" : "flux", err);
    default:
        return WM_OK;
    }
}

static wm_status read_material(row_reader *r, wm_error *err)
{
    wm_medium *material = r->medium;
    *material = (wm_medium){WM_SOLID, WM_NO_FORMULA, .name = text_in(r, "name")};
    bool is_colour = false;
    char label[24];
    WM_TRY(wm_label_read(text_in(r, "label"), &material->label, &is_colour, err));
    snprintf(label, sizeof label, is_colour ? "#%06llx" : "%lld", (long long)material->label);
    if (!(material->label_text = wm_arena_text(r->arena, wm_span_of(label), err)))
        return WM_UNAVAILABLE;
    const char *const evidence[WM_PERIODIC + 1] = {
        [WM_SOLID] =
            FIRST_GIVEN(r, "conductivity", "conductivity_x", "conductivity_y", "conductivity_z", "source", "capacity"),
        [WM_HELD] = FIRST_GIVEN(r, "held"),
        [WM_FLUID] = FIRST_GIVEN(r, "h", "ambient"),
    };
    return read_kind(r, evidence,
                     "a solid (conductivity, and perhaps source and capacity), held, or a fluid (h and ambient)", err);
}

static int compare_rows(const void *a, const void *b, void *materials)
{
    const int first = *(const uint16_t *)a, second = *(const uint16_t *)b;
    const int64_t x = ((const wm_medium *)materials)[first].label, y = ((const wm_medium *)materials)[second].label;
    return x == y ? first - second : x < y ? -1 : 1;
}

static wm_status read_materials(row_reader *r, wm_conditions *conditions, wm_error *err)
{
    const size_t count = r->table->rows;
    wm_medium *materials;
    uint16_t *by_label;
    WM_TRY_ALLOC(r->arena, materials, count, err);
    WM_TRY_ALLOC(r->arena, by_label, count, err);
    for (r->row = 0; r->row < count; r->row++) {
        r->medium = &materials[r->row];
        by_label[r->row] = (uint16_t)r->row;
        WM_TRY(read_material(r, err));
        WM_TRY(wm_poll_status(r->poller, 4 * r->table->width, err));
    }
    qsort_r(by_label, count, sizeof *by_label, compare_rows, materials);
    for (size_t i = 1; i < count; i++) {
        const wm_medium *first = &materials[by_label[i - 1]], *second = &materials[by_label[i]];
        if (first->label == second->label)
            return wm_fail(err, WM_INVALID_INPUT, r->field, "has two rows for one label: %s, and then %s",
                           wm_medium_phrase(first).text, wm_medium_phrase(second).text);
    }
    conditions->materials = materials;
    conditions->by_label = by_label;
    conditions->material_count = count;
    return WM_OK;
}

static wm_status read_side(row_reader *r, wm_error *err)
{
    const char *const evidence[WM_PERIODIC + 1] = {
        [WM_HELD] = FIRST_GIVEN(r, "held"),
        [WM_FLUID] = FIRST_GIVEN(r, "h", "ambient"),
        [WM_FLUX] = FIRST_GIVEN(r, "flux"),
        [WM_PERIODIC] = number_in(r, "periodic") == 1 ? "periodic" : NULL,
    };
    return read_kind(r, evidence, "held, flux, h with ambient, or periodic", err);
}

static wm_status read_sides(row_reader *r, wm_medium *sides, wm_error *err)
{
    bool has_row[WM_PART_SIDES] = {false}, has_values[WM_PART_SIDES] = {false};
    for (r->row = 0; r->row < r->table->rows; r->row++) {
        const char *name = text_in(r, "side");
        int side = 0;
        while (side < WM_PART_SIDES && !wm_span_is(wm_span_of(name), side_names[side]))
            side++;
        if (side == WM_PART_SIDES)
            return wm_fail(err, WM_INVALID_INPUT, r->field,
                           "a row has the side \"%.60s\"; it must be left, right, top, bottom, front or back", name);
        r->medium = &sides[side];
        if (has_row[side])
            return wm_fail(err, WM_INVALID_INPUT, r->field, "has two rows for %s", side_names[side]);
        WM_TRY(read_side(r, err));
        has_row[side] = true;
        has_values[side] = sides[side].kind != WM_INSULATED || FIRST_GIVEN(r, "periodic");
    }
    for (int side = 0; side < WM_PART_SIDES; side++) {
        const int opposite = side ^ 1;
        if (sides[side].kind != WM_PERIODIC)
            continue;
        if (has_values[opposite] && sides[opposite].kind != WM_PERIODIC)
            return wm_fail(err, WM_INVALID_INPUT, r->field,
                           "%s is periodic, which joins it to %s, so that must be periodic too or be left out",
                           side_names[side], side_names[opposite]);
        sides[opposite].kind = WM_PERIODIC;
    }
    return WM_OK;
}

wm_status wm_conditions_prepare(const void *sources, const void **product, wm_poller *poller, wm_arena *scratch,
                                wm_arena *arena, wm_error *err)
{
    const wm_conduction_input *in = sources;
    const size_t material_count = in->materials.kind == WM_TABLE ? in->materials.table.rows : 0;
    if (material_count > WM_MOST_MATERIALS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "materials", "has %zu rows, and may have at most %d", material_count,
                       WM_MOST_MATERIALS);
    wm_conditions *conditions;
    WM_TRY_ALLOC(arena, conditions, 1, err);
    *conditions = (wm_conditions){0};
    *product = conditions;
    for (int side = 0; side < WM_PART_SIDES; side++)
        conditions->sides[side] = (wm_medium){WM_INSULATED, WM_NO_FORMULA, .name = side_names[side]};

    row_reader r = {"materials", &in->materials.table, .poller = poller, .scratch = scratch, .arena = arena};
    WM_TRY_ALLOC(scratch, r.formulas, material_count + WM_PART_SIDES, err);
    if (material_count > 0)
        WM_TRY(read_materials(&r, conditions, err));
    r.field = "sides";
    r.table = &in->sides.table;
    if (in->sides.kind == WM_TABLE)
        WM_TRY(read_sides(&r, conditions->sides, err));
    conditions->formula_count = r.formula_count;
    if (r.formula_count == 0)
        return WM_OK;
    return wm_schedule_compile(&conditions->schedule, r.formulas, r.formula_count, poller, scratch, arena, err);
}
