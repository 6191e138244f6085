/* One cell of a table: what its text is, and what number it stands for. */
#pragma once

#include "compute/core/memory.h"

typedef enum {
    WM_CELL_EMPTY,
    WM_CELL_NUMBER,
    WM_CELL_BOOLEAN,
    WM_CELL_MISSING,     /* a program's word for no value: NA, null, inf */
    WM_CELL_PLACEHOLDER, /* a person's or a spreadsheet's: n.d., <LOD, #DIV/0! */
    WM_CELL_NUMBER_LIKE, /* it begins as a number does: 100°C, (500), 0.1-119, a date */
    WM_CELL_WORD,
    WM_CELL_UNCLOSED, /* a quote that never ends */
} wm_text_cell_kind;

typedef struct {
    wm_text_cell_kind kind;
    double value;
    wm_span text; /* without its quotes or the blanks round it */
    bool quoted;  /* so two quotes in it stand for one */
} wm_text_cell;

typedef struct {
    char mark;   /* '.' or ','; 0 while that is unknown, and a cell is a number if it is one with either */
    bool groups; /* 1,200 and 1 200 are numbers. Without this, only those that leave no doubt are, such as 1,200.5 */
} wm_decimal;

wm_text_cell wm_text_cell_of(wm_span text, bool quoted, wm_decimal decimal);

/* How many digits the text begins with. */
static inline size_t wm_leading_digits(wm_span text)
{
    size_t count = 0;
    while (count < text.size && text.data[count] >= '0' && text.data[count] <= '9')
        count++;
    return count;
}

typedef enum { WM_NOT_A_NUMBER, WM_PERHAPS_GROUPED, WM_PLAIN_NUMBER } wm_number_form;

/* Reads all of `text` with this decimal mark. */
wm_number_form wm_text_cell_number(wm_span text, char mark, double *value);

/* Whether the text is one of a spreadsheet's errors, such as #N/A, or the #### of a column too narrow. */
bool wm_text_cell_is_error(wm_span text);

/* Whether a number-like cell has too many letters to be a number with a unit, as a street address has. */
bool wm_text_cell_has_long_word(const wm_text_cell *cell);

/* Reads 60.2N, W 3.7° and 60°12'30"N. `hemispheres` has the letters for plus and for minus. */
bool wm_text_cell_angle(wm_span text, const char *hemispheres, double *degrees);

/* Texts gathered one by one, and kept in one allocation. Start it with wm_text_list_open. */
typedef struct {
    wm_buffer bytes;
    size_t count;
} wm_text_list;

wm_text_list wm_text_list_open(const wm_arena *arena);

/* Control characters, such as a line break within quotes, become spaces. */
void wm_text_list_add(wm_text_list *list, const wm_text_cell *cell);

/* Moves the texts to the arena. The list needs no freeing after this, whether or not it fails. */
wm_status wm_text_list_close(wm_text_list *list, wm_texts *texts, wm_arena *arena, wm_error *err);
