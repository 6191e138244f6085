/* Heat, electric fields, diffusion and seepage through parts of several materials: the fields and their checks. */
#include "compute/core/times.h"
#include "compute/problems/conduction/outlines.h"
#include "compute/problems/conduction/plots.h"
#include "compute/problems/conduction/solve.h"
#include "compute/problems/conduction/used_materials.h"
#include "compute/run/problem.h"

#include <math.h>
#include <string.h>

#define refuse(field, err, ...) wm_fail(err, WM_INVALID_INPUT, field, __VA_ARGS__)

typedef wm_conduction_input input;
typedef wm_conduction_output output;

enum { MOST_CELLS = 1 << 30, MOST_SAMPLES = 1000000, PART_RANKS = WM_RANK(2) | WM_RANK(3) };

/* Columns that may be left blank: a number, and a number or a formula of time. */
enum { AMOUNT = WM_GUARD_SPELLING | WM_MISSING, TIMED_AMOUNT = WM_GUARD_SPELLING | WM_OR_NUMBER };

static const double LONGEST_TIME = 1e200, STEADY_TOLERANCE = 1e-6, TOLERANCE_IN_TIME = 1e-4;

static const char *const held_spellings[] = {"temperature", "potential", "voltage", NULL};
static const char *const h_spellings[] = {"htc", "heat_transfer_coefficient", NULL};
static const char *const ambient_spellings[] = {"ambient_temperature", "fluid_temperature", "air_temperature", NULL};

static const wm_field material_columns[] = {
    {"label", .kind = WM_TEXT, .flags = WM_REQUIRED | WM_OR_NUMBER | WM_LABELS,
     .spellings = WM_CHOICES("colour", "color"), .help = "its cells in the image: a whole number, or #rrggbb"},
    {"name", .kind = WM_TEXT, .spellings = WM_CHOICES("material"), .help = "what the result calls it"},
    {"conductivity", .kind = WM_REAL, .flags = AMOUNT, WM_AT_LEAST(0), .spellings = WM_CHOICES("k", "permittivity"),
     .help = "of a solid; it may be 0"},
    {"conductivity_x", .kind = WM_REAL, .flags = AMOUNT, WM_AT_LEAST(0),
     .spellings = WM_CHOICES("kx", "permittivity_x"), .help = "of a solid, along x, in place of conductivity"},
    {"conductivity_y", .kind = WM_REAL, .flags = AMOUNT, WM_AT_LEAST(0),
     .spellings = WM_CHOICES("ky", "permittivity_y"), .help = "the same along y"},
    {"conductivity_z", .kind = WM_REAL, .flags = AMOUNT, WM_AT_LEAST(0),
     .spellings = WM_CHOICES("kz", "permittivity_z"), .help = "the same along z, in 3-D"},
    {"source", .kind = WM_TEXT, .flags = TIMED_AMOUNT,
     .help = "what a solid makes in each unit of volume: a number, or a formula of time"},
    {"capacity", .kind = WM_REAL, .flags = AMOUNT, WM_AT_LEAST(0), .spellings = WM_CHOICES("volumetric_heat_capacity"),
     .help = "of a solid, for each unit of volume; required in time"},
    {"held", .kind = WM_TEXT, .flags = TIMED_AMOUNT, .spellings = held_spellings,
     .help = "the value at which it is held, as an electrode is: a number, or a formula of time"},
    {"h", .kind = WM_REAL, .flags = AMOUNT, WM_AT_LEAST(0), .spellings = h_spellings,
     .help = "of a fluid, which takes h times (u - ambient) from each face that it touches"},
    {"ambient", .kind = WM_TEXT, .flags = TIMED_AMOUNT, .spellings = ambient_spellings,
     .help = "of a fluid: a number, or a formula of time"},
    {0},
};

static const wm_field side_columns[] = {
    {"side", .kind = WM_TEXT, .flags = WM_REQUIRED, .spellings = WM_CHOICES("boundary"),
     .help = "left, right, top, bottom, or in 3-D front (z = 0) or back"},
    {"held", .kind = WM_TEXT, .flags = TIMED_AMOUNT, .spellings = held_spellings,
     .help = "the value at which it is held: a number, or a formula of time"},
    {"flux", .kind = WM_TEXT, .flags = TIMED_AMOUNT,
     .help = "what flows in through each unit of area: a number, or a formula of time"},
    {"h", .kind = WM_REAL, .flags = AMOUNT, WM_AT_LEAST(0), .spellings = h_spellings,
     .help = "of a fluid beyond it, which takes h times (u - ambient) from each unit of area"},
    {"ambient", .kind = WM_TEXT, .flags = TIMED_AMOUNT, .spellings = ambient_spellings,
     .help = "of that fluid: a number, or a formula of time"},
    {"periodic", .kind = WM_BOOLEAN, .flags = WM_GUARD_SPELLING | WM_MISSING,
     .help = "true joins it to the side opposite"},
    {0},
};

