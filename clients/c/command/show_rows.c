#include "show_rows.h"

#include "terminal.h"

#include <stdio.h>
#include <string.h>

enum { MOST_COLUMNS = 16, CELL_DIGITS = 6, LONGEST_RUN = 12, EDGE_ROWS = 3, MOST_RUNS = 50 };

typedef struct {
    const cJSON *cell; /* in the row that is next */
    int width;
    bool is_text;
} column;

static const char *text_of_cell(const cJSON *cell, phrase *room)
{
    *room = phrase_number(cJSON_GetNumberValue(cell), CELL_DIGITS);
    return cJSON_IsString(cell) ? cell->valuestring : cJSON_IsNumber(cell) ? room->text : "-";
}

static int characters_in(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xC0) != 0x80;
    return count;
}

static column measure(const cJSON *list)
{
    column c = {list->child, characters_in(list->string)};
    for (const cJSON *cell = list->child; cell; cell = cell->next) {
        const int width = characters_in(text_of_cell(cell, &(phrase){0}));
        c.width = width > c.width ? width : c.width;
        c.is_text |= cJSON_IsString(cell);
    }
    return c;
}

/* Texts lie to the left of their column, and numbers to the right. */
static void print_cell(const column *c, const char *text, int gap)
{
    const int spare = c->width - characters_in(text);
    print_safely(stdout, "%*s%s%*s", gap + (c->is_text ? 0 : spare), "", text, c->is_text ? spare : 0, "");
}

static int run_from(const cJSON *first)
{
    int length = 1;
    for (const cJSON *cell = first->next; cell && cJSON_Compare(cell, first, true); cell = cell->next)
        length++;
    return length;
}

static void print_run(column *columns, int count, int indent)
{
    const int length = run_from(columns[0].cell);
    for (int row = 0; row < length; row++) {
        const bool is_shown = length <= LONGEST_RUN || row < EDGE_ROWS || row >= length - EDGE_ROWS;
        for (column *c = columns; c < columns + count; c++) {
            if (is_shown)
                print_cell(c, text_of_cell(c->cell, &(phrase){0}), c == columns ? indent : 2);
            c->cell = c->cell ? c->cell->next : NULL;
        }
        if (is_shown)
            putchar('\n');
        else if (row == EDGE_ROWS)
            printf("%*s... and %d more\n", indent, "", length - 2 * EDGE_ROWS);
    }
}

void show_rows(const cJSON *table, int indent)
{
    column columns[MOST_COLUMNS];
    int count = 0;
    for (const cJSON *list = table->child; list && list->string && count < MOST_COLUMNS; list = list->next, count++) {
        columns[count] = measure(list);
        print_cell(&columns[count], list->string, count ? 2 : indent);
    }
    putchar('\n');
    if (count == 0)
        return;
    for (int runs = 0; runs < MOST_RUNS && columns[0].cell; runs++)
        print_run(columns, count, indent);
    int rest = 0;
    for (const cJSON *cell = columns[0].cell; cell; cell = cell->next)
        rest++;
    if (rest > 0)
        printf("%*s... and %d more\n", indent, "", rest);
}
