/* Why a stop is left out: each vehicle type is tried on the stop alone, or on its shipment alone. */
#pragma once

#include "compute/problems/vrp/output/timetable.h"
#include "compute/run/run.h"

typedef enum {
    WM_REASON_CAPACITY,
    WM_REASON_TIME,
    WM_REASON_SKILLS,
    WM_REASON_UNREACHABLE,
    WM_REASON_FLEET,
    WM_REASON_PRIZE,
    WM_REASON_COUNT
} wm_reason;

extern const char *const wm_reason_names[WM_REASON_COUNT];

typedef struct {
    int32_t stop;
    wm_breach breach; /* of the vehicle type that comes closest; no rule if one could serve it alone */
    bool is_narrowed; /* other types fail on an earlier rule */
    bool is_certain;  /* no plan can serve it, even by way of other stops */
} wm_verdict;

wm_reason wm_verdict_reason(const wm_day *day, const wm_verdict *verdict);

/* A verdict on each of `stops`, which are whole shipments. The work is bounded: with thousands of both stops and types,
 * later verdicts rest on only some of the types, and are not certain. */
wm_status wm_vrp_judge(wm_run *run, const wm_timetabler *timetabler, const int32_t *stops, int count,
                       wm_verdict **verdicts, wm_error *err);

/* The verdicts on the required stops that are certain to be left out. It looks for a fraction of a second at most. */
wm_status wm_vrp_find_hopeless(wm_run *run, const wm_timetabler *timetabler, wm_verdict **verdicts, int *count,
                               wm_error *err);

/* The most that either allocates. */
double wm_vrp_judge_bytes(const wm_day *day);