static const wm_field inputs[] = {
    {WM_FIELD(input, image, WM_ARRAY), .flags = WM_MAIN | WM_LABELS | WM_ALIGNED, .ranks = PART_RANKS,
     .dtype = WM_INT64,
     .help = "a drawing or a scan, with a whole-number label in each cell. A colour is the label 0xRRGGBB, and a grey "
             "is its level"},
    {WM_FIELD(input, materials, WM_TABLE), .flags = WM_SOURCE, .columns = material_columns,
     .help = "a row for each label of the image: a solid, a material that is held, or a fluid"},
    {WM_FIELD(input, conductivity, WM_ARRAY), .flags = WM_KEEP_FLOAT32 | WM_ALIGNED, .ranks = PART_RANKS,
     WM_AT_LEAST(0), .help = "of each cell, in place of image and materials"},
    {WM_FIELD(input, source, WM_ARRAY), .flags = WM_OR_NUMBER | WM_ALIGNED, .ranks = PART_RANKS,
     .help = "with conductivity: what is made in each unit of volume, as one number or an array; left out, 0"},
    {WM_FIELD(input, capacity, WM_ARRAY), .flags = WM_OR_NUMBER | WM_ALIGNED, .ranks = PART_RANKS, WM_ABOVE(0),
     .help = "with conductivity: for each unit of volume, as one number or an array; required in time"},
    {WM_FIELD(input, spacing, WM_REAL), .flags = WM_LIST, WM_PRESET(1), WM_ABOVE(0),
     .help = "the size of a cell: one number, or one for each axis in the array's order, which ends with x"},
    {WM_FIELD(input, sides, WM_TABLE), .flags = WM_SOURCE, .columns = side_columns,
     .help = "a row for each side that is not insulated"},
    {WM_FIELD(input, effective, WM_TEXT), .choices = WM_CHOICES("x", "y", "z", "all"),
     .help = "hold the two sides of this axis at 1 and 0, and report the conductivity of the whole"},
    {WM_FIELD(input, t_end, WM_REAL), WM_ABOVE(0), WM_AT_MOST(LONGEST_TIME),
     .help = "the last time; without this or times, the job is steady"},
    {WM_FIELD(input, samples, WM_INTEGER), WM_PRESET(11), WM_RANGE(2, MOST_SAMPLES),
     .help = "how many evenly spaced times, from 0 to t_end"},
    {WM_FIELD(input, times, WM_ARRAY), .ranks = WM_RANK(1), WM_RANGE(0, LONGEST_TIME),
     .help = "times that never fall, in place of t_end and samples"},
    {WM_FIELD(input, initial, WM_ARRAY), .flags = WM_OR_NUMBER | WM_ALIGNED, .ranks = PART_RANKS,
     .help = "the field at time 0, as one number or an array; required in time"},
    {WM_FIELD(input, tolerance, WM_REAL), WM_RANGE(1e-10, 1e-1),
     .help = "the field is right to 10 times this, as a share of its range; left out, 1e-6, or 1e-4 in time"},
    {WM_FIELD(input, flux, WM_BOOLEAN), WM_PRESET(false), .help = "also return the flux"},
    {WM_FIELD(input, field_label, WM_TEXT), .flags = WM_HIDDEN | WM_CAPTION},
    {WM_FIELD(input, times_header, WM_TEXT), .flags = WM_HIDDEN | WM_CAPTION},
    {WM_FIELD(input, smoothed, WM_INTEGER), .flags = WM_HIDDEN},
    {WM_FIELD(input, conditions, WM_PRODUCT), .flags = WM_HIDDEN},
    {0},
};

static const wm_field flow_columns[] = {
    {"boundary", .kind = WM_TEXT, .help = "a side, or a held or fluid material's name or else its label"},
    {"flow", .kind = WM_REAL, .help = "into the part; with permittivities, the charge"},
    {0},
};

