/* Reductions and scans of many arrays at once, whatever their lengths. */
#include "compute/problems/scan/tiles.h"
#include "compute/run/problem.h"

#include <math.h>

typedef struct {
    wm_value values, offsets, op, mode, reverse, initial, ragged;
} input;

typedef struct {
    wm_value values, offsets;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, values, WM_ARRAY), .flags = WM_MAIN | WM_REQUIRED | WM_RAGGED | WM_KEEP_INTEGERS,
     .ranks = WM_RANK(1) | WM_RANK(2),
     .help = "one segment, or a segment in each row; in JSON, rows may differ in length"},
    {WM_FIELD(input, offsets, WM_ARRAY), .ranks = WM_RANK(1), .dtype = WM_INT64,
     .help = "cuts 1-D values into segments: from 0 to their number, never falling"},
    {WM_FIELD(input, op, WM_TEXT), WM_PRESET(WM_SUM), .choices = WM_CHOICES("sum", "min", "max"),
     .help = "how values combine"},
    {WM_FIELD(input, mode, WM_TEXT), WM_PRESET(WM_REDUCE), .choices = WM_CHOICES("reduce", "inclusive", "exclusive"),
     .help = "a result for each segment; or for each value, of its segment so far, with or without it"},
    {WM_FIELD(input, reverse, WM_BOOLEAN), WM_PRESET(false), .help = "scan from each segment's end"},
    {WM_FIELD(input, initial, WM_REAL),
     .help = "combined once into every result; if left out, a value that changes nothing"},
    {WM_FIELD(input, ragged, WM_BOOLEAN), WM_PRESET(false), .flags = WM_HIDDEN},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, values, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(1) | WM_RANK(2),
     .help = "the results: int64 for an NPY of integers or booleans, and else float64"},
    {WM_FIELD(output, offsets, WM_ARRAY), .ranks = WM_RANK(1), .dtype = WM_INT64,
     .help = "where each row begins, if rows that differ in length were scanned"},
    {0},
};

static wm_status refuse_beside_rows(wm_error *err)
{
    return wm_fail(err, WM_INVALID_INPUT, "offsets",
                   "goes only with 1-D values; these have rows, which are the segments");
}

static wm_status adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    const wm_reading *values = wm_readings_find(readings, "values");
    if (!values || !values->row_offsets.data)
        return WM_OK;
    if (wm_readings_find(readings, "offsets"))
        return refuse_beside_rows(err);
    WM_TRY(wm_readings_add(readings, (wm_reading){"offsets", wm_array_value(values->row_offsets)}, arena, err));
    return wm_readings_add(readings, (wm_reading){"ragged", wm_boolean(true)}, arena, err);
}

static wm_status check_offsets(const wm_array *offsets, const wm_array *values, wm_error *err)
{
    const int64_t *at = offsets->data;
    const size_t count = offsets->shape[0];
    if (values->rank != 1)
        return refuse_beside_rows(err);
    if (count == 0 || at[0] != 0)
        return wm_fail(err, WM_INVALID_INPUT, "offsets", "must start with 0");
    for (size_t i = 1; i < count; i++)
        if (at[i] < at[i - 1])
            return wm_fail(err, WM_INVALID_INPUT, "offsets", "must never fall, but value %zu is %lld after %lld", i + 1,
                           (long long)at[i], (long long)at[i - 1]);
    if (at[count - 1] != (int64_t)values->shape[0])
        return wm_fail(err, WM_INVALID_INPUT, "offsets", "must end with the number of values, %zu, not %lld",
                       values->shape[0], (long long)at[count - 1]);
    return WM_OK;
}

static size_t count_segments(const input *in)
{
    return in->offsets.given            ? in->offsets.array.shape[0] - 1
           : in->values.array.rank == 2 ? in->values.array.shape[0]
                                        : 1;
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    const double initial = in->initial.given ? in->initial.real : 0;
    if (in->offsets.given)
        WM_TRY(check_offsets(&in->offsets.array, &in->values.array, err));
    if (in->values.array.dtype == WM_INT64 && (initial != floor(initial) || fabs(initial) >= 0x1p53))
        return wm_fail(err, WM_INVALID_INPUT, "initial",
                       "must be a whole number below 2^53, since the values are integers, not %.17g", initial);

    const double count = (double)wm_array_count(&in->values.array), segments = (double)count_segments(in);
    cost->host_bytes = cost->stored_bytes =
        8 * (count + segments * in->offsets.given + (in->mode.choice == WM_REDUCE ? segments : count));
    cost->device_bytes = (count + segments) / 50;
    cost->cpu_s = (count + 4 * segments) * (in->mode.choice == WM_REDUCE ? 1e-9 : 3e-9);
    cost->cpu_speedup = 7;
    /* Copying a value to the GPU costs the host as much as summing it. */
    cost->gpu = (wm_gpu_cost){.fixed_s = cost->cpu_s / 7, .work_s = cost->cpu_s / 200, .memory_share = 0.7};
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    const wm_array *array = &in->values.array;
    const bool reduces = in->mode.choice == WM_REDUCE;
    wm_segments s = {.fold = (wm_fold)in->op.choice,
                     .mode = (wm_scan_mode)in->mode.choice,
                     .whole = array->dtype == WM_INT64,
                     .reversed = in->reverse.boolean && !reduces,
                     .count = (int64_t)wm_array_count(array),
                     .segments = (int64_t)count_segments(in),
                     .offsets = in->offsets.given ? in->offsets.array.data : NULL,
                     .length = (int64_t)array->shape[array->rank - 1]};
    s.values = s.count > 0 ? array->data : &s.initial;
    s.initial = !in->initial.given ? wm_neutral(s.fold, s.whole)
                : s.whole          ? (wm_item){.whole = (int64_t)in->initial.real}
                                   : (wm_item){.real = in->initial.real};
    s.results =
        wm_run_result(run, &out->values, reduces ? (wm_array){array->dtype, 1, {count_segments(in)}} : *array, err);
    if (!s.results)
        return err->status;
    if (in->ragged.boolean && !reduces)
        out->offsets = wm_array_value(in->offsets.array);
    if (in->reverse.boolean && reduces)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "reverse",
                           "changes nothing in the mode reduce; give the mode inclusive or exclusive"));
    return wm_segments_run(run, s, &out->values.array, err);
}

const wm_problem wm_scan = {
    .name = "scan",
    .summary = "Sums, minima or maxima of many arrays at once, whole or running, whatever their lengths",
    .example = "{\"values\": [[1,2,3],[],[4,5]], \"mode\": \"inclusive\", \"reverse\": true}",
    .inputs = inputs,
    .outputs = outputs,
    .adopt = adopt,
    .check = check,
    .solve = solve,
};
