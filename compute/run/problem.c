#include "compute/run/problem.h"

#include "compute/core/common.h"
#include "compute/core/group.h"
#include "compute/core/labels.h"
#include "compute/run/checkpoint.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const wm_problem *wm_problem_find(const char *name)
{
    for (const wm_problem *const *problem = wm_problems; *problem; problem++)
        if (strcmp((*problem)->name, name) == 0)
            return *problem;
    return NULL;
}

static wm_status fill_from_extras(const wm_field *fields, wm_readings *readings, wm_arena *arena, wm_error *err)
{
    for (const wm_reading_node *file = readings->first; file; file = file->next)
        for (const wm_reading_node *extra = file->reading.extras.first; extra; extra = extra->next)
            if (wm_fields_find(fields, extra->reading.name) && !wm_readings_find(readings, extra->reading.name))
                WM_TRY(wm_readings_add(readings, extra->reading, arena, err));
    return WM_OK;
}

static wm_status check(const wm_problem *problem, void *values, wm_cost *cost, const wm_meter *meter, wm_error *err)
{
    wm_arena scratch = {.meter = meter};
    *cost = (wm_cost){0};
    const wm_status status = problem->check(values, cost, &scratch, err);
    wm_arena_free(&scratch);
    return status;
}

wm_status wm_problem_accept(const wm_problem *problem, wm_readings *readings, wm_record *input, wm_cost *cost,
                            wm_interrupt interrupt, wm_arena *arena, wm_error *err)
{
    void *values = wm_fields_new_values(problem->inputs, arena, err);
    if (!values)
        return WM_UNAVAILABLE;
    WM_TRY(fill_from_extras(problem->inputs, readings, arena, err));
    if (problem->adopt)
        WM_TRY(problem->adopt(readings, arena, err));
    WM_TRY(wm_labels_align(problem->inputs, readings, arena, err));
    WM_TRY(wm_fields_bind(problem->inputs, readings, values, arena, err));
    if (problem->prepare)
        WM_TRY(wm_prepare_input(problem->prepare, problem->inputs, values, interrupt, arena, err));
    WM_TRY(check(problem, values, cost, arena->meter, err));
    return wm_fields_to_record(problem->inputs, values, input, arena, err);
}

enum { CHECKED_TOGETHER = 1 << 17 };

typedef struct {
    const wm_array *array;
    bool finite;
} inspection;

static void inspect_part(void *context, size_t index, int thread)
{
    inspection *whole = context;
    const wm_array *a = whole->array;
    const size_t first = index * CHECKED_TOGETHER, count = WM_MIN(wm_array_count(a) - first, CHECKED_TOGETHER);
    const wm_array part = {a->dtype, 1, {count}, (char *)a->data + first * wm_dtype_size(a->dtype)};
    if (wm_array_find_non_finite(&part) < count)
        __atomic_store_n(&whole->finite, false, __ATOMIC_RELAXED);
}

static bool is_finite(const wm_run *run, const wm_array *array)
{
    inspection whole = {array, true};
    if (array->dtype == WM_FLOAT64 || array->dtype == WM_FLOAT32)
        wm_parallel_for(wm_run_threads_to_move(run, wm_array_bytes(array)),
                        WM_CEIL_DIV(wm_array_count(array), CHECKED_TOGETHER), inspect_part, &whole);
    return whole.finite;
}

static wm_status check_finite(const wm_run *run, const wm_record *result, wm_error *err)
{
    for (size_t i = 0; i < result->count; i++) {
        const wm_value *value = &result->entries[i].value;
        if ((value->kind == WM_REAL && !isfinite(value->real)) ||
            (value->kind == WM_ARRAY && !is_finite(run, &value->array)))
            return wm_fail(err, WM_DIVERGED, NULL, "\"%s\" overflowed %s; rescale the input", result->entries[i].name,
                           wm_dtype_name(value->kind == WM_REAL ? WM_FLOAT64 : value->array.dtype));
    }
    return WM_OK;
}

