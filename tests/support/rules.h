/* Running users' rules on grids. */
#pragma once

#include "tests/support/models.h"

// clang-format off
#define RULE(text) {"rule", wm_text(text)}
#define SHAPE(...) {"shape", vector((const double[]){__VA_ARGS__}, WM_COUNT(((const double[]){__VA_ARGS__})))}
#define MODE(words) {"mode", wm_text(words)}
#define STEPS(count) {"steps", wm_integer(count)}
#define FRAMES(count) {"frames", wm_integer(count)}
#define DT(length) {"dt", wm_real(length)}
#define TOLERANCE(share) {"tolerance", wm_real(share)}
#define IN_FLOAT32 {"dtype", wm_text("float32")}
// clang-format on

/* Each of `devices()` as it is, and each vector level interpreted too. The GPU compiles nothing for a brief job. */
const device *back_ends(void);

#define FOR_EACH_BACK_END(d) for (const device *d = back_ends(); (d)->name; (d)++)

/* NULL if there is none. */
const device *the_gpu(void);

/* A column of the result's table of totals. */
const wm_array *totals_of(const wm_record *result, const char *name);

/* In its last row. */
double last_total(const wm_record *result, const char *name);
