#include "mpi/arguments.h"

#include "api/decode.h"
#include "compute/core/common.h"
#include "compute/grid/wavefront.h"
#include "mpi/links.h"

#include <getopt.h>
#include <string.h>

static const char help[] =
    "Usage: mpirun -n RANKS warpmill-mpi poisson|cavity|stencil REQUEST.json -o FOLDER [OPTION...]\n"
    "\n"
    "Solves one grid in strips: poisson by the method jacobi, cavity's geometry box, or a stencil without\n"
    "chosen steps. REQUEST.json is a request body, in which an array may also be the path of an NPY file,\n"
    "and a rule that of a text file, from the request's own folder.\n"
    "\n"
    "  -o, --output FOLDER  gets an NPY file for each array, a CSV file for each table, result.json and run.json\n"
    "  --device DEVICE      auto, cpu or cuda; auto, the default, takes GPUs if every rank finds one\n"
    "  --threads N          for each rank; by default its share of its host's cores\n"
    "  --halo STEPS         the most steps from one exchange to the next, 1 to 100; by default 20\n"
    "  --compile WHEN       auto, always or never; auto, the default, compiles a rule where that pays\n"
    "  --help, --version\n";

typedef struct {
    wm_value device, threads, halo, compile;
} settings;

/* Named as they are typed, so that the table's messages are too. */
static const wm_field setting_fields[] = {
    {"--device", offsetof(settings, device), WM_TEXT, WM_PRESET(WM_USE_AUTO),
     .choices = WM_CHOICES("auto", "cpu", "cuda")},
    {"--threads", offsetof(settings, threads), WM_INTEGER, WM_RANGE(1, 1024)},
    {"--halo", offsetof(settings, halo), WM_INTEGER, WM_PRESET(WM_WAVEFRONT_DEPTH), WM_RANGE(1, WM_DEEPEST_HALO)},
    {"--compile", offsetof(settings, compile), WM_TEXT, WM_PRESET(WM_COMPILE_AUTO),
     .choices = WM_CHOICES("auto", "always", "never")},
    {0},
};

enum { SETTINGS = WM_COUNT(setting_fields) - 1, FIRST_SETTING = 256 };

static const struct option flags[] = {
    {"device", required_argument, NULL, FIRST_SETTING},
    {"threads", required_argument, NULL, FIRST_SETTING + 1},
    {"halo", required_argument, NULL, FIRST_SETTING + 2},
    {"compile", required_argument, NULL, FIRST_SETTING + 3},
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static wm_status find_solver(wm_arguments *arguments, const char *name, wm_error *err)
{
    static const wm_strip_solver *const solvers[] = {&wm_cavity_strips, &wm_poisson_strips, &wm_stencil_strips};
    for (size_t i = 0; i < WM_COUNT(solvers); i++) {
        arguments->solver = solvers[i];
        if (strcmp(solvers[i]->problem->name, name) == 0)
            return WM_OK;
    }
    return wm_fail(err, WM_INVALID_INPUT, NULL, "the problem must be poisson, cavity or stencil, not \"%s\"", name);
}

static wm_status bind_settings(wm_arguments *arguments, wm_query given, wm_arena *arena, wm_error *err)
{
    wm_readings readings = {0};
    settings values;
    WM_TRY(wm_decode_query(given, setting_fields, NULL, &readings, arena, err));
    WM_TRY(wm_fields_bind(setting_fields, &readings, &values, arena, err));
    arguments->device = (wm_device_choice)values.device.choice;
    arguments->threads = values.threads.given ? (int)values.threads.integer : 0;
    arguments->depth = (int)values.halo.integer;
    arguments->compiling = (wm_compiling)values.compile.choice;
    return WM_OK;
}

wm_status wm_arguments_read(wm_arguments *arguments, int count, char **words, wm_arena *arena, wm_error *err)
{
    *arguments = (wm_arguments){0};
    wm_parameter given[SETTINGS];
    for (size_t i = 0; i < SETTINGS; i++)
        given[i] = (wm_parameter){setting_fields[i].name, wm_span_of("")};

    for (int flag = 0; (flag = getopt_long(count, words, ":o:h", flags, NULL)) != -1;) {
        if (flag >= FIRST_SETTING) {
            given[flag - FIRST_SETTING].value = wm_span_of(optarg);
        } else if (flag == 'o') {
            arguments->folder = optarg;
        } else if (flag == 'h' || flag == 'V') {
            arguments->answer = flag == 'h' ? help : "warpmill-mpi " WM_VERSION "\n";
            return WM_OK;
        } else if (flag == '?' && optopt && !strchr("hV", optopt)) {
            return wm_fail(err, WM_INVALID_INPUT, NULL, "-%c is not an option; see --help", optopt);
        } else {
            return wm_fail(err, WM_INVALID_INPUT, NULL, "%s %s; see --help", words[optind - 1],
                           flag == ':' ? "needs a value" : "is not an option");
        }
    }
    if (count - optind != 2 || !arguments->folder || !*arguments->folder)
        return wm_fail(err, WM_INVALID_INPUT, NULL, "give a problem, its request and -o FOLDER; see --help");
    arguments->request_path = words[optind + 1];
    WM_TRY(find_solver(arguments, words[optind], err));
    return bind_settings(arguments, (wm_query){given, SETTINGS}, arena, err);
}
