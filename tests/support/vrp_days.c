/* Blank days, and the request for a day. */
#include "tests/support/vrp_days.h"

#include "tests/support/models.h"

#include <stddef.h>

static void *allocate(int count, size_t size)
{
    return wm_arena_zeros(test_arena(), (size_t)count, size, &(wm_error){0});
}

vrp_day *blank_vrp_day(int stops, int types)
{
    vrp_day *day = allocate(1, sizeof *day);
    *day = (vrp_day){formatted("%d stops", stops), stops + 1, types, allocate(stops + 1, sizeof(vrp_row)),
                     allocate(types, sizeof(vrp_van))};
    EACH_ROW (row, day)
        *row = (vrp_row){.latest = INFINITY, .prize = INFINITY, .after = NO_ROW};
    EACH_VAN (van, day)
        *van = (vrp_van){.count = stops,
                         .capacity = {INFINITY, INFINITY, INFINITY},
                         .latest = INFINITY,
                         .max_duration = INFINITY,
                         .max_distance = INFINITY,
                         .max_stops = INFINITY,
                         .break_latest = INFINITY,
                         .distance_cost = 1};
    return day;
}

bool is_depot_row(const vrp_day *day, int row)
{
    EACH_VAN (van, day)
        if (van->start == row || van->end == row)
            return true;
    return false;
}

enum { MOST_COLUMNS = 20 };

typedef struct {
    int rows, width;
    wm_column *columns;
} sheet;

/* A column of numbers, and the value that is written as a blank cell. */
typedef struct {
    const char *name;
    size_t offset;
    double blank;
} number_column;

#define IN_STOP(member) offsetof(vrp_row, member)
#define IN_VAN(member) offsetof(vrp_van, member)

static const number_column on_plane[] = {{"x", IN_STOP(x), NAN}, {"y", IN_STOP(y), NAN}, {0}};
static const number_column on_globe[] = {{"lat", IN_STOP(y), NAN}, {"lon", IN_STOP(x), NAN}, {0}};

static const number_column of_stops[] = {
    {"load", IN_STOP(load[0])},
    {"load_2", IN_STOP(load[1])},
    {"load_3", IN_STOP(load[2])},
    {"pickup", IN_STOP(pickup[0])},
    {"pickup_2", IN_STOP(pickup[1])},
    {"pickup_3", IN_STOP(pickup[2])},
    {"service", IN_STOP(service)},
    {"earliest", IN_STOP(earliest)},
    {"latest", IN_STOP(latest), INFINITY},
    {"prize", IN_STOP(prize), INFINITY},
    {0},
};

static const number_column of_fleet[] = {
    {"capacity", IN_VAN(capacity[0]), INFINITY},
    {"capacity_2", IN_VAN(capacity[1]), INFINITY},
    {"capacity_3", IN_VAN(capacity[2]), INFINITY},
    {"earliest", IN_VAN(earliest)},
    {"latest", IN_VAN(latest), INFINITY},
    {"max_duration", IN_VAN(max_duration), INFINITY},
    {"max_distance", IN_VAN(max_distance), INFINITY},
    {"max_stops", IN_VAN(max_stops), INFINITY},
    {"break_duration", IN_VAN(break_duration)},
    {"break_earliest", IN_VAN(break_earliest)},
    {"break_latest", IN_VAN(break_latest), INFINITY},
    {"fixed_cost", IN_VAN(fixed_cost)},
    {"distance_cost", IN_VAN(distance_cost), 1},
    {"time_cost", IN_VAN(time_cost)},
    {0},
};

static double *add_numbers(sheet *s, const char *name)
{
    double *cells = zeros((size_t)s->rows);
    s->columns[s->width++] = (wm_column){name, vector(cells, (size_t)s->rows).array};
    return cells;
}

static const char **add_texts(sheet *s, const char *name)
{
    const char **cells = allocate(s->rows, sizeof *cells);
    s->columns[s->width++] = (wm_column){name, .texts = {cells, (size_t)s->rows}};
    return cells;
}

