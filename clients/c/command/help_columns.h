/* A table's columns, in a problem's help. */
#pragma once

#include "../shared.h"

/* Each prints the lines under a field that is, or may be, a table, and nothing for another field. */
void help_input_columns(const cJSON *field, int indent);
void help_output_columns(const cJSON *field, int indent);
