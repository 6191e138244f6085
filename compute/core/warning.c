#include "compute/core/warning.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

/* In a record they are one hidden list of text: the code, the field and the detail of each in turn. */
static const char ENTRY[] = "warnings";
enum { TEXTS_EACH = 3, MOST_WARNINGS = 12 };

static const char *const codes[] = {
    [WM_WARN_NOT_CONVERGED] = "not_converged",
    [WM_WARN_TRUNCATED] = "truncated",
    [WM_WARN_NO_EFFECT] = "no_effect",
    [WM_WARN_SETS_FAILED] = "sets_failed",
    [WM_WARN_NOT_IDENTIFIABLE] = "not_identifiable",
    [WM_WARN_AT_BOUND] = "at_bound",
    [WM_WARN_NOT_UNIQUE] = "not_unique",
    [WM_WARN_SMOOTHED_EDGES] = "smoothed_edges",
    [WM_WARN_UNSERVED] = "unserved",
    [WM_WARN_UNUSED_COLUMN] = "unused_column",
};

wm_status wm_warnings_add(wm_warnings *warnings, wm_arena *arena, wm_error *err, wm_warning_code code,
                          const char *field, const char *format, ...)
{
    assert(warnings->count < MOST_WARNINGS);
    if (!warnings->texts)
        WM_TRY_ALLOC(arena, warnings->texts, MOST_WARNINGS * TEXTS_EACH, err);
    char detail[sizeof err->detail];
    const int used = snprintf(detail, sizeof detail, "%s: ", field);
    va_list args;
    va_start(args, format);
    vsnprintf(detail + used, sizeof detail - (size_t)used, format, args);
    va_end(args);
    wm_text_clean(detail);
    const char *kept = wm_arena_text(arena, wm_span_of(detail), err);
    if (!kept)
        return WM_UNAVAILABLE;
    const char **texts = warnings->texts + TEXTS_EACH * warnings->count++;
    texts[0] = codes[code];
    texts[1] = field;
    texts[2] = kept;
    return WM_OK;
}

wm_status wm_warnings_to_record(const wm_warnings *warnings, wm_record *result, wm_arena *arena, wm_error *err)
{
    const wm_texts texts = {warnings->texts, TEXTS_EACH * warnings->count};
    if (texts.count == 0)
        return WM_OK;
    return wm_record_add(result, ENTRY, (wm_value){.kind = WM_TEXTS, .hidden = true, .texts = texts}, arena, err);
}

size_t wm_result_warning_count(const wm_record *result)
{
    const wm_value *list = wm_record_find(result, ENTRY);
    return list && list->kind == WM_TEXTS ? list->texts.count / TEXTS_EACH : 0;
}

wm_warning wm_result_warning(const wm_record *result, size_t index)
{
    const char *const *texts = wm_record_find(result, ENTRY)->texts.items + TEXTS_EACH * index;
    return (wm_warning){texts[0], texts[1], texts[2]};
}
