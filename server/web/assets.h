/* The web page's files, which the build compiles into the program. */
#pragma once

#include "compute/core/embedded.h"

extern const wm_embedded_file wm_assets[];
