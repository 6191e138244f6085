/* Looking into the test's data folder, and changing it behind the server's back. */
#pragma once

#include "tests/server/rows.h"

void change_database(const char *sql);
