/* The subcommands: run, submit, wait and the rest. */
#pragma once

#include "arguments.h"

extern const command commands[];
