/* The files of the web page and of the manual, which the build compiles into the program. */
#pragma once

#include "compute/core/embedded.h"

extern const wm_embedded_file wm_assets[], wm_manual_files[];
