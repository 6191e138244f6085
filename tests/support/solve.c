#include "tests/support/solve.h"

#include "compute/core/group.h"
#include "compute/cuda/copy.h"
#include "compute/cuda/residents.h"
#include "server/store/hash.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static wm_arena arena;
static wm_gpu gpu;
static device all[WM_SIMD_LEVELS + 2];

wm_arena *test_arena(void)
{
    return &arena;
}

const device *cpu(void)
{
    static device best = {"cpu", .threads = 2};
    best.simd = wm_simd_best();
    return &best;
}

const device *devices(void)
{
    if (all[0].name)
        return all;
    int count = 0;
    for (; count <= (int)wm_simd_best(); count++)
        all[count] = (device){wm_simd_names[count], (wm_simd_level)count, count + 1, NULL};

    wm_error err;
    if (wm_gpu_count(&err) == 0) {
        cr_assert(!WM_EMULATED && !getenv("WARPMILL_TEST_GPU"), "no GPU: %s", err.detail);
        return all;
    }
    all[count] = (device){"cuda", wm_simd_best(), 1, NULL};
    cr_assert(wm_gpu_open(&gpu, 0, &err) == WM_OK && wm_stream_open(&all[count].stream, &gpu, &err) == WM_OK, "%s",
              err.detail);
    return all;
}

/* Moves a run's memory to the test's own arena, so that its result lasts. */
static void keep(wm_arena *memory)
{
    static wm_buffer kept;
    wm_buffer_append(&kept, memory, sizeof *memory);
}

static wm_status count_down(void *left)
{
    return __atomic_sub_fetch((int *)left, 1, __ATOMIC_RELAXED) < 0 ? WM_CANCELLED : WM_OK;
}

static void hash_bytes(void *state, const void *bytes, size_t size)
{
    XXH3_64bits_update(state, bytes, size);
}

static uint64_t digest_of(const wm_record *record)
{
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    wm_record_write(record, hash_bytes, &state);
    return XXH3_64bits_digest(&state);
}

/* For scripts/arm-check, which compares what two builds make of the same inputs. */
static void note_digests(const wm_problem *problem, const wm_record *input, const wm_record *result)
{
    const char *path = getenv("WARPMILL_TEST_DIGESTS");
    if (!path)
        return;
    FILE *file = fopen(path, "ae");
    cr_assert_not_null(file);
    fprintf(file, "%s:%016" PRIx64 " %016" PRIx64 "\n", problem->name, digest_of(input), digest_of(result));
    cr_assert_eq(fclose(file), 0);
}

/* A table of measurements comes with what its reader found, which for these is that nothing is amiss. */
static wm_reading reading_of(const wm_field *field, wm_value value)
{
    wm_reading reading = {field->name, value};
    if (value.kind != WM_TABLE || !wm_fields_with(field->columns, WM_TIME_AXIS))
        return reading;
    wm_column_finding *findings = wm_arena_zeros(&arena, value.table.width, sizeof *findings, &(wm_error){0});
    for (size_t i = 0; i < value.table.width; i++)
        findings[i].filled_rows = value.table.rows;
    reading.findings = findings;
    cr_assert_eq(wm_reading_begin_report(&reading, &arena, &(wm_error){0}), WM_OK);
    return reading;
}

static wm_status accept_fields(const wm_problem *problem, const struct wm_entry *fields, wm_record *input,
                               wm_cost *cost, wm_error *err)
{
    cr_assert_not_null(problem);
    wm_readings readings = {0};
    for (; fields->name; fields++) {
        const wm_field *field = wm_fields_find(problem->inputs, fields->name),
                       *group = wm_group_of(problem->inputs, fields->name);
        cr_assert(field || group, "no field %s", fields->name);
        if (fields->value.kind == WM_ABSENT)
            continue;
        if (group)
            WM_TRY(wm_group_add_reading(group, &readings, (wm_reading){fields->name, fields->value}, &arena, err));
        else
            WM_TRY(wm_readings_add(&readings, reading_of(field, fields->value), &arena, err));
    }
    return wm_problem_accept(problem, &readings, input, cost, (wm_interrupt){0}, &arena, err);
}

