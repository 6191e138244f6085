/* TSPLIB files of type TSP or ATSP. */
#pragma once

#include "compute/core/reader.h"

/* Explicit weights become `distances`, with the extra `display` if the file has a position for each city. Otherwise the
 * file becomes `coordinates`, with the extra `metric`. */
extern const wm_reader wm_tsplib_reader;