/* The product is usually in the cache, unless another process accepted the job. */
static wm_status prepare_in_run(const wm_problem *problem, wm_run *run, void *in, wm_error *err)
{
    const wm_status status =
        wm_prepare_input(problem->prepare, problem->inputs, in, wm_run_interrupt(run), &run->arena, err);
    WM_TRY(wm_run_check_stop(run, err)); /* which gives the true reason for an interruption */
    return status;
}

wm_status wm_problem_solve(const wm_problem *problem, wm_run *run, const wm_record *input, wm_record *result,
                           wm_error *err)
{
    void *in = wm_fields_new_values(problem->inputs, &run->arena, err);
    void *out = wm_fields_new_values(problem->outputs, &run->arena, err);
    if (!in || !out)
        return WM_UNAVAILABLE;
    WM_TRY(wm_fields_from_record(problem->inputs, input, in, &run->arena, err));
    if (problem->prepare)
        WM_TRY(prepare_in_run(problem, run, in, err));
    WM_TRY(check(problem, in, &(wm_cost){0}, run->arena.meter, err));

    WM_TRY(wm_run_begin(run, err));
    run->input = input;
    wm_status status = wm_run_open_checkpoint(run, err);
    if (status == WM_OK)
        status = problem->solve(run, in, out, err);
    if (status == WM_OK)
        status = wm_fields_to_record(problem->outputs, out, result, &run->arena, err);
    if (status == WM_OK)
        status = wm_run_leave_results(run, result, err);
    WM_TRY(wm_run_end(run, status, err));
    WM_TRY(wm_warnings_to_record(&run->warnings, result, &run->arena, err));
    return check_finite(run, result, err);
}

static const char *label_of(const wm_field *field, const char *name, wm_arena *arena, wm_error *err)
{
    char label[96];
    snprintf(label, sizeof label, field && field->unit ? "%s (%s)" : "%s", name, field ? field->unit : "");
    return wm_arena_text(arena, wm_span_of(label), err);
}

bool wm_problem_table_is(const wm_problem *problem, const struct wm_entry *table, unsigned flag)
{
    const wm_field *field = problem ? wm_fields_find(problem->outputs, table->name) : NULL;
    return field && (field->flags & flag) && (!problem->table_is || problem->table_is(&table->value.table, flag));
}

static void describe_array(const wm_array *array, const char *label, wm_picture *picture)
{
    const size_t columns = array->shape[array->rank - 1], rows = array->rank > 1 ? array->shape[array->rank - 2] : 1;
    picture->values = (wm_array){array->dtype, 2, {rows, columns}, array->data};
    if (rows > 1 && columns > 1) {
        picture->x.label = "column";
        picture->y.label = "row";
        picture->colour_label = label;
    } else {
        picture->kind = WM_PICTURE_LINES;
        picture->values = (wm_array){array->dtype, 2, {1, rows * columns}, array->data};
        picture->x.label = "index";
        picture->y.label = label;
    }
    if (array->rank == 4) /* no one plane stands for it, unless the problem picks one */
        picture->values = *array;
}

wm_status wm_problem_picture(const wm_problem *problem, const wm_record *result, const char *name, wm_picture *picture,
                             wm_arena *arena, wm_error *err)
{
    const wm_value *value = wm_record_find(result, name);
    const wm_field *group = wm_group_of(problem->outputs, name);
    const char *label = label_of(group ? group : wm_fields_find(problem->outputs, name), name, arena, err);
    void *out = wm_fields_new_values(problem->outputs, arena, err);
    if (!label || !out)
        return WM_UNAVAILABLE;
    *picture = (wm_picture){.title = problem->name, .x_stretch = 1};
    if (value->kind == WM_ARRAY)
        describe_array(&value->array, label, picture);
    if (problem->picture) {
        WM_TRY(wm_fields_from_record(problem->outputs, result, out, arena, err));
        WM_TRY(problem->picture(out, name, picture, arena, err));
    }
    if (picture->values.rank == 4 && !picture->part && picture->kind != WM_PICTURE_GRID)
        return wm_fail(err, WM_NOT_FOUND, NULL,
                       "%s has 4 dimensions, too many to draw; it comes as .npy, .json or .csv", name);
    return WM_OK;
}
