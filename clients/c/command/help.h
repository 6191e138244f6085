/* Help for the program, for a subcommand and for a problem. */
#pragma once

#include "arguments.h"

#include <stdio.h>

void help_overview(FILE *to, const command *table);
void help_command(const command *about);
void help_problem(const cJSON *problem);