wm_record input_of(const char *problem, const struct wm_entry *fields)
{
    wm_error err;
    wm_record input;
    cr_assert_eq(accept_fields(wm_problem_find(problem), fields, &input, &(wm_cost){0}, &err), WM_OK, "%s", err.detail);
    return input;
}

wm_cost cost_of(const char *problem, const struct wm_entry *fields)
{
    wm_error err;
    wm_record input;
    wm_cost cost;
    cr_assert_eq(accept_fields(wm_problem_find(problem), fields, &input, &cost, &err), WM_OK, "%s", err.detail);
    return cost;
}

/* The copies of its results that a solve leaves on the GPU, for the next job of a chain. */
typedef struct {
    wm_stream *stream;
    struct {
        const char *output;
        wm_resident *resident;
    } kept[16];
    size_t count;
} leavings;

static void *place(void *context, const char *output, size_t bytes)
{
    leavings *l = context;
    wm_resident *resident = bytes && l->count < WM_COUNT(l->kept) ? wm_resident_new(&gpu, l->stream, bytes) : NULL;
    if (!resident)
        return NULL;
    l->kept[l->count].output = output;
    l->kept[l->count++].resident = resident;
    return wm_resident_cells(resident);
}

/* `result` is NULL if the solve failed. */
static void check_leavings(const leavings *l, const wm_record *result)
{
    for (size_t i = 0; i < l->count; i++) {
        if (result) {
            wm_error err;
            const wm_array *array = &output(result, l->kept[i].output)->array;
            const size_t bytes = wm_array_bytes(array);
            void *cells = malloc(bytes);
            cr_assert(cells && wm_stream_begin(l->stream, &err) == WM_OK &&
                      wm_stream_download(l->stream, 1, cells, wm_resident_cells(l->kept[i].resident), wm_flat(bytes),
                                         &err) == WM_OK &&
                      wm_stream_end(l->stream, &err) == WM_OK);
            cr_assert(memcmp(cells, array->data, bytes) == 0, "the GPU keeps another %s than the host",
                      l->kept[i].output);
            free(cells);
        }
        wm_resident_release(l->kept[i].resident);
    }
}

wm_status try_solve(const device *on, const char *name, const struct wm_entry *fields, wm_record *result, wm_error *err)
{
    const wm_problem *problem = wm_problem_find(name);
    wm_record input;
    WM_TRY(accept_fields(problem, fields, &input, &(wm_cost){0}, err));
    int left = on->cancels_after;
    leavings leaves = {on->stream};
    wm_run run = {.stream = on->stream,
                  .simd = on->simd,
                  .compiling = on->compiling,
                  .max_threads = on->threads,
                  .hooks.stopping = left ? count_down : NULL,
                  .keeper = {on->stream ? place : NULL, &leaves},
                  .owner = &left};
    const wm_status status = wm_problem_solve(problem, &run, &input, result, err);
    check_leavings(&leaves, status == WM_OK ? result : NULL);
    keep(&run.arena);
    if (status == WM_OK && !on->stream && !wm_record_find(&input, "time_limit"))
        note_digests(problem, &input, result);
    return status;
}

const wm_record *solve(const device *on, const char *problem, const struct wm_entry *fields)
{
    wm_error err;
    wm_record *result = wm_arena_alloc(&arena, 1, sizeof *result, &err);
    cr_assert_eq(try_solve(on, problem, fields, result, &err), WM_OK, "%s: %s", on->name, err.detail);
    return result;
}

static wm_status grant(void *owner, const wm_cost *cost, wm_error *err)
{
    memory_use *use = owner;
    use->granted_host_bytes = fmax(use->granted_host_bytes, cost->host_bytes);
    use->granted_stored_bytes = fmax(use->granted_stored_bytes, cost->stored_bytes);
    use->granted_total_bytes = fmax(use->granted_total_bytes, cost->host_bytes + cost->device_bytes);
    return WM_OK;
}

memory_use memory_of(const device *on, const char *problem, const struct wm_entry *fields)
{
    wm_error err;
    wm_record input, result;
    wm_cost cost;
    memory_use use = {0};
    cr_assert_eq(accept_fields(wm_problem_find(problem), fields, &input, &cost, &err), WM_OK, "%s", err.detail);
    grant(&use, &cost, &err);
    wm_run run = {
        .stream = on->stream, .simd = on->simd, .max_threads = on->threads, .hooks.reserve = grant, .owner = &use};
    cr_assert_eq(wm_problem_solve(wm_problem_find(problem), &run, &input, &result, &err), WM_OK, "%s", err.detail);
    use.stored_bytes = (double)(wm_record_bytes(&input) + wm_record_bytes(&result));
    wm_arena_free(&run.arena);
    use.host_bytes = (double)(wm_record_bytes(&input) + run.usage.peak_host_bytes);
    use.device_bytes = (double)run.usage.peak_device_bytes;
    return use;
}

