/* Parsing an event, such as `at (x > 1), t0 = false: y = 0`. */
#pragma once

#include "compute/formula/model/scanner.h"

/* The scanner is at the word `at`. */
wm_status wm_event_read(wm_scanner *s, wm_error *err);
