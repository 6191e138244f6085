#include "api/tables/columns.h"

#include "api/tables/header_name.h"
#include "compute/core/common.h"
#include "compute/core/listing.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { RENAMED_FIT = WM_EXACT_FIT + 1 };

static size_t count_columns(const wm_field *columns)
{
    size_t count = 0;
    while (columns[count].name)
        count++;
    return count;
}

static bool is_in_form(const wm_field *column, unsigned form)
{
    return column->forms == 0 || (column->forms & form);
}

/* A bit for each form of the table. */
static unsigned forms_of(const wm_field *columns)
{
    unsigned forms = 1;
    for (; columns->name; columns++)
        forms |= columns->forms;
    return forms;
}

bool wm_columns_are_all_optional(const wm_field *columns)
{
    unsigned optional = forms_of(columns);
    for (; columns->name; columns++)
        if (columns->flags & WM_REQUIRED)
            optional &= columns->forms ? ~columns->forms : 0;
    return optional != 0;
}

/* The request's rename of a header, if it is to a column of this field or to nothing. */
static wm_rename *rename_of(const wm_table_reader *reader, wm_texts headers, size_t index)
{
    wm_rename *rename = wm_renames_find(reader->renames, headers, index);
    if (!rename || rename->column.size == 0)
        return rename;
    const wm_header_name target = wm_header_name_of(rename->column);
    for (const wm_field *column = reader->field->columns; column->name; column++)
        if (wm_header_name_fit(&target, column) == WM_EXACT_FIT)
            return rename;
    return NULL;
}

/* A header belongs to the column that it fits best, or to none if it fits two alike, as "lat/lon" and "from/to" do. */
static size_t best_fit(const wm_table_reader *reader, wm_texts headers, size_t index, size_t *best_column)
{
    if (headers.count > WM_WIDEST_TABLE || wm_poll(reader->poller, WM_HEADER_WORK))
        return 0;
    const wm_rename *rename = rename_of(reader, headers, index);
    const wm_header_name name = wm_header_name_of(rename ? rename->column : wm_span_of(headers.items[index]));
    size_t best = 0, equals = 0;
    for (const wm_field *column = reader->field->columns; column->name; column++) {
        const size_t fit = wm_header_name_fit(&name, column);
        equals = fit > best ? 0 : equals + (fit == best);
        *best_column = fit > best ? (size_t)(column - reader->field->columns) : *best_column;
        best = WM_MAX(best, fit);
    }
    return equals > 0 || best == 0 ? 0 : rename ? RENAMED_FIT : best == WM_EXACT_FIT ? best : 1;
}

bool wm_columns_are_named(const wm_table_reader *reader, wm_texts headers)
{
    for (size_t i = 0, column = 0; i < headers.count; i++)
        if (best_fit(reader, headers, i, &column) > 0 || rename_of(reader, headers, i))
            return true;
    return false;
}

size_t wm_columns_score(const wm_table_reader *reader, wm_texts headers)
{
    size_t score = 0;
    for (size_t i = 0, column = 0; i < headers.count; i++) {
        const size_t fit = best_fit(reader, headers, i, &column);
        score += WM_MIN(fit, 2);
    }
    return score;
}

static bool is_taken(const wm_column_match *match, size_t header)
{
    for (size_t i = 0; i < WM_MAX_COLUMNS; i++)
        if (match->found[i] == header)
            return true;
    return false;
}

bool wm_columns_is_ignored(const wm_table_reader *reader, wm_texts headers, const wm_column_match *match, size_t header)
{
    return header < headers.count && !is_taken(match, header) && !rename_of(reader, headers, header);
}

