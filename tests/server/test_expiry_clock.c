#include "server/store/expiry_clock.h"

#include <criterion/criterion.h>

static const int64_t SECOND = 1000000, DAY = 86400 * SECOND, START = 20000 * DAY;

static wm_expiry_clock clock_;

/* The clock's date, less the true one, after so many seconds of running with the system's date wrong by `error_us`. */
static int64_t error_at(int seconds, int64_t error_us)
{
    const int64_t true_us = START + seconds * SECOND;
    wm_expiry_clock_tick(&clock_, seconds, true_us + error_us);
    return wm_expiry_clock_read(&clock_, seconds, true_us + error_us) - true_us;
}

static void start(void)
{
    wm_expiry_clock_start(&clock_, 1e6, 0, START);
}

TestSuite(expiry_clock, .init = start);

Test(expiry_clock, nothing_expires_in_the_first_minute_unless_jobs_are_kept_for_less)
{
    cr_assert_eq(wm_expiry_clock_read(&clock_, 59, START + 59 * SECOND), 0);
    cr_assert_eq(error_at(60, 0), 0);
    wm_expiry_clock_start(&clock_, 2, 0, START);
    cr_assert_eq(wm_expiry_clock_read(&clock_, 1, START + SECOND), 0);
    cr_assert_eq(error_at(2, 0), 0);
}

Test(expiry_clock, a_forward_jump_counts_after_an_hour_and_a_second_one_after_another)
{
    cr_assert_eq(wm_expiry_clock_read(&clock_, 100, START + 30 * DAY), START + 100 * SECOND, "even before a tick");
    cr_assert_eq(error_at(100, 30 * DAY), 0);
    cr_assert_eq(error_at(3699, 60 * DAY), 0);
    cr_assert_eq(error_at(3700, 60 * DAY), 30 * DAY);
    cr_assert_eq(error_at(3701, 60 * DAY), 30 * DAY);
    cr_assert_eq(error_at(7301, 60 * DAY), 60 * DAY);
}

Test(expiry_clock, a_jump_that_is_undone_is_forgotten_and_other_changes_count_at_once)
{
    cr_assert_eq(error_at(100, DAY), 0);
    cr_assert_eq(error_at(200, 0), 0);
    cr_assert_eq(error_at(4000, DAY), 0);
    cr_assert_eq(error_at(4001, SECOND), SECOND);
    cr_assert_eq(error_at(4002, -DAY), -DAY);
}
