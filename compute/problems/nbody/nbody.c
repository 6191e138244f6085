/* Newtonian gravity among point masses: their field, and their motion. */
#include "compute/problems/nbody/body_table.h"
#include "compute/problems/nbody/cells.h"
#include "compute/problems/nbody/energy.h"
#include "compute/problems/nbody/system.h"
#include "compute/run/problem.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { AUTO, DIRECT, BARNES_HUT };
enum { MOST_BODIES = 100000000, MOST_DIRECT = 10000 };

typedef struct {
    wm_value positions, masses, velocities, g, softening, method, theta, steps, dt, save_every, max_energy_error;
    wm_value names; /* of the bodies, if they are few enough for a legend */
} input;

typedef struct {
    wm_value accelerations, potential, positions, velocities, trajectory, energies;
    wm_value kinetic_energy, potential_energy, energy, initial_energy, method;
    wm_value duration; /* from the first frame to the last */
    wm_value names;
} output;

static const char *const methods[] = {"auto", "direct", "barnes_hut", NULL};

static const wm_field inputs[] = {
    {WM_FIELD(input, positions, WM_ARRAY), .flags = WM_MAIN | WM_REQUIRED | WM_ALIGNED, .ranks = WM_RANK(2),
     .columns = wm_body_columns,
     .help = "a row for each body: x, y and z, or x and y in a plane; as a table it may hold their masses and "
             "velocities too"},
    {WM_FIELD(input, masses, WM_ARRAY), .flags = WM_ALIGNED, .ranks = WM_RANK(1), WM_AT_LEAST(0),
     .columns = wm_mass_columns, .help = "one for each body; all 1 if left out"},
    {WM_FIELD(input, velocities, WM_ARRAY), .flags = WM_ALIGNED, .ranks = WM_RANK(2), .columns = wm_velocity_columns,
     .help = "shaped as positions; all 0 if left out"},
    {WM_FIELD(input, g, WM_REAL), WM_PRESET(1), WM_ABOVE(0),
     .help = "the gravitational constant, in the units of the rest"},
    {WM_FIELD(input, softening, WM_REAL), WM_PRESET(0), WM_AT_LEAST(0),
     .help = "Plummer's length, whose square is added to that of each distance"},
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(AUTO), .choices = methods,
     .help = "auto is direct up to 10000 bodies"},
    {WM_FIELD(input, theta, WM_REAL), WM_PRESET(0.5), WM_RANGE(0, 1),
     .help = "the tree's opening angle; smaller is more accurate"},
    {WM_FIELD(input, steps, WM_INTEGER), WM_PRESET(0), WM_RANGE(0, 1e9),
     .help = "of leapfrog; 0 gives the field of the bodies as they stand"},
    {WM_FIELD(input, dt, WM_REAL), .help = "a step's time, required with steps; not 0, and negative to run backwards"},
    {WM_FIELD(input, save_every, WM_INTEGER), WM_PRESET(0), WM_AT_LEAST(0),
     .help = "steps between the trajectory's frames; 0 keeps none"},
    {WM_FIELD(input, max_energy_error, WM_REAL), WM_PRESET(0.1), WM_ABOVE(0),
     .help = "the job fails if energy moves by over this share of the initial kinetic energy plus the size of the "
             "potential one"},
    {WM_FIELD(input, names, WM_TEXTS), .flags = WM_HIDDEN | WM_CAPTION},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, accelerations, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2),
     .help = "at the end; the main array unless there are steps"},
    {WM_FIELD(output, potential, WM_ARRAY), .ranks = WM_RANK(1), .help = "at each body, at the end"},
    {WM_FIELD(output, positions, WM_ARRAY), .ranks = WM_RANK(2),
     .help = "at the end; only with steps, and then the main array"},
    {WM_FIELD(output, velocities, WM_ARRAY), .ranks = WM_RANK(2), .help = "at the end; only with steps"},
    {WM_FIELD(output, trajectory, WM_ARRAY), .ranks = WM_RANK(3),
     .help = "the positions at each frame; only with save_every"},
    {WM_FIELD(output, energies, WM_ARRAY), .ranks = WM_RANK(1), .help = "the total energy at each frame"},
    {WM_FIELD(output, kinetic_energy, WM_REAL), .help = "at the end"},
    {WM_FIELD(output, potential_energy, WM_REAL), .help = "at the end"},
    {WM_FIELD(output, energy, WM_REAL), .help = "their sum"},
    {WM_FIELD(output, initial_energy, WM_REAL), .help = "that sum at the start"},
    {WM_FIELD(output, method, WM_TEXT), .help = "the one used"},
    {WM_FIELD(output, names, WM_TEXTS), .flags = WM_HIDDEN},
    {WM_FIELD(output, duration, WM_REAL), .flags = WM_HIDDEN},
    {0},
};

static int method_of(const input *in)
{
    return in->method.choice != AUTO                     ? in->method.choice
           : in->positions.array.shape[0] <= MOST_DIRECT ? DIRECT
                                                         : BARNES_HUT;
}

