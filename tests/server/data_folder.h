/* Looking into the test's data folder, and changing it behind the server's back. */
#pragma once

#include "tests/support/server.h"

size_t count_payload_files(void);
void change_database(const char *sql);