static const wm_field region_columns[] = {
    {"label", .kind = WM_TEXT, .help = "in digits, or as #rrggbb if materials has it so"},
    {"name", .kind = WM_TEXT, .help = "from materials"},
    {"cells", .kind = WM_INTEGER, .help = "how many of its cells are solved"},
    {"min", .kind = WM_REAL, .help = "the least value in those"},
    {"mean", .kind = WM_REAL, .help = "their mean"},
    {"max", .kind = WM_REAL, .help = "the greatest"},
    {0},
};

static const wm_field effective_columns[] = {
    {"axis", .kind = WM_TEXT, .help = "x, y or z"},
    {"conductivity", .kind = WM_REAL, .help = "of the whole, along that axis"},
    {"tortuosity", .kind = WM_REAL, .help = "the mean conductivity over that of the whole; null if nothing crosses"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, field, WM_ARRAY), .flags = WM_MAIN, .ranks = PART_RANKS,
     .help = "the temperature, potential or concentration at the end; held and fluid cells show held and ambient"},
    {WM_FIELD(output, solved, WM_ARRAY), .ranks = PART_RANKS, .dtype = WM_BOOL,
     .help = "the cells that have an answer of their own"},
    {WM_FIELD(output, flows, WM_TABLE), .flags = WM_SUMMARY, .columns = flow_columns,
     .help = "what flows into the part from each boundary, at the end"},
    {WM_FIELD(output, regions, WM_TABLE), .flags = WM_SUMMARY, .columns = region_columns,
     .help = "a row for each solid of materials"},
    {WM_FIELD(output, effective, WM_TABLE), .flags = WM_SUMMARY, .columns = effective_columns,
     .help = "a row for each axis that effective names"},
    {WM_FIELD(output, flux, WM_ARRAY), .ranks = WM_RANK(3) | WM_RANK(4),
     .help = "if asked for: through each unit of area, towards higher indices, with a leading axis for its components"},
    {WM_FIELD(output, times, WM_ARRAY), .ranks = WM_RANK(1), .help = "the T times of a job in time"},
    {WM_FIELD(output, history, WM_ARRAY), .ranks = WM_RANK(3) | WM_RANK(4), .help = "the field at each of the T times"},
    {WM_FIELD(output, iterations, WM_INTEGER), .help = "of the solver, in all"},
    {WM_FIELD(output, field_label, WM_TEXT), .flags = WM_HIDDEN},
    {WM_FIELD(output, times_header, WM_TEXT), .flags = WM_HIDDEN},
    {WM_FIELD(output, spacing, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(1)},
    {WM_FIELD(output, slices, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(1) | PART_RANKS},
    {0},
};

/* Handbooks list heat capacities for each unit of mass, and "heat capacity (J/kg K)" matches the column's name. */
static wm_status check_capacity_header(const wm_understood *file, wm_error *err)
{
    for (size_t i = 0; file && i < file->column_count; i++)
        if (strcmp(file->columns[i].ours, "capacity") == 0 && strstr(file->columns[i].theirs, "kg"))
            return refuse("materials", err,
                          "the column \"%.60s\" is for each unit of mass, but capacity is for each unit of volume; "
                          "multiply it by the density, and change the header",
                          file->columns[i].theirs);
    return WM_OK;
}

/* A TIFF file may record that its voxels are not cubes. Its sizes are not simply used, since their unit must be that
 * of the other inputs, and a program may have written a default for one of them. */
static wm_status check_voxels_are_cubes(const wm_readings *readings, wm_error *err)
{
    const wm_reading *spacing = wm_readings_find(readings, "spacing");
    if (spacing && spacing->value.kind != WM_ABSENT)
        return WM_OK;
    for (const wm_reading_node *file = readings->first; file; file = file->next) {
        const wm_reading *sizes = wm_readings_find(&file->reading.extras, "unequal_spacing");
        if (sizes)
            return refuse("spacing", err,
                          "is required, since the file for %s records cells whose sides differ; give spacing=%s, or "
                          "one number if they are really equal",
                          file->reading.name, sizes->value.text);
    }
    return WM_OK;
}

static wm_status adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    wm_reading *image = wm_readings_find(readings, "image"), *sides = wm_readings_find(readings, "sides");
    const wm_reading *materials = wm_readings_find(readings, "materials");
    WM_TRY(check_voxels_are_cubes(readings, err));
    if (sides && sides->value.kind == WM_ARRAY && wm_array_count(&sides->value.array) == 0)
        sides->value = (wm_value){0}; /* an empty list */
    WM_TRY(wm_conduction_label_field(readings, arena, err));
    if (!materials || materials->value.kind != WM_TABLE)
        return WM_OK;
    WM_TRY(check_capacity_header(materials->understood, err));
    if (!image || !image->has_colours)
        return WM_OK;
    size_t smoothed = 0;
    WM_TRY(wm_outlines_sharpen(&image->value.array, &materials->value.table, &smoothed, arena, err));
    return smoothed ? wm_readings_add(readings, (wm_reading){"smoothed", wm_integer((int64_t)smoothed)}, arena, err)
                    : WM_OK;
}