/* Takes them from an array of structs, and leaves out those that are all blank. */
static void add_columns(sheet *s, const number_column *columns, const void *structs, size_t size)
{
    for (const number_column *column = columns; column->name; column++) {
        double *cells = add_numbers(s, column->name);
        bool is_blank = true;
        for (int row = 0; row < s->rows; row++) {
            const double value = *(const double *)((const char *)structs + (size_t)row * size + column->offset);
            cells[row] = value == column->blank ? NAN : value;
            is_blank &= value == column->blank;
        }
        s->width -= is_blank;
    }
}

static const char *words_for(unsigned skills)
{
    const char *words = "";
    for (int bit = 0; bit < 32; bit++)
        if (skills >> bit & 1)
            words = formatted("%s%sskill%d", words, *words ? " " : "", bit);
    return words;
}

static wm_value table_of(const sheet *s)
{
    return wm_table_value((wm_table){(size_t)s->rows, (size_t)s->width, s->columns});
}

static wm_value stops_table(const vrp_day *day)
{
    sheet s = {day->rows, 0, allocate(MOST_COLUMNS, sizeof(wm_column))};
    const char **names = add_texts(&s, "name"), **after = add_texts(&s, "after"), **skills = add_texts(&s, "skills");
    for (int row = 0; row < day->rows; row++) {
        names[row] = formatted("s%d", row);
        after[row] = day->stops[row].after == NO_ROW ? "" : formatted("s%d", day->stops[row].after);
        skills[row] = words_for(day->stops[row].skills);
    }
    if (!day->lacks_coordinates)
        add_columns(&s, day->on_globe ? on_globe : on_plane, day->stops, sizeof(vrp_row));
    add_columns(&s, of_stops, day->stops, sizeof(vrp_row));
    return table_of(&s);
}

static wm_value fleet_table(const vrp_day *day)
{
    sheet s = {day->types, 0, allocate(MOST_COLUMNS, sizeof(wm_column))};
    const char **names = add_texts(&s, "name"), **skills = add_texts(&s, "skills");
    const char **starts = add_texts(&s, "start"), **ends = add_texts(&s, "end");
    double *counts = add_numbers(&s, "count");
    for (int type = 0; type < day->types; type++) {
        const vrp_van *van = day->fleet + type;
        names[type] = formatted("v%d", type);
        skills[type] = words_for(van->skills);
        starts[type] = formatted("s%d", van->start);
        ends[type] = van->end == NO_ROW ? "anywhere" : van->end == van->start ? "" : formatted("s%d", van->end);
        counts[type] = van->count;
    }
    add_columns(&s, of_fleet, day->fleet, sizeof(vrp_van));
    return table_of(&s);
}

/* Forbidden ways are written in both of the forms that mean so. */
static wm_value matrix_field(const vrp_day *day, const double *cells)
{
    if (!cells)
        return (wm_value){0};
    const size_t rows = (size_t)day->rows;
    double *written = copy_of(cells, rows * rows);
    for (size_t i = 0; i < rows * rows; i++)
        written[i] = cells[i] < INFINITY ? cells[i] : i % 2 ? NAN : 1e15;
    return matrix(written, rows, rows);
}

static wm_value unless_zero(double value)
{
    return value != 0 ? wm_real(value) : (wm_value){0};
}

const struct wm_entry *vrp_fields(const vrp_day *day)
{
    const struct wm_entry fields[] = {
        {"stops", stops_table(day)},
        {"fleet", fleet_table(day)},
        {"distances", matrix_field(day, day->distances)},
        {"durations", matrix_field(day, day->durations)},
        {"rounding", day->rounding ? wm_text(day->rounding) : (wm_value){0}},
        {"speed", unless_zero(day->speed)},
        {"balance", unless_zero(day->balance)},
        {"effort", unless_zero(day->effort)},
        {"time_limit", unless_zero(day->time_limit)},
        {"unserved", wm_text(day->must_serve_all ? "fail" : "allow")},
        {"seed", wm_integer(day->seed)},
        {0},
    };
    struct wm_entry *kept = allocate(WM_COUNT(fields), sizeof *kept);
    for (size_t i = 0; i < WM_COUNT(fields); i++)
        kept[i] = fields[i];
    return kept;
}
