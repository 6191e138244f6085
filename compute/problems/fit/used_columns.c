#include "compute/problems/fit/used_columns.h"

#include "compute/core/common.h"
#include "compute/core/listing.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* What a name stands for where it can be written in several ways. A1, a1 and A01 are one well, and 0.5 and 0.50 are one
 * number. */
typedef struct {
    char letters[3]; /* of a well's row, in upper case */
    double number;   /* NaN if the name is neither a well nor a number */
} meaning;

static meaning meaning_of(const char *name)
{
    meaning found = {"", NAN};
    size_t letters = 0;
    for (; letters < 2 && isalpha((unsigned char)name[letters]); letters++)
        found.letters[letters] = (char)toupper((unsigned char)name[letters]);
    const char *rest = name + letters;
    if ((letters > 0 && rest[strspn(rest, "0123456789")]) || !wm_word_number(wm_span_of(rest), &found.number))
        found.number = NAN;
    return found;
}

static bool is_time(const wm_column *column)
{
    return strcmp(column->name, "time") == 0;
}

static bool may_be_curve(const wm_column *column)
{
    return !wm_column_is_text(column) && !is_time(column);
}

/* The column with this name, or else the only one whose name means the same, or else the table's width. */
static size_t find_curve(const wm_table *plate, const meaning *meanings, const char *name)
{
    const meaning sought = meaning_of(name);
    size_t alike = plate->width, count = 0;
    for (size_t i = 0; i < plate->width; i++) {
        if (!may_be_curve(&plate->columns[i]))
            continue;
        if (strcmp(plate->columns[i].name, name) == 0)
            return i;
        if (meanings[i].number == sought.number && strcmp(meanings[i].letters, sought.letters) == 0) {
            alike = i;
            count++;
        }
    }
    return count == 1 ? alike : plate->width;
}

static wm_status refuse_absent(const wm_reading *data, const wm_reading *curves, size_t row, const char *name,
                               wm_error *err)
{
    const wm_table *plate = &data->value.table;
    wm_listing has = {0};
    for (size_t i = 0; i < plate->width; i++)
        if (may_be_curve(&plate->columns[i]) && !data->findings[i].is_bookkeeping && *plate->columns[i].name)
            wm_listing_add(&has, "\"%.40s\"", plate->columns[i].name);
    return wm_fail(err, WM_INVALID_INPUT, curves->name,
                   "row %zu lists \"%.60s\", but data has no such column; it has %s", wm_reading_line(curves, row),
                   name, has.count ? has.text : "no curves");
}

static wm_status use_listed(const wm_reading *data, wm_reading *curves, bool *is_used, wm_arena *arena, wm_error *err)
{
    const wm_table *plate = &data->value.table;
    wm_table *list = &curves->value.table;
    const wm_column *given = wm_table_column(list, "curve");
    meaning *meanings;
    const char **names;
    wm_column *columns;
    WM_TRY_ALLOC(arena, meanings, plate->width, err);
    WM_TRY_ALLOC(arena, names, list->rows, err);
    WM_TRY_ALLOC(arena, columns, list->width, err);
    for (size_t i = 0; i < plate->width; i++) {
        meanings[i] = meaning_of(plate->columns[i].name);
        is_used[i] = is_time(&plate->columns[i]);
    }
    for (size_t row = 0; row < list->rows; row++) {
        const char *name = given->texts.items[row];
        const size_t found = find_curve(plate, meanings, name);
        if (found == plate->width)
            return refuse_absent(data, curves, row, name, err);
        if (is_used[found])
            return wm_fail(err, WM_INVALID_INPUT, curves->name, "row %zu lists \"%.60s\" a second time",
                           wm_reading_line(curves, row), name);
        is_used[found] = true;
        names[row] = plate->columns[found].name;
    }
    memcpy(columns, list->columns, list->width * sizeof *columns);
    columns[given - list->columns].texts.items = names;
    list->columns = columns;
    return WM_OK;
}

/* A column with a fault has something in it, even if that is not a number. */
static bool has_no_values(const wm_column *column, const wm_column_finding *finding)
{
    const double *values = column->numbers.data;
    if (finding->filled_rows > 0 && finding->fault)
        return false;
    for (size_t row = 0; row < finding->filled_rows; row++)
        if (!isnan(values[row]))
            return false;
    return true;
}

/* Every column with values is a curve but the instrument's own. If there is no other, a temperature is what was
 * measured. */
static void use_all_curves(const wm_reading *data, const char *observe, bool *is_used)
{
    const wm_table *plate = &data->value.table;
    size_t others = 0, own = 0;
    for (size_t i = 0; i < plate->width; i++) {
        const bool is_curve = may_be_curve(&plate->columns[i]);
        others += is_curve && !data->findings[i].is_bookkeeping && *plate->columns[i].name;
        own += is_curve && data->findings[i].is_bookkeeping;
    }
    for (size_t i = 0; i < plate->width; i++) {
        const wm_column *column = &plate->columns[i];
        const bool is_own =
            data->findings[i].is_bookkeeping && strcmp(column->name, observe) != 0 && (others > 0 || own > 1);
        is_used[i] = !may_be_curve(column) || (!is_own && !has_no_values(column, &data->findings[i]));
    }
}

static wm_status report_list(wm_reading *data, const wm_listing *list, const char *one, const char *several,
                             wm_arena *arena, wm_error *err)
{
    if (list->count == 0)
        return WM_OK;
    return wm_reading_set_aside(data, arena, err, "%zu %s: %s", list->count, list->count == 1 ? one : several,
                                list->text);
}

static wm_status report_unused(wm_reading *data, const bool *is_used, wm_arena *arena, wm_error *err)
{
    const wm_table *plate = &data->value.table;
    wm_listing own = {0}, empty = {0}, unlisted = {0};
    for (size_t i = 0; i < plate->width; i++) {
        const wm_column *column = &plate->columns[i];
        const wm_column_finding *finding = &data->findings[i];
        if (is_used[i])
            continue;
        wm_listing *list = finding->is_bookkeeping                                  ? &own
                           : may_be_curve(column) && has_no_values(column, finding) ? &empty
                                                                                    : &unlisted;
        if (*column->name)
            wm_listing_add(list, "\"%.40s\"", column->name);
        else
            wm_listing_add(list, "number %zu", finding->number);
    }
    WM_TRY(report_list(data, &own, "column that is the instrument's own, not a curve",
                       "columns that are the instrument's own, not curves", arena, err));
    WM_TRY(report_list(data, &unlisted, "column that curves does not list", "columns that curves does not list", arena,
                       err));
    return report_list(data, &empty, "column with no values", "columns with no values", arena, err);
}

wm_status wm_fit_choose_columns(wm_reading *data, const char *observe, wm_reading *curves, bool *is_used,
                                wm_arena *arena, wm_error *err)
{
    const wm_table *table = &data->value.table;
    if (observe && curves)
        WM_TRY(use_listed(data, curves, is_used, arena, err));
    else if (observe)
        use_all_curves(data, observe, is_used);
    else
        for (size_t i = 0; i < table->width; i++)
            is_used[i] = *table->columns[i].name || data->findings[i].filled_rows > 0;
    for (size_t i = 0; i < table->width; i++)
        if (is_used[i] && data->findings[i].fault)
            return wm_fail(err, WM_INVALID_INPUT, data->name, "%s", data->findings[i].fault);
    return report_unused(data, is_used, arena, err);
}
