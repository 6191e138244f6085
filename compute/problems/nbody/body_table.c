#include "compute/problems/nbody/body_table.h"

#include "compute/core/labels.h"
#include "compute/core/picture.h"

// clang-format off
#define NAME_COLUMN \
    {"name", .kind = WM_TEXT, .flags = WM_ROW_NAMES, .help = "pairs this table's rows with those of another"}
#define MASS_COLUMN(column_flags) \
    {"mass", .kind = WM_REAL, .flags = (column_flags), .spellings = WM_CHOICES("masses", "m", "weight"), \
     WM_AT_LEAST(0), .help = "as in masses"}
#define POSITION_COLUMN(axis, column_flags, form) \
    {axis, .kind = WM_REAL, .flags = (column_flags), .forms = (form), .spellings = WM_CHOICES("r" axis), \
     .help = "along " axis}
#define VELOCITY_COLUMN(axis, column_flags, form) \
    {"v" axis, .kind = WM_REAL, .flags = (column_flags), .forms = (form), \
     .spellings = WM_CHOICES("vel " axis, "velocity " axis, "speed " axis, axis " vel", axis " velocity", \
                             axis " speed", axis " dot"), \
     .help = "the velocity along " axis}
// clang-format on

const wm_field wm_body_columns[] = {
    NAME_COLUMN,
    MASS_COLUMN(0),
    POSITION_COLUMN("x", WM_REQUIRED, 0),
    POSITION_COLUMN("y", WM_REQUIRED | WM_SAME_UNIT, 0),
    POSITION_COLUMN("z", WM_SAME_UNIT, 0),
    VELOCITY_COLUMN("x", 0, 0),
    VELOCITY_COLUMN("y", WM_SAME_UNIT, 0),
    VELOCITY_COLUMN("z", WM_SAME_UNIT, 0),
    {0},
};

const wm_field wm_mass_columns[] = {NAME_COLUMN, MASS_COLUMN(WM_REQUIRED | WM_SOLE_VALUE), {0}};

/* A file of velocities alone may head them x, y and z. */
const wm_field wm_velocity_columns[] = {
    NAME_COLUMN,
    VELOCITY_COLUMN("x", WM_REQUIRED, 1),
    VELOCITY_COLUMN("y", WM_REQUIRED | WM_SAME_UNIT, 1),
    VELOCITY_COLUMN("z", WM_SAME_UNIT, 1),
    POSITION_COLUMN("x", WM_REQUIRED, 2),
    POSITION_COLUMN("y", WM_REQUIRED | WM_SAME_UNIT, 2),
    POSITION_COLUMN("z", WM_SAME_UNIT, 2),
    {0},
};

static const char *const position_names[] = {"x", "y", "z", NULL}, *const velocity_names[] = {"vx", "vy", "vz", NULL};
static const char *const mass_names[] = {"mass", NULL};

static wm_status take_columns(wm_reading *reading, wm_table table, const char *const *columns, wm_arena *arena,
                              wm_error *err)
{
    const wm_column *names = wm_table_column(&table, "name");
    wm_array array;
    WM_TRY(wm_table_to_array(&table, columns, &array, arena, err));
    array.rank = columns == mass_names ? 1 : 2;
    reading->value = wm_array_value(array);
    reading->row_labels = names ? names->texts : (wm_texts){0};
    return WM_OK;
}

/* The table of bodies fills a field that the request leaves out. */
static wm_status fill_from_bodies(wm_readings *readings, wm_reading *bodies, const char *field,
                                  const char *const *columns, wm_arena *arena, wm_error *err)
{
    const wm_table table = bodies->value.table;
    if (wm_readings_find(readings, field)) {
        for (; *columns; columns++)
            WM_TRY(wm_reading_drop_column(bodies, *columns, "which a field of its own replaces", arena, err));
    } else if (wm_table_column(&table, columns[0])) {
        wm_reading reading = {.name = field};
        WM_TRY(take_columns(&reading, table, columns, arena, err));
        WM_TRY(wm_readings_add(readings, reading, arena, err));
    }
    return WM_OK;
}

static wm_status check_velocity_columns(const wm_reading *bodies, wm_error *err)
{
    const wm_table *table = &bodies->value.table;
    const bool moving = wm_table_column(table, "vx") || wm_table_column(table, "vy") || wm_table_column(table, "vz");
    for (size_t axis = 0; moving && position_names[axis]; axis++) {
        const bool has_position = wm_table_column(table, position_names[axis]);
        if (has_position != (wm_table_column(table, velocity_names[axis]) != NULL))
            return wm_fail(
                err, WM_INVALID_INPUT, bodies->name,
                "has velocities and the column %s, but no column %s; add it, or name it with the option rename",
                (has_position ? position_names : velocity_names)[axis],
                (has_position ? velocity_names : position_names)[axis]);
    }
    return WM_OK;
}

static bool is_table(const wm_reading *reading)
{
    return reading && reading->value.kind == WM_TABLE;
}

static wm_status take_tables(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    wm_reading *masses = wm_readings_find(readings, "masses"), *velocities = wm_readings_find(readings, "velocities");
    wm_reading *bodies = wm_readings_find(readings, "positions");
    if (is_table(masses))
        WM_TRY(take_columns(masses, masses->value.table, mass_names, arena, err));
    if (is_table(velocities)) {
        const wm_table table = velocities->value.table;
        WM_TRY(take_columns(velocities, table, wm_table_column(&table, "vx") ? velocity_names : position_names, arena,
                            err));
    }
    if (!is_table(bodies))
        return WM_OK;
    if (!velocities)
        WM_TRY(check_velocity_columns(bodies, err));
    WM_TRY(fill_from_bodies(readings, bodies, "masses", mass_names, arena, err));
    WM_TRY(fill_from_bodies(readings, bodies, "velocities", velocity_names, arena, err));
    return take_columns(bodies, bodies->value.table, position_names, arena, err);
}

/* The first field that has names decides the bodies' order. */
wm_status wm_bodies_adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    WM_TRY(take_tables(readings, arena, err));
    for (const char *const *field = WM_CHOICES("positions", "masses", "velocities"); *field; field++) {
        const wm_reading *reading = wm_readings_find(readings, *field);
        const wm_texts names = reading ? reading->row_labels : (wm_texts){0};
        if (names.count == 0)
            continue;
        if (names.count > WM_MOST_NAMED_PATHS || wm_labels_only_count(names))
            break;
        return wm_readings_add(readings, (wm_reading){"names", {WM_TEXTS, .texts = names}}, arena, err);
    }
    return WM_OK;
}
