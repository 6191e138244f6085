/* Reading SBML. libSBML can be neither interrupted nor metered, so it runs in a child process. */
#pragma once

#include "compute/formula/model/model.h"

/* A zero byte must follow the text. */
wm_status wm_sbml_read(wm_model *model, wm_span text, wm_poller *poller, wm_error *err);
