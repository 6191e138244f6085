#pragma once

#include "compute/formula/model/model.h"

/* Reads text or SBML, whichever it is, and finishes the model. It lasts as long as the arena. A zero byte must follow
 * the source. */
wm_status wm_model_read(wm_model **model, const char *field, wm_span source, wm_poller *poller, wm_arena *arena,
                        wm_error *err);