void assert_fails(const device *on, const char *problem, const struct wm_entry *fields, wm_status status,
                  const char *field, const char *words)
{
    wm_error err = {0};
    wm_record result;
    cr_assert_eq(try_solve(on, problem, fields, &result, &err), status, "%s: expected \"%s\", got \"%s\"", on->name,
                 words, err.detail);
    cr_assert_str_eq(err.field, field, "%s", err.detail);
    cr_assert_not_null(strstr(err.detail, words), "\"%s\" lacks \"%s\"", err.detail, words);
}

const char *warnings_of(const wm_record *result)
{
    enum { ROOM = 400 };
    char *list = (char *)zeros(ROOM / sizeof(double));
    for (size_t i = 0; i < wm_result_warning_count(result); i++) {
        const wm_warning warning = wm_result_warning(result, i);
        snprintf(list + strlen(list), ROOM - strlen(list), "%s%s %s", i ? ", " : "", warning.code, warning.field);
    }
    return list;
}

const wm_record *solve_stored(const char *name, const struct wm_entry *fields, const struct wm_entry *defaults)
{
    wm_error err;
    wm_record input = {0}, *result = wm_arena_alloc(&arena, 1, sizeof *result, &err);
    for (; fields->name; fields++) {
        wm_value value = fields->value;
        value.given = true;
        cr_assert_eq(wm_record_add(&input, fields->name, value, &arena, &err), WM_OK);
    }
    for (; defaults->name; defaults++)
        cr_assert_eq(wm_record_add(&input, defaults->name, defaults->value, &arena, &err), WM_OK);
    wm_run run = {.simd = cpu()->simd, .max_threads = 1};
    cr_assert_eq(wm_problem_solve(wm_problem_find(name), &run, &input, result, &err), WM_OK, "%s", err.detail);
    keep(&run.arena);
    return result;
}

const wm_value *output(const wm_record *result, const char *name)
{
    const wm_value *value = wm_record_find(result, name);
    cr_assert_not_null(value, "no output %s", name);
    return value;
}

const double *reals(const wm_record *result, const char *name)
{
    const wm_value *value = output(result, name);
    cr_assert(value->kind == WM_ARRAY && value->array.dtype == WM_FLOAT64);
    return value->array.data;
}

wm_value vector(const double *data, size_t count)
{
    return data ? wm_array_value((wm_array){WM_FLOAT64, 1, {count}, (void *)data}) : (wm_value){0};
}

wm_value matrix(const double *data, size_t rows, size_t columns)
{
    return data ? wm_array_value((wm_array){WM_FLOAT64, 2, {rows, columns}, (void *)data}) : (wm_value){0};
}

wm_value with_dtype(wm_value array, wm_dtype dtype)
{
    wm_error err;
    cr_assert_eq(wm_array_convert(&array.array, dtype, &arena, &err), WM_OK);
    return array;
}

double worst_error(const wm_array *array, const double *expected)
{
    double worst = 0;
    for (size_t i = 0; i < wm_array_count(array); i++) {
        const double error = fabs(wm_array_get(array, i) - expected[i]);
        worst = error > worst || isnan(error) ? error : worst;
    }
    return worst;
}

double *zeros(size_t count)
{
    wm_error err;
    double *data = wm_arena_zeros(&arena, count, sizeof *data, &err);
    if (!data)
        abort();
    return data;
}

double *copy_of(const double *data, size_t count)
{
    return memcpy(zeros(count), data, count * sizeof *data);
}

double *noise(size_t count, uint64_t seed)
{
    unsigned short state[3] = {(unsigned short)(seed * 40503), (unsigned short)seed,
                               (unsigned short)(seed * 7919 + count)};
    double *data = zeros(count);
    for (size_t i = 0; i < count; i++)
        data[i] = erand48(state);
    return data;
}
