/* A table of a result, printed in aligned columns. */
#pragma once

#include "../shared.h"

/* `table` is an object of equal lists. A missing cell shows as a dash. A long run of rows with the same text in the
 * first column shows only its ends, and a long table only its start. */
void show_rows(const cJSON *table, int indent);
