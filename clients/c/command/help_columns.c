/* An input table may have several forms, such as lat and lon, or x and y. */
#include "help_columns.h"

#include "terminal.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_WIDTH = 18 };

static void print_column(const char *name, const char *description, const char *unit, const cJSON *spellings,
                         int indent)
{
    char *text = NULL;
    FILE *to = open_memstream(&text, &(size_t){0});
    if (!to)
        return;
    fprintf(to, *unit ? "%s (in %s)" : "%s%s", description, unit);
    const cJSON *spelling = NULL;
    cJSON_ArrayForEach (spelling, spellings)
        if (cJSON_IsString(spelling))
            fprintf(to, "%s%s", spelling == spellings->child ? "; also headed " : ", ", spelling->valuestring);
    if (fclose(to) == 0)
        print_wrapped(text, print_safely(stdout, "%*s  %s", indent, "", name), indent + NAME_WIDTH);
    free(text);
}

static bool lists_form(const cJSON *column, int form)
{
    const cJSON *number = NULL;
    cJSON_ArrayForEach (number, member(column, "forms"))
        if (number->valueint == form)
            return true;
    return false;
}

/* Forms count from 1, and a column that lists none is in all. */
static bool has_form(const cJSON *columns, int form)
{
    const cJSON *column = NULL;
    cJSON_ArrayForEach (column, columns)
        if (lists_form(column, form))
            return true;
    return form == 1;
}

/* As in "lat, lon; or x, y". */
static void write_required(FILE *to, const cJSON *columns)
{
    for (int form = 1; has_form(columns, form); form++) {
        const char *before = form == 1 ? " that needs " : "; or ";
        const cJSON *column = NULL;
        cJSON_ArrayForEach (column, columns) {
            if (cJSON_IsTrue(member(column, "required")) && (!member(column, "forms") || lists_form(column, form))) {
                fprintf(to, "%s%s", before, text_of(column, "name"));
                before = ", ";
            }
        }
    }
}

void help_input_columns(const cJSON *field, int indent)
{
    const cJSON *columns = member(field, "x-columns"), *column = NULL;
    char *heading = NULL;
    FILE *to = columns ? open_memstream(&heading, &(size_t){0}) : NULL;
    if (!to)
        return;
    const bool has_others = cJSON_IsTrue(member(field, "x-other-columns"));
    fputs(has_others ? "It is a table" : "It may be a table", to);
    write_required(to, columns);
    fputs(has_others ? ". Beside columns of numbers that you name, it may have:" : ". Its columns:", to);
    if (fclose(to) == 0)
        print_wrapped(heading, 0, indent);
    free(heading);
    cJSON_ArrayForEach (column, columns)
        print_column(text_of(column, "name"), text_of(column, "description"), text_of(column, "unit"),
                     member(column, "spellings"), indent);
}

void help_output_columns(const cJSON *field, int indent)
{
    const cJSON *columns = member(field, "properties"), *column = NULL;
    if (columns)
        print_wrapped("It is a table. Its columns:", 0, indent);
    cJSON_ArrayForEach (column, columns)
        print_column(column->string, text_of(column, "description"), text_of(column, "x-unit"), NULL, indent);
    const cJSON *others = member(field, "additionalProperties");
    if (columns && others)
        print_column("NAME...", text_of(others, "description"), "", NULL, indent);
}
