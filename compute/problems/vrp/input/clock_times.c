#include "compute/problems/vrp/input/clock_times.h"

enum {
    HOUR_MIN = 60,
    DAY_MIN = 24 * HOUR_MIN,
    MORNING_MIN = 4 * HOUR_MIN,       /* where no clock time is earlier, nothing happens just after midnight */
    LONGEST_VISIT_MIN = 10 * HOUR_MIN /* a service or a break of 10:00 is far more likely ten minutes */
};

/* A column of times of day. */
typedef struct {
    const wm_sheet *sheet;
    int column;
    bool ends_window;
} time_column;

/* Of the times of day that were written as clock times, leaving out 0:00. */
typedef struct {
    double first, last;
} clock_range;

static void widen_range(time_column times, clock_range *range)
{
    for (size_t row = 0; times.sheet->clock_cells && row < times.sheet->rows; row++) {
        const double time = wm_sheet_number(times.sheet, times.column, row, 0);
        if (wm_sheet_is_clock_time(times.sheet, times.column, row) && time > 0)
            *range = (clock_range){fmin(range->first, time), fmax(range->last, time)};
    }
}

static wm_status check_time_of_day(time_column times, size_t row, clock_range range, wm_error *err)
{
    const double time = wm_sheet_number(times.sheet, times.column, row, NAN);
    if (wm_sheet_is_clock_time(times.sheet, times.column, row))
        return time == 0 && times.ends_window
                   ? wm_sheet_refuse(times.sheet, times.column, row, err,
                                     "is midnight at the start of the day; for its end, write 24:00")
                   : WM_OK;
    if (range.last < MORNING_MIN)
        return WM_OK;
    if (time > 0 && time <= 24 && range.first >= MORNING_MIN)
        return wm_sheet_refuse(times.sheet, times.column, row, err,
                               "is %.15g among clock times, and may be %s, or minutes from midnight; write it as a "
                               "clock time such as 8:30",
                               time, time < 1 ? "a spreadsheet's part of a day" : "an hour");
    if (time > DAY_MIN && time <= 2400 && time == floor(time) && fmod(time, 100) < HOUR_MIN && range.last <= DAY_MIN)
        return wm_sheet_refuse(times.sheet, times.column, row, err,
                               "is %.0f among clock times, and may be %.0f:%02.0f, or as minutes from midnight "
                               "%.0f:%02.0f; write the one that you mean",
                               time, floor(time / 100), fmod(time, 100), floor(time / HOUR_MIN), fmod(time, HOUR_MIN));
    return WM_OK;
}

static wm_status check_visit_lengths(const wm_sheet *sheet, int column, wm_error *err)
{
    for (size_t row = 0; sheet->clock_cells && row < sheet->rows; row++) {
        const double minutes = wm_sheet_number(sheet, column, row, 0);
        if (wm_sheet_is_clock_time(sheet, column, row) && minutes >= LONGEST_VISIT_MIN)
            return wm_sheet_refuse(sheet, column, row, err,
                                   "is %.15g hours as a clock time, but may be meant as minutes and seconds; write it "
                                   "as a plain number, or as 0:15 for 15 minutes",
                                   minutes / HOUR_MIN);
    }
    return WM_OK;
}

wm_status wm_vrp_check_clock_times(const wm_sheet *stops, const wm_sheet *fleet, wm_error *err)
{
    const time_column columns[] = {
        {stops, WM_STOP_EARLIEST},      {stops, WM_STOP_LATEST, true},    {fleet, WM_FLEET_EARLIEST},
        {fleet, WM_FLEET_LATEST, true}, {fleet, WM_FLEET_BREAK_EARLIEST}, {fleet, WM_FLEET_BREAK_LATEST},
    };
    if (!stops->clock_cells && !fleet->clock_cells)
        return WM_OK;
    clock_range range = {INFINITY, 0};
    for (size_t i = 0; i < WM_COUNT(columns); i++)
        widen_range(columns[i], &range);
    for (size_t i = 0; i < WM_COUNT(columns); i++)
        for (size_t row = 0; row < columns[i].sheet->rows; row++)
            WM_TRY(check_time_of_day(columns[i], row, range, err));
    WM_TRY(check_visit_lengths(stops, WM_STOP_SERVICE, err));
    return check_visit_lengths(fleet, WM_FLEET_BREAK_DURATION, err);
}
