/* The unit that a header states, as in "Service (h)", "max_km" and "Cost per mile". */
#pragma once

#include "compute/core/text.h"

typedef enum { WM_UNIT_OF_TIME, WM_UNIT_OF_LENGTH, WM_UNIT_OF_LOAD } wm_unit_use;

/* Two units can be converted if their `base` is the same text. An unknown unit of load, such as pallets, is its own. */
typedef struct {
    wm_span base; /* empty if the header states no unit */
    double size;  /* in those: minutes, kilometres, kilograms or litres */
} wm_unit;

wm_unit wm_header_unit(const char *header, wm_unit_use use);

bool wm_units_convert(wm_unit a, wm_unit b);
