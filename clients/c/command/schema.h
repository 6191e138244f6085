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

/* Whether it holds arrays under names of the user's choosing, as stencil's `grids` does. */
bool schema_is_group(const cJSON *field);

/* The schema of each member of the group that `name` is, or is a member of, as `grids.u` is of `grids`; or NULL. `side`
 * is "input" or "output". */
const cJSON *schema_of_members(const cJSON *problem, const char *side, const char *name);

/* The schema of the field of this name, or else as schema_of_members. */
const cJSON *schema_field(const cJSON *problem, const char *side, const char *name);

/* Whether a JSON list holds this string. */
bool has_text(const cJSON *list, const char *text);
