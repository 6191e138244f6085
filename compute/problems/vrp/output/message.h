/* Tells a dispatcher which required stops are left out, why, and what to do about it. */
#pragma once

#include "compute/problems/vrp/output/reasons.h"

/* It fits an error's or a warning's detail, after the field's name. */
typedef struct {
    char text[sizeof(((wm_error *)0)->detail) - 12];
} wm_vrp_message;

typedef struct {
    const wm_verdict *verdicts; /* those on optional stops are passed over */
    int count;
    bool is_allowed; /* the request said unserved=allow */
    bool is_proven;  /* no plan serves more */
} wm_left_out;

/* Empty if no required stop is left out. */
wm_vrp_message wm_vrp_describe_left_out(const wm_day *day, wm_left_out left_out);

enum { WM_CLOCK_BYTES = 24 };

/* Minutes from midnight as H:MM, to the nearest minute. The hours go on past 24, as in a transit timetable. */
void wm_write_clock(char text[WM_CLOCK_BYTES], double minutes);