static wm_status check_description(const input *in, wm_error *err)
{
    if (in->image.kind && in->conductivity.kind)
        return refuse("conductivity", err, "takes the place of image and materials; give one or the other");
    if (!in->image.kind && !in->conductivity.kind)
        return refuse("image", err, "is required, with materials, unless conductivity is given");
    if (in->conductivity.kind)
        return in->materials.kind ? refuse("materials", err, "goes with image, and not with conductivity") : WM_OK;
    if (!in->materials.kind)
        return refuse("materials", err,
                      "is required with image: a table with a row for each label. If the cells are themselves "
                      "conductivities, send them as conductivity");
    if (in->source.kind || in->capacity.kind)
        return refuse(in->source.kind ? "source" : "capacity", err,
                      "goes with conductivity; with image, make it a column of materials");
    return WM_OK;
}

static wm_status check_shape(const char *name, const wm_value *value, const wm_array *part, wm_error *err)
{
    if (value->kind != WM_ARRAY || wm_array_same_shape(&value->array, part))
        return WM_OK;
    return refuse(name, err, "is %s, but the part is %s; give that shape, or one number",
                  wm_array_shape_phrase(&value->array).text, wm_array_shape_phrase(part).text);
}

static wm_status check_shapes(const input *in, const wm_array *part, wm_error *err)
{
    const char *name = in->image.kind ? "image" : "conductivity";
    const size_t cells = wm_array_count(part);
    if (cells == 0)
        return refuse(name, err, "is empty: its shape is %s", wm_array_shape_phrase(part).text);
    if (cells > MOST_CELLS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, name, "has %zu cells, and may have at most %d", cells, MOST_CELLS);
    WM_TRY(check_shape("source", &in->source, part, err));
    WM_TRY(check_shape("capacity", &in->capacity, part, err));
    WM_TRY(check_shape("initial", &in->initial, part, err));
    if (in->spacing.kind == WM_ARRAY && in->spacing.array.shape[0] != (size_t)part->rank)
        return refuse("spacing", err,
                      "has %zu values, but the part is %d-D; give one number, or one each for %sy and x",
                      in->spacing.array.shape[0], part->rank, part->rank == 3 ? "z, " : "");
    return WM_OK;
}

static wm_status check_times(input *in, wm_error *err)
{
    if (in->times.kind)
        WM_TRY(wm_times_check(&in->times, &in->t_end, &in->samples, MOST_SAMPLES, err));
    if (!in->tolerance.kind)
        in->tolerance = wm_real(in->t_end.kind ? TOLERANCE_IN_TIME : STEADY_TOLERANCE);
    if (!in->t_end.kind && (in->initial.kind || in->samples.given))
        return refuse(in->initial.kind ? "initial" : "samples", err,
                      "is for a job in time; give t_end too, or leave it out for the steady state");
    if (!in->t_end.kind)
        return WM_OK;
    if (in->effective.kind)
        return refuse("effective", err, "is found from the steady state; leave out t_end and times");
    if (!in->initial.kind)
        return refuse("initial", err, "is required in time: the field at time 0, as one number or an array");
    if (in->conductivity.kind && !in->capacity.kind)
        return refuse("capacity", err, "is required in time, as one number or an array");
    return WM_OK;
}

static wm_status check_effective(const input *in, int rank, wm_error *err)
{
    if (!in->effective.kind)
        return WM_OK;
    if (in->effective.choice == WM_ALONG_Z && rank == 2)
        return refuse("effective", err, "is z, but the part is 2-D; it must be x, y or all");
    if (in->source.kind == WM_ARRAY || (in->source.kind == WM_REAL && in->source.real != 0))
        return refuse("source", err, "cannot go with effective, which measures a sample that makes nothing");
    return WM_OK;
}

