/* Questions about the JSON Schema of a problem's field. */
#pragma once

#include "../shared.h"

/* Whether the field, or one of its alternatives, has this JSON type. */
bool schema_takes(const cJSON *field, const char *type);

/* Whether it picks a row by number or by name, as tsp's `start` does. */
bool schema_takes_index_or_name(const cJSON *field);

/* An array of rows and columns, or one number for all its cells, as conduction's initial is. */
bool schema_takes_number_or_grid(const cJSON *field);

/* Whether it is a text that may be a whole file, as ode's `model` is. */
bool schema_is_long_text(const cJSON *field);

/* Whether a JSON list holds this string. */
bool has_text(const cJSON *list, const char *text);
