#pragma once

/* One line on standard error, after the time. Safe from any thread; control characters are replaced. */
void wm_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