static size_t find_sole_value(const wm_table_reader *reader, wm_texts headers, const wm_column_match *match)
{
    size_t sole = WM_NO_COLUMN;
    for (size_t i = 0, column = 0; i < headers.count; i++) {
        if (!wm_columns_is_ignored(reader, headers, match, i) || best_fit(reader, headers, i, &column) > 0 ||
            (headers.count > 1 && (!*headers.items[i] || wm_header_is_index(wm_span_of(headers.items[i])))))
            continue;
        if (sole != WM_NO_COLUMN)
            return WM_NO_COLUMN;
        sole = i;
    }
    return sole;
}

/* The column that names the rows where no header is `name`. A sheet of deliveries often begins with a date or a number,
 * and has the customer further on. */
static size_t find_row_names(const wm_table_reader *reader, wm_texts headers, const wm_column_match *match,
                             size_t label_column)
{
    const wm_field *columns = reader->field->columns;
    const bool has_labels = wm_columns_is_ignored(reader, headers, match, label_column);
    const bool lists_deliveries = wm_fields_with(columns, WM_CLOCK_TIMES) && wm_fields_find(columns, "lat");
    const bool looks_further = lists_deliveries && (!has_labels || !*headers.items[label_column] ||
                                                    wm_header_is_date(wm_span_of(headers.items[label_column])));
    for (size_t i = 0; looks_further && i < headers.count && !wm_poll(reader->poller, WM_HEADER_WORK); i++)
        if (wm_header_is_customer(wm_span_of(headers.items[i])) && wm_columns_is_ignored(reader, headers, match, i))
            return i;
    return has_labels ? label_column : WM_NO_COLUMN;
}

/* Keeps only the columns of `match->form`, and says how well the headers match it: 0 if a required column is
 * missing or no column is there, 1 if a required one is in doubt or none is required, 2 if none is in doubt, and
 * RENAMED_FIT if the request names one. */
static size_t take_form(const wm_table_reader *reader, wm_texts headers, size_t label_column, const size_t *fits,
                        wm_column_match *match)
{
    const wm_field *columns = reader->field->columns;
    const size_t count = count_columns(columns);
    size_t worst = 2;
    bool renamed = false, has_any = false, has_required = false;
    for (size_t i = 0; i < count; i++)
        if (!is_in_form(&columns[i], match->form))
            match->found[i] = match->tied[i] = WM_NO_COLUMN;
    for (size_t i = 0; i < count; i++) {
        if (!is_in_form(&columns[i], match->form))
            continue;
        if (fits[i] == 0 && (columns[i].flags & WM_ROW_NAMES))
            match->found[i] = find_row_names(reader, headers, match, label_column);
        if (fits[i] == 0 && (columns[i].flags & WM_SOLE_VALUE))
            match->found[i] = find_sole_value(reader, headers, match);
        has_any |= match->found[i] != WM_NO_COLUMN;
        if (!(columns[i].flags & WM_REQUIRED))
            continue;
        has_required = true;
        if (match->found[i] == WM_NO_COLUMN)
            return 0;
        renamed |= fits[i] == RENAMED_FIT;
        worst = WM_MIN(worst, match->tied[i] == WM_NO_COLUMN ? 2 : 1);
    }
    return !has_required ? has_any : renamed ? RENAMED_FIT : worst;
}

wm_column_match wm_columns_match(const wm_table_reader *reader, wm_texts headers, size_t label_column)
{
    wm_column_match all = {0};
    size_t fits[WM_MAX_COLUMNS] = {0};
    const unsigned forms = forms_of(reader->field->columns);
    for (size_t i = 0; i < WM_MAX_COLUMNS; i++)
        all.found[i] = all.tied[i] = WM_NO_COLUMN;
    for (size_t header = 0, column = 0; header < headers.count; header++) {
        const size_t fit = best_fit(reader, headers, header, &column);
        if (fit > fits[column]) {
            all.found[column] = header;
            all.tied[column] = WM_NO_COLUMN;
            fits[column] = fit;
        } else if (fit > 0 && fit == fits[column] && all.tied[column] == WM_NO_COLUMN) {
            all.tied[column] = header;
        }
    }
    wm_column_match best = all;
    size_t best_strength = 0;
    for (unsigned form = 1; form <= forms; form <<= 1) {
        wm_column_match match = all;
        match.form = form;
        const size_t strength = take_form(reader, headers, label_column, fits, &match);
        if (strength > best_strength) {
            best = match;
            best.complete = true;
            best_strength = strength;
        } else if (strength > 0 && best_strength < RENAMED_FIT) {
            best.has_other_form = true;
        }
    }
    return best;
}