static wm_status check_constant(const input *in, const char *table, const wm_medium *medium, wm_error *err)
{
    if (medium->formula == WM_NO_FORMULA || in->t_end.kind)
        return WM_OK;
    return refuse(table, err, "%s has a formula of time, but the job is steady; give a number, or t_end and initial",
                  wm_medium_phrase(medium).text);
}

static wm_status check_side(const input *in, const wm_medium *side, bool exists, wm_error *err)
{
    if (side->kind == WM_INSULATED)
        return WM_OK;
    if (!exists)
        return refuse("sides", err, "a 2-D part has no front or back; its sides are left, right, top and bottom");
    if (in->effective.kind && side->kind != WM_PERIODIC)
        return refuse("sides", err,
                      "%s must be insulated or periodic, since effective itself holds two sides at 1 and 0",
                      side->name);
    return check_constant(in, "sides", side, err);
}

static wm_status check_used_material(const input *in, const wm_medium *material, int rank, wm_error *err)
{
    const bool is_solid = material->kind == WM_SOLID;
    if (in->effective.kind && (!is_solid || material->amount != 0))
        return refuse("materials", err, "%s %s, but effective measures a sample of solids that make nothing",
                      wm_medium_phrase(material).text,
                      is_solid                    ? "has a source"
                      : material->kind == WM_HELD ? "is held"
                                                  : "is a fluid");
    if (is_solid && rank == 3 && isnan(material->conductivity[2]))
        return refuse("materials", err, "%s needs conductivity_z, since the image is 3-D",
                      wm_medium_phrase(material).text);
    if (is_solid && in->t_end.kind && material->capacity == 0)
        return refuse("materials", err, "%s needs a capacity above 0, as every solid does in time",
                      wm_medium_phrase(material).text);
    return WM_OK;
}

static wm_status check_conditions(const input *in, int rank, wm_error *err)
{
    const wm_conditions *conditions = in->conditions.product;
    bool has_level = in->t_end.kind || in->effective.kind;
    for (int side = 0; side < WM_PART_SIDES; side++) {
        WM_TRY(check_side(in, &conditions->sides[side], side < 2 * rank, err));
        has_level |= wm_medium_has_value(conditions->sides[side].kind);
    }
    wm_material_set used = {0};
    if (in->image.kind)
        WM_TRY(wm_materials_find_used(conditions, &in->image.array, &used, err));
    for (size_t i = 0; i < conditions->material_count; i++) {
        const wm_medium *material = &conditions->materials[i];
        WM_TRY(check_constant(in, "materials", material, err));
        if (!wm_material_set_has(&used, i))
            continue;
        WM_TRY(check_used_material(in, material, rank, err));
        has_level |= wm_medium_has_value(material->kind);
    }
    if (!has_level)
        return refuse("sides", err,
                      "nothing is held or cooled, so there is no one steady state; give a side or a material held, or "
                      "h and ambient, or ask for effective");
    return WM_OK;
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    input *in = values;
    WM_TRY(check_description(in, err));
    const wm_array *part = in->image.kind ? &in->image.array : &in->conductivity.array;
    WM_TRY(check_shapes(in, part, err));
    WM_TRY(check_times(in, err));
    WM_TRY(check_effective(in, part->rank, err));
    WM_TRY(check_conditions(in, part->rank, err));
    wm_conduction_estimate(in, cost);
    return WM_OK;
}

const wm_problem wm_conduction = {
    .name = "conduction",
    .summary = "Heat, electric fields or diffusion in a part of several materials, from a drawing or a scan",
    .example = "{\"image\": [[0, 0, 0, 0, 0, 0], [0, 1, 1, 1, 1, 0], [0, 1, 2, 2, 1, 0], [0, 0, 0, 0, 0, 0]], "
               "\"materials\": [{\"label\": 0, \"name\": \"board\", \"conductivity\": 0.3}, "
               "{\"label\": 1, \"name\": \"copper\", \"conductivity\": 400}, "
               "{\"label\": 2, \"name\": \"chip\", \"conductivity\": 150, \"source\": 2e7}], "
               "\"sides\": [{\"side\": \"bottom\", \"held\": 20}, {\"side\": \"top\", \"h\": 25, \"ambient\": 20}], "
               "\"spacing\": 0.001}",
    .inputs = inputs,
    .outputs = outputs,
    .adopt = adopt,
    .prepare = wm_conditions_prepare,
    .check = check,
    .solve = wm_conduction_solve,
    .picture = wm_conduction_picture,
};
