/* Reading a model's text, in the subset of Antimony that docs/problems/models.md describes. */
#pragma once

#include "compute/formula/model/model.h"

wm_status wm_statements_read(wm_model *model, wm_span text, wm_poller *poller, wm_error *err);