/* As in "lat and lon, or x and y". */
static void describe_needs(const wm_field *columns, char *text, size_t room)
{
    const unsigned forms = forms_of(columns);
    size_t used = 0;
    for (unsigned form = 1; form <= forms; form <<= 1) {
        const char *joint = form > 1 ? ", or " : "";
        for (const wm_field *column = columns; column->name && used < room; column++) {
            if ((column->flags & WM_REQUIRED) && is_in_form(column, form)) {
                used += (size_t)snprintf(text + used, room - used, "%s%s", joint, column->name);
                joint = " and ";
            }
        }
    }
}

static wm_status refuse_unnamed(const wm_table_reader *reader, wm_texts headers, wm_error *err)
{
    char needs[120] = "";
    describe_needs(reader->field->columns, needs, sizeof needs);
    wm_listing has = {0};
    for (size_t i = 0; i < headers.count && has.shown == has.count; i++)
        wm_listing_add(&has, "\"%.40s\"", headers.items[i]);
    if (wm_columns_are_all_optional(reader->field->columns))
        return wm_table_refuse(reader, err,
                               "has none of the columns that it takes; say which they are with the option rename, as "
                               "in rename=HEADER:%s. Its headers are %s",
                               reader->field->columns->name, has.text);
    return wm_table_refuse(reader, err,
                           "%sneeds the columns %s; say which they are with the option rename, as in "
                           "rename=HEADER:%.*s. Its headers are %s",
                           reader->field->flags & WM_MATRIX ? "is not a square matrix, and as a table it " : "", needs,
                           (int)strcspn(needs, " "), needs, has.text);
}

/* Refuses a header that states the wrong unit, since units are not converted. Also refuses a loose match for an
 * optional column beside exact ones: next to x and y, "z score" may not be z. */
static wm_status check_header(const wm_table_reader *reader, wm_texts headers, const wm_column_match *match,
                              size_t index, wm_error *err)
{
    const wm_field *column = &reader->field->columns[index];
    const char *header = headers.items[match->found[index]];
    const wm_header_name name = wm_header_name_of(wm_span_of(header));
    const char *last_word = name.words > 1 ? name.letters + name.starts[name.words - 1] : "";
    if (column->hemispheres && (strcmp(last_word, "rad") == 0 || strcmp(last_word, "radians") == 0 ||
                                (name.unit.size >= 3 && strncasecmp(name.unit.data, "rad", 3) == 0)))
        return wm_table_refuse(reader, err, "the column \"%.60s\" is in radians, and %s must be in degrees", header,
                               column->name);
    if (!(column->flags & WM_SAME_UNIT) || match->found[index - 1] == WM_NO_COLUMN)
        return WM_OK;
    const char *other = headers.items[match->found[index - 1]];
    const wm_header_name before = wm_header_name_of(wm_span_of(other));
    const wm_span unit = before.unit;
    if (!(column->flags & WM_REQUIRED) && wm_header_name_fit(&name, column) < WM_EXACT_FIT &&
        wm_header_name_fit(&before, column - 1) == WM_EXACT_FIT && !rename_of(reader, headers, match->found[index]))
        return wm_table_refuse(reader, err,
                               "is ambiguous: the column \"%.40s\" may be %s, or something else; add the option "
                               "rename=%.40s:%s to use it, or rename=%.40s: to set it aside",
                               header, column->name, header, column->name, header);
    if (unit.size && name.unit.size && !wm_header_names_agree(unit, name.unit) && wm_header_is_unit(unit) &&
        wm_header_is_unit(name.unit))
        return wm_table_refuse(reader, err,
                               "the columns \"%.60s\" and \"%.60s\" have different units; convert one, or set it aside "
                               "with the option rename=HEADER:",
                               other, header);
    return WM_OK;
}

