/* What the fuzz targets share. Each `fuzz_<name>.c` is a program, with its first inputs in `seeds/<name>`. */
#pragma once

#include "api/decode.h"
#include "compute/run/run.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* It refuses more than the input could justify, which fuzz_check_error then reports. Free it after each input. */
wm_arena fuzz_arena(size_t input_bytes);

/* The same for a model or a rule. It has a few megabytes, and running out of them is no fault. */
wm_arena fuzz_arena_for_formulas(void);

/* A run that is cancelled after a few short slices, which it counts in `slices`. */
wm_run fuzz_brief_run(int *slices);

/* A refusal must be the request's fault, and its words must be clean. */
void fuzz_check_error(wm_status status, const wm_error *err);

/* Splits a query string that is already unescaped. */
wm_query fuzz_query(wm_span text, wm_arena *arena);

/* Decodes a body for every problem, with a small grid behind each href. What is accepted must have a sane cost, and
 * survive the store's encoding. */
void fuzz_decode(wm_query query, wm_input_body body);

/* The same for a file that is sent as the part of a form that gives this field. */
void fuzz_decode_part(const char *field, wm_input_body file);

typedef struct {
    wm_query query;
    wm_input_body body; /* its options for tables must be those of the query */
    wm_span file;       /* what each href to data names */
} fuzz_request;

/* Does the same, then stores the request and reads it again, which must give the same outline and checked input. */
void fuzz_decode_twice(fuzz_request sent);