static size_t frames_of(const input *in)
{
    return in->save_every.integer > 0 ? (size_t)(in->steps.integer / in->save_every.integer) + 1 : 0;
}

static wm_status check_shapes(const input *in, wm_error *err)
{
    const wm_array *positions = &in->positions.array;
    if (positions->shape[0] < 1 || positions->shape[0] > MOST_BODIES || positions->shape[1] < 2 ||
        positions->shape[1] > 3)
        return wm_fail(err, WM_INVALID_INPUT, "positions",
                       "must have 2 or 3 columns, and a row for each of 1 to 10^8 bodies; it is %s",
                       wm_array_shape_phrase(positions).text);
    if (in->masses.given && in->masses.array.shape[0] != positions->shape[0])
        return wm_fail(err, WM_INVALID_INPUT, "masses", "must have a value for each of the %zu bodies, not %zu",
                       positions->shape[0], in->masses.array.shape[0]);
    if (in->velocities.given && !wm_array_same_shape(&in->velocities.array, positions))
        return wm_fail(err, WM_INVALID_INPUT, "velocities", "must be %s like the positions, not %s",
                       wm_array_shape_phrase(positions).text, wm_array_shape_phrase(&in->velocities.array).text);
    return WM_OK;
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    WM_TRY(check_shapes(in, err));
    if (in->dt.given ? in->dt.real == 0 : in->steps.integer > 0)
        return wm_fail(err, WM_INVALID_INPUT, "dt", in->dt.given ? "must not be 0" : "is required with steps");

    const double count = (double)in->positions.array.shape[0], bytes = (double)wm_array_bytes(&in->positions.array);
    const bool by_tree = method_of(in) == BARNES_HUT;
    const double each_s = fmin(count * 0.5e-9, by_tree ? 3e-7 + 2e-7 / pow(in->theta.real, 3) : INFINITY);
    cost->host_bytes = cost->stored_bytes = 5 * bytes + count * 16 + (double)frames_of(in) * (bytes + 8);
    cost->host_bytes += count * WM_SYSTEM_BYTES;
    cost->device_bytes = count * (WM_SYSTEM_BYTES + (by_tree ? WM_TREE_BYTES : 0));
    const double fields = (double)in->steps.integer + 1;
    cost->cpu_s = (count * (each_s + 2e-8) + 5e-8) * fields;
    cost->cpu_speedup = fmin(count / 500, by_tree ? 5 : 11);
    if (by_tree) /* whose lists are summed in float32 */
        cost->gpu = (wm_gpu_cost){.fixed_s = fields * 1.4e-3,
                                  .work_s = fields * count * each_s / 140,
                                  .float64_share = 0.05,
                                  .memory_share = 0.3};
    else
        cost->gpu = (wm_gpu_cost){.fixed_s = fields * 10e-6,
                                  .span_s = fields * count * 8e-9,
                                  .work_s = fields * count * count * 2.3e-12,
                                  .float64_share = 0.7};
    return WM_OK;
}

static double *new_output(wm_run *run, wm_value *value, wm_array shape, bool wanted, bool *failed, wm_error *err)
{
    double *data = wanted ? wm_run_output(run, value, shape, err) : NULL;
    *failed |= wanted && !data;
    return data;
}

static bool differs_from_default(const wm_value *value, const char *name)
{
    return value->real != wm_fields_find(inputs, name)->preset.value;
}

static wm_status warn_of_unused(wm_run *run, const input *in, wm_error *err)
{
    if (method_of(in) == DIRECT && differs_from_default(&in->theta, "theta"))
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "theta",
                           "is used only by the method barnes_hut, and these bodies were summed directly"));
    if (in->steps.integer > 0)
        return WM_OK;
    if (in->dt.given)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "dt", "is not used without steps, so the bodies did not move"));
    if (differs_from_default(&in->max_energy_error, "max_energy_error"))
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "max_energy_error", "is not used without steps"));
    return WM_OK;
}

/* What has been read of the motion so far. */
typedef struct {
    double *trajectory, *energies; /* NULL if no frames are kept */
    size_t frame_size;             /* in numbers */
    size_t frames_done;
    wm_system_state first; /* its energies alone */
} history;

static wm_status list_history(void *context, wm_state_pass *pass, wm_error *err)
{
    history *h = context;
    WM_STATE_VALUE(pass, h->frames_done);
    WM_STATE_VALUE(pass, h->first.kinetic_energy);
    WM_STATE_VALUE(pass, h->first.potential_energy);
    if (h->trajectory) {
        wm_state_host(pass, h->trajectory, h->frames_done * h->frame_size * sizeof(double));
        wm_state_host(pass, h->energies, h->frames_done * sizeof(double));
    }
    return WM_OK;
}