/* Whether the column says of itself that it is not data. */
static bool is_remark(const char *header)
{
    const wm_field remark = {"unit", .spellings = WM_CHOICES("units", "description", "meaning", "source", "reference")};
    const wm_header_name name = wm_header_name_of(wm_span_of(header));
    return wm_header_is_note(wm_span_of(header)) || wm_header_is_index(wm_span_of(header)) ||
           wm_header_name_fit(&name, &remark) == WM_EXACT_FIT;
}

/* Refuses an unused column of a table in which it may have been meant to count. */
static wm_status check_unused(const wm_table_reader *reader, const wm_column_match *match, wm_texts headers,
                              size_t index, wm_error *err)
{
    const wm_field *columns = reader->field->columns, *nearest = NULL;
    const char *header = headers.items[index];
    for (const wm_field *column = columns; column->name; column++)
        if ((column->flags & WM_GUARD_SPELLING) &&
            (!nearest || wm_text_distance(header, column->name) < wm_text_distance(header, nearest->name)))
            nearest = column;
    if (!nearest || is_remark(header) || (!*header && index == 0))
        return WM_OK;
    if (match->found[nearest - columns] != WM_NO_COLUMN)
        return wm_table_refuse(
            reader, err, "has an unknown column \"%.40s\"; remove it, or add the option rename=%.40s:", header, header);
    return wm_table_refuse(reader, err,
                           "has an unknown column \"%.40s\"; if it is %s, add the option rename=%.40s:%s, and if it is "
                           "not data, rename=%.40s:",
                           header, nearest->name, header, nearest->name, header);
}

wm_status wm_columns_accept(const wm_table_reader *reader, wm_texts headers, const wm_column_match *match,
                            wm_error *err)
{
    if (!match->complete)
        return refuse_unnamed(reader, headers, err);
    const wm_field *columns = reader->field->columns;
    for (size_t i = 0; columns[i].name; i++) {
        if (match->found[i] == WM_NO_COLUMN)
            continue;
        const char *header = headers.items[match->found[i]];
        if (match->tied[i] != WM_NO_COLUMN)
            return wm_table_refuse(reader, err, "is ambiguous: the columns \"%.60s\" and \"%.60s\" may both be %s; %s",
                                   header, headers.items[match->tied[i]], columns[i].name,
                                   strcmp(header, headers.items[match->tied[i]]) == 0
                                       ? "remove or rename one in the file"
                                       : "choose one with the option rename, as in rename=HEADER:NAME");
        WM_TRY(check_header(reader, headers, match, i, err));
        WM_TRY(wm_reading_report_column(reader->reading, columns[i].name, header, reader->arena, err));
    }
    wm_listing unused = {0};
    for (size_t i = 0; i < headers.count; i++) {
        WM_TRY(wm_poll_status(reader->poller, 1, err));
        wm_rename *rename = rename_of(reader, headers, i);
        if (rename)
            rename->used = true;
        if (!rename && !is_taken(match, i))
            WM_TRY(check_unused(reader, match, headers, i, err));
        if (!is_taken(match, i) && *headers.items[i])
            wm_listing_add(&unused, "\"%.40s\"", headers.items[i]);
        else if (!is_taken(match, i))
            wm_listing_add(&unused, "column %zu of the table", i + 1);
    }
    reader->reading->has_other_form = match->has_other_form;
    return unused.count
               ? wm_table_set_aside(reader, err, "unused column%s: %s", unused.count > 1 ? "s" : "", unused.text)
               : WM_OK;
}
