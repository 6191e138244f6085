/* The syntax of TSPLIB files, which VRPLIB files share: settings such as `DIMENSION : 5`, and sections of numbers.
 *
 * Keywords may come in any order, even after the data, so sections are gathered first and shaped at the end. Memory
 * follows the values that are really there, never the DIMENSION that a file claims. */
#pragma once

#include "compute/core/reader.h"

enum { WM_TSPLIB_MOST_KEYWORDS = 24 }; /* in each list */

/* The keywords that a reader knows. NULL ends each list. A remark is a setting whose value makes no difference. */
typedef struct {
    const char *format; /* its name in messages */
    const char *const *settings, *const *sections, *const *remarks;
} wm_tsplib_keywords;

/* The arrays follow the lists of keywords. The `data` of a span is NULL if the file lacks that keyword. */
typedef struct {
    const wm_tsplib_keywords *keywords;
    const char *field;
    wm_span text;
    wm_span settings[WM_TSPLIB_MOST_KEYWORDS];  /* the first word of each value */
    wm_span sections[WM_TSPLIB_MOST_KEYWORDS];  /* as they were written */
    wm_buffer numbers[WM_TSPLIB_MOST_KEYWORDS]; /* of each section, as doubles */
    wm_span unknown;                            /* a word that is no keyword or number, at which the reading stopped */
    bool unknown_is_setting;                    /* a colon follows it */
} wm_tsplib_file;

/* Whether the text begins with one of the keywords. */
bool wm_tsplib_recognises(const wm_tsplib_keywords *keywords, wm_span text);

/* Makes a reading of the file. */
typedef wm_status wm_tsplib_shaper(wm_tsplib_file *file, wm_reading *reading, wm_arena *arena, wm_error *err);

/* Gathers the file and calls `shape`, which must refuse it if it has an `unknown` word. */
wm_status wm_tsplib_read(const wm_tsplib_keywords *keywords, wm_tsplib_shaper *shape, wm_span text, wm_reading *reading,
                         wm_poller *poller, wm_arena *arena, wm_error *err);

/* Refuses the file if it has an `unknown` word. */
wm_status wm_tsplib_check_words(const wm_tsplib_file *file, wm_error *err);

/* Reads a setting that must be there, and must be a whole number of `things` from 1. */
wm_status wm_tsplib_count(const wm_tsplib_file *file, int setting, const char *things, size_t *count, wm_error *err);

/* Refuses a section that does not have `needed` numbers, for the DIMENSION n. */
wm_status wm_tsplib_check_count(const wm_tsplib_file *file, int section, size_t n, size_t needed, wm_error *err);

/* The n by n matrix that a section gives in this EDGE_WEIGHT_FORMAT. */
wm_status wm_tsplib_matrix(wm_tsplib_file *file, int section, wm_span format, size_t n, wm_array *array,
                           wm_arena *arena, wm_error *err);

/* The word's place among the names, in any letter case, or -1. */
int wm_tsplib_index(const char *const *names, wm_span word);

/* These two move `rest` past what they return. A word runs up to white space or a colon, and a line to its end. */
wm_span wm_tsplib_next_word(wm_span *rest);
wm_span wm_tsplib_rest_of_line(wm_span *rest);

/* The line of `text`, from 1, that `at` is on. */
size_t wm_tsplib_line_of(wm_span text, const char *at);
