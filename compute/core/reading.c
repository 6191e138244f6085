#include "compute/core/reading.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

wm_reading *wm_readings_find(const wm_readings *readings, const char *name)
{
    for (wm_reading_node *node = readings->first; node; node = node->next)
        if (*node->reading.name == *name && strcmp(node->reading.name, name) == 0)
            return &node->reading;
    return NULL;
}

wm_status wm_readings_add(wm_readings *readings, wm_reading reading, wm_arena *arena, wm_error *err)
{
    wm_reading_node *node;
    WM_TRY_ALLOC(arena, node, 1, err);
    *node = (wm_reading_node){reading, readings->first};
    readings->first = node;
    return WM_OK;
}

wm_status wm_reading_begin_report(wm_reading *reading, wm_arena *arena, wm_error *err)
{
    if (!reading->understood)
        reading->understood = wm_arena_zeros(arena, 1, sizeof *reading->understood, err);
    return reading->understood ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_reading_set_aside(wm_reading *reading, wm_arena *arena, wm_error *err, const char *format, ...)
{
    WM_TRY(wm_reading_begin_report(reading, arena, err));
    wm_understood *report = reading->understood;
    assert(report->note_count < WM_MAX_NOTES); /* a reader makes one note of each kind */
    char note[400];
    va_list args;
    va_start(args, format);
    vsnprintf(note, sizeof note, format, args);
    va_end(args);
    for (char *tab = note; (tab = strchr(tab, '\t'));) /* between the cells of a quoted row */
        *tab = ' ';
    wm_text_clean(note);
    const char *kept = wm_arena_text(arena, wm_span_of(note), err);
    if (!kept)
        return WM_UNAVAILABLE;
    report->set_aside[report->note_count++] = kept;
    return WM_OK;
}

wm_status wm_reading_report_column(wm_reading *reading, const char *ours, const char *theirs, wm_arena *arena,
                                   wm_error *err)
{
    WM_TRY(wm_reading_begin_report(reading, arena, err));
    wm_understood *report = reading->understood;
    assert(report->column_count < WM_MAX_COLUMNS);
    report->columns[report->column_count].ours = ours;
    report->columns[report->column_count++].theirs = theirs;
    return WM_OK;
}

wm_status wm_reading_drop_column(wm_reading *reading, const char *ours, const char *why, wm_arena *arena, wm_error *err)
{
    wm_understood *report = reading->understood;
    for (size_t i = 0; report && i < report->column_count; i++) {
        if (strcmp(report->columns[i].ours, ours) != 0)
            continue;
        const char *theirs = report->columns[i].theirs;
        memmove(&report->columns[i], &report->columns[i + 1], (--report->column_count - i) * sizeof *report->columns);
        return wm_reading_set_aside(reading, arena, err, "the column \"%.60s\", %s", theirs, why);
    }
    return WM_OK;
}
