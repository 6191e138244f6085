#include "compute/formula/model/read.h"

#include "compute/formula/model/sbml.h"
#include "compute/formula/model/statements.h"

wm_status wm_model_read(wm_model **model, const char *field, wm_span source, wm_poller *poller, wm_arena *arena,
                        wm_error *err)
{
    WM_TRY(wm_model_open(model, field, arena, err));
    (*model)->is_sbml = wm_span_starts(wm_span_trim(source), "<");
    const size_t most_bytes = (*model)->is_sbml ? WM_MOST_SBML_BYTES : WM_MOST_TEXT_BYTES;
    if (source.size > most_bytes)
        return wm_fail(err, WM_EXCEEDS_LIMIT, field, "has %zu bytes, and a model in %s may have %zu MB", source.size,
                       (*model)->is_sbml ? "SBML" : "text", most_bytes >> 20);
    WM_TRY(((*model)->is_sbml ? wm_sbml_read : wm_statements_read)(*model, source, poller, err));
    WM_TRY(wm_model_check(*model, err));
    return wm_model_finish(*model, err);
}