/* With steps, the first frame is read for its energy even if none is kept. */
static wm_status take_frames(wm_system *system, const input *in, history *h, wm_error *err)
{
    for (const size_t frames = WM_MAX(frames_of(in), (size_t)(in->steps.integer > 0)); h->frames_done < frames;) {
        const size_t frame = h->frames_done;
        wm_system_state state = {h->trajectory ? h->trajectory + frame * h->frame_size : NULL};
        WM_TRY(wm_system_advance(system, (int64_t)frame * in->save_every.integer, err));
        WM_TRY(wm_system_read(system, &state, err));
        if (frame == 0)
            h->first = state;
        if (h->energies)
            h->energies[frame] = state.kinetic_energy + state.potential_energy;
        h->frames_done++;
    }
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    const wm_array shape = in->positions.array;
    const int64_t steps = in->steps.integer;
    const size_t frames = frames_of(in);
    const wm_system_start start = {.count = (int)shape.shape[0],
                                   .axes = (int)shape.shape[1],
                                   .positions = shape.data,
                                   .masses = in->masses.given ? in->masses.array.data : NULL,
                                   .velocities = in->velocities.given ? in->velocities.array.data : NULL,
                                   .g = in->g.real,
                                   .softening = in->softening.real,
                                   .theta = in->theta.real,
                                   .dt = in->dt.given ? in->dt.real : 0,
                                   .steps = steps,
                                   .by_tree = method_of(in) == BARNES_HUT};
    bool failed = false;
    wm_system_state end = {
        new_output(run, &out->positions, shape, steps > 0, &failed, err),
        new_output(run, &out->velocities, shape, steps > 0, &failed, err),
        new_output(run, &out->accelerations, shape, true, &failed, err),
        new_output(run, &out->potential, (wm_array){WM_FLOAT64, 1, {shape.shape[0]}}, true, &failed, err)};
    double *trajectory =
        new_output(run, &out->trajectory, (wm_array){WM_FLOAT64, 3, {frames, shape.shape[0], shape.shape[1]}},
                   frames > 0, &failed, err);
    double *energies = new_output(run, &out->energies, (wm_array){WM_FLOAT64, 1, {frames}}, frames > 0, &failed, err);
    if (failed)
        return WM_UNAVAILABLE;

    wm_system system;
    history h = {trajectory, energies, wm_array_count(&shape)};
    const wm_state state = {list_history, &h};
    WM_TRY(wm_run_restore(run, &state, err));
    WM_TRY(wm_system_open(run, &system, &start, &state, err));
    WM_TRY(take_frames(&system, in, &h, err));
    WM_TRY(wm_system_advance(&system, steps, err));
    WM_TRY(wm_system_read(&system, &end, err));
    if (steps > 0)
        WM_TRY(wm_system_check_energy(&system, &h.first, &end, in->max_energy_error.real, err));

    out->positions.main = steps > 0;
    out->kinetic_energy = wm_real(end.kinetic_energy);
    out->potential_energy = wm_real(end.potential_energy);
    out->energy = wm_real(end.kinetic_energy + end.potential_energy);
    out->initial_energy = steps > 0 ? wm_real(h.first.kinetic_energy + h.first.potential_energy) : out->energy;
    if (frames > 1)
        out->duration =
            wm_real(fmin((double)(frames - 1) * (double)in->save_every.integer * fabs(in->dt.real), DBL_MAX));
    out->names = in->names;
    out->method = wm_text(methods[method_of(in)]);
    return warn_of_unused(run, in, err);
}

static wm_status picture(const void *results, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const output *out = results;
    const bool moving = strcmp(name, "trajectory") == 0;
    if (moving || strcmp(name, "positions") == 0) {
        const wm_array *at = &out->positions.array;
        *picture =
            (wm_picture){.kind = WM_PICTURE_PATHS,
                         .title = moving ? "nbody: paths, and where they end" : "nbody: positions at the end",
                         .x.label = "x",
                         .y.label = "y",
                         .x_stretch = 1,
                         .line_labels = out->names.kind == WM_TEXTS ? out->names.texts : (wm_texts){0},
                         .values = moving ? out->trajectory.array
                                          : (wm_array){WM_FLOAT64, 3, {1, at->shape[0], at->shape[1]}, at->data}};
    } else if (strcmp(name, "energies") == 0) {
        picture->x = out->duration.kind == WM_REAL ? (wm_picture_axis){"elapsed time", 0, out->duration.real}
                                                   : (wm_picture_axis){"frame"};
        picture->y.label = "total energy";
    } else {
        *(picture->kind == WM_PICTURE_MAP ? &picture->y.label : &picture->x.label) =
            out->potential.array.shape[0] > 1 ? "body" : "index";
    }
    return WM_OK;
}

const wm_problem wm_nbody = {
    .name = "nbody",
    .summary = "Newtonian gravity among point masses: their field and their orbits, directly or by a tree",
    .example = "{\"positions\": [[-0.5,0],[0.5,0]], \"velocities\": [[0,-0.7],[0,0.7]], \"dt\": 0.01, \"steps\": 500, "
               "\"save_every\": 10}",
    .inputs = inputs,
    .outputs = outputs,
    .adopt = wm_bodies_adopt,
    .check = check,
    .solve = solve,
    .picture = picture,
};
